"""The page that --help prints. It has no boxes and never breaks an example, so that a line can be copied."""

import inspect
import shutil
import textwrap
from collections.abc import Iterator, Mapping, Sequence

import typer
from typer.core import TyperArgument, TyperCommand, TyperGroup, TyperOption

from skillfolio.cli.catalog import ENTRIES, FIRST_STEPS, JOBS
from skillfolio.text.display import may_style

Row = tuple[str, str]

_WIDEST_PAGE, _NARROWEST_PAGE, _WIDEST_TERM = 100, 50, 24
_NO_DEFAULT = (None, True, False)


def help_page(command: TyperCommand | TyperGroup, context: typer.Context) -> str:
    width = max(_NARROWEST_PAGE, min(shutil.get_terminal_size().columns - 1, _WIDEST_PAGE))
    words = context.command_path.partition(" ")[2]
    blocks = [
        f"{_bold('Usage:')} {context.command_path} {' '.join(usage_words(command))}",
        *(textwrap.fill(text, width) for text in inspect.cleandoc(command.help or "").split("\n\n")),
    ]
    for sections in (_commands(command, words), _parameters(command, context)):
        terms = [len(term) for rows in sections.values() for term, _ in rows if len(term) <= _WIDEST_TERM]
        blocks += [_section(title, list(_table(rows, max(terms), width))) for title, rows in sections.items()]
    examples = {"Examples": [f"{words} {rest}" for rest in ENTRIES[words].examples]} if words else FIRST_STEPS
    blocks += [_section(title, [f"  skillfolio {one}".rstrip() for one in lines]) for title, lines in examples.items()]
    if isinstance(command, TyperGroup):
        blocks.append(f"For a command's flags and examples: {context.command_path} COMMAND --help")
    return "\n\n".join(blocks)


def usage_words(command: TyperCommand | TyperGroup) -> list[str]:
    if isinstance(command, TyperGroup):
        return ["COMMAND", "[ARGUMENTS]"]
    arguments = [_argument(one) for one in command.params if isinstance(one, TyperArgument)]
    required = [one for one in command.params if isinstance(one, TyperOption) and one.required]
    return [*arguments, *(f"{one.opts[0]} {_placeholder(one)}" for one in required), "[OPTIONS]"]


def _commands(command: TyperCommand | TyperGroup, words: str) -> Mapping[str, Sequence[Row]]:
    if not isinstance(command, TyperGroup):
        return {}
    if words:
        return {"Commands": [(name, ENTRIES[f"{words} {name}"].summary) for name in command.commands]}
    return {job: [(name, entry.summary) for name, entry in entries.items()] for job, entries in JOBS.items()}


def _parameters(command: TyperCommand | TyperGroup, context: typer.Context) -> Mapping[str, Sequence[Row]]:
    sections: dict[str, list[Row]] = {"Arguments": [], "Options": []}
    for one in command.get_params(context):
        if isinstance(one, TyperArgument):
            sections["Arguments"].append((_placeholder(one), _meaning(one)))
        elif isinstance(one, TyperOption) and not one.hidden:
            sections.setdefault(one.rich_help_panel or "Options", []).append((_flag(one, context), _meaning(one)))
    return {title: rows for title, rows in sections.items() if rows}


def _placeholder(parameter: TyperArgument | TyperOption) -> str:
    return (parameter.metavar or str(parameter.name).upper()).strip("[].")


def _argument(argument: TyperArgument) -> str:
    name = _placeholder(argument) + "..." * (argument.nargs != 1)
    return name if argument.required else f"[{name}]"


def _flag(option: TyperOption, context: typer.Context) -> str:
    names = ", ".join([*sorted(option.opts, key=len), *option.secondary_opts])
    if option.is_flag:
        return names
    choices = "" if option.metavar else "|".join(item.value for item in option.shell_complete(context, ""))
    return f"{names} {choices or _placeholder(option)}"


def _meaning(parameter: TyperArgument | TyperOption) -> str:
    default = parameter.default
    is_shown = not any(default is one for one in _NO_DEFAULT)
    return f"{parameter.help or ''}{f' [default: {default}]' * is_shown}{' [required]' * parameter.required}"


def _table(rows: Sequence[Row], column: int, width: int) -> Iterator[str]:
    margin = " " * (column + 4)
    for term, meaning in rows:
        lines = textwrap.wrap(meaning, width - len(margin), break_on_hyphens=False, break_long_words=False)
        beside = lines.pop(0) if lines and len(term) <= column else ""
        yield f"  {term:{column}}  {beside}".rstrip()
        yield from (margin + line for line in lines)


def _section(title: str, lines: Sequence[str]) -> str:
    return "\n".join([_bold(f"{title}:"), *lines])


def _bold(words: str) -> str:
    return typer.style(words, bold=True) if may_style() else words
