"""Pointing other skills at the keeper: their links, their paths, and the lines that name a skill which gives way."""

import os
import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote

from skillfolio.contracts.paths import from_text, to_text
from skillfolio.migration.plan import Handover, Loss, PlanKind, PlanMember, PlannedEdit
from skillfolio.migration.planner.planned_files import PlannedFiles, under
from skillfolio.migration.planner.references.names import ending_names
from skillfolio.migration.planner.references.paths import PathFinder, Pointer
from skillfolio.migration.planner.workspace import Workspace
from skillfolio.secrets.redaction import redact
from skillfolio.skill.discovery import discover
from skillfolio.skill.editing import SavedText, in_encoding_of
from skillfolio.skill.files import read_file
from skillfolio.skill.folders import ENTRY
from skillfolio.skill.naming import NameUse, Sureness, namings_on, prose_lines
from skillfolio.skill.text_file import TextFile
from skillfolio.text.decoding import decode

# The parts of a word that survive any encoding and escaping.
_BREAKS = bytes(byte if byte == 45 or bytes([byte]).isalnum() else 32 for byte in range(256))
_OF_THE_PAST = re.compile(
    r"formerly|previously|replaces|supersedes|renamed|was called|successor|instead of", re.IGNORECASE
)


def _pieces(data: bytes) -> list[bytes]:
    return data.replace(b"%20", b" ").translate(_BREAKS).split()


def _is_in_a_path(word: str, text: str) -> bool:
    return f"/{word}" in text or f"{word}/" in text


def _is_named_in(text: str, file: str) -> bool:
    """By its name, or by that of its folder alone, as in "read all of references/"."""
    folder, _, name = file.rpartition("/")
    return name in text or bool(folder and re.search(rf"{re.escape(folder)}/(?![\w.-]*\w)", text))


def update_referrers(work: Workspace, planned: PlannedFiles) -> None:
    pointing = _Pointing(work, planned)
    done = {keeper.folder / keeper.entry for keeper in work.keepers if work.kind.edits_keeper} | {*work.copied}
    for folder, found in sorted(discover(work.scope, ()).skills.items()):
        if work.move_at(Path(folder)):
            continue
        for name, real in sorted(found.files.items()):
            data = read_file(name, real)[1]
            if data is None or not pointing.words_in(data) or Path(real) in done or work.move_at(Path(real)):
                continue
            # A file that is a link is updated as part of the skill that holds it, if any does.
            if not under(real, Path(folder)) and pointing.is_in_a_skill(Path(real)):
                continue
            done.add(Path(real))
            if (updated := pointing.updated(Path(folder), Path(real), data)) != data:
                work.draft.write(Path(real), updated, replacing=data)


def check_keepers(work: Workspace, planned: PlannedFiles) -> None:
    """Find the references that would break in the keepers alone, which is quick enough for a preview."""
    pointing = _Pointing(work, planned)
    for keeper in () if work.kind.edits_keeper else work.keepers:
        for name, file in work.packages[keeper.folder].files.items():
            pointing.updated(keeper.folder, keeper.folder / name, file.data)


def repointed(work: Workspace, planned: PlannedFiles, keeper: PlanMember, data: bytes, name: str = "") -> bytes:
    """Update a file that the plan writes in a keeper anyway: by default, its SKILL.md."""
    return _Pointing(work, planned).updated(keeper.folder, keeper.folder / (name or keeper.entry), data)


class _Pointing:
    def __init__(self, work: Workspace, planned: PlannedFiles) -> None:
        self._work, self._planned, self._finder = work, planned, PathFinder(work.moves)
        self._skills = skills = work.skills
        self._by_folder = {Path(from_text(skill.path)): skill for skill in skills.values()}
        self._renamed = ending_names(work)
        places = (place for move in work.moves for place in skills[move.skill.id].locations)
        self._words = {*self._renamed, *(os.path.basename(from_text(place)) for place in places)}
        # By its longest piece, which is all that a first look at a file asks for.
        self._by_needle = defaultdict(list)
        for word in self._words:
            self._by_needle[max(_pieces(os.fsencode(word)), key=len, default=b"")].append(word)

    def is_in_a_skill(self, path: Path) -> bool:
        return any(folder in self._by_folder for folder in path.parents)

    def words_in(self, data: bytes) -> list[str]:
        """The names that end, and the folder names that stand beside a slash."""
        if b"\0" in data:
            data = decode(data).text.encode() if decode(data[:256]).encoding.startswith(("UTF-16", "UTF-32")) else b""
        needles = self._by_needle.keys() & {b"", *_pieces(data)}
        text = unquote(decode(data).text) if needles else ""
        words = (word for needle in needles for word in self._by_needle[needle])
        return [word for word in words if (word in text if word in self._renamed else _is_in_a_path(word, text))]

    def updated(self, skill: Path, file: Path, data: bytes) -> bytes:
        content = TextFile(file.name, data)
        if not (words := self.words_in(data)) or (text := SavedText.of(content)) is None:
            return data
        any_word = re.compile("|".join(map(re.escape, words)))
        names = {
            word: self._renamed[word] for word in words if word in self._renamed and self._is_loaded_with(skill, word)
        }
        headings = prose_lines(content) if names else {}
        obstacle, lines = self._obstacle(skill, file), list(text.lines)
        for at, line in enumerate(text.lines):
            if any_word.search(unquote(line)):
                place = _Place(self._work, skill, file, line, obstacle, f"{self._label(skill, file)}:{at + 1}")
                line = self._finder.rewrite(
                    line,
                    file,
                    skill,
                    lambda pointer: self._path(pointer, place),  # noqa: B023
                    lambda token: not self._words.isdisjoint(unquote(token).split("/")),
                )
                for naming in reversed(namings_on(line, headings.get(at + 1), names)):
                    line = self._renaming(line, naming, place, content)
                lines[at] = line
        updated = text.spliced(0, len(lines), lines).data
        if updated != data:
            shown = zip(
                *(redact(version).split("\n") for version in (content.text, decode(updated).text)), strict=False
            )
            self._work.edits += (
                PlannedEdit(path=to_text(file), line=number, before=old.strip(), after=new.strip())
                for number, (old, new) in enumerate(shown, 1)
                if lines[number - 1] != text.lines[number - 1]
            )
        return updated

    def _label(self, skill: Path, file: Path) -> str:
        known = self._by_folder.get(skill)
        return f"{known.id}/{to_text(file.relative_to(skill))}" if known and under(file, skill) else to_text(file)

    def _is_loaded_with(self, skill: Path, name: str) -> bool:
        known, named = self._by_folder.get(skill), self._skills[self._renamed[name].move.skill.id]
        return known is None or known.is_loaded_with(named)

    def _obstacle(self, skill: Path, file: Path) -> str:
        if self._work.caches.refusal(file):
            return "it lies in a plugin cache"
        return "" if under(file, skill) else "it is reached through a link"

    def _path(self, pointer: Pointer, place: "_Place") -> str | None:
        work = self._work
        if (move := work.move_at(pointer.target)) is None:
            return None
        target = work.counterpart(pointer.target, move)
        if not self._planned.exists(target):
            place.left(move, pointer.written, f"{move.keeper.id} has no such file")
            return None
        is_direct = pointer.named == pointer.target
        if work.kind in {PlanKind.LINK, PlanKind.SYNC} or not (is_direct or work.kind is PlanKind.ABSORB):
            # It still leads there: by the new link, the synced file, or an alias that is pointed at the keeper.
            return None
        if obstacle := place.obstacle_to(move) or (
            "the keeper lies in a plugin cache" if work.caches.refusal(target) else ""
        ):
            place.left(move, pointer.written, obstacle, blocking=not (place.is_inherited(move) and place.is_aside))
            return None
        return pointer.leading_to(target)

    def _renaming(self, line: str, naming: NameUse, place: "_Place", file: TextFile) -> str:
        name, (move, successor, *_) = naming.name, self._renamed[naming.name]
        names_both = re.search(rf"(?<![\w/-])/?{re.escape(successor)}(?![\w/-])", line) and (
            "-" in successor or f"`{successor}`" in line
        )
        if naming.sureness is Sureness.DOUBTFUL:
            place.left(move, name, "it may not mean the skill", blocking=False)
        elif place.is_inherited(move) and not self._work.kind.edits_keeper:
            place.left(move, name, "the keeper has this line from that skill, which means itself by it", blocking=False)
        elif place.skill == move.keeper.folder and move.skill != self._work.text_from:
            # A keeper may say what it replaces. Calling it is another matter.
            place.left(move, name, "the keeper would name itself", blocking=not _OF_THE_PAST.search(line))
        elif names_both:
            place.left(move, name, "the line names the keeper too, and may contrast them")
        elif naming.sureness is Sureness.LIKELY:
            place.left(move, name, "it seems to mean the skill, in a form that is not safe to rewrite")
        elif obstacle := place.obstacle_to(move):
            place.left(move, name, obstacle)
        else:
            return line[: naming.start] + in_encoding_of(file, successor) + line[naming.end :]
        return line


class _Place:
    def __init__(self, work: Workspace, skill: Path, file: Path, line: str, obstacle: str, label: str) -> None:
        self._work, self.skill, self._obstacle, self._label = work, skill, obstacle, label
        self._file, self._line = file, line

    def is_inherited(self, move: Handover) -> bool:
        """Whether this is the keeper's copy of a line that the skill which goes has in the same file."""
        if self.skill != move.keeper.folder or not under(self._file, self.skill):
            return False
        original = self._work.packages[move.skill.folder].files.get(self._file.relative_to(self.skill).as_posix())
        return original is not None and self._line.strip() in map(str.strip, original.content.lines)

    @cached_property
    def is_aside(self) -> bool:
        """Whether it is in a document to which the skill's instructions do not lead, directly or through others."""
        files = self._work.packages[self.skill].files
        reached = [name for name in files if name.lower() == ENTRY.lower()]
        for name in reached:
            text = files[name].content.text
            reached += [other for other in files if other not in reached and _is_named_in(text, other)]
        name = self._file.relative_to(self.skill).as_posix()
        return name.lower().endswith(".md") and name not in reached

    def obstacle_to(self, move: Handover) -> str:
        """Return why a reference here to a skill that goes cannot be rewritten; empty if it can."""
        work = self._work
        members = work.allowed.decision_on(move.skill.id).skills
        is_its_keeper = any(keeper.folder == self.skill and keeper.id in members for keeper in work.keepers)
        return "a keeper is never edited" if is_its_keeper and not work.kind.edits_keeper else self._obstacle

    def left(self, move: Handover, written: str, why: str, *, blocking: bool = True) -> None:
        # A deprecated skill is still there to be found.
        if self._work.kind is not PlanKind.DEPRECATE:
            detail = f"“{to_text(written)}” is left as it is: {why}."
            loss = Loss(kind="reference", skill=move.skill.id, what=self._label, detail=detail, blocking=blocking)
            self._work.losses.append(loss)
