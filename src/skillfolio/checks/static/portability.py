"""Paths that tie a skill to one system or one person's machine."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from skillfolio.checks.facts.fences import block_at, text_after, text_before
from skillfolio.checks.facts.machine_paths import MachinePath, home_paths, windows_paths
from skillfolio.checks.rule import Confidence, Hit, Severity
from skillfolio.checks.static.phrasing import quoted
from skillfolio.checks.static.rules import STATIC, Checked
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Context
from skillfolio.text.display import counted

_WINDOWS = re.compile(r"\bwindows\b(?!\\)|powershell|\bwin32\b|\bwsl\b|['\"]nt['\"]", re.IGNORECASE)
_WINDOWS_CODE = ("ps1", "psm1", "bat", "cmd", "powershell", "pwsh", "batch")
_COUNTEREXAMPLE = re.compile(r"[❌✗✘]|\b(?:never|avoid|don't|do not|not|no|bad|wrong|instead of|e\.g|such as)\b", re.I)
_COMMAND = re.compile(r"\s*+(?:\$ )?(?:[a-z][\w.-]*+ [\"']?)?")
# How far above a path a word may say which system it is for.
_NEAR = 300


def _hits(skill: Skill, paths: Iterable[MachinePath], fault: str, fix: str) -> Iterator[Hit]:
    """One a file. It costs points where the agent or a script would use the path."""
    for _, in_file in groupby(paths, key=lambda path: path.place.file):
        found = [path for path in in_file if not _COUNTEREXAMPLE.search(_prose_before(skill, path))]
        used = [path for path in found if _is_used(skill, path)]
        if shown := used or found:
            more = len({path.place.line for path in shown}) - 1
            message = f"{quoted(shown[0].written)} {fault}."
            message += f" The file has such paths on {counted(more, 'more line')}." if more else ""
            confidence, severity = (Confidence.HIGH, None) if used else (Confidence.MEDIUM, Severity.INFO)
            yield Hit(shown[0].place, message, fix, confidence, severity)


def _is_used(skill: Skill, path: MachinePath) -> bool:
    if path.place.file != skill.entry_name:
        return path.place.context is Context.CODE
    # A block that is not code shows output, or a conversation.
    block = block_at(skill.entry, path.offset)
    is_command = _COMMAND.fullmatch(text_before(skill.entry.text, path.offset))
    return block is None or block.language not in {"", "text", "json", "jsonc", "log"} or bool(is_command)


def _prose_before(skill: Skill, path: MachinePath) -> str:
    is_code = path.place.context is Context.CODE
    return "" if is_code else text_before(skill.texts[path.place.file].text, path.offset)[-80:].rpartition(". ")[2]


def _is_for_windows(skill: Skill, path: MachinePath) -> bool:
    file = skill.texts[path.place.file]
    block = block_at(file, path.offset)
    if file.name.rpartition(".")[2].lower() in _WINDOWS_CODE or (block and block.language in _WINDOWS_CODE):
        return True
    stated = f"{skill.value('description')[:1000]} {skill.value('compatibility')[:500]} {file.name}"
    start = file.text.rfind("\n---\n", 0, min(path.offset, 5000)) if file is skill.entry else 0
    near = file.text[max(path.offset - _NEAR, start, 0) : path.offset] + text_after(file.text, path.offset)
    return bool(_WINDOWS.search(f"{stated} {near}"))


@STATIC.rule(
    "windows_path",
    "portability",
    Severity.WARNING,
    bad="Read `C:\\Reports\\invoices.csv`.",
    good="Read `reports/invoices.csv`.",
)
def windows_path(checked: Checked) -> Iterator[Hit]:
    """A path starts with a drive letter, or reaches a bundled file by backslashes.

    Why: it fails on macOS and Linux, while forward slashes work on Windows too.
    Limits: passes where the text says that it is for Windows, and costs nothing in comments, data and reference files.
    """
    skill = checked.skill
    if paths := windows_paths(skill):
        homes = {(path.place.file, path.offset) for path in home_paths(skill)}
        own = (path for path in paths if (path.place.file, path.offset) not in homes)
        unmarked = (path for path in own if not _is_for_windows(skill, path))
        fix = "Use a relative path with forward slashes, or name Windows in `compatibility`."
        yield from _hits(skill, unmarked, "is a path for Windows alone", fix)


@STATIC.rule(
    "user_home_path",
    "portability",
    Severity.WARNING,
    bad="Read `/Users/mkeller/invoices/2024.csv`.",
    good="Read `~/invoices/2024.csv`.",
)
def user_home_path(checked: Checked) -> Iterator[Hit]:
    """A path lies in the home folder of a named user.

    Why: it exists on one machine, and gives away an account's name.
    Limits: stand-ins such as /Users/you pass, and it costs nothing in comments, data and reference files.
    """
    fix = "Start it at `~` or `$HOME`, or make it relative to the skill."
    return _hits(checked.skill, home_paths(checked.skill), "is in one user's home folder", fix)
