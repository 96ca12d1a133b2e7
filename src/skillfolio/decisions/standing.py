"""How one record stands against a run."""

import datetime
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.decisions import Answer, Decision, Pair, Record, Standing, StoredRecord
from skillfolio.contracts.relations import REDUNDANT, Action, Relation
from skillfolio.contracts.skill_ids import label_of, pack_of, place_of
from skillfolio.decisions.members import Finder, FoundMember

RelationOf = Callable[[str, str], Relation]

# These can be asked about a pair beside what its relation suggests.
_OWN_QUESTIONS = frozenset({"collision", "name-collision", "mirror-drift"})
# In these, only the listed pairs go together. In every other kind, each member goes with each.
_LISTED_PAIRS_ONLY = frozenset({"pack", "part", "redirect", "journey", "helper", "justified"})
_MOST_MEMBERS_PAIRED = 12


def topic(kind: str) -> str:
    return kind if kind in _OWN_QUESTIONS else ""


def ordered(first: str, other: str) -> Pair:
    return (first, other) if first < other else (other, first)


def recorded_pairs(record: Record) -> Iterator[tuple[Pair, Relation | None]]:
    """A record that was written by hand may name no relations; equal hashes still show one."""
    if record.relations:
        yield from ((pair, relation) for relation, pairs in record.relations.items() for pair in pairs)
        return
    hashes = record.source_hashes
    first, *others = members = sorted(hashes)
    pairs = combinations(members, 2) if len(members) <= _MOST_MEMBERS_PAIRED else ((first, other) for other in others)
    yield from (((a, b), Relation.IDENTICAL if hashes[a] == hashes[b] else None) for a, b in pairs)


@dataclass
class Placed:
    """A record among the skills of a run. Its pairs and sets hold present ids."""

    filed: StoredRecord
    finder: Finder
    relation_of: RelationOf
    today: datetime.date
    # Whether the run could read all that it looked for.
    complete: bool

    @property
    def record(self) -> Record:
        return self.filed.record

    @cached_property
    def found(self) -> FoundMember:
        return self.finder.find(self.filed)

    @cached_property
    def skills(self) -> frozenset[str]:
        return frozenset(self.found.ids.values())

    @cached_property
    def pairs(self) -> dict[Pair, Relation | None]:
        ids = self.found.ids
        return {ordered(ids[a], ids[b]): was for (a, b), was in recorded_pairs(self.record) if a in ids and b in ids}

    @cached_property
    def _unread(self) -> set[str]:
        return {skill for skill in self.skills if self.finder.skills[skill].state == "partial"}

    @cached_property
    def _edited(self) -> set[str]:
        return {now for was, now in self.found.ids.items() if self.finder.is_edited(self.record, was, now)}

    @cached_property
    def shifted(self) -> dict[Pair, str]:
        """The pairs to ask about again, each with its reason: an edit changed the relation, or a plan left it out."""
        if plan := self.finder.carried_out.get(self.record.id):
            ids = self.found.ids
            moves = ((ids[a], ids[b]) for a, b in replacements(self.record).items() if a in ids and b in ids)
            return {
                ordered(goes, stays): f"{goes} was left out of {plan.plan}."
                for goes, stays in moves
                if plan.in_part and self.finder.skills[goes].path not in plan.outcome
            }
        edited = (pair for pair in self.pairs if self._edited.intersection(pair) and self._unread.isdisjoint(pair))
        return {
            (a, b): f"{a} and {b} were {was}, and are now {now}."
            if was
            else f"The record does not say how {a} and {b} were related; they are now {now}."
            for a, b in edited
            if (was := self.pairs[a, b]) != (now := self.relation_of(a, b))
        }

    @property
    def lapsed(self) -> bool:
        until = self.record.until
        return self.record.decision is Answer.DEFER and until is not None and until <= self.today

    def speaks_of(self, pair: Pair, proposal: Proposal) -> bool:
        """Whether it answered what the proposal asks about this pair, though the answer may no longer hold."""
        record = self.record
        if not self.skills.issuperset(pair):
            return False
        if not record.kind:
            return self.skills == set(proposal.skills) or proposal.action is (record.action or Action.MERGE_EVALUATE)
        if pair in self.shifted:
            return True
        if topic(record.kind) != topic(proposal.kind):
            return False
        same_question = proposal.action is record.action or (proposal.is_merge and record.is_merge)
        if pair in self.pairs:
            # Its relation can also move with no edit, as the rest of the portfolio does.
            return same_question or self.pairs[pair] is self.relation_of(*pair)
        if same_question and self.skills == set(proposal.skills):
            return True
        if same_question and "possible-overlap" in {record.kind, proposal.kind}:
            return record.kind not in _LISTED_PAIRS_ONLY
        alike = REDUNDANT if record.is_merge else record.relations.keys()
        return record.kind not in _LISTED_PAIRS_ONLY and self.relation_of(*pair) in alike

    def decision(self) -> Decision:
        record, ids = self.record, self.found.ids
        standing, changes = self._standing()
        accepted = record.decision is Answer.ACCEPT
        packs = {pack_of(now) for was, now in ids.items() if pack_of(was) == record.keeper_pack}
        return Decision(
            record=record,
            path=self.filed.path,
            standing=standing,
            members={member: ids.get(member) for member in record.source_hashes},
            keeper=ids.get(record.keeper or "") if accepted else None,
            keeper_pack=min(packs) if accepted and len(packs) == 1 else None,
            replacements={ids[a]: ids[b] for a, b in replacements(record).items() if a in ids and b in ids},
            changes=tuple(changes),
        )

    def _standing(self) -> tuple[Standing, list[str]]:
        record, (ids, guessed) = self.record, self.found
        missing = [member for member in record.source_hashes if member not in ids]
        unseen = [skill for skill in missing if not self.complete or label_of(skill) in self.finder.elsewhere]
        plan = self.finder.carried_out.get(record.id)
        carried_out = [f"It was carried out by {plan.plan}."] if plan else []
        lapsed = [f"It was deferred until {record.until}."] if self.lapsed else []
        # The first that has anything to say gives the standing.
        reasons = {
            Standing.CLOSED: [*carried_out, *(f"{skill} is gone." for skill in missing if skill not in unseen)],
            Standing.REOPENED: [*self.shifted.values(), *lapsed],
            Standing.UNCHECKED: [f"The run did not read {skill}." for skill in (*unseen, *sorted(self._unread))],
            Standing.CARRIED: [
                *(f"{skill} was edited." for skill in sorted(self._edited - self._unread)),
                *(f"Several copies could be {skill}." for skill in sorted(guessed)),
            ],
            Standing.CURRENT: [f"{was} is now {now}." for was, now in ids.items() if place_of(was) != place_of(now)],
        }
        standing = next((name for name, said in reasons.items() if said), Standing.CURRENT)
        return standing, [sentence for said in reasons.values() for sentence in said]


def replacements(record: Record) -> dict[str, str]:
    """By recorded ids. Worked out from the keeper, so that changing that line by hand is enough."""
    if record.decision is not Answer.ACCEPT or not (record.is_merge or record.keeper_pack):
        return {}
    pairs = [pair for pair, _ in recorded_pairs(record)]
    return moves_to(record.keeper, record.keeper_pack, record.spared, record.source_hashes, pairs)


def moves_to(
    keeper: str | None, pack: str | None, spared: Collection[str], skills: Iterable[str], pairs: Iterable[Pair]
) -> dict[str, str]:
    """Each skill that goes, and the one that replaces it."""
    if keeper:
        return {skill: keeper for skill in skills if skill != keeper and skill not in spared}
    ways = [way for pair in pairs for way in (pair, pair[::-1]) if pack_of(way[1]) == pack]
    return dict(
        (stays, goes) if goes in spared else (goes, stays)
        for goes, stays in ways
        if pack_of(goes) != pack or (stays in spared and goes not in spared)
    )
