"""The losses of a plan, whether each blocks it, and the owner's acceptance of them by name."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.inventory import FileRecord
from skillfolio.contracts.paths import relative_or_whole, to_text
from skillfolio.contracts.skill_ids import pack_of
from skillfolio.migration.plan import GIVEN_UP, Handover, Loss, LossKind, PlanKind, PlanMember, StoredPlan
from skillfolio.migration.planner.planned_files import PlannedFile, PlannedFiles
from skillfolio.migration.planner.workspace import Workspace
from skillfolio.projects import git
from skillfolio.secrets.redaction import redact
from skillfolio.skill.losses import (
    Change,
    PageComparison,
    Renames,
    SectionLoss,
    changed_behaviour,
    lost_files,
    lost_rows,
    lost_triggers,
)
from skillfolio.skill.sections import Section, read_sections
from skillfolio.skill.text_file import TextFile
from skillfolio.text.display import counted, listed, shorten
from skillfolio.text.purpose import slug
from skillfolio.text.words import terms

_QUOTE = 90
_STUB_LINES = 8
_MOVED = re.compile(
    r"redirect|deprecat|renamed|moved|replaced|supersed|merged|alias|no longer|retired|compatib", re.IGNORECASE
)
_POINTING = "use run see read load invoke follow skill md instead now please"
_DEPENDENCIES = frozenset({"node_modules", ".venv", "venv", "env"})
_HOW: dict[Change, str] = {
    "missing": "not in",
    "moved": "in another order or under another heading in",
    "reworded": "reworded in",
}


def content_losses(work: Workspace, planned: PlannedFiles) -> Iterator[Loss]:
    if work.kind is PlanKind.DEPRECATE:
        return
    for move in [*work.moves, *(Handover(skill=keeper, keeper=keeper) for keeper in work.redrafted)]:
        # Otherwise a keeper changes only where another decision repoints a reference in it, which loses nothing.
        kept = planned.files(move.keeper.folder) if work.kind.edits_keeper else work.packages[move.keeper.folder].files
        yield from Comparison(work, move, kept | _linked_pages(work, planned, move.keeper)).losses()
    for move in work.moves:
        if not planned.exists(move.skill.folder / move.skill.entry):
            yield from clutter_losses(work, move)


def _linked_pages(work: Workspace, planned: PlannedFiles, keeper: PlanMember) -> dict[str, PlannedFile]:
    """Return the pages of other drafted skills that a draft links to, such as a shared worker."""
    if keeper not in work.redrafted:
        return {}
    text = planned.files(keeper.folder)[keeper.entry].content.text
    pages = {
        f"{relative_or_whole(other.folder, keeper.folder)}/{name}": file
        for other in work.redrafted
        for name, file in planned.files(other.folder).items()
        if other != keeper and name != other.entry
    }
    return {link: file for link, file in pages.items() if link in text}


def clutter_losses(work: Workspace, move: Handover) -> Iterator[Loss]:
    """Yield the folders that are no part of a skill, but that its scripts need or that hold the owner's work."""
    for folder in work.packages[move.skill.folder].clutter:
        if folder.name == "__pycache__":
            continue
        need = _need_for(folder, work, move)
        what = f"{to_text(folder.relative_to(move.skill.folder))}/"
        detail = need or "It is no part of the skill, and goes to the backup with it."
        yield Loss(kind="file", skill=move.skill.id, what=what, detail=detail, blocking=bool(need))


def _need_for(folder: Path, work: Workspace, move: Handover) -> str:
    if folder.name in {".hg", ".svn"}:
        return "This repository may hold work that is nowhere else."
    if folder.name == ".git" and git.has_repository(folder.parent):
        try:
            unpushed = int(git.run(folder.parent, "rev-list", "--count", "--all", "--not", "--remotes"))
        except git.GitError as error:
            return f"It may hold work that is nowhere else. {error.cause}"
        return f"It holds {counted(unpushed, 'commit')} that no remote has. Push first." if unpushed else ""
    if folder.name in _DEPENDENCIES and folder.is_dir():
        theirs = work.counterpart(folder.parent, move) / folder.name
        if lacking := sorted(_installed(folder) - _installed(theirs)):
            return f"Only this copy has these installed: {listed(lacking, 3)}. Install them in the keeper first."
    return ""


def _installed(folder: Path) -> set[str]:
    """Return the names of the packages in a `node_modules` or a virtual environment."""
    places = [*folder.glob("lib/*/site-packages"), *folder.glob("Lib/site-packages")] or [folder]
    names = (to_text(path.name) for place in places for path in place.glob("[!._]*"))
    return {name for name in names if not name.endswith(("-info", ".pyc"))}


def _records(files: dict[str, PlannedFile]) -> list[FileRecord]:
    return [FileRecord(name, sha256(file.data), len(file.data), file.executable, None) for name, file in files.items()]


def _text_of(file: TextFile) -> str | None:
    return None if "\0" in file.text or "\ufffd" in file.text else file.text


@dataclass
class Comparison:
    work: Workspace
    move: Handover
    # The keeper's files afterwards.
    kept: dict[str, PlannedFile]

    def losses(self) -> Iterator[Loss]:
        skill, files = self.move.skill, self.work.packages[self.move.skill.folder].files
        if files == self.kept:
            return
        yield from self._fields(files[skill.entry].content)
        # An absorbed skill is carried over whole, and the review holds the plan to that.
        if self.work.relocated:
            return
        yield from self._sections(files[skill.entry].content)
        renamed = {source for target, source in self.work.copied.items() if target.name != source.name}
        for name, change in lost_files(_records(files), _records(self.kept), skill.entry):
            if skill.folder / name in renamed:
                continue
            if change == "differs":
                yield from self._file(name, files[name].content, self.kept[name].content)
            else:
                absent = f"The keeper has no such file ({counted(len(files[name].data), 'byte')})."
                detail = absent if change == "missing" else "The keeper's copy is not executable."
                yield self._loss("file", to_text(name), detail, True)

    def _loss(self, kind: LossKind, what: str, detail: str, blocking: bool, lines: tuple[int, ...] = ()) -> Loss:
        return Loss(kind=kind, skill=self.move.skill.id, what=what, detail=detail, blocking=blocking, lines=lines)

    @property
    def _kept_one(self) -> str:
        return {PlanKind.DRAFT: "the draft", PlanKind.UPDATE: "the new text"}.get(self.work.kind, "the keeper")

    @cached_property
    def _renames(self) -> Renames:
        skill, keeper = self.move.skill, self.move.keeper
        return Renames({skill.folder.name: keeper.folder.name, skill.name: keeper.name})

    @cached_property
    def _tolerated(self) -> set[Change]:
        """Other wording is no regression where it is the later one. The owner's own draft may also rearrange."""
        if self.work.kind is PlanKind.DRAFT:
            return {"reworded", "moved"}
        skill, source = self.work.skills[self.move.skill.id], self.work.text_from or self.move.keeper
        edge = self.work.allowed.findings.between(skill.id, source.id)
        is_newer = edge and edge.own(edge.claim.newer) == source.id and not edge.claim.newer_is_estimate
        return {"reworded"} if is_newer and not (skill.edited_since_install or skill.may_be_edited) else set()

    def _in_words(self, changes: list[Change], of: int | None, where: str) -> str:
        counts = Counter(changes)
        total = f" of {counted(of, 'line')}" if of else ""
        parts = (
            f"{counts[change] if of else counted(counts[change], 'line')}{total} {how} {where}"
            for change, how in _HOW.items()
            if counts[change]
        )
        return "; ".join(parts)

    def _sections(self, entry: TextFile) -> Iterator[Loss]:
        own, shown = entry.sections, redact(entry.text).split("\n")
        kept = list(self.kept[self.move.keeper.entry].content.sections)
        if self.work.kind is PlanKind.DRAFT:
            pages = (file.content for name, file in self.kept.items() if name.lower().endswith(".md"))
            kept += (section for page in pages for section in page.sections[::-1])
        harmless = self._redirecting_lines(own)
        for loss in PageComparison(own, kept, self._renames, explain=True).losses():
            yield self._section(loss, shown, harmless)

    def _redirecting_lines(self, own: list[Section]) -> set[int]:
        """Return the lines of a short redirect that only send the reader to the keeper."""
        lines = {number: section.text[number] for section in own for number in section.filled}
        if self.work.allowed.decision_on(self.move.skill.id).record.kind != "redirect" or len(lines) > _STUB_LINES:
            return set()
        keeper, has_moved = self.move.keeper.name, _MOVED.search(self.work.entry_of(self.move.skill).text)
        known = set(terms(f"{_POINTING} {keeper} {self.move.skill.name}"))
        return {section.heading or 0 for section in own} | {
            number
            for number, line in lines.items()
            if _MOVED.search(line) or (has_moved and keeper in line) or known.issuperset(terms(line))
        }

    def _section(self, loss: SectionLoss, shown: list[str], harmless: set[int]) -> Loss:
        section, changes = loss.section, loss.changes
        text = {line: change for line, change in changes.items() if line != section.heading}
        # A draft may do without a heading, once all that stood under it is there.
        decisive = text if self.work.kind is PlanKind.DRAFT else changes
        blocking = [line for line, change in decisive.items() if change not in self._tolerated and line not in harmless]
        if text:
            first = next((line for line in blocking if line in text), min(text))
            what = self._in_words(list(text.values()), len(section.filled), self._kept_one)
            detail = f"{what}, from line {first}: “{shorten(shown[first - 1].strip(), _QUOTE)}”"
        else:
            detail = f"Only its heading is {_HOW[changes.get(section.heading or 0, 'missing')]} {self._kept_one}."
        lines = tuple(sorted({*changes, *filter(None, [loss.title_differs and section.heading])}))
        return self._loss("section", section.title, detail, bool(blocking), lines)

    def _file(self, name: str, own: TextFile, kept: TextFile) -> Iterator[Loss]:
        text, other, what = _text_of(own), _text_of(kept), to_text(name)
        if text is None or other is None:
            yield self._loss("file", what, "The keeper has another file of this name.", True)
            return
        changes: list[Change]
        if name.lower().endswith(".md"):
            pages = read_sections(own.lines), read_sections(kept.lines)
            losses = PageComparison(*pages, self._renames, explain=True).losses()
            changes = [change for loss in losses for change in loss.changes.values()]
        else:
            changes = ["missing" for _ in lost_rows(text, other, self._renames)]
        if changes:
            detail = self._in_words(changes, None, "the keeper's copy")
            yield self._loss("file", what, f"{detail}.", not self._tolerated.issuperset(changes))
        elif text != other:
            yield self._loss("file", what, "The keeper's copy differs, but has every line of it.", False)

    def _fields(self, entry: TextFile) -> Iterator[Loss]:
        own, kept = entry.frontmatter.values, self.kept[self.move.keeper.entry].content.frontmatter.values
        is_redraft = self.move.skill == self.move.keeper
        if is_redraft and own.get("name") not in {None, kept.get("name")}:
            detail = "The draft changes it. Its folder, and every skill that names it, would keep the old name."
            yield self._loss("field", "name", detail, True)
        if self.work.kind is PlanKind.SYNC and own.get("name") not in {None, kept.get("name")}:
            yield self._loss(
                "field", "name", f"The mirror would be named {self.move.keeper.name}, in its old folder.", True
            )
        behaviour = changed_behaviour(own, kept, self._renames)
        if self.work.kind is PlanKind.DRAFT:
            # A value that the owner wrote is meant.
            behaviour = [key for key in behaviour if key not in kept]
        carried = {"name", "description"} if self.work.relocated else {"name"}
        for key, value in own.items():
            if key not in carried and value and value.split() != kept.get(key, "").split():
                said = shorten(redact(f"{key}: {value}").partition(": ")[2], _QUOTE)
                has_another = key in kept or (key not in behaviour and f"metadata.{key}" in kept)
                detail = f"“{said}”; {self._kept_one} has {'another value' if has_another else 'none'}."
                yield self._loss("field", key, detail, key in behaviour)
        for key in (key for key in behaviour if not own.get(key)):
            yield self._loss("field", key, "Only the keeper sets it, so the skill would be called on less.", True)
        keeper_text = f"{self.move.keeper.name} {kept.get('description', '')}"
        for phrase in lost_triggers(redact(own.get("description", "")), keeper_text):
            # Whether that matters is for the routing trial to say.
            yield self._loss(
                "trigger", phrase, f"{self._kept_one.capitalize()}'s description does not contain these words.", False
            )


_MOST_NAMES = 4
_LONGEST_SLUG = 48
_LONGEST_TEXT = 400


def named(losses: Iterable[Loss], *, of_packs: bool) -> tuple[Loss, ...]:
    """Redacted, too. A skill's or a pack's name covers what it gives up, but never something that breaks."""
    taken: Counter[str] = Counter()
    found = []
    for loss in dict.fromkeys(losses):
        what, detail = (shorten(redact(text), _LONGEST_TEXT) for text in (loss.what, loss.detail))
        name = f"{loss.skill}#{loss.kind}-{slug(what)[:_LONGEST_SLUG]}".rstrip("-") if loss.skill else loss.kind
        taken[name] += 1
        if taken[name] > 1:
            name += f"~{taken[name]}"
        covered_by = _wider_names(loss, of_packs=of_packs)
        found.append(loss.model_copy(update={"what": what, "detail": detail, "name": name, "covered_by": covered_by}))
    return tuple(found)


def _wider_names(loss: Loss, *, of_packs: bool) -> tuple[str, ...]:
    if not loss.skill:
        return ()
    holders = (loss.skill, pack_of(loss.skill).removesuffix(":")) if of_packs else (loss.skill,)
    return holders if loss.kind in GIVEN_UP else tuple(f"{holder}#{loss.kind}s" for holder in holders)


def is_meant(loss: Loss, name: str) -> bool:
    return name.strip() in (loss.name, *loss.covered_by)


def accepting(filed: StoredPlan, names: Sequence[str]) -> StoredPlan:
    accepted = set(filed.accepted)
    for name in map(str.strip, names):
        meant = [loss for loss in filed.plan.losses if is_meant(loss, name)]
        meant = meant or [loss for loss in filed.plan.losses if name == loss.what]
        if not meant:
            open_names = names_to_accept(filed.regressions)
            remedy = f"Give {listed(open_names, 8)}." if open_names else "It has no regression left; drop the flag."
            raise SkillfolioError(f"The plan has no loss named “{redact(name)}”.", remedy)
        accepted.update(loss.name for loss in meant if loss.blocking)
    return filed.model_copy(update={"accepted": tuple(sorted(accepted))})


def names_to_accept(losses: Sequence[Loss]) -> list[str]:
    """The narrowest names that still make a short command."""
    names: list[str] = []
    for width in range(3):
        names = list(dict.fromkeys((loss.name, *loss.covered_by)[: width + 1][-1] for loss in losses))
        if len(names) <= _MOST_NAMES:
            break
    return names
