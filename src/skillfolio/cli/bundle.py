"""skillfolio bundle"""

from pathlib import Path
from typing import Annotated

import typer

from skillfolio.bundle.writing import place_for, write_bundle
from skillfolio.cli import common, options
from skillfolio.output.screen import Screen
from skillfolio.text.display import counted, listed
from skillfolio.workbench.settings import real_path


def bundle(
    folder: Annotated[
        Path,
        typer.Argument(
            metavar="DIR", readable=False, help="The skill's own folder: new, empty, or an earlier bundle to update."
        ),
    ],
    workbench: Annotated[Path | None, typer.Option("--workbench", hidden=True)] = None,
    as_json: options.AsJson = False,
) -> None:
    """Write skillfolio itself as an agent skill, so that you can ask your agent for an audit."""
    made = write_bundle(place_for(real_path(folder)))
    if as_json:
        from skillfolio.bundle.output import bundle_json

        common.print_json(bundle_json(made))
        return
    screen = Screen()
    if made.written or made.removed:
        screen.line(f"Wrote {counted(len(made.written), 'file')} of the skill ", (made.name, "bold"), f": {made.path}")
    else:
        screen.line("The skill ", (made.name, "bold"), f" is up to date: {made.path}")
    if made.removed:
        screen.line(f"Removed what this version no longer has: {listed(made.removed)}")
    if made.left_alone:
        screen.line(f"Left alone: {listed(made.left_alone)}")
    screen.paragraph('An agent that loads it needs skillfolio on its PATH. Then ask it to "audit my skills".')
