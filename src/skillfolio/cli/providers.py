"""skillfolio providers"""

from pathlib import Path
from typing import Annotated

import typer

from skillfolio.cli import options, shell


def providers(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="[FOLDER|ZIP]...", readable=False, help="An export, or other skills, in place of the agent's roots."
        ),
    ] = None,
    provider: options.Providers = None,
    everything: Annotated[bool, typer.Option("--all", help="List every root and skill.")] = False,
    usage: options.UsageFlag = False,
    as_json: options.AsJson = False,
) -> None:
    """Show what each agent loads, what it does not and why, and what its list of skills costs."""
    # Every command imports this module, and only this one needs these.
    from skillfolio.providers.survey import survey

    found = survey(provider or (), paths or (), shell.read_settings().glm_host, usage=usage)
    if as_json:
        from skillfolio.report.providers_json import providers_json

        shell.print_json(providers_json(found))
        return
    from skillfolio.report.providers_screen import print_providers
    from skillfolio.report.screen import Screen

    print_providers(found, Screen(), asked_for=bool(provider or paths), everything=everything)
