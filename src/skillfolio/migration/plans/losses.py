"""Every section, file, field and trigger of a skill that its keeper would not have."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from skillfolio.contracts.decoding import decode
from skillfolio.contracts.paths import to_text
from skillfolio.migration.plans.entries import fields_of
from skillfolio.migration.plans.holding import Holder, sections, text_of
from skillfolio.migration.plans.packages import File, Outlook
from skillfolio.migration.plans.plan import Kind, Loss, LossKind, Move
from skillfolio.migration.plans.work import Work
from skillfolio.text.display import counted, shorten
from skillfolio.text.redaction import redact
from skillfolio.text.triggers import triggers
from skillfolio.text.words import terms

# Without one of these, the keeper behaves otherwise. Any other field only describes the skill.
_BEHAVIOUR = frozenset({"hooks", "allowed-tools", "disable-model-invocation", "context", "agent", "model", "paths"})
_QUOTE = 90
_STUB_LINES = 8


def lost_triggers(description: str, keeper_text: str) -> list[str]:
    known = set(terms(keeper_text))
    return [trigger.phrase for stems, trigger in triggers(description).items() if not stems <= known]


def content_losses(work: Work, outlook: Outlook) -> Iterator[Loss]:
    if work.kind is Kind.DEPRECATE:
        return
    for move in [*work.moves, *(Move(skill=one, keeper=one) for one in work.redrafted)]:
        yield from Comparison(work, move, outlook.files(move.keeper.folder)).losses()
    for move in work.moves:
        for folder in work.packages[move.skill.folder].clutter:
            if not outlook.exists(folder) and folder.name != "__pycache__":
                what = f"{to_text(folder.relative_to(move.skill.folder))}/"
                detail = "It is no part of the skill, and goes to the backup with it."
                yield Loss(kind="file", skill=move.skill.id, what=what, detail=detail, blocking=False)


@dataclass
class Comparison:
    work: Work
    move: Move
    # The keeper's files afterwards.
    kept: dict[str, File]

    def losses(self) -> Iterator[Loss]:
        skill, files = self.move.skill, self.work.packages[self.move.skill.folder].files
        if files == self.kept:
            return
        yield from self._fields(files[skill.entry].data)
        # An absorbed skill is carried over whole, and the review holds the plan to that.
        if not self.work.relocated:
            yield from self._sections(files[skill.entry].data)
            yield from (loss for name, file in files.items() if name != skill.entry for loss in self._file(name, file))

    def _loss(self, kind: LossKind, what: str, detail: str, blocking: bool, lines: tuple[int, ...] = ()) -> Loss:
        return Loss(kind=kind, skill=self.move.skill.id, what=what, detail=detail, blocking=blocking, lines=lines)

    @property
    def _kept_one(self) -> str:
        return "your draft" if self.work.kind is Kind.DRAFT else "the keeper"

    @cached_property
    def _renames(self) -> dict[str, str]:
        skill, keeper = self.move.skill, self.move.keeper
        return {skill.folder.name: keeper.folder.name, skill.name: keeper.name}

    @cached_property
    def _may_reword(self) -> bool:
        """Other wording is no regression where it is the later one: the owner's own, or a newer version's."""
        findings, skill = self.work.authority.findings, self.move.skill.id
        if self.work.kind is Kind.DRAFT:
            return True
        edge = findings.between(skill, self.move.keeper.id)
        is_newer = edge is not None and edge.own(edge.claim.newer) == self.move.keeper.id
        return is_newer and not findings.skills[skill].edited_since_install

    def _sections(self, entry: bytes) -> Iterator[Loss]:
        pages = (decode(file.data).text for name, file in self.kept.items() if name.lower().endswith(".md"))
        holder, shown = Holder(pages, self._renames), redact(decode(entry).text).split("\n")
        found = list(sections(entry))
        length = sum(bool(line.strip()) for section in found for line in section.lines.values())
        # A few lines that only point at the keeper hold nothing to miss.
        is_stub = self.work.authority.decision.record.kind == "redirect" and length <= _STUB_LINES
        for section in found:
            missing = [number for number, line in section.lines.items() if not holder.holds(line)]
            if not missing:
                continue
            text = [number for number in missing if number != section.heading]
            total = sum(bool(line.strip()) for number, line in section.lines.items() if number != section.heading)
            reworded = self._may_reword and holder.rewords([section.lines[number] for number in text])
            detail = f"Only its heading is not in {self._kept_one}."
            if text:
                how = "reworded in" if reworded else "not in"
                quote = shorten(shown[text[0] - 1].strip(), _QUOTE)
                detail = (
                    f"{len(text)} of {counted(total, 'line')} {how} {self._kept_one}, from line {text[0]}: “{quote}”"
                )
            yield self._loss("section", section.title, detail, bool(text) and not (reworded or is_stub), tuple(missing))

    def _file(self, name: str, file: File) -> Iterator[Loss]:
        twins = [one for one in self.kept.values() if one.data == file.data]
        namesake, text, what = self.kept.get(name), text_of(file.data), to_text(name)
        copies = twins or [*filter(None, [namesake])]
        if file.executable and copies and not any(one.executable for one in copies):
            yield self._loss("file", what, "The keeper's copy is not executable.", True)
        if twins:
            return
        if namesake is None:
            yield self._loss("file", what, f"The keeper has no such file ({counted(len(file.data), 'byte')}).", True)
        elif text is None or (other := text_of(namesake.data)) is None:
            yield self._loss("file", what, "The keeper has another file of this name.", True)
        else:
            holder = Holder([other], self._renames)
            if missing := [line for line in text.split("\n") if not holder.holds(line)]:
                reworded = self._may_reword and holder.rewords(missing)
                detail = f"{counted(len(missing), 'line')} {'reworded in' if reworded else 'not in'} the keeper's copy."
                yield self._loss("file", what, detail, not reworded)
            elif text != other:
                yield self._loss("file", what, "The keeper's copy differs, but has every line of it.", False)

    def _fields(self, entry: bytes) -> Iterator[Loss]:
        own, kept = fields_of(entry), fields_of(self.kept[self.move.keeper.entry].data)
        if self.move.skill == self.move.keeper and own.get("name") not in {None, kept.get("name")}:
            detail = "Your draft changes it. Its folder, and every skill that names it, would keep the old name."
            yield self._loss("field", "name", detail, True)
        carried = {"name", "description"} if self.work.relocated else {"name"}
        for key, value in own.items():
            if key not in carried and value and value.split() != kept.get(key, "").split():
                said = shorten(redact(f"{key}: {value}").partition(": ")[2], _QUOTE)
                has_another = key in kept or (key not in _BEHAVIOUR and f"metadata.{key}" in kept)
                detail = f"“{said}”; {self._kept_one} has {'another value' if has_another else 'none'}."
                yield self._loss("field", key, detail, key not in kept and key.partition(".")[0] in _BEHAVIOUR)
        keeper_text = f"{self.move.keeper.name} {kept.get('description', '')}"
        for phrase in lost_triggers(redact(own.get("description", "")), keeper_text):
            # Whether that matters is for the routing trial to say.
            yield self._loss("trigger", phrase, f"{self._kept_one.capitalize()}'s description lacks its words.", False)
