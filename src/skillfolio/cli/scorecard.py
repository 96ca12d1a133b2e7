"""skillfolio scorecard"""

import os
import re
import shlex
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from skillfolio.checks.scorecard.subject import Depth
from skillfolio.cli import options, reviewer_flags, shell
from skillfolio.contracts.failures import ExitCode, RefusedLayout
from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.paths import to_text
from skillfolio.secrets.redaction import redact
from skillfolio.workbench.files import write_atomically
from skillfolio.workbench.outputs import require_replaceable
from skillfolio.workbench.settings import real_path

_Output = Annotated[
    Path | None,
    typer.Option(
        "--output", metavar="FILE|DIR", readable=False, help="Write the scorecard here, not in the workbench."
    ),
]
_HubCommand = Annotated[
    str | None,
    typer.Option("--hub-command", metavar="CMD", help="At L2, is given a skill's name: exit 0 if published, 1 if not."),
]


def scorecard(
    skill: Annotated[str, typer.Argument(metavar="NAME|PATH", help="A skill's folder, or its name.")],
    depth: Annotated[
        Depth,
        typer.Option("--depth", case_sensitive=False, help="l1 reads the files; l2 also checks branches and the hub."),
    ] = Depth.L1,
    output: _Output = None,
    hub_command: _HubCommand = None,
    allow_link_root: options.LinkRoots = None,
    workbench: options.WorkbenchFlag = None,
    as_json: options.AsJson = False,
    reviewer: reviewer_flags.Command = None,
    second_opinion: reviewer_flags.Configured = False,
    packets: reviewer_flags.Packets = None,
    max_packets: reviewer_flags.Cap = None,
    reviewer_timeout: reviewer_flags.Timeout = None,
) -> None:
    """Score one skill on 44 rules in seven dimensions. It passes at 90 with no ERR."""
    # Help imports every command, and needs none of the rules.
    from skillfolio.checks.scorecard.card import score_folder
    from skillfolio.checks.scorecard.hub import Hub
    from skillfolio.checks.scorecard.lookup import Shelves
    from skillfolio.report.scorecard_fixes import split_fixes
    from skillfolio.report.scorecard_page import PAGE_START, card_page
    from skillfolio.report.scorecard_screen import print_card
    from skillfolio.workers.programs import argv_of

    settings, now = shell.read_settings(), datetime.now().astimezone()
    asking = reviewer_flags.asked_for(reviewer, second_opinion, packets, max_packets, reviewer_timeout, settings)
    opened = shell.open_workbench(workbench, settings)
    shelves, command = Shelves(settings, opened), hub_command or settings.hub_command
    hub = Hub(argv_of(command, "The hub command") if command else ())
    folder, name = shelves.find(skill), f"AUDIT-{now:%Y-%m-%d}.md"
    if output is None:
        shelves.require_workbench_outside(folder)
    path = _chosen(output, name, folder) if output else opened.path / "scorecards" / _shelf_of(folder) / name
    if output:
        require_replaceable(path, PAGE_START, "a scorecard that skillfolio wrote", "--output")
    with shell.progress_on_long_work():
        card = score_folder(folder, settings, depth, hub, shelves.installed, tuple(allow_link_root or ()))
    fixes = split_fixes(card, settings)
    page = card_page(card, fixes, now).encode()
    if output:
        write_atomically(path, page)
    else:
        with opened.writing(shell.warn):
            write_atomically(path, page)
    consultation = asking.on_rules(card, allow_link_root or (), opened) if asking else None
    if as_json:
        from skillfolio.report.scorecard_json import card_json

        shell.print_json(card_json(card, fixes, to_text(path), consultation))
    else:
        print_card(card, fixes, to_text(path), shell.command_line(f"fix {shlex.quote(card.folder)}", workbench))
        reviewer_flags.print_opinions(consultation)
    raise typer.Exit(ExitCode.OK if card.passed else ExitCode.GATE_FAILED)


def _shelf_of(folder: Path) -> str:
    """The hash keeps apart two skills of one name."""
    words = re.sub(r"[^\w-]+", "-", redact(to_text(folder.name))).strip("-")[:50]
    return f"{words or 'skill'}-{sha256(os.fsencode(folder))[:8]}"


def _chosen(output: Path, name: str, skill: Path) -> Path:
    path = real_path(output)
    path = path / name if path.is_dir() or not (path.suffix or path.exists()) else path
    if path.exists() and not path.is_file():
        raise RefusedLayout(f"{to_text(path)} is not an ordinary file.", "Pass --output with a file or a folder.")
    if path.name.lower() == "skill.md" or (path.is_relative_to(skill) and not re.fullmatch(r"AUDIT-.*\.md", path.name)):
        raise RefusedLayout(f"{to_text(path)} would be part of a skill.", f"Call it {name}, or write it elsewhere.")
    return path
