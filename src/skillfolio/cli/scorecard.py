"""skillfolio scorecard"""

import os
import re
import shlex
from datetime import datetime
from pathlib import Path
from typing import Annotated

import typer

from skillfolio.checks.scorecard.rules import Depth
from skillfolio.cli import common, options, reviewer_flags
from skillfolio.contracts.failures import ExitCode, RefusedLayout
from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.paths import to_text
from skillfolio.secrets.redaction import redact
from skillfolio.workbench.files import require_replaceable, write_atomically
from skillfolio.workbench.settings import real_path

_Output = Annotated[
    Path | None,
    typer.Option(
        "--output", metavar="FILE|DIR", readable=False, help="Write the scorecard here, not in the workbench."
    ),
]
_HubCommand = Annotated[
    str | None,
    typer.Option(
        "--hub-command",
        metavar="CMD",
        help="For --depth l2: a command that takes a skill's name and exits 0 if it is published, or 1 if not.",
    ),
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
    from skillfolio.checks.scorecard.lookup import SkillLookup
    from skillfolio.checks.scorecard.rules import Hub
    from skillfolio.checks.scorecard.view import PAGE_START, card_page, print_card
    from skillfolio.fix.scorecard import split_fixes
    from skillfolio.workers.programs import argv_of

    settings, now = common.read_settings(), datetime.now().astimezone()
    asking = reviewer_flags.asked_for(reviewer, second_opinion, packets, max_packets, reviewer_timeout, settings)
    opened = common.open_workbench(workbench, settings)
    lookup, command = SkillLookup(settings, opened), hub_command or settings.hub_command
    hub = Hub(argv_of(command, "The hub command") if command else ())
    folder, name = lookup.find(skill), f"AUDIT-{now:%Y-%m-%d}.md"
    if output is None:
        lookup.require_workbench_outside(folder)
    path = _chosen(output, name, folder) if output else opened.path / "scorecards" / _shelf_of(folder) / name
    if output:
        require_replaceable(path, PAGE_START, "a scorecard that skillfolio wrote", "--output")
    with common.progress_on_long_work():
        card = score_folder(folder, settings, depth, hub, lookup.installed, tuple(allow_link_root or ()))
    fixes = split_fixes(card, settings)
    page = card_page(card, fixes, now).encode()
    if output:
        write_atomically(path, page)
    else:
        with opened.writing(common.warn):
            write_atomically(path, page)
    consultation = asking.on_rules(card, allow_link_root or (), opened) if asking else None
    if as_json:
        from skillfolio.checks.scorecard.output import card_json

        common.print_json(card_json(card, fixes, to_text(path), consultation))
    else:
        print_card(card, fixes, to_text(path), common.command_line(f"fix {shlex.quote(card.folder)}", workbench))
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
