"""Cases that a skill's evals lack, drawn from its own triggers and its nearest neighbour's."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from skillfolio.checks.facts.package.trigger_overlap import Listed
from skillfolio.skill.model import Skill
from skillfolio.text.display import listed, shorten
from skillfolio.text.purpose import Trigger, common_words, split_purpose, stated_terms, triggers

Kind = Literal["should-trigger", "should-not-trigger", "ambiguous"]

_EVALS = re.compile(r"(?:^|/)(?:evals?|evaluations)/|(?:eval|trigger)[^/]*\.(?:jsonl?|ya?ml|csv)$", re.IGNORECASE)
_FLAG = r"(?:should[-_ ]?(?:trigger|activate)|expect[-_ ]?activation)"
_CASES: dict[Kind, re.Pattern[str]] = {
    "should-trigger": re.compile(rf"""{_FLAG}(?!["']?: *["']?(?:false|no|\[\]))|,\s*true\b"""),
    "should-not-trigger": re.compile(rf"""should[-_ ]?not[-_ ]?trigger|{_FLAG}["']?: *["']?(?:false|no)|,\s*false\b"""),
    "ambiguous": re.compile(r"ambiguous|edge[-_]cases?|borderline"),
}
_PROMPT = re.compile(r"""\b(?:prompt|query)["']?:""")
_EXCLUDED = re.compile(
    r"\b(?:for|when|cover|handle) +([^.;(—]{3,120}?)(?= *(?:[.;(—]|, (?:use|see|prefer)| - |$))", re.I
)
_CLAUSE_END = re.compile(r"(?<=\w\w)[.!?](?:\s|$)|[;。]| [—–-] ")
_LONGEST = 140


class Gap(NamedTuple):
    kind: Kind
    prompt: str


def kinds_covered(skill: Skill) -> frozenset[Kind]:
    covered: set[Kind] = set()
    for name, file in skill.texts.items():
        if _EVALS.search(name):
            text = file.text.lower()
            kinds = {kind for kind, case in _CASES.items() if case.search(text)}
            # Requests with no word of triggering are ones that the skill should answer.
            if "should-not-trigger" not in kinds and _PROMPT.search(text):
                kinds.add("should-trigger")
            covered |= kinds
    return frozenset(covered)


def _request(trigger: Trigger) -> str:
    return trigger.phrase if trigger.quoted else f"I need help with this: {trigger.phrase}"


def _best_request(description: str, unlike: str = "") -> str:
    """By the longest trigger that the other description does not hold, or else by the opening clause."""
    avoided = stated_terms(unlike)
    own = [(trigger.quoted, len(stems), trigger) for stems, trigger in triggers(description).items() if stems - avoided]
    if telling := [entry for entry in own if entry[1] > 1]:
        return _request(max(telling, key=lambda entry: entry[:2])[2])
    opening = _CLAUSE_END.split(split_purpose(description).stated, maxsplit=1)[0]
    return _request(Trigger(opening, False)) if stated_terms(opening) - avoided else ""


def gaps(skill: Listed, nearest: Listed | None, covered: frozenset[Kind]) -> list[Gap]:
    """The descriptions must be redacted already."""
    found = _candidates(skill, nearest) if skill.description else ()
    return [Gap(kind, shorten(prompt, _LONGEST)) for kind, prompt in found if prompt and kind not in covered]


def _candidates(skill: Listed, nearest: Listed | None) -> Iterator[Gap]:
    theirs = nearest.description if nearest else ""
    yield Gap("should-trigger", _best_request(skill.description, theirs) or _best_request(skill.description))
    excluded = _EXCLUDED.search(" ".join(split_purpose(skill.description).exclusions))
    refused = _request(Trigger(excluded[1], False)) if excluded else ""
    yield Gap("should-not-trigger", (theirs and _best_request(theirs, skill.description)) or refused)
    if nearest:
        both = [trigger for stems, trigger in triggers(skill.description).items() if stems in triggers(theirs)]
        words = [] if both else common_words(skill.name, split_purpose(skill.description).stated, nearest.name, theirs)
        about = f"I have a question about {listed(words)}" if len(words) > 1 else ""
        yield Gap("ambiguous", _request(both[0]) if both else about)
