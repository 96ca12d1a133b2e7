"""Paths to a skill that goes, in a root's files that belong to no skill: a README, an index, a plugin's manifest."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from urllib.parse import unquote

from skillfolio.contracts.decoding import decode
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.migration.plans.packages import Outlook, folder_of
from skillfolio.migration.plans.paths import PathFinder, Pointer
from skillfolio.migration.plans.plan import Kind, Loss
from skillfolio.migration.plans.work import Work
from skillfolio.skill.files import read_file
from skillfolio.skill.folders import Fence, Remarks, list_folder
from skillfolio.text.redaction import redact

_SUFFIXES = (".md", ".mdx", ".json", ".toml", ".yaml", ".yml")


def outside_references(work: Work, outlook: Outlook) -> Iterator[Loss]:
    """One for each file and skill. They are only listed: no skill depends on them, and the plan may not edit them."""
    if not (work.moves and work.kind.removes) or work.kind is Kind.LINK:
        return
    finder, names = PathFinder(work.moves), {move.skill.folder.name for move in work.moves}
    for file in sorted(_loose_files(work)):
        told = set()
        for number, pointer in _pointers(file, finder, names):
            move = work.move_at(pointer.target)
            if move and move not in told and not outlook.exists(pointer.named):
                told.add(move)
                detail = f"“{redact(to_text(pointer.written))}” would lead nowhere. Edit this file yourself."
                what = f"{to_text(file)}:{number}"
                yield Loss(kind="reference", skill=move.skill.id, what=what, detail=detail, blocking=False)


def _loose_files(work: Work) -> set[Path]:
    skills = {str(folder_of(skill)) for skill in work.authority.findings.skills.values()}
    fence, files = Fence(work.scope), set[Path]()
    pending = [from_text(root.path) for root in work.scope.roots if not root.retired]
    while pending:
        if (folder := pending.pop()) not in skills:
            found = list_folder(folder, fence, Remarks())
            pending += (path for name, path in found.folders.items() if name not in found.links)
            files.update(Path(folder, name) for name in found.files if name.lower().endswith(_SUFFIXES))
    return files


def _pointers(file: Path, finder: PathFinder, names: set[str]) -> Iterator[tuple[int, Pointer]]:
    data = None
    with suppress(OSError):
        data = read_file(file.name, os.path.realpath(file))[1]
    for number, line in enumerate(decode(data or b"").text.split("\n"), 1):
        found: list[Pointer] = []
        # A manifest in `.claude-plugin` gives paths from the folder above.
        finder.rewrite(line, file, file.parent, found.append, lambda one: not names.isdisjoint(unquote(one).split("/")))
        yield from ((number, pointer) for pointer in found)
