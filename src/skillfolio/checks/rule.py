"""The rule engine: a rule with its documentation and examples, and facts that are computed once."""

import inspect
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import StrEnum
from functools import wraps
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

from skillfolio.skill.place import Place

Subject = TypeVar("Subject")

# Files by their path from the skill's folder. Bare text is the body of an otherwise faultless SKILL.md.
Example = str | Mapping[str, str]


class Severity(StrEnum):
    """How much it matters if it is true."""

    ERROR = "error"
    WARNING = "warning"
    INFO = "info"


class Confidence(StrEnum):
    """How sure it is to be true."""

    HIGH = "high"
    MEDIUM = "medium"
    LOW = "low"


class Hit(NamedTuple):
    place: Place
    message: str
    fix: str
    confidence: Confidence = Confidence.HIGH
    # None leaves it at the rule's.
    severity: Severity | None = None
    # Whether it fails the gate by itself, whatever its rule's category.
    fails_gate: bool = False


class Explanation(NamedTuple):
    what: str
    why: str
    limits: str


@dataclass(frozen=True)
class Rule(Generic[Subject]):
    audit: str
    code: str
    category: str
    severity: Severity
    bad: Example
    good: Example
    detect: Callable[[Subject], Iterable[Hit]]

    @property
    def explanation(self) -> Explanation:
        """From the docstring: a summary, then `Why:`, then `Limits:` if it has any."""
        text = " ".join((inspect.getdoc(self.detect) or "").split())
        what, why, limits = [*re.split(r" (?:Why|Limits): ", text, maxsplit=2), "", ""][:3]
        return Explanation(what, why, limits)


class RuleSet(Generic[Subject]):
    """The rules of one audit. Its catalog puts them in order."""

    def __init__(self, audit: str) -> None:
        self.audit = audit
        self.by_code: dict[str, Rule[Subject]] = {}

    def __iter__(self) -> Iterator[Rule[Subject]]:
        return iter(self.by_code.values())

    def rule(
        self, code: str, category: str, severity: Severity, *, bad: Example, good: Example
    ) -> Callable[[Callable[[Subject], Iterable[Hit]]], Rule[Subject]]:
        def register(detect: Callable[[Subject], Iterable[Hit]]) -> Rule[Subject]:
            self.by_code[code] = Rule(self.audit, code, category, severity, bad, good, detect)
            return self.by_code[code]

        return register

    def sort(self, codes: list[str]) -> None:
        """Put the rules in the order of `codes`, which must name them all."""
        self.by_code = {code: self.by_code[code] for code in sorted(self.by_code, key=codes.index)}

    def apply(self, subject: Subject) -> Iterator[tuple[Rule[Subject], Hit]]:
        return ((rule, hit) for rule in self for hit in rule.detect(subject))


class _HoldsFacts(Protocol):
    facts: dict[object, Any]


Holder = TypeVar("Holder", bound=_HoldsFacts)
Value = TypeVar("Value")


def fact(detect: Callable[[Holder], Value]) -> Callable[[Holder], Value]:
    """The value is kept with the skill, file or script that it is about, and is freed with it."""

    @wraps(detect)
    def remembered(holder: Holder) -> Value:
        if detect not in holder.facts:
            holder.facts[detect] = detect(holder)
        value: Value = holder.facts[detect]
        return value

    return remembered
