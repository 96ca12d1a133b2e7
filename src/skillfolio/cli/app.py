"""The command line, and the one place where errors become messages and exit codes."""

import importlib
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Annotated, Any, NoReturn

import typer
from typer.core import TyperCommand

from skillfolio import __version__
from skillfolio.cli.arguments import as_meant, require_working_folder
from skillfolio.cli.catalog import COMMANDS, ENTRIES, FIRST_STEPS
from skillfolio.contracts.failures import SkillfolioError, StageFailure
from skillfolio.contracts.paths import to_text
from skillfolio.output.streams import prepare_streams


class _Command(TyperCommand):
    # The parser's context has no public type.
    def invoke(self, ctx: Any) -> Any:
        require_working_folder()
        ctx.params = {name: as_meant(name, value) for name, value in ctx.params.items()}
        return super().invoke(ctx)


def build_app(words: Sequence[str]) -> typer.Typer:
    """Only a command that the words ask for is imported. The others need no more than their names."""
    asked = next((word for word in words if not word.startswith("-")), None)
    app = typer.Typer(
        callback=_skillfolio,
        epilog=_epilog(FIRST_STEPS),
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    for name, entry in COMMANDS.items():
        command = getattr(importlib.import_module(f"skillfolio.cli.{name}"), name) if name == asked else lambda: None
        if isinstance(command, typer.Typer):
            for subcommand in command.registered_commands:
                words = f"{name} {subcommand.name}"
                subcommand.cls, subcommand.epilog = _Command, _examples(words)
                subcommand.short_help = ENTRIES[words].summary
            app.add_typer(command, name=name, short_help=entry.summary, epilog=_examples(name))
        else:
            app.command(name, cls=_Command, short_help=entry.summary, epilog=_examples(name))(command)
    return app


def _examples(words: str) -> str:
    return _epilog({"Examples": [f"{words} {rest}".strip() for rest in ENTRIES[words].examples]})


def _epilog(sections: Mapping[str, Sequence[str]]) -> str:
    """A paragraph that begins with \\b is not wrapped, so that its lines can be copied."""
    return "\n\n".join(
        "\n".join(["\b", f"{title}:", *(f"  skillfolio {line}" for line in lines)]) for title, lines in sections.items()
    )


def _print_version(asked: bool, context: typer.Context) -> None:
    if asked and not context.resilient_parsing:
        print(f"skillfolio {__version__}")
        raise typer.Exit


def _skillfolio(
    _: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """See which agent skills you have, what changed, what overlaps, and what to do about it."""


def _typed() -> list[str]:
    """A shell that asks for completions passes its line in a variable: bash in the first, others in the second."""
    if "_SKILLFOLIO_COMPLETE" in os.environ:
        return (os.environ.get("COMP_WORDS") or os.environ.get("_TYPER_COMPLETE_ARGS", "")).split()[1:]
    return sys.argv[1:]


def _wants_json() -> bool:
    return not {"--json", "--format=json"}.isdisjoint(sys.argv) or ("--format", "json") in pairwise(sys.argv)


def _fail(error: SkillfolioError) -> NoReturn:
    # Help and completion are spared what this imports.
    from skillfolio.cli.common import print_json, warn

    message = to_text(str(error))
    if _wants_json():
        from skillfolio.output.models import ErrorJson, ErrorOutput

        print_json(ErrorOutput(error=ErrorJson(code=error.code, message=message)))
    warn(f"{error.code}: {message}" if error.code != SkillfolioError.code else message)
    sys.exit(error.exit_code)


def _dispatch() -> None:
    app = build_app(_typed())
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
    prepare_streams()
    try:
        _dispatch()
    except SkillfolioError as error:
        _fail(error)
    except OSError as error:
        _fail(StageFailure.from_os_error(error))
