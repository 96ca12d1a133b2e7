"""References to a skill that goes, in files that belong to no skill: settings, hooks, instructions and manifests."""

import glob
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import takewhile
from pathlib import Path
from urllib.parse import unquote

from skillfolio.contracts.paths import from_text, to_text
from skillfolio.contracts.wiki import STAGING
from skillfolio.migration.plan import Handover, Loss, PlanKind
from skillfolio.migration.planner.planned_files import PlannedFiles, folder_of
from skillfolio.migration.planner.references.names import ending_names
from skillfolio.migration.planner.references.paths import PathFinder, Pointer
from skillfolio.migration.planner.workspace import Workspace
from skillfolio.projects import git
from skillfolio.projects.locate import is_home, project_of
from skillfolio.providers.agents import AGENTS
from skillfolio.providers.config import Machine
from skillfolio.providers.origins import PROJECT_LOCK, USER_LOCK
from skillfolio.secrets.redaction import redact
from skillfolio.skill.files import read_file
from skillfolio.skill.folders import PathFilter, Remarks, list_folder
from skillfolio.skill.naming import NameUse, Sureness, namings_in
from skillfolio.skill.text_file import TextFile

# In a project, a plugin or an agent's own folder, these hold what an agent reads or runs.
_AGENT_FOLDERS = ("agents", "agent", "commands", "command", "hooks", "rules", "prompts", "instructions", "workflows")
_INSTRUCTIONS = re.compile(r"(?:CLAUDE|AGENTS?|GEMINI|QWEN|copilot-instructions)(?:\.\w+)?\.md|.*\.mdc", re.IGNORECASE)
_DOCUMENTS = (".md", ".mdx", ".txt", ".rst", ".html", "ignore", "codeowners")
# Logs, credentials, installers' records and skillfolio's own files refer to nothing that has to work.
_NOT_SEARCHED = re.compile(r".*(?:credentials|auth\.json|history|\.jsonl$|\.log$|\.sqlite)|skillfolio[.-]|\.git\w+$")
# Codex's way to turn a skill off.
_SWITCH = re.compile(r"\bpath *= *[\"'].*SKILL\.md")


def outside_references(work: Workspace, planned: PlannedFiles) -> Iterator[Loss]:
    """Yield one loss for each file and skill. A plan edits none of these files. Only a mere document does not block."""
    if not work.moves or work.kind is PlanKind.DEPRECATE:
        return
    search = _Search(work, planned)
    paths = sorted(_files(work, search.words))
    yield from _dangling_links(work, planned, paths)
    for file in filter(os.path.isfile, paths):
        data = None
        with suppress(OSError):
            data = read_file(file.name, os.path.realpath(file))[1]
        is_active = not file.name.lower().endswith(_DOCUMENTS) or _is_read_by_agents(file)
        told = set()
        for number, move, written, blocks in search.references(file, data or b"", is_active=is_active):
            if (move, blocks) not in told and (move, True) not in told:
                told.add((move, blocks))
                detail = f"“{redact(to_text(written))}” would break. Point it at {move.keeper.id} yourself."
                what = f"{to_text(file)}:{number}"
                yield Loss(kind="reference", skill=move.skill.id, what=what, detail=detail, blocking=blocks)


def _dangling_links(work: Workspace, planned: PlannedFiles, paths: list[Path]) -> Iterator[Loss]:
    """Links in the roots are pointed at the keeper, or are losses already."""
    known = {edit.path for edit in work.edits} | {loss.what for loss in work.losses}
    for link in filter(os.path.islink, paths):
        move = work.move_at(Path(os.path.realpath(link)))
        if move and link.exists() and not planned.exists(link) and to_text(link) not in known:
            detail = f"This link would break. Point it at {move.keeper.id} yourself."
            yield Loss(kind="reference", skill=move.skill.id, what=to_text(link), detail=detail, blocking=True)


def _is_comment(file: Path, line: str) -> bool:
    return file.suffix.lower() not in {".md", ".mdc"} and line.lstrip().startswith(("#", "//"))


def _is_read_by_agents(file: Path) -> bool:
    return bool(_INSTRUCTIONS.fullmatch(file.name)) or not set(_AGENT_FOLDERS).isdisjoint(file.parts[-4:-1])


class _Search:
    def __init__(self, work: Workspace, planned: PlannedFiles) -> None:
        self._work, self._planned, self._finder = work, planned, PathFinder(work.moves)
        self._names = ending_names(work)
        places = (place for move in work.moves for place in work.skills[move.skill.id].locations)
        self._folders = {os.path.basename(from_text(place)) for place in places}
        self.words = {*self._names, *self._folders}

    def references(self, file: Path, data: bytes, *, is_active: bool) -> Iterator[tuple[int, Handover, str, bool]]:
        """Yield each line, the skill that it refers to, how it does so, and whether that is sure enough to block."""
        content = TextFile(file.name, data)
        text = content.text
        if "\0" in text or not (words := [word for word in self.words if word in unquote(text)]):
            return
        for number, line in enumerate(lines := content.lines, 1):
            if any(word in unquote(line) for word in words) and not _SWITCH.search(line):
                for pointer in self._pointers(file, line):
                    if (move := self._work.move_at(pointer.target)) and not self._planned.exists(pointer.named):
                        # `@path` imports the file, in any document that is itself imported.
                        is_used = is_active and not _is_comment(file, line)
                        yield number, move, pointer.written, is_used or pointer.prefix.startswith("@")
        names = {name: ending for name, ending in self._names.items() if is_active and name in words}
        found: dict[int, list[NameUse]] = namings_in(content, names) if names else {}
        for number, namings in found.items():
            for naming in namings:
                if self._is_in_reach(file, move := names[naming.name].move, naming.name):
                    yield (
                        number,
                        move,
                        naming.name,
                        naming.sureness is not Sureness.DOUBTFUL and not _is_comment(file, lines[number - 1]),
                    )

    def _pointers(self, file: Path, line: str) -> list[Pointer]:
        # A user's own hook gives its path from the top of whatever project is open.
        starts = [file.parent, *([] if any(map(file.is_relative_to, self._work.projects)) else self._work.projects)]
        found: list[Pointer] = []
        for spelling in {line, re.sub(r"\\+/|\\+(?=[\w.])", "/", line)}:
            for start in starts if self._is_users(file) else starts[:1]:
                self._finder.rewrite(spelling, file, start, found.append, self._names_a_folder)
        return sorted(found, key=lambda pointer: pointer.written)

    def _names_a_folder(self, token: str) -> bool:
        return not self._folders.isdisjoint(unquote(token).split("/"))

    @staticmethod
    def _is_users(file: Path) -> bool:
        return any(map(file.is_relative_to, _config_folders()))

    def _is_in_reach(self, file: Path, move: Handover, name: str) -> bool:
        """A name means the nearest skill that bears it, and never one of another project."""
        folders = takewhile(lambda folder: not is_home(folder), file.parents)
        holders = ([*folder.glob(f".*/skills/{glob.escape(name)}")] for folder in folders)
        if nearest := next(filter(None, holders), None):
            return any(self._work.move_at(skill.resolve()) for skill in nearest)
        project = project_of(move.skill.folder.parent)
        return project is None or not any(map(file.is_relative_to, self._work.other_projects))


def _config_folders() -> list[Path]:
    machine = Machine.current()
    own = (machine.expand("{config}", agent) for agent in AGENTS.values() if agent.tier == "native")
    return [*own, machine.home / ".agents"]


def _files(work: Workspace, words: set[str]) -> set[Path]:
    home = Path(os.path.realpath(Path.home()))
    plugins = (parent.parent for move in work.moves for parent in move.skill.folder.parents if parent.name == "skills")
    own = {*_in_roots(work), *(path for path in home.glob("*.md") if _INSTRUCTIONS.fullmatch(path.name))}
    for folder in _config_folders():
        own.update(_configuration(folder))
    for folder in {*work.projects, *plugins} - {home, *_config_folders()}:
        own.update(_in_project(folder, words))
    others = {file for folder in work.other_projects for file in _configuration_of_project(folder)}
    skills = {folder_of(skill) for skill in work.skills.values()}
    return {
        file
        for file in own | others
        if not (_NOT_SEARCHED.match(file.name) or file.name in {USER_LOCK, PROJECT_LOCK} or STAGING in file.parts)
        and skills.isdisjoint(file.parents)
    }


def _configuration(folder: Path) -> Iterator[Path]:
    yield from folder.glob("*")
    for name in _AGENT_FOLDERS:
        yield from (folder / name).rglob("*")


def _configuration_of_project(folder: Path) -> Iterator[Path]:
    for place in (folder, *folder.glob(".*/")):
        yield from _configuration(place) if place.name != ".git" else place.glob("hooks/*")


def _in_project(folder: Path, words: set[str]) -> Iterator[Path]:
    yield from _configuration_of_project(folder)
    if git.has_repository(folder):
        patterns = [part for word in sorted(words) for part in ("-e", word)]
        # Whether git can be read at all is for the check of teammates to say.
        with suppress(git.GitError):
            found = git.run(
                folder, "grep", "-lIFz", "--untracked", "--no-textconv", "--no-recurse-submodules", *patterns, ok=(0, 1)
            )
            yield from filter(os.path.islink, git.tracked(folder))
            yield from (folder / os.fsdecode(name) for name in found.split(b"\0") if name)


def _in_roots(work: Workspace) -> Iterator[Path]:
    skills = {str(folder_of(skill)) for skill in work.skills.values()}
    path_filter = PathFilter(work.scope)
    pending = [from_text(root.path) for root in work.scope.roots if not root.retired]
    while pending:
        if (folder := pending.pop()) not in skills:
            found = list_folder(folder, path_filter, Remarks())
            pending += (path for name, path in found.folders.items() if name not in found.links)
            yield from (Path(folder, name) for name in found.files)
