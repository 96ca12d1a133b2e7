"""`rules --json`."""

from collections.abc import Iterable
from typing import Any

from pydantic import Field

from skillfolio.checks.rule import Rule, Severity
from skillfolio.checks.rule_docs import shown_files
from skillfolio.output.models import JsonModel, Output


class RuleJson(JsonModel):
    code: str
    audit: str = Field(description="The command that applies it.")
    category: str
    severity: Severity
    what: str
    why: str
    limits: str
    bad: dict[str, str] = Field(description="An example that breaks the rule: each file's text, by its path.")
    good: dict[str, str] = Field(description="An example that follows it.")


class RulesOutput(Output):
    rules: list[RuleJson]


def rules_json(rules: Iterable[Rule[Any]]) -> RulesOutput:
    return RulesOutput(rules=[_rule(rule) for rule in rules])


def _rule(rule: Rule[Any]) -> RuleJson:
    what, why, limits = rule.explanation
    bad, good = shown_files(rule.bad, rule.good), shown_files(rule.good, rule.bad)
    return RuleJson.of(rule, what=what, why=why, limits=limits, bad=bad, good=good)
