"""Find a record's skills again after a move, an edit or a clone, and check that they are unchanged on disk."""

from collections import defaultdict
from collections.abc import Callable, Collection, Hashable, Iterable, Mapping
from difflib import SequenceMatcher
from functools import cached_property
from typing import NamedTuple

from skillfolio.contracts.decisions import Member, Record, StoredRecord
from skillfolio.contracts.hashing import digest
from skillfolio.contracts.inventory import Manifest, Scope, SkillRecord
from skillfolio.contracts.paths import from_text
from skillfolio.contracts.skill_ids import label_of, place_of
from skillfolio.decisions.own_edits import OwnEdits
from skillfolio.decisions.ownership import Ownership
from skillfolio.skill.files import package_hash, read_file
from skillfolio.skill.folders import PathFilter, Remarks, list_package
from skillfolio.skill.installer_files import has_hash
from skillfolio.workbench.plans import Applied


def describe(skill: SkillRecord) -> Member:
    content = digest(sorted([file.path, file.lf_sha256 or file.sha256] for file in skill.files))[:24]
    description, body = (skill.fields.get(key, "") for key in ("description", "body"))
    return Member(name=skill.name, content=content, description=description, body=body)


def is_unchanged(record: Record, member: str, skill: SkillRecord) -> bool:
    recorded = record.source_hashes[member]
    if has_hash(skill, recorded):
        return True
    if content := record.members.get(member, Member()).content:
        return content == describe(skill).content
    return recorded == _hash_with_lf(skill)


def _hash_with_lf(skill: SkillRecord) -> str:
    return package_hash(file._replace(sha256=file.lf_sha256 or file.sha256) for file in skill.files)


class _Marks(NamedTuple):
    label: str
    place: str
    content: str
    name: str
    description: str
    body: str


class _Clue(NamedTuple):
    # None where the marks that it needs are missing.
    key: Callable[[_Marks], Hashable]
    # Whether the bytes are the same, so that one candidate is as good as another.
    same_content: bool


def _key(*marks: str) -> Hashable:
    return marks if all(marks) else None


# Strongest first.
_CLUES = (
    _Clue(lambda marks: _key(marks.content, marks.place), True),
    _Clue(lambda marks: _key(marks.content, marks.place.rpartition("/")[2]), True),
    _Clue(lambda marks: _key(marks.content), True),
    _Clue(lambda marks: _key(marks.place), False),
    _Clue(lambda marks: _key(marks.name, marks.description), False),
    _Clue(lambda marks: _key(marks.body), False),
    _Clue(lambda marks: _key(marks.name, marks.place.rpartition("/")[2]), False),
)


class FoundMember(NamedTuple):
    # Present ids by recorded ones.
    ids: dict[str, str]
    # Recorded ids that fitted several copies equally well.
    guessed: set[str]


class Finder:
    def __init__(
        self,
        manifest: Manifest,
        ownership: Ownership,
        elsewhere: Collection[str],
        carried_out: Mapping[str, Applied],
        own_edits: OwnEdits,
    ) -> None:
        """`elsewhere` holds the labels of roots that exist, but are not in this run."""
        self.skills = manifest.by_id()
        self.ownership = ownership
        # By a decision's id: the plan whose result is on disk.
        self.carried_out = carried_out
        self.own_edits = own_edits
        self.elsewhere = set(elsewhere) - {root.label for root in manifest.scope.roots}
        self._labels = {root.label for root in manifest.scope.roots}

    @cached_property
    def _index(self) -> dict[tuple[int, Hashable], list[str]]:
        index = defaultdict(list)
        for skill in self.skills.values():
            marks = _marks(skill.id, describe(skill))
            # A record written by hand has only the full hash.
            forms = [marks, *(marks._replace(content=member) for member in {skill.hash, _hash_with_lf(skill)})]
            for key in {(at, clue.key(form)) for form in forms for at, clue in enumerate(_CLUES)}:
                index[key].append(skill.id)
        return index

    def is_edited(self, record: Record, member: str, skill_id: str) -> bool:
        """Return whether anything but skillfolio has changed a member since the record was made."""
        skill = self.skills[skill_id]
        hashes = self.own_edits.hashes(skill.path, skill.files)
        return not (is_unchanged(record, member, skill) or record.source_hashes[member] in hashes)

    def lookalikes(self, skills: Collection[str]) -> tuple[str, ...]:
        """The other skills that one of these could be taken for."""
        marks = [_marks(skill, describe(self.skills[skill])) for skill in skills]
        keys = {(at, key) for mark in marks for at, clue in enumerate(_CLUES) if (key := clue.key(mark))}
        return tuple(sorted({other for key in keys for other in self._index[key]}.difference(skills)))

    def find(self, filed: StoredRecord) -> FoundMember:
        def admits(member: str, skill: str) -> bool:
            return skill in self.skills and self.ownership.admits(filed, member, self.skills[skill])

        record = filed.record
        found = FoundMember({member: member for member in record.source_hashes if admits(member, member)}, set())
        # With part of a decision in sight, the rest is in its own root and not in some copy here.
        out_of_sight = self.elsewhere if found.ids else ()
        lost = [
            entry for entry in record.source_hashes if entry not in found.ids and label_of(entry) not in out_of_sight
        ]
        if not lost:
            return found
        taken = {*found.ids, *record.bystanders}
        relabelled = {place_of(bystander) for bystander in record.bystanders if label_of(bystander) not in self._labels}
        for at, clue in enumerate(_CLUES):
            wanted = defaultdict(list)
            for other in sorted(set(lost) - found.ids.keys()):
                member = record.members.get(other) or Member(content=record.source_hashes[other])
                wanted[clue.key(_marks(other, member))].append(other)
            wanted.pop(None, None)
            for key, members in wanted.items():
                places = relabelled - set(map(place_of, members))
                free = [
                    skill_id
                    for skill_id in self._index.get((at, key), ())
                    if skill_id not in taken and place_of(skill_id) not in places
                ]
                free = [skill for skill in free if all(admits(member, skill) for member in members)]
                if not clue.same_content:
                    free = [skill_id for skill_id in free if self._may_be_edited(members[0], skill_id, record)]
                if clue.same_content or len(members) == len(free):
                    taken.update(_pair_off(members, free, found))
        return found

    def _may_be_edited(self, member: str, skill: str, record: Record) -> bool:
        """A path alone tells nothing while the member's own root is there without it."""
        known, now = record.members.get(member, Member()), describe(self.skills[skill])
        return label_of(member) not in self._labels or known.name == now.name or known.body == now.body


def _marks(skill: str, member: Member) -> _Marks:
    return _Marks(label_of(skill), place_of(skill), member.content, member.name, member.description, member.body)


def _pair_off(members: list[str], free: Iterable[str], found: FoundMember) -> list[str]:
    """Among equals, a root goes where its other skills went, or else to the label that is most like its own."""
    went_to = {(label_of(was), label_of(now)) for was, now in found.ids.items() if was not in found.guessed}
    candidates = defaultdict(list)
    for skill in free:
        candidates[label_of(skill)].append(skill)
    left = defaultdict(list)
    for member in members:
        left[label_of(member)].append(member)
    fits = {
        (was, now): ((was, now) in went_to, was == now, SequenceMatcher(None, was, now).ratio())
        for was in left
        for now in candidates
    }
    matched = []
    for was, now in sorted(fits, key=fits.__getitem__, reverse=True):
        rivals = [fit for (a, b), fit in fits.items() if (a == was) != (b == now) and left[a] and candidates[b]]
        unsure = fits[was, now] in rivals or max(len(left[was]), len(candidates[now])) > 1
        while left[was] and candidates[now]:
            member, skill = left[was].pop(0), candidates[now].pop(0)
            found.ids[member] = skill
            if unsure:
                found.guessed.add(member)
            matched.append(skill)
    return matched


def changed_on_disk(skills: Iterable[SkillRecord], scope: Scope, ignoring: OwnEdits | None = None) -> list[str]:
    """The ids of those that were edited, are gone or cannot be read."""
    path_filter, own_edits = PathFilter(scope), ignoring or OwnEdits()
    return [skill.id for skill in skills if skill.hash not in hashes_on_disk(skill.path, path_filter, own_edits)]


def hashes_on_disk(folder: str, path_filter: PathFilter, own_edits: OwnEdits) -> Iterable[str]:
    """Return a skill's hash now and before skillfolio's edits. Empty unless the skill can be read whole."""
    remarks = Remarks()
    files = list_package(from_text(folder), path_filter, remarks).files
    try:
        found = [read_file(name, path)[0] for name, path in files.items()]
    except OSError:
        return ()
    return () if any(problem.blocking for problem in remarks.problems) else own_edits.hashes(folder, found)
