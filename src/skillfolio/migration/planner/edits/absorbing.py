"""Making skills reference files of their keeper."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from skillfolio.contracts.paths import to_text
from skillfolio.migration.plan import Handover, Loss, PlanMember
from skillfolio.migration.planner.edits import kinds
from skillfolio.migration.planner.references.in_skills import repointed
from skillfolio.migration.planner.references.paths import PathFinder, Pointer
from skillfolio.migration.planner.workspace import Workspace
from skillfolio.secrets.redaction import redact
from skillfolio.skill.editing import SavedText, in_encoding_of, with_fields, with_lines
from skillfolio.skill.folders import ENTRY
from skillfolio.skill.losses import lost_triggers
from skillfolio.skill.text_file import TextFile
from skillfolio.text.purpose import slug, split_purpose, triggers
from skillfolio.text.words import terms

LONGEST_DESCRIPTION = 1024
_BARE_NAME = re.compile(r"(?<![\w./~$}@+\[-])(?<!\]\()(?<!\]: )\w[\w-]*(?:\.\w+)*+(?![\w-]|/[\w.])")
_OWN_PLACE = re.compile(r"__file__|__dirname|dirname|BASH_SOURCE|import\.meta|PSScriptRoot|\$\{0%")
_IMPORT = re.compile(r"\b(?:import|require|from)\b")
_MODULE = re.compile(r"\bpython[\d.]* -m ([\w.]+)")


def absorb(work: Workspace) -> None:
    for move in work.moves:
        _find_places(work, move)
        kinds.retire(work, move)
    finder = PathFinder(work.moves)
    for move in work.moves:
        for name, file in work.packages[move.skill.folder].files.items():
            source = move.skill.folder / name
            data = _rebased(work, finder, move, source, file.data) if name.lower().endswith(".md") else file.data
            data = _without_frontmatter(data) if name == move.skill.entry else data
            work.copy(source, work.relocated[source], data)
            work.losses += _dead_paths(work, finder, move, name)
    planned = work.planned()
    for keeper in work.keepers:
        data = work.entry_of(keeper).data
        listing = _with_parts(work, keeper, TextFile(keeper.entry, repointed(work, planned, keeper, data)))
        work.draft.write(keeper.folder / keeper.entry, listing, replacing=data)


def _find_places(work: Workspace, move: Handover) -> None:
    """A lone SKILL.md becomes one file. With more, the layout is kept in a folder, so that scripts find their data."""
    folder, files = move.skill.folder, work.packages[move.skill.folder].files
    # Any file named SKILL.md would be a skill again.
    stem = slug(move.skill.name) if slug(move.skill.name) not in {"", "skill"} else "absorbed"
    taken = set(work.relocated.values())
    for number in count(1):
        name = stem + f"-{number}" * (number > 1)
        home = move.keeper.folder / "references" / name
        page = home / f"{name}.md" if len(files) > 1 else home.with_name(f"{name}.md")
        if not any(os.path.lexists(path) or path in taken for path in (home, page)) and page.name not in files:
            break
    for file in files:
        work.relocated |= {folder / part: home / part for part in (Path(file), *Path(file).parents)}
    work.relocated |= {folder / move.skill.entry: page, folder: home if len(files) > 1 else page}


def _rebased(work: Workspace, finder: PathFinder, move: Handover, source: Path, data: bytes) -> bytes:
    def rewrite(pointer: Pointer) -> str | None:
        holder = work.move_at(pointer.target)
        target = work.counterpart(pointer.target, holder) if holder else pointer.target
        if pointer.is_link and not pointer.prefix:
            return pointer.leading_to(target, work.relocated[source].parent)
        if pointer.base in {source.parent, move.skill.folder}:
            # An agent takes a path in prose or in a command from the folder of the skill that it loaded.
            return pointer.leading_to(target, move.keeper.folder)
        return pointer.leading_to(target) if holder else None

    if (text := SavedText.of(TextFile(source.name, data))) is None:
        return data
    lines = [finder.rewrite(line, source, move.skill.folder, rewrite) for line in text.lines]
    lines = [_with_bare_names(work, move, line) for line in lines]
    return text.spliced(0, len(lines), lines).data


def _with_bare_names(work: Workspace, move: Handover, line: str) -> str:
    """Point `python run.py`, `cd scripts` and `scripts/$TOOL` at the new place, though none is a whole path."""

    def rewrite(match: re.Match[str]) -> str:
        source = move.skill.folder / match[0]
        is_file = "." in match[0] and match[0] != move.skill.entry and source in work.relocated and source.is_file()
        is_entered = line.endswith("cd ", 0, match.start()) or line.startswith(("/$", "/{"), match.end())
        if is_file or (is_entered and source in work.relocated and source.is_dir()):
            return work.relocated[source].relative_to(move.keeper.folder).as_posix()
        return match[0]

    return _BARE_NAME.sub(rewrite, line)


def _dead_paths(work: Workspace, finder: PathFinder, move: Handover, name: str) -> Iterator[Loss]:
    """Yield the paths that would break after the move, and that no plan rewrites: scripts are not edited."""
    folder = move.skill.folder
    text = work.packages[folder].files[name].content.text
    finds_itself = bool(_OWN_PLACE.search(text))

    def survives(pointer: Pointer, line: str) -> bool:
        if (holder := work.move_at(pointer.target)) is None:
            return not pointer.written.startswith("../")
        if pointer.base not in work.relocated or holder != move or pointer.target == folder / move.skill.entry:
            return False
        # A path from the script's own place moves with it. One from the skill's folder now starts in the keeper's.
        is_anchored = "SKILL" not in pointer.prefix and (finds_itself or bool(_IMPORT.search(line)))
        return is_anchored or pointer.base != folder

    for number, line in enumerate(text.split("\n") if "\0" not in text else (), 1):
        pointers: list[Pointer] = []
        if not name.lower().endswith(".md") and not line.lstrip().startswith(("#", "//")):
            finder.rewrite(line, folder / name, folder, pointers.append)
        dead = [pointer.written for pointer in pointers if not survives(pointer, line)]
        dead += (module for module in _MODULE.findall(line) if (folder / module.partition(".")[0]).is_dir())
        if dead:
            detail = f"“{redact(to_text(dead[0]))}” would break once the skill lies in {move.keeper.id}."
            what = f"{move.skill.id}/{to_text(name)}:{number}"
            yield Loss(kind="reference", skill=move.skill.id, what=what, detail=detail, blocking=True)


def _without_frontmatter(data: bytes) -> bytes:
    file = TextFile(ENTRY, data)
    header, text = file.frontmatter, SavedText.of(file)
    if text is None or "description" not in header.fields:
        return data
    description = in_encoding_of(file, " ".join(header.fields["description"].value.split()))
    return text.spliced(0, min(header.body_line - 1, len(text.lines)), [description]).data


def _own_phrases(about: str, keeper_text: str) -> list[str]:
    """A description with no trigger phrase is its own."""
    if triggers(about):
        return lost_triggers(about, keeper_text)
    stated = split_purpose(about).stated.rstrip(".")
    return [] if set(terms(stated)) <= set(terms(keeper_text)) else [stated]


def with_triggers_of(others: Sequence[str], name: str, description: str) -> str:
    """Return a description with the other descriptions' own trigger phrases, as far as there is room."""
    extended = description
    phrases: list[str] = []
    for phrase in (
        phrase for about in others for phrase in _own_phrases(" ".join(about.split()), f"{name} {description}")
    ):
        longer = f"{description} Also use for: {'; '.join([*phrases, phrase])}."
        if description and phrase not in phrases and len(longer) <= LONGEST_DESCRIPTION:
            phrases, extended = [*phrases, phrase], longer
    return extended


def _with_parts(work: Workspace, keeper: PlanMember, entry: TextFile) -> bytes:
    """The keeper lists its new pages, and takes over the parts' own trigger phrases."""
    description = entry.frontmatter.values.get("description", "")
    items, abouts = [], []
    for move in (move for move in work.moves if move.keeper == keeper):
        abouts.append(about := " ".join(work.entry_of(move.skill).frontmatter.values.get("description", "").split()))
        page = work.relocated[move.skill.folder / move.skill.entry].relative_to(keeper.folder).as_posix()
        items.append(f"- [{page}]({page}){': ' * bool(about)}{about}")
    if (extended := with_triggers_of(abouts, keeper.name, description)) != description:
        entry = with_fields(entry, keeper.id, {"description": extended})
        work.notes.append(f"The description of {keeper.id} gains:{extended.removeprefix(description)}")
    return with_lines(entry, keeper.id, ["## Further references", "", *items])
