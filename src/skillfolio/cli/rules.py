"""skillfolio rules"""

from itertools import groupby
from typing import Annotated

import typer

from skillfolio.checks.rulebook import RULES, rules_called
from skillfolio.cli import options, shell
from skillfolio.report.rules import manual_page, print_list, print_rule
from skillfolio.report.screen import Screen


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
        from skillfolio.report.rules_json import rules_json

        shell.print_json(rules_json(chosen))
    elif markdown:
        print(*(manual_page(list(own)) for _, own in groupby(chosen, key=lambda rule: rule.audit)), sep="\n", end="")
    elif len(chosen) == 1:
        print_rule(chosen[0], Screen())
    else:
        print_list(chosen, Screen())
