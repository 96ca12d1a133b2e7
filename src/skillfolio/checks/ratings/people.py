"""Where a skill stops for a person."""

from collections.abc import Iterator
from typing import NamedTuple

from skillfolio.checks.ratings.orders import clause_before, first_order, is_aside, is_denied, is_forbidden
from skillfolio.checks.ratings.page import Mention, Page, says
from skillfolio.checks.ratings.rating import Evidence

_PERSON = r"(?:user|human|operator|requester)(?: partner)?"
_CONSENT = r"(?:approval|confirmation|sign-?off|go-ahead)"
_WHOSE = rf"(?:(?:the|an?|their|your|explicit|final|written|manual|{_PERSON}(?:'s)?) )*"
_APPROVAL = (
    rf"\b(?:(?:wait(?:s|ing)?|ask(?:s|ing)?|paus(?:es?|ing)|stops?|prompt(?:s|ing)?)(?: (?:the )?{_PERSON}"
    r"| and wait)? for"
    rf" {_WHOSE}(?:{_CONSENT}|permission)"
    r"|(?:await(?:s|ing)?|get(?:s|ting)?|obtain(?:s|ing)?|request(?:s|ing)?|seeks?|requir(?:es?|ing)|needs?|after"
    r"|until"
    rf"|without|upon|on) (?:the )?(?:explicit|their|{_PERSON}(?:'s)?) {_WHOSE}(?:{_CONSENT}|permission|consent|ok)"
    rf"|(?:await|get|obtain|request|seek|without) {_CONSENT}"
    rf"|(?:confirm|check)(?:s|ing)?(?: [\w'-]+){{0,5}} with (?:the |your )?{_PERSON}"
    rf"|(?:ask(?:s|ing)?|wait(?:s|ing)? for|have|let) (?:the |your )?{_PERSON} (?:to )?(?:review and )?(?:approve"
    r"|confirm|sign off)"
    rf"|(?:until|after|once|unless|if|when) (?:they|(?:the |your )?{_PERSON}) (?:has |have )?(?:explicitly )?"
    r"(?:approve[sd]?|confirm(?:s|ed)?|agrees?|signs off|says yes)"
    rf"|ask (?:(?:the )?{_PERSON} )?before|ask for consent|{_PERSON} must (?:approve|confirm)"
    rf"|(?:present|show)(?: [\w'-]+){{1,6}} for {_WHOSE}{_CONSENT}"
    rf"|{_PERSON} {_CONSENT} (?:is )?(?:required|needed))\b"
    r"|\b(?:shall i|ready to) proceed\?|\bafter approval,"
    r"|(?:等待|征得|获得|得到|经|请|让|向)用户(?:的|明确)?(?:确认|批准|同意)|用户确认后|承認を待|確認を待"
)
# A step that is allowed only with consent, so that forbidding the step is what demands the consent.
_PRECONDITION = r"^(?:until|unless|without|after|once|upon|on|if|when)\b"
_CONDITION = (
    r"\b(?:if|when|unless|destructive|irreversible|ambiguous|unclear|overwrit\w+|delet\w+|risky|in doubt)\b|如果|若"
    r"|删除"
)
_QUESTIONS = (
    rf"\b(?:(?:ask|interview|prompt) (?:the |your )?{_PERSON}|ask(?: [\w-]+){{0,3}} questions?|askuserquestion"
    rf"|wait for (?:the |their |an? )?(?:{_PERSON}|answer|reply))|询问用户|ユーザーに(?:質問|確認)"
)


class Stops(NamedTuple):
    approval: Evidence | None
    # Whether every run waits, and not only one that meets some condition.
    always: bool
    question: Evidence | None


def stops(page: Page) -> Stops:
    gates = list(_gates(page))
    certain = next((one for one in gates if _is_certain(page, one)), None)
    return Stops(
        page.cite("waits for approval", certain or next(iter(gates), None)),
        certain is not None,
        page.cite("asks the user", first_order(page, _QUESTIONS)),
    )


def _is_certain(page: Page, gate: Mention) -> bool:
    """A ban on doing something without consent, like a row of a table, is one case among several."""
    sentence = gate.before + gate.text + gate.after
    one_case = says(r"\bwithout\b", sentence) and not says(r"\b(?:proceed|continue|start|begin)", sentence)
    return not (one_case or page.lines[gate.line - 1].startswith("|") or says(_CONDITION, sentence))


def _gates(page: Page) -> Iterator[Mention]:
    for one in page.mentions(_APPROVAL):
        if not is_aside(page, one.line) and _is_demanded(page, one):
            yield one


def _is_demanded(page: Page, one: Mention) -> bool:
    """Two negations demand it: "never deploy without asking for approval"."""
    clause = clause_before(one)
    denied = is_denied(clause) or is_forbidden(page, one)
    if says(r"^\s*(?:is|are) (?:not|never|unnecessary|optional)", one.after):
        return False
    # Somebody else may be doing the asking.
    if one.text == "ask before" and says(r"\b(?!always|must|then|and|should|first)[a-z]+ $", clause):
        return False
    if says(r"\bwithout\b", clause + one.text):
        return denied
    if says(_PRECONDITION, one.text) or says(r"\b(?:until|unless|before)\b(?: \w+){0,3} $", clause):
        return True
    return not denied or says(r"\b(?:not|never|n't) (?:skip|forget|fail)", clause)
