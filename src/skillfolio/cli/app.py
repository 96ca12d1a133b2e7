"""The command line, and the one place where errors become messages and exit codes."""

import importlib
import io
import os
import signal
import sys
from itertools import pairwise
from typing import Annotated, NoReturn

import typer

from skillfolio import __version__
from skillfolio.cli.shell import print_json, warn
from skillfolio.contracts.failures import SkillfolioError, StageFailure
from skillfolio.contracts.paths import to_text

app = typer.Typer(
    no_args_is_help=True, pretty_exceptions_enable=False, context_settings={"help_option_names": ["-h", "--help"]}
)

# Each is a module of this package that defines a function, or a group of subcommands, of its own name.
_COMMANDS = {
    "Audit a portfolio": ("audit", "show", "compare", "providers", "route", "vet"),
    "Decide and carry out": ("review", "decide", "decisions", "migrate"),
    "Share the results": ("wiki", "report", "bundle"),
    "Audit single skills": ("check", "scorecard", "lifecycle", "rate", "fix", "rules"),
    "Look inside a run": ("verify", "stage"),
}


def _register(asked: str) -> None:
    """Only the command that was asked for is imported. Help, completion and a mistyped name need them all."""
    panels = {name: panel for panel, names in _COMMANDS.items() for name in names}
    for name in [asked] if asked in panels else () if asked == "--version" else panels:
        command = getattr(importlib.import_module(f"skillfolio.cli.{name}"), name)
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, rich_help_panel=panels[name])
        else:
            app.command(rich_help_panel=panels[name])(command)


def _print_version(asked: bool) -> None:
    if asked:
        print(f"skillfolio {__version__}")
        raise typer.Exit


@app.callback()
def _skillfolio(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """See which agent skills you have, what changed, what overlaps, and what to do about it."""


def _wants_json() -> bool:
    return not {"--json", "--format=json"}.isdisjoint(sys.argv) or ("--format", "json") in pairwise(sys.argv)


def _fail(error: SkillfolioError) -> NoReturn:
    message = to_text(str(error))
    if _wants_json():
        print_json({"error": {"code": error.code, "message": message}})
    warn(f"{error.code}: {message}" if error.code != SkillfolioError.code else message)
    sys.exit(error.exit_code)


def _dispatch() -> None:
    _register(sys.argv[1] if sys.argv[1:] else "")
    if not _wants_json():
        app(prog_name="skillfolio")
    try:
        sys.exit(app(prog_name="skillfolio", standalone_mode=False))
    except Exception as error:
        # The parser's errors have no public base class, but each can describe itself.
        if not hasattr(error, "format_message"):
            raise
        raise SkillfolioError(error.format_message(), "Run the command with --help.") from None


def run() -> None:
    # Ending by an exception is what stops the workers and frees the lock.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        _dispatch()
    except SkillfolioError as error:
        _fail(error)
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        _fail(StageFailure.from_os_error(error))
