"""What a skill means when it names another."""

import re
from collections.abc import Iterable
from typing import get_args

from skillfolio.contracts.analysis import Naming, Role
from skillfolio.stages.boundary.profile import Profile

ROLES: tuple[Role, ...] = get_args(Role)
STUB_LINES = 14
_POINTER_LENGTH = 120

_REDIRECT = re.compile(
    r"\b(?:redirect\w*|deprecated|superseded|alias|retired|no longer maintained)\b|已(?:弃用|合并|迁移|更名)"
    r"|\b(?:renamed|moved|replaced|merged|folded|now|shortcut)\W+(?:(?:to|by|with|into|in|for|called|part|of|the)\W+){0,3}◆"
)
_SUCCESSOR = re.compile(r"\b(?:use|see|to|into|by|for|of|called|now)\W+(?:the )?\W*◆")
_POINTER = re.compile(r"^\W*(?:please )?(?:see|use|run|load|read|invoke)\W+(?:the )?\W*◆")
# Orders and statements that leave no doubt, outside a list of related skills.
_PLAIN = {
    "follows": re.compile(
        r"\bhand(?:s|ed)?[ -]?(?:\w+ ){0,3}(?:off|over)\b.{0,25}◆|\b(?:after|before) this\b.{0,40}◆"
        r"|\bnext step\b.{0,25}◆"
        r"|\b(?:run|use|invoke)\W+(?:the )?\W*◆\W*(?:skill )?(?:first|next|afterwards)\b"
        r"|\brun this (?:after|before)\b.{0,12}◆"
        r"|\b(?:then|next),? (?:run|use|invoke)\W+(?:the )?\W*◆"
    ),
    "requires": re.compile(r"\b(?:required (?:sub-)?skill|requires|must (?:first )?(?:use|load|invoke))\b.{0,25}◆"),
    "calls": re.compile(r"^\W*(?:\d+\W+)?(?:invoke|load|call)\W+(?:the )?\W*◆\W*skill"),
}
_RETIRED = re.compile(r"\W*(?:this skill (?:is|has been) )?(?:deprecated|superseded|retired|alias (?:for|of))\b")
# In the patterns for a clause, ◆ stands where the name was.
_EXCLUDES = re.compile(
    r"\binstead\b|\bnot for\b|\b(?:do not|don't|never) use\b|\bnot (?:this|the same)\b|\brather than\b|\bunlike\b"
    r"|\b(?:distinct|different) from\b|\bwhen not\b|\bout of scope\b|\bis not$|\b(?:separate|dedicated|different)\W+◆"
    r"|不适用|不负责|不要用"
)
_REQUIRES = re.compile(
    r"\b(?:required|requires?|prerequisites?|depends? on|dependenc(?:y|ies)|must (?:\w+ )?(?:use|load|read|invoke)"
    r"|mandatory|sub-?skills?|(?:builds?|built) on|powered by|foundation skill|delegates? )\b|必须|前置|依赖|\bmust 先"
)
_HANDS_OVER = re.compile(
    r"\b(?:afterwards|next steps?|precedes?|followed by|follow-up|upstream|downstream|hand(?:s|ed)?[ -]?(?:off|over|to)"
    r"|feeds?|outputs? (?:of|from)|(?:produced|created|generated|written) by|consume[sd]?|(?:after|before) this)\b"
    r"|◆\W*(?:skill )?(?:output|first|next|before|after)\b|\b(?:before|after|next|then)\W+(?:\w+\W+)?(?:the )?\W*◆"
    r"|\bhand(?:s|ed)? (?:\w+ ){1,3}(?:off|over)\b|下一步"
)
_INVOKES = re.compile(
    r"\b(?:invok\w+|call(?:s|ed)?|load(?:s|ed)?|dispatch(?:es)?|spawns?|runs?|trigger|uses?|using|via|through|apply"
    r"|read|skill)\W+(?:\w+\W+){0,2}◆|调用|使用"
)
# "For that, use the other" sends a request away; it does not call for help with one's own.
_SENDS_AWAY = re.compile(
    r"^\W*(?:for|if|when|you need|user)\b.*\b(?:use|see)\b.*◆|→\W*(?:\w+\W+)?◆|\((?:use|see)\W+(?:the )?\W*◆"
)
_IN_ORDER = re.compile(r"\b(?:before|after|once|prior to)\b|之前|之后|然后")
# What the heading above, or the frontmatter's key, says of the skills named there.
_LISTS_HELPERS = re.compile(
    r"requir|prerequisite|depend|stack|to invoke|sub-?skill|controlled|workers|^(?:\S+\.)?skills$"
)
_LISTS_STEPS = re.compile(r"next step|hand-?off|upstream|downstream")
_LISTS_NEIGHBOURS = re.compile(
    r"related|see also|references|resources|further|cross-|other skills|integration|when to use|相关|関連|参考"
)
# A skill that is permitted, or given as an example, is not thereby called.
_ONLY_SHOWN = re.compile(r"permission|allow(?:ed|list)|\bexamples?\b|\bsamples?\b")
_ONLY_SHOWN_HERE = re.compile(r"(?:\be\.g\b|\bfor (?:example|instance)\b|\bsuch as\b|^\W*example\b|\"skill\().*◆")
_SKILL_WORD = re.compile(r"skill|技能|スキル|스킬")
_REACH = 120
_IN_A_WORD = re.compile(r"[a-z0-9-]")
_MOST_LINES = 6
_SURELY_A_NAME = re.compile(r"(?<![\w/.])[/$@]◆(?![\w/-])|(?<![\w:-])[\w-]++:◆(?!:)|◆/skill\.md")
_STANDS_ALONE = re.compile(r"(?<![\w/.-])◆(?![\w/-]|\.\w)|\.\./◆|skills/◆")
_SET_OFF = re.compile(r"[`*\[\"]◆[`*\]\"]|(?:^|\|) *(?:- )?◆ *(?:\||$)")
_POINTED_AT = re.compile(r"\b(?:see|use|run|to) ◆")
_SENTENCE_END = re.compile(r"\.\s|。")
_OTHER_NAMES = re.compile(r"(?<![\w-])\w++(?:(?:-\w++)++:|(?:-\w++){2,})")


def _places(profile: Profile, token: str) -> dict[int, str]:
    """The first lines that hold the token whole, each as the text around ◆."""
    text, found, number, counted = profile.searchable, dict[int, str](), 1, 0
    at = text.find(token)
    while at >= 0 and len(found) < _MOST_LINES:
        end = at + len(token)
        before, after = text[max(0, at - _REACH) : at].rpartition("\n")[2], text[end : end + _REACH].partition("\n")[0]
        if not (_IN_A_WORD.match(before[-1:]) or _IN_A_WORD.match(after[:1])):
            number, counted = number + text.count("\n", counted, at), at
            marked = f"{before.replace('◆', ' ')}◆{after.replace('◆', ' ')}"
            if _is_a_name(token, marked, _context(profile, number)) or _redirects(profile, number, token, marked):
                found.setdefault(number, marked)
        at = text.find(token, end)
    return found


def _clause(marked: str) -> str:
    before, _, after = marked.partition("◆")
    # Names are left out, since their own words would pass for cues.
    return _OTHER_NAMES.sub(" ", f"{_SENTENCE_END.split(before)[-1]} ◆ {_SENTENCE_END.split(after)[0]}")


def _is_a_name(token: str, marked: str, context: str) -> bool:
    """Prose has hyphens too ("real-time") and code has backticks (`init`)."""
    if _SURELY_A_NAME.search(marked):
        return True
    if not _STANDS_ALONE.search(marked):
        return False
    set_off, of_skills = bool(_SET_OFF.search(marked)), bool(_SKILL_WORD.search(marked + context))
    if "-" not in token:
        return (of_skills and set_off) or "the ◆ skill" in marked
    return set_off or of_skills or token.count("-") > 1 or bool(_POINTED_AT.search(marked))


def _context(profile: Profile, number: int) -> str:
    return _key_above(profile, number) if number < profile.document.body_line else profile.heading_above(number).lower()


def _redirects(profile: Profile, number: int, token: str, marked: str) -> bool:
    quote = profile.quote(number, token).lower()
    opening = profile.lines[number - 1].lower() if number < profile.document.body_line else quote
    if _RETIRED.match(opening.removeprefix("description:")):
        # A name of several words needs no preposition to show that it is one.
        return "-" in token or bool(_SUCCESSOR.search(marked))
    if not is_stub(profile):
        return False
    says_nothing_else = sum(map(len, profile.body_lines)) < _POINTER_LENGTH and len(profile.body_lines) <= 2
    in_body = number >= profile.document.body_line
    # The verifier sees only the quote, so the words that say so must be in it.
    announced = _REDIRECT.search(marked) and _REDIRECT.search(quote.replace("_", "-").replace(token, "◆"))
    return bool((announced and _SUCCESSOR.search(marked)) or (in_body and says_nothing_else and _POINTER.match(marked)))


def _naming(profile: Profile, number: int, token: str, marked: str) -> Naming:
    context, clause = _context(profile, number), _clause(marked)
    role: Role = "redirects" if _redirects(profile, number, token, marked) else _role(profile, token, clause, context)
    plain = role in _PLAIN and bool(_PLAIN[role].search(clause)) and not _LISTS_NEIGHBOURS.search(context)
    return Naming(profile.skill.id, number, token, role, profile.quote(number, token), plain)


def _role(profile: Profile, token: str, clause: str, context: str) -> Role:
    if _ONLY_SHOWN.search(context) or _ONLY_SHOWN_HERE.search(clause):
        return "mentions"
    if _EXCLUDES.search(clause) or _EXCLUDES.search(context) or _is_excluded_in_description(profile, token, context):
        return "excludes"
    return _role_in(clause, context)


def _role_in(clause: str, context: str) -> Role:
    if _HANDS_OVER.search(clause) or _LISTS_STEPS.search(context):
        return "follows"
    if _REQUIRES.search(clause) or _LISTS_HELPERS.search(context):
        return "requires"
    if _INVOKES.search(clause) and not (_LISTS_NEIGHBOURS.search(context) or _SENDS_AWAY.search(clause)):
        return "calls"
    return "follows" if _IN_ORDER.search(clause) else "mentions"


def _key_above(profile: Profile, number: int) -> str:
    return max(
        ((field.line, key) for key, field in profile.document.fields.items() if field.line <= number), default=(0, "")
    )[1]


def _is_excluded_in_description(profile: Profile, token: str, context: str) -> bool:
    return context == "description" and any(token in clause.lower() for clause in profile.purpose.exclusions)


def is_stub(profile: Profile) -> bool:
    return len(profile.body_lines) <= STUB_LINES and sum(map(len, profile.body_lines)) < 1000


def read_namings(profile: Profile, token: str) -> list[Naming]:
    return [_naming(profile, at, token, marked) for at, marked in _places(profile, token).items()]


def strongest(namings: Iterable[Naming], preferred: str | None = None) -> Naming | None:
    return min(namings, key=lambda naming: (naming.role != preferred, ROLES.index(naming.role)), default=None)
