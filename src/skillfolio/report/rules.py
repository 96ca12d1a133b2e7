"""Rules for a terminal and the manual."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from skillfolio.checks.rule import Rule
from skillfolio.checks.rulebook import shown_files
from skillfolio.report.screen import Screen
from skillfolio.text.display import printable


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
        screen.table(["rule", "severity", "finds"], [(one.code, one.severity, one.explanation.what) for one in own])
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
