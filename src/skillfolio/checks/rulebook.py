"""The rules of every audit, for looking up."""

import difflib
from collections.abc import Mapping
from itertools import groupby
from typing import Any

from skillfolio.checks.lifecycle.catalog import LIFECYCLE
from skillfolio.checks.rule import Example, Rule
from skillfolio.checks.scorecard.catalog import SCORECARD
from skillfolio.checks.static.catalog import CHECK
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.secrets.redaction import redact

RULES: dict[str, Rule[Any]] = {rule.code: rule for rule in (*CHECK.values(), *SCORECARD, *LIFECYCLE)}

_MOST_LINES = 24
_LONGEST_LINE = 160


def _loosely(code: str) -> str:
    return code.strip().lower().replace("_", "-").removeprefix("ska-")


def rules_called(name: str) -> list[Rule[Any]]:
    """By a code, in any case, or by the name of an audit or a category."""
    for key in ("code", "audit", "category"):
        if found := [rule for rule in RULES.values() if _loosely(getattr(rule, key)) == _loosely(name)]:
            return found
    codes = {_loosely(code): code for code in RULES}
    guess = "".join(f"Did you mean {codes[match]}? " for match in difflib.get_close_matches(_loosely(name), codes, 1))
    raise SkillfolioError(f"There is no rule {name}.", f"{guess}`skillfolio rules` lists them.")


def shown_files(example: Example, other: Example) -> dict[str, str]:
    """The files of an example that the other lacks or has otherwise, cut to a length that can be read."""
    files, others = _files(example), _files(other)
    telling = {name: text for name, text in files.items() if others.get(name) != text} or files
    usual = {line for text in others.values() for line in text.split("\n")}
    return {name: _abridged(redact(_less_usual_fields(text, usual))) for name, text in list(telling.items())[:3]}


def _less_usual_fields(text: str, usual: set[str]) -> str:
    head, fence, body = text.partition("\n---\n")
    if not (fence and head.startswith("---\n")):
        return text
    runs = groupby(head.split("\n")[1:], key=usual.__contains__)
    return "\n".join(["---", *("…" if is_usual else "\n".join(lines) for is_usual, lines in runs)]) + fence + body


def _files(example: Example) -> Mapping[str, str]:
    return {"SKILL.md (body)": example} if isinstance(example, str) else example


def _abridged(text: str) -> str:
    lines = [
        line if len(line) <= _LONGEST_LINE else f"{line[:60]}… ({len(line):,} characters)"
        for line in text.rstrip("\n").split("\n")
    ]
    return "\n".join(lines if len(lines) <= _MOST_LINES else [*lines[:8], f"… ({len(lines):,} lines in all)"])
