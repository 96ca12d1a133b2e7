"""What one skill has that another lacks. Proposals, plans and the report all take their losses from here."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import Literal, NamedTuple

from rapidfuzz.distance import LCSseq

from skillfolio.contracts.inventory import FileRecord
from skillfolio.skill.sections import Section, Unit, plain
from skillfolio.text.purpose import triggers
from skillfolio.text.rewording import is_rewording
from skillfolio.text.words import terms

# `moved` stands in the keeper too, but in another order or under another heading.
Change = Literal["missing", "moved", "reworded"]

# With another value in one of these, the keeper behaves otherwise. Any other field only describes the skill.
_BEHAVIOUR = frozenset({"hooks", "allowed-tools", "disable-model-invocation", "context", "agent", "model", "paths"})
# A keeper with more items in one of these still does all that the other did.
_LISTS = frozenset({"allowed-tools", "paths"})
# Each with its default. A keeper that sets one is called on less.
_RESTRICTIONS = {"disable-model-invocation": "false", "user-invocable": "true", "paths": ""}
# Of the keeper's sentences between two that are held, this many are tried as a rewording.
_MOST_REWORDINGS = 50


class SectionLoss(NamedTuple):
    section: Section
    # By line. A page's title is not among them.
    changes: dict[int, Change]
    # Whether the page's title differs, or a heading in its capitals alone.
    title_differs: bool = False


class Renames:
    """Puts the keeper's names for the other's in both texts, since a copy speaks of itself."""

    def __init__(self, names: Mapping[str, str]) -> None:
        self._names = {old: new for old, new in names.items() if old and old != new}

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        return re.compile(rf"(?<![\w-])(?:{'|'.join(map(re.escape, self._names))})(?![\w-])")

    def __call__(self, text: str) -> str:
        for old in self._names:
            if old in text:
                return self._pattern.sub(lambda match: self._names[match[0]], text)
        return text

    def in_paths(self, text: str) -> str:
        for old, new in self._names.items():
            text = text.replace(f"/{old}/", f"/{new}/")
        return text


def _gaps(own: Sequence[str], kept: Sequence[str]) -> Iterator[tuple[range, range]]:
    """Yield the stretches of each that lie outside their longest common subsequence."""
    start = kept_start = 0
    for block in LCSseq.editops(own, kept).as_matching_blocks():
        if block.a > start:
            yield range(start, block.a), range(kept_start, block.b)
        start, kept_start = block.a + block.size, block.b + block.size


def lost_rows(own: str, kept: str, renames: Renames) -> list[int]:
    """Return the lines of a script or a data file that the keeper's lacks, or has in another order."""
    numbered = [(number, line.rstrip()) for number, line in enumerate(renames.in_paths(own).split("\n"), 1)]
    filled = [(number, line) for number, line in numbered if line]
    theirs = [line.rstrip() for line in renames.in_paths(kept).split("\n")]
    return [filled[at][0] for gap, _ in _gaps([line for _, line in filled], theirs) for at in gap]


class PageComparison:
    """A line is held only if the keeper has it under the same heading and in the same order."""

    def __init__(self, own: Sequence[Section], kept: Sequence[Section], renames: Renames, *, explain: bool) -> None:
        """Without `explain`, every line that is not held is called missing, which is quicker."""
        self._own, self._kept, self._renames, self._explain = own, kept, renames, explain

    def losses(self) -> Iterator[SectionLoss]:
        counterparts = self._counterparts()
        for at, section in enumerate(self._own):
            other = counterparts.get(at)
            missing: dict[int, Change] = dict.fromkeys(() if other else section.filled, "missing")
            changes = self._within(section, other) if other else missing
            if self._explain:
                changes |= dict.fromkeys(self._moved(section, changes), "moved")
            differs = section.heading and (other is None or self._title(section.title) != self._title(other.title))
            if section.heading and differs and not section.is_opening:
                changes = {section.heading: "reworded" if other else self._heading_change(section)} | changes
            is_retitled = self._renames(plain(section.title)) != self._renames(plain(other.title) if other else "")
            if changes or (section.heading and is_retitled):
                yield SectionLoss(section, changes, is_retitled and section.heading not in changes)

    def _title(self, title: str) -> str:
        return self._renames(plain(title)).lower()

    def _heading_change(self, section: Section) -> Change:
        is_there = self._explain and any(self._title(other.title) == self._title(section.title) for other in self._kept)
        return "moved" if is_there else "missing"

    def _counterparts(self) -> dict[int, Section]:
        own, kept = (
            [
                "" if section.is_opening else f"{self._title(section.parent)}\n{self._title(section.title)}"
                for section in page
            ]
            for page in (self._own, self._kept)
        )
        blocks = LCSseq.editops(own, kept).as_matching_blocks()
        found = {block.a + at: self._kept[block.b + at] for block in blocks for at in range(block.size)}
        for gap, kept_gap in _gaps(own, kept):
            if len(gap) == len(kept_gap):
                pairs = zip(gap, kept_gap, strict=True)
                found |= {at: self._kept[other] for at, other in pairs if is_rewording(own[at], kept[other])}
        return found

    def _texts(self, units: Sequence[Unit]) -> list[str]:
        return [self._renames(unit.text) for unit in units]

    def _within(self, section: Section, other: Section) -> dict[int, Change]:
        """Lines are compared first, and then sentences, in case the text was wrapped anew."""
        if [*section.text.values()] == [*other.text.values()]:
            return {}
        gaps = _gaps(self._texts(section.lines), self._texts(other.lines))
        if not (unheld := {section.lines[at].lines[0] for gap, _ in gaps for at in gap}):
            return {}
        own, kept = self._texts(section.sentences), self._texts(other.sentences)
        changes: dict[int, Change] = {}
        for gap, kept_gap in _gaps(own, kept):
            candidates = (
                kept[at] for at in kept_gap[:_MOST_REWORDINGS] if self._explain and other.sentences[at].is_prose
            )
            left = list(candidates)
            for at in gap:
                sentence = section.sentences[at]
                matches = (
                    place for place, text in enumerate(left) if sentence.is_prose and is_rewording(own[at], text)
                )
                if (match := next(matches, None)) is not None:
                    del left[: match + 1]
                for line in unheld.intersection(sentence.lines):
                    changes[line] = "missing" if match is None else changes.get(line, "reworded")
        return dict(sorted(changes.items()))

    @cached_property
    def _anywhere(self) -> set[str]:
        return {text for section in self._kept for text in self._texts([*section.lines, *section.sentences])}

    def _moved(self, section: Section, changes: Mapping[int, Change]) -> set[int]:
        def absent(units: list[Unit]) -> set[int]:
            return {line for unit in units if self._renames(unit.text) not in self._anywhere for line in unit.lines}

        missing = {line for line, change in changes.items() if change == "missing"}
        return missing and missing - (absent(section.lines) & absent(section.sentences))


class FileLoss(NamedTuple):
    name: str
    # `differs`: the keeper has other bytes under that name, which may yet hold every line.
    change: Literal["missing", "differs", "run-bit"]


def lost_files(own: Sequence[FileRecord], kept: Sequence[FileRecord], entry: str) -> Iterator[FileLoss]:
    """A file is held if the keeper has its content under any name, with whatever line endings."""
    names, runnable = {file.path: file for file in kept}, dict[str, bool]()
    for file in kept:
        runnable[file.lf_sha256 or file.sha256] = runnable.get(file.lf_sha256 or file.sha256) or file.executable
    for file in (file for file in own if file.path != entry):
        content, namesake = file.lf_sha256 or file.sha256, names.get(file.path)
        if file.executable and not runnable.get(content, namesake is None or namesake.executable):
            yield FileLoss(file.path, "run-bit")
        if content not in runnable:
            yield FileLoss(file.path, "differs" if namesake else "missing")


def lost_triggers(description: str, keeper_text: str) -> list[str]:
    known = set(terms(keeper_text))
    return [trigger.phrase for stems, trigger in triggers(description).items() if not stems <= known]


def list_items(value: str) -> set[str]:
    return set(re.findall(r"[^\s,\[\]\"'(]+(?:\([^)]*\))?", value)) - {"-"}


def changed_behaviour(own: Mapping[str, str], kept: Mapping[str, str], renames: Renames) -> list[str]:
    """Return the frontmatter keys by which the keeper would do less than the other, or be called on less."""

    def is_held(key: str, value: str) -> bool:
        theirs = kept.get(key, _RESTRICTIONS.get(key, ""))
        if key in _LISTS:
            return list_items(value) <= list_items(theirs)
        return renames.in_paths(value).lower().split() == renames.in_paths(theirs).lower().split()

    lost = [
        key for key, value in own.items() if value and key.partition(".")[0] in _BEHAVIOUR and not is_held(key, value)
    ]
    restricted = (key for key, usual in _RESTRICTIONS.items() if kept.get(key, usual).lower() != usual)
    return lost + [
        key for key in restricted if key not in lost and own.get(key, "").lower() in {"", _RESTRICTIONS[key]}
    ]
