"""The flags that ask for a second opinion. What answers them is imported only when one is given."""

from typing import TYPE_CHECKING, Annotated

from typer import Option

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.workbench.settings import Settings

if TYPE_CHECKING:
    from skillfolio.cli.second_opinion import SecondOpinion
    from skillfolio.contracts.opinions import Consultation

CAP, TIMEOUT_SECONDS = 20, 180
_PANEL = "Your agent as a reviewer"

Command = Annotated[
    str | None,
    Option(
        "--reviewer",
        metavar="AGENT",
        help="Send skills, with secrets masked, to claude, codex, gemini, copilot, opencode or a command.",
        rich_help_panel=_PANEL,
    ),
]
Configured = Annotated[
    bool,
    Option("--second-opinion", help="The same, with the reviewer_command of your settings.", rich_help_panel=_PANEL),
]
Packets = Annotated[
    str | None,
    Option(
        "--packets",
        metavar="DIR|-",
        help="Do not run the reviewer. Write its requests to DIR, or print them.",
        rich_help_panel=_PANEL,
    ),
]
Trial = Annotated[
    bool,
    Option(
        "--reviewer-trial", help="Also have the reviewer route the requests, before and after.", rich_help_panel=_PANEL
    ),
]
Cap = Annotated[
    int | None,
    Option(
        "--max-packets",
        min=0,
        metavar="N",
        help=f"Send at most N requests. The default is {CAP}.",
        rich_help_panel=_PANEL,
    ),
]
Timeout = Annotated[
    float | None,
    Option(
        "--reviewer-timeout",
        metavar="SECONDS",
        help=f"The time limit for one call. The default is {TIMEOUT_SECONDS}.",
        rich_help_panel=_PANEL,
    ),
]


def asked_for(
    command: str | None,
    configured: bool,
    packets: str | None,
    cap: int | None,
    timeout: float | None,
    settings: Settings,
) -> "SecondOpinion | None":
    """Call it before any work, so that wrong usage costs none. A setting alone never asks."""
    if command is None and not configured and packets is None:
        if cap is not None or timeout is not None:
            cause = "--max-packets and --reviewer-timeout do nothing by themselves."
            raise SkillfolioError(cause, "Add --reviewer AGENT or --second-opinion.")
        return None
    from skillfolio.cli.second_opinion import SecondOpinion

    return SecondOpinion(command, configured, packets, cap, timeout, settings)


def print_opinions(consultation: "Consultation | None", *, errors: bool = False) -> None:
    if consultation is not None:
        from skillfolio.output.screen import Screen
        from skillfolio.reviewer.view import print_consultation

        print_consultation(consultation, Screen(errors=errors))
