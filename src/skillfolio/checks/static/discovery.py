"""Whether the description lets an agent choose the skill for its own requests, and for no others."""

import re
from collections.abc import Iterator

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.header import is_manual, text_of
from skillfolio.checks.rule import Confidence, Hit, Severity
from skillfolio.checks.static.phrasing import example, quoted
from skillfolio.checks.static.rules import STATIC, Checked
from skillfolio.skill.model import Skill
from skillfolio.text.purpose import FRAME, split_purpose, stated_terms
from skillfolio.text.search import has
from skillfolio.text.words import terms

_EMPTY_WORDS = FRAME | frozenset(
    terms(
        "help helpful handle use useful need needed thing stuff task work various general generic purpose user ask "
        "assist provide support misc miscellaneous utility everything anything something many different common job "
        "request necessary appropriate"
    )
)
_UNFILLED = re.compile(
    r"^\W*(?:todo\W*$|todo:|tbd\b|fixme\b|replace (?:this )?with (?:a |the |your )?description|lorem ipsum"
    r"|(?:(?:a|your|skill|brief|short) )*description(?: (?:goes )?here| of what this skill does|\W*$))",
    re.IGNORECASE,
)
_CATCH_ALL = re.compile(
    r"\b(?:use|invoke|trigger|activate|load|apply)[sd]?(?: this| it)?(?: skill)?(?: \w+)? "
    r"(?:for|on|in|with|before|starting) "
    r"(?:(?:any|every|all|each) (?:user )?(?:task|request|prompt|question|message|conversation|response)s?"
    r"|anything|everything)(?=\s*(?:[.,;!—–-]|$)| (?:and|or|regardless)\b)"
    r"|\balways (?:use|invoke|load|activate)(?: this| it)?(?: skill)?(?=\s*(?:[.!]|$))",
    re.IGNORECASE,
)
_SAYS_WHEN = (
    r"(?i)\b(?:when|whenever|if|for|before|after|during|while|trigger\w*|activat\w+|invok\w+|keywords?|asks?)\b"
    r"|\buse[ds]?\b|\""
)
_ENGLISH = re.compile(r"\b(?:the|and|of|with|from|to|into)\b")


@fact
def _chosen_by(skill: Skill) -> str:
    """What the agent reads when it chooses. Empty where only the user can call the skill."""
    description = text_of(skill, "description")
    if not description or is_manual(skill.value("disable-model-invocation")):
        return ""
    return f"{description} {skill.value('when_to_use')}".strip()


def _is_vague(text: str) -> bool:
    return bool(_UNFILLED.match(text)) or (len(text) < 200 and text.isascii() and stated_terms(text) <= _EMPTY_WORDS)


@STATIC.rule(
    "vague_description", "discovery", Severity.WARNING, bad=example(description="Helps with things."), good=example()
)
def vague_description(checked: Checked) -> Iterator[Hit]:
    """The description names no subject, or is a template's placeholder.

    Why: no request matches it better than any other, so the skill is chosen by accident or never.
    Limits: English alone. A skill that only the user can call passes.
    """
    if (text := _chosen_by(checked.skill)) and _is_vague(text):
        fix = "Name what it works on and what it produces, then add “Use when” with the words that a user would say."
        yield Hit(checked.skill.field_place("description"), f"The description, {quoted(text)}, names no subject.", fix)


@STATIC.rule(
    "catch_all_description",
    "discovery",
    Severity.WARNING,
    bad=example(description="Exports invoices. Use for any task."),
    good=example(description="Exports invoices. Use for any task that involves an invoice."),
)
def catch_all_description(checked: Checked) -> Iterator[Hit]:
    """The description asks to be chosen for every request.

    Why: the skill then fills the context of tasks that it cannot help with, and crowds out the one that can.
    Limits: English alone. A skill that is meant to be always on needs a suppression.
    """
    text = _chosen_by(checked.skill)
    if not has(r"(?i)\b(?:any|every|all |each |always)", text) or _is_vague(text):
        return
    if claim := _CATCH_ALL.search(split_purpose(text).stated):
        yield Hit(
            checked.skill.field_place("description"),
            f"The description claims every request: {quoted(claim[0])}.",
            "Name the requests that it is for. Put what must always hold in the agent's instruction file.",
            Confidence.MEDIUM,
        )


@STATIC.rule(
    "description_without_trigger",
    "discovery",
    Severity.INFO,
    bad=example(description="Converts invoices to CSV."),
    good=example(),
)
def description_without_trigger(checked: Checked) -> Iterator[Hit]:
    """The description says what the skill does, but not when to use it.

    Why: the agent has to guess which requests it answers, and misses those that are worded otherwise.
    Limits: English alone. A skill that only the user can call, or that `paths` turns on, passes.
    """
    skill = checked.skill
    text = _chosen_by(skill)
    if not text or skill.value("when_to_use") or skill.value("paths") or has(_SAYS_WHEN, text) or _is_vague(text):
        return
    if _ENGLISH.search(text) and len(text.encode()) < len(text) * 1.1:
        fix = "Add “Use when”, with the words that a user would say."
        yield Hit(
            skill.field_place("description"), "The description does not say when to use it.", fix, Confidence.MEDIUM
        )
