"""skillfolio providers"""

from pathlib import Path
from typing import Annotated

import typer

from skillfolio.cli import common, options


def providers(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(
            metavar="FOLDER|ZIP", readable=False, help="Folders or zips to read instead of the agent's own folders."
        ),
    ] = None,
    provider: options.Providers = None,
    everything: Annotated[bool, typer.Option("--all", help="List every root and skill.")] = False,
    ask: Annotated[
        bool, typer.Option("--ask", help="Run each agent's own listing command, and show where it differs.")
    ] = False,
    usage: options.UsageFlag = False,
    as_json: options.AsJson = False,
) -> None:
    """Show what each agent loads, what it does not and why, and what its list of skills costs."""
    # Every command imports this module, and only this one needs these.
    from skillfolio.providers.survey import survey
    from skillfolio.workbench.settings import workbench_path
    from skillfolio.workbench.successors import successors

    settings = common.read_settings()
    heirs = successors(workbench_path(None, settings)) if usage else None
    found = survey(provider or (), paths or (), settings.glm_host, usage=usage, ask_agents=ask, successors=heirs)
    if as_json:
        from skillfolio.providers.output import providers_json

        common.print_json(providers_json(found))
        return
    from skillfolio.output.screen import Screen
    from skillfolio.providers.view import print_providers

    print_providers(found, Screen(), asked_for=bool(provider or paths), everything=everything)
