"""Making skills reference files of their keeper."""

import os
from itertools import count
from pathlib import Path

from skillfolio.migration.plans import kinds
from skillfolio.migration.plans.entries import fields_of, in_encoding_of, parts, with_fields, with_lines
from skillfolio.migration.plans.losses import lost_triggers
from skillfolio.migration.plans.paths import PathFinder, Pointer
from skillfolio.migration.plans.plan import Member, Move
from skillfolio.migration.plans.referrers import repointed
from skillfolio.migration.plans.work import Work
from skillfolio.migration.repairs.saved_text import SavedText
from skillfolio.text.purpose import slug, split_purpose
from skillfolio.text.triggers import triggers
from skillfolio.text.words import terms

_LONGEST_DESCRIPTION = 1024


def absorb(work: Work) -> None:
    for move in work.moves:
        _find_places(work, move)
        kinds.retire(work, move)
    finder = PathFinder(work.moves)
    for move in work.moves:
        for name, file in work.packages[move.skill.folder].files.items():
            source = move.skill.folder / name
            data = _rebased(work, finder, move, source, file.data) if name.lower().endswith(".md") else file.data
            data = _without_frontmatter(data) if name == move.skill.entry else data
            work.draft.write(work.relocated[source], data, source.stat().st_mode & 0o777)
    outlook = work.outlook()
    for keeper in work.keepers:
        data = work.entry_of(keeper)
        listing = _with_parts(work, keeper, repointed(work, outlook, keeper, data))
        work.draft.write(keeper.folder / keeper.entry, listing, replacing=data)


def _find_places(work: Work, move: Move) -> None:
    """A lone SKILL.md becomes one file. With more, the layout is kept in a folder, so that scripts find their data."""
    folder, files = move.skill.folder, work.packages[move.skill.folder].files
    # Any file named SKILL.md would be a skill again.
    stem = slug(move.skill.name) if slug(move.skill.name) not in {"", "skill"} else "absorbed"
    taken = set(work.relocated.values())
    for number in count(1):
        name = stem + f"-{number}" * (number > 1)
        home = move.keeper.folder / "references" / name
        page = home / f"{name}.md" if len(files) > 1 else home.with_name(f"{name}.md")
        if not any(os.path.lexists(one) or one in taken for one in (home, page)) and page.name not in files:
            break
    for file in files:
        work.relocated |= {folder / part: home / part for part in (Path(file), *Path(file).parents)}
    work.relocated |= {folder / move.skill.entry: page, folder: home if len(files) > 1 else page}


def _rebased(work: Work, finder: PathFinder, move: Move, source: Path, data: bytes) -> bytes:
    def rewrite(pointer: Pointer) -> str | None:
        holder = work.move_at(pointer.target)
        target = work.counterpart(pointer.target, holder) if holder else pointer.target
        if pointer.is_link and not pointer.prefix:
            return pointer.leading_to(target, work.relocated[source].parent)
        if pointer.base in {source.parent, move.skill.folder}:
            # An agent takes a path in prose or in a command from the folder of the skill that it loaded.
            return pointer.leading_to(target, move.keeper.folder)
        return pointer.leading_to(target) if holder else None

    if (text := SavedText.of(data)) is None:
        return data
    lines = [finder.rewrite(line, source, move.skill.folder, rewrite) for line in text.lines]
    return text.spliced(0, len(lines), lines).data


def _without_frontmatter(data: bytes) -> bytes:
    header, text = parts(data)[0], SavedText.of(data)
    if text is None or "description" not in header.fields:
        return data
    description = in_encoding_of(data, " ".join(header.fields["description"].value.split()))
    return text.spliced(0, min(header.body_line - 1, len(text.lines)), [description]).data


def _own_phrases(about: str, keeper_text: str) -> list[str]:
    """A description with no trigger phrase is its own."""
    if triggers(about):
        return lost_triggers(about, keeper_text)
    stated = split_purpose(about).stated.rstrip(".")
    return [] if set(terms(stated)) <= set(terms(keeper_text)) else [stated]


def _with_parts(work: Work, keeper: Member, data: bytes) -> bytes:
    """The keeper lists its new pages, and takes over the parts' own trigger phrases as far as there is room."""
    description = extended = fields_of(data).get("description", "")
    items: list[str] = []
    phrases: list[str] = []
    for move in (move for move in work.moves if move.keeper == keeper):
        about = " ".join(fields_of(work.entry_of(move.skill)).get("description", "").split())
        page = work.relocated[move.skill.folder / move.skill.entry].relative_to(keeper.folder).as_posix()
        items.append(f"- [{page}]({page}){': ' * bool(about)}{about}")
        for phrase in _own_phrases(about, f"{keeper.name} {description}"):
            longer = f"{description} Also use for: {'; '.join([*phrases, phrase])}."
            if description and phrase not in phrases and len(longer) <= _LONGEST_DESCRIPTION:
                phrases, extended = [*phrases, phrase], longer
    if phrases:
        data = with_fields(data, keeper.id, {"description": extended})
        work.notes.append(f"The description of {keeper.id} gains:{extended.removeprefix(description)}")
    return with_lines(data, keeper.id, ["## Further references", "", *items])
