"""Rules for whether the skill works on another machine, with only what it ships and declares."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby

from skillfolio.checks.facts.fences import block_at, text_after, text_before
from skillfolio.checks.facts.package.links import absent_files
from skillfolio.checks.facts.package.requirements import (
    MachinePath,
    home_paths,
    is_credential,
    programs,
    variables,
    windows_paths,
)
from skillfolio.checks.rule import Confidence, Hit, Severity
from skillfolio.checks.static.rule_set import STATIC, CheckedSkill, entry, quoted
from skillfolio.checks.static.rules.links import how_to_mend
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Context
from skillfolio.text.display import counted, listed

_READS_A_KEY = 'import os\n\nkey = os.environ["BILLING_API_KEY"]\n'
_DECLARES = re.compile(r"install|requir|prerequisite|depend|needs? |setup|available|command -v|安装|依赖|前提", re.I)
# How far from a program's name a word may declare it.
_NEAR = 300


@STATIC.rule(
    "missing_bundled_file",
    "isolation",
    Severity.WARNING,
    bad="Read `references/columns.md` first.",
    good={"SKILL.md": entry(body="Read `references/columns.md` first.\n"), "references/columns.md": "Date, sum.\n"},
)
def missing_bundled_file(checked: CheckedSkill) -> Iterator[Hit]:
    """SKILL.md names a file under scripts/, references/ or assets/ that the package lacks, or any of its files in
    another case.

    Why: the agent tries to read or run it, fails and improvises.
    Limits: passes for files that the text creates, gives as examples or places in the user's project. A script that
    could still be the project's costs nothing.
    """
    skill = checked.skill
    has_scripts = any(name.startswith("scripts/") for name in skill.paths)
    for mention in absent_files(skill):
        is_sure = mention.anchored or has_scripts or not mention.written.startswith("scripts/")
        actual = mention.target.actual
        fault = f"differs in case from {quoted(actual)}" if actual else "is not in the package"
        yield Hit(
            mention.place,
            f"It names {quoted(mention.written)}, which {fault}.",
            how_to_mend(skill, mention, "Add the file, say where it is found, or remove the mention."),
            Confidence.HIGH if mention.anchored else Confidence.MEDIUM if is_sure else Confidence.LOW,
            None if is_sure else Severity.INFO,
        )


@STATIC.rule(
    "undeclared_variable",
    "isolation",
    Severity.WARNING,
    bad={"scripts/export.py": _READS_A_KEY},
    good={"SKILL.md": entry(more="compatibility: Needs BILLING_API_KEY.\n"), "scripts/export.py": _READS_A_KEY},
)
def undeclared_variable(checked: CheckedSkill) -> Iterator[Hit]:
    """A script needs a credential or another environment variable that none of the skill's pages names.

    Why: it works for its author, and for everyone else fails in the middle of a task.
    Limits: Python, shell and JavaScript, by pattern. A variable with a fallback passes.
    """
    skill = checked.skill
    pages = [file.text for name, file in skill.texts.items() if name.endswith((".md", ".txt")) or ".env" in name]
    for name, place in variables(skill):
        if not any(name in page for page in pages):
            what = "credential" if is_credential(name) else "environment variable"
            message = f"It reads the {what} {quoted(name)}, which the skill never mentions."
            yield Hit(
                place, message, f"Name {quoted(name)} in `compatibility`, and say how to get it.", Confidence.MEDIUM
            )


def _is_declared(skill: Skill, program: str, by_script: bool) -> bool:
    file = skill.entry
    for match in re.finditer(rf"{re.escape(program)}(?![a-z])".encode(), file.lowered):
        start = match.start()
        if file.lowered[start - 1 : start].isalnum():
            continue
        if by_script or not block_at(file, start):
            return True
        if _DECLARES.search(file.text, max(start - _NEAR, 0), start + _NEAR):
            return True
    return False


@STATIC.rule(
    "undeclared_tool",
    "isolation",
    Severity.INFO,
    bad="```bash\npdftotext invoice.pdf\n```\n",
    good="Needs `pdftotext`.\n\n```bash\npdftotext invoice.pdf\n```\n",
)
def undeclared_tool(checked: CheckedSkill) -> Iterator[Hit]:
    """A script or a shell block runs a program that no system comes with, and SKILL.md does not speak of it.

    Why: where it is missing, the agent stops in the middle of a task, or installs it unasked.
    Limits: knows some fifty common programs. Any mention in the frontmatter or the prose declares one.
    """
    skill = checked.skill
    if needs := [
        need for need in programs(skill) if not _is_declared(skill, need.name, need.place.context is Context.CODE)
    ]:
        names = listed([f"`{need.name}`" for need in needs], 6)
        message, fix = f"It runs {names} without saying so.", f"Name {names} in `compatibility`."
        yield Hit(needs[0].place, message, fix, Confidence.MEDIUM)


_WINDOWS = re.compile(r"\bwindows\b(?!\\)|powershell|\bwin32\b|\bwsl\b|['\"]nt['\"]", re.IGNORECASE)
_WINDOWS_CODE = ("ps1", "psm1", "bat", "cmd", "powershell", "pwsh", "batch")
_COUNTEREXAMPLE = re.compile(r"[❌✗✘]|\b(?:never|avoid|don't|do not|not|no|bad|wrong|instead of|e\.g|such as)\b", re.I)
_COMMAND = re.compile(r"\s*+(?:\$ )?(?:[a-z][\w.-]*+ [\"']?)?")
# How far above a path a word may say which system it is for.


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
def windows_path(checked: CheckedSkill) -> Iterator[Hit]:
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
def user_home_path(checked: CheckedSkill) -> Iterator[Hit]:
    """A path lies in the home folder of a named user.

    Why: it exists on one machine, and gives away an account's name.
    Limits: stand-ins such as /Users/you pass, and it costs nothing in comments, data and reference files.
    """
    fix = "Start it at `~` or `$HOME`, or make it relative to the skill."
    return _hits(checked.skill, home_paths(checked.skill), "is in one user's home folder", fix)
