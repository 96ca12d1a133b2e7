"""Look up the rules of every audit, and format them for a terminal, a program or the manual."""

import difflib
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from skillfolio.checks.lifecycle.audit import LIFECYCLE
from skillfolio.checks.rule import Example, Rule
from skillfolio.checks.scorecard.card import SCORECARD
from skillfolio.checks.static.run import CHECK
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.output.screen import Screen
from skillfolio.secrets.redaction import redact
from skillfolio.text.display import printable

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


def _examples(rule: Rule[Any]) -> dict[str, dict[str, str]]:
    return {"bad": shown_files(rule.bad, rule.good), "good": shown_files(rule.good, rule.bad)}


def _reasons(rule: Rule[Any]) -> dict[str, str]:
    return {label: text for label, text in (("Why", rule.explanation.why), ("Limits", rule.explanation.limits)) if text}


def _lines(text: str) -> Iterator[str]:
    """With what cannot be seen spelled out, and indentation kept."""
    return (" ".join(map(printable, line.replace("\t", "\\t").split(" "))) for line in text.split("\n"))


def print_list(rules: Sequence[Rule[Any]], screen: Screen) -> None:
    for audit, own in groupby(rules, key=lambda rule: rule.audit):
        screen.heading(f"skillfolio {audit}")
        screen.table(["rule", "severity", "finds"], [(rule.code, rule.severity, rule.explanation.what) for rule in own])
    screen.line()
    screen.line(f"For one rule with its reason and examples: skillfolio rules {rules[0].code}")


def print_rule(rule: Rule[Any], screen: Screen) -> None:
    screen.line((rule.code, "bold"), (f" {rule.audit}, {rule.category}, {rule.severity}", "dim"))
    screen.paragraph(rule.explanation.what)
    for label, text in _reasons(rule).items():
        screen.paragraph((f"{label}: ", "bold"), text)
    for label, files in _examples(rule).items():
        screen.heading(label.capitalize())
        for name, text in files.items():
            screen.line((name, "dim"), indent=2)
            for line in _lines(text):
                screen.line(line.lstrip(" "), indent=4 + len(line) - len(line.lstrip(" ")))


def manual_page(rules: Sequence[Rule[Any]]) -> str:
    audit = rules[0].audit
    parts = [
        f"# Rules of `{audit}`",
        f"`skillfolio rules {audit} --markdown` prints this page. The tests run its examples.",
    ]
    for rule in rules:
        parts += [f"## `{rule.code}`", f"*{rule.category}, {rule.severity}.* {rule.explanation.what}"]
        parts[-1] += "".join(f" **{label}:** {text}" for label, text in _reasons(rule).items())
        listing = "\n".join(
            line
            for label, files in _examples(rule).items()
            for name, text in files.items()
            for line in (f"[{label}] {name}", *(f"  {line}".rstrip() for line in _lines(text)))
        )
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", listing))])
        parts.append(f"{fence}text\n{listing}\n{fence}")
    return "\n\n".join(parts) + "\n"
