"""skillfolio rules"""

from itertools import groupby
from typing import Annotated

import typer

from skillfolio.checks.rule_docs import RULES, manual_page, print_list, print_rule, rules_called
from skillfolio.cli import common, options
from skillfolio.output.screen import Screen


def rules(
    code: Annotated[
        str | None,
        typer.Argument(
            autocompletion=lambda: list(RULES), help="A rule's code, a category, or check, scorecard or lifecycle."
        ),
    ] = None,
    markdown: Annotated[bool, typer.Option("--markdown", help="Print them as a page of the manual.")] = False,
    as_json: options.AsJson = False,
) -> None:
    """List the rules, or explain one with a bad and a good example."""
    chosen = rules_called(code) if code else list(RULES.values())
    if as_json:
        from skillfolio.checks.rule_output import rules_json

        common.print_json(rules_json(chosen))
    elif markdown:
        print(*(manual_page(list(own)) for _, own in groupby(chosen, key=lambda rule: rule.audit)), sep="\n", end="")
    elif len(chosen) == 1:
        print_rule(chosen[0], Screen())
    else:
        print_list(chosen, Screen())
