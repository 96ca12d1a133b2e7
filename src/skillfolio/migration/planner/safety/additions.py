"""The commands, links and permissions of a reviewer's draft that none of its sources had."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from skillfolio.migration.plan import Loss, PlanMember
from skillfolio.migration.planner.planned_files import PlannedFiles, folder_of
from skillfolio.migration.planner.workspace import Workspace
from skillfolio.skill.fences import is_fence
from skillfolio.skill.losses import Renames, list_items
from skillfolio.skill.sections import read_sections
from skillfolio.skill.text_file import TextFile

# With `!` before it, an agent runs a span while it loads the skill.
_SPAN = re.compile(r"(!?)(`+)(?!`)(.{1,2000}?)(?<!`)\2(?!`)", re.DOTALL)
_LINK = re.compile(
    r"(?:\b[a-z][a-z0-9+]{1,15}://|\bwww\.|(?<!\S)@[~./])[^\s<>\"'`)\]]+|(?<=\]\()[^\s)#][^\s)]*|(?<=\]: )\S*[./]\S+",
    re.IGNORECASE,
)
_WORDING = {"name", "description"}


def _code(file: TextFile) -> set[str]:
    """Return the lines of code blocks and the inline spans, with their spaces evened out."""
    blocks = read_sections(file.lines, file.body_line)[0].code_lines
    prose = "\n".join("" if number in blocks else line for number, line in enumerate(file.lines, 1))
    spans = (match[1] + match[3] for paragraph in prose.split("\n\n") for match in _SPAN.finditer(paragraph))
    lines = (line for number, line in enumerate(file.lines, 1) if number in blocks)
    return {" ".join(code.split()) for code in (*spans, *(line for line in lines if "!" in line or not is_fence(line)))}


def _links(file: TextFile) -> set[str]:
    return {link.rstrip(".,;:") for link in _LINK.findall(file.text)}


class _Sources:
    def __init__(self, work: Workspace) -> None:
        skills = work.allowed.skills
        entries = [work.packages[folder_of(skill)].files[skill.entry].content for skill in skills]
        # A plan points a retired skill's name and paths at its keeper.
        self._renames = Renames({move.skill.folder.name: move.keeper.folder.name for move in work.moves})
        self._code = self._known(code for entry in entries for code in _code(entry))
        self._code |= {"", *(name for skill in skills for name in (skill.name, f"/{skill.name}"))}
        self._links = self._known(link for entry in entries for link in _links(entry))
        self._fields = [entry.frontmatter.values for entry in entries]

    def _known(self, texts: Iterable[str]) -> set[str]:
        return {form for text in texts for form in (text, self._renames.in_paths(text))}

    def added_by(self, file: TextFile, own_paths: set[str]) -> Iterator[tuple[str, str]]:
        yield from (("command", code) for code in sorted(_code(file) - self._code - own_paths))
        links = _links(file) - self._links
        yield from (("link", link) for link in sorted(links) if link.partition("#")[0] not in own_paths)
        for key, value in file.frontmatter.values.items():
            had = [fields[key] for fields in self._fields if key in fields]
            is_joined = key in {"allowed-tools", "paths"} and list_items(value) <= list_items(" ".join(had))
            if key not in _WORDING and not is_joined and value not in self._known(had):
                yield "setting", f"{key}: {value}"


def additions(work: Workspace, planned: PlannedFiles) -> Iterator[Loss]:
    sources = _Sources(work)
    files = [keeper.folder / name for keeper in work.redrafted for name in planned.files(keeper.folder)]
    for keeper in work.redrafted:
        for path, file in _drafted(keeper, work, planned):
            own = {_relative(other, start) for other in files for start in (keeper.folder, path.parent)}
            for kind, what in sources.added_by(file, own):
                detail = f"The draft of {path.name} has this {kind}, and none of its sources does."
                yield Loss(kind="addition", skill=keeper.id, what=what, detail=detail, blocking=True)


def _relative(path: Path, start: Path) -> str:
    return Path(os.path.relpath(path, start)).as_posix()


def _drafted(keeper: PlanMember, work: Workspace, planned: PlannedFiles) -> Iterator[tuple[Path, TextFile]]:
    for name, file in planned.files(keeper.folder).items():
        path = keeper.folder / name
        if planned.changes(path) and path not in work.copied and name.lower().endswith(".md"):
            yield path, file.content
