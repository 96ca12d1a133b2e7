"""Every decision against one run: which record holds, and which proposals stay open."""

import datetime
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.decisions import PAST, Answer, Decision, Pair, Standing, StoredRecord
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.relations import Action
from skillfolio.decisions.members import Finder
from skillfolio.decisions.own_edits import OwnEdits
from skillfolio.decisions.records import BROKEN, Records
from skillfolio.decisions.standing import Placed, RelationOf, ordered, recorded_pairs, topic
from skillfolio.text.display import counted, listed

_NO_RUN = "No accepted run has read its skills."


def superseded(filed: Sequence[StoredRecord]) -> dict[str, str]:
    """By a record's id, the one that names it as superseded. Of records that name each other, the newest holds."""
    successors: dict[str, str] = {}
    for record, _ in reversed(filed):
        later, last = {record.id}, record.id
        while last in successors:
            later.add(last := successors[last])
        for name in set(record.supersedes) - later:
            successors.setdefault(name, record.id)
    return successors


def with_precedence(filed: Sequence[StoredRecord], placed: Sequence[Placed]) -> list[Decision]:
    decisions = {decision.record.id: decision.decision() for decision in placed} or {
        stored.record.id: _unchecked(stored) for stored in filed
    }

    def update(name: str, **facts: object) -> None:
        decisions[name] = decisions[name].model_copy(update=facts)

    successors = superseded(filed)
    for first, *others in _rivals([decision for decision in placed if decision.record.id not in successors]):
        winner = decisions[first.record.id]
        against = [
            other.record.id
            for other in others
            if not (other.shifted or other.lapsed) and _verdict(decisions[other.record.id]) != _verdict(winner)
        ]
        successors |= dict.fromkeys((other.record.id for other in others), winner.id)
        update(winner.id, disagrees_with=tuple(against))
        for name in against:
            update(name, disagrees_with=(winner.id,))
    for name in successors.keys() & decisions.keys():
        update(name, standing=Standing.SUPERSEDED, superseded_by=successors[name], changes=())
    for name, sentence in _overruled(
        [decision for decision in placed if decision.record.id not in successors], decisions
    ).items():
        if decisions[name].standing is Standing.CURRENT:
            update(name, standing=Standing.CARRIED, changes=(sentence, *decisions[name].changes))
    return list(decisions.values())


def _unchecked(filed: StoredRecord) -> Decision:
    members = dict.fromkeys(filed.record.source_hashes)
    return Decision(**filed._asdict(), standing=Standing.UNCHECKED, members=members, changes=(_NO_RUN,))


def _verdict(decision: Decision) -> Hashable:
    return decision.record.decision, decision.keeper, decision.keeper_pack


def _rivals(placed: Sequence[Placed]) -> list[list[Placed]]:
    """Records on the same skills. The newest comes first, unless it was made about a relation that has since gone."""
    questions = defaultdict(list)
    for decision in placed:
        members = frozenset(decision.found.ids.get(member, member) for member in decision.record.source_hashes)
        questions[members].append(decision)
    groups = []
    for about in questions.values():
        by_topic = defaultdict(list)
        # A record that was written by hand names no kind, and answers what the others do.
        usual = next((placement.record.kind for placement in reversed(about) if placement.record.kind), "")
        for decision in about:
            by_topic[topic(decision.record.kind or usual)].append(decision)
        groups += [group for group in by_topic.values() if len(group) > 1]
    return [
        sorted(group, key=lambda placement: (not placement.shifted, placement.record.age), reverse=True)
        for group in groups
    ]


def _overruled(placed: Sequence[Placed], decisions: dict[str, Decision]) -> dict[str, str]:
    """Records of which a later one, on other members too, has answered a pair in another way."""
    newest: dict[tuple[Pair, str], Decision] = {}
    overruled = {}
    for decision in reversed(placed):
        own = decisions[decision.record.id]
        for a, b in decision.pairs:
            later = newest.setdefault(((a, b), topic(decision.record.kind)), own)
            reversed_move = any(later.replacements.get(stays) == goes for goes, stays in _moves(own, a, b))
            if later.record.decision != own.record.decision or reversed_move:
                overruled[own.id] = f"{later.id} decided otherwise on {a} and {b}."
    return overruled


def _moves(decision: Decision, a: str, b: str) -> list[Pair]:
    return [(goes, stays) for goes, stays in ((a, b), (b, a)) if decision.replacements.get(goes) == stays]


class ProposalStatus(NamedTuple):
    """What the records say of one proposal."""

    # None while it is open.
    answer: Answer | None = None
    # The newest record on any of its pairs, whether or not that still holds.
    decision: Decision | None = None
    # Why it is open in spite of that record.
    open_because: str = ""
    # Whether it asks something that no record ever answered.
    new: bool = True
    # A record that names it and cannot be read. Until that is mended, it is neither open nor decided.
    broken: Problem | None = None

    @property
    def open(self) -> bool:
        return self.answer is None and self.broken is None

    def keeps(self, skill: str) -> bool:
        """Whether the owner has said that this skill of a merge stays."""
        going = self.decision.replacements if self.decision else {}
        return self.answer is Answer.REJECT or (self.answer is Answer.ACCEPT and bool(going) and skill not in going)


class BrokenRecords(SkillfolioError):
    code = BROKEN


def place_of_problem(problem: Problem) -> str:
    return f"{problem.path}, line {problem.line}" if problem.line else problem.path


class Ledger:
    def __init__(self, records: Records | None = None, placed: Sequence[Placed] = ()) -> None:
        """With no `placed` records there is no run, and none of them can be checked."""
        self.records = records or Records()
        self.broken = self.records.broken
        # Oldest first.
        self.decisions = with_precedence(self.records.filed, placed)
        self._by_id = {decision.id: decision for decision in self.decisions}
        self._about: dict[str, list[Placed]] = defaultdict(list)
        for placement in reversed(placed):
            if self._by_id[placement.record.id].standing is not Standing.SUPERSEDED:
                for skill in placement.skills:
                    self._about[skill].append(placement)
        # The ids of the records that were left out, since the run did not read their projects.
        self.foreign: set[str] = set()
        self.own_edits = OwnEdits()
        self._statuses: dict[str, ProposalStatus] = {}

    @classmethod
    def against(
        cls, records: Records, finder: Finder, relation_of: RelationOf, today: datetime.date, *, complete: bool
    ) -> "Ledger":
        foreign = {filed.record.id for filed in records.filed if finder.ownership.is_foreign(filed)}
        own = replace(records, filed=[filed for filed in records.filed if filed.record.id not in foreign])
        ledger = cls(own, [Placed(filed, finder, relation_of, today, complete) for filed in own.filed])
        ledger.foreign, ledger.own_edits = foreign, finder.own_edits
        return ledger

    def status(self, proposal: Proposal) -> ProposalStatus:
        if proposal.id not in self._statuses:
            self._statuses[proposal.id] = self._status(proposal)
        return self._statuses[proposal.id]

    def is_open(self, proposal: Proposal) -> bool:
        """Whether it is to be raised: it asks something, and no decision answers it."""
        return bool(proposal.gain) and self.status(proposal).open

    def asks_for_action(self, proposal: Proposal) -> bool:
        return self.is_open(proposal) and proposal.action is not Action.DEFER

    def _status(self, proposal: Proposal) -> ProposalStatus:
        if broken := self.records.held.get(proposal.id):
            return ProposalStatus(new=False, broken=broken)
        answers = dict(self._answers(proposal))
        if not answers:
            return ProposalStatus()
        newest = max(answers.values(), key=lambda placement: placement.record.age)
        if unanswered := [pair for pair in proposal.rests_on if pair not in answers]:
            known = {skill for placement in answers.values() for skill in placement.skills}
            joined = [skill for skill in proposal.skills if skill not in known]
            what = listed(joined) if joined else counted(len(unanswered), "of its pairs", "of its pairs")
            why = f"{self._left_out(proposal)}{newest.record.id} did not decide on {what}."
            return ProposalStatus(None, self._by_id[newest.record.id], why)
        for pair, decision in answers.items():
            if decision.lapsed or pair in decision.shifted:
                why = decision.shifted.get(pair) or f"It was deferred until {decision.record.until}."
                return ProposalStatus(None, self._by_id[decision.record.id], self._left_out(proposal) + why, new=False)
        return ProposalStatus(newest.record.decision, self._by_id[newest.record.id], new=False)

    def held_back(self, proposal: Proposal) -> dict[Pair, Decision]:
        """Return the pairs that the owner rejected or deferred in a smaller proposal. Accepting this one spares them.

        If that is true of every pair, an answer replaces the earlier one to this proposal, or else all of them.
        """
        if not (proposal.is_about_packs or proposal.is_merge or proposal.kind == "mirror-drift"):
            return {}
        held = {
            pair: self._by_id[placement.record.id]
            for pair, placement in self._answers(proposal)
            if placement.record.decision is not Answer.ACCEPT
            and not (placement.lapsed or pair in placement.shifted or placement.skills.issuperset(proposal.skills))
        }
        if len(held) < len(proposal.rests_on):
            return held
        others = {pair: decision for pair, decision in held.items() if decision.record.proposal != proposal.id}
        return others if len(others) < len(held) else {}

    def _left_out(self, proposal: Proposal) -> str:
        if not (held := self.held_back(proposal)):
            return ""
        answers = dict.fromkeys(f"{decision.id} {PAST[decision.record.decision]}" for decision in held.values())
        pairs = listed([f"{a} with {b}" for a, b in held], 2)
        return f"Accepting leaves out what {listed(list(answers), 2)}: {pairs}. "

    def _answers(self, proposal: Proposal) -> Iterator[tuple[Pair, Placed]]:
        for pair in proposal.rests_on:
            speaking = [decision for decision in self._about.get(pair[0], ()) if decision.speaks_of(pair, proposal)]
            if speaking:
                yield pair, next((decision for decision in speaking if pair not in decision.shifted), speaking[0])

    def replaced_by_deciding(self, proposal: Proposal) -> tuple[str, ...]:
        """The records of which a decision on this proposal leaves nothing, with those that they outranked."""
        skills = set(proposal.skills)
        near = {decision.record.id: decision for skill in skills for decision in self._about.get(skill, ())}
        replaced = {
            name: decision.record.supersedes
            for name, decision in near.items()
            if (decision.skills == skills and topic(decision.record.kind) == topic(proposal.kind))
            or (decision.skills <= skills and any(decision.speaks_of(pair, proposal) for pair in proposal.rests_on))
        }
        followed = ((decision.id, decision.superseded_by) for decision in self.decisions if decision.superseded_by)
        outranked = (name for name, later in followed if later in replaced and name not in replaced[later])
        return tuple(sorted({*replaced, *outranked}))

    def decision(self, reference: str) -> Decision:
        """By its id, or by a beginning of it that no other has."""
        self.require_whole()
        start = reference.strip()
        matches = [decision for decision in self.decisions if decision.id == start]
        matches = matches or [decision for decision in self.decisions if decision.id.startswith((start, f"d-{start}"))]
        if start and not matches and any(record.startswith((start, f"d-{start}")) for record in self.foreign):
            raise SkillfolioError(f"{start} belongs to another project.", "Go to that project's folder.")
        if len(matches) != 1 or not start:
            fault = f"{len(matches)} decisions begin with “{start}”" if matches else f"There is no decision {start}"
            raise SkillfolioError(f"{fault}.", "`skillfolio decisions` lists them.")
        return matches[0]

    def require_whole(self) -> None:
        """For whatever acts on decisions: a record that cannot be read may overrule any other."""
        if self.broken:
            raise BrokenRecords(
                "\n".join(f"{place_of_problem(problem)}: {problem.message}" for problem in self.broken),
                "Nothing was done.",
            )


def decided_pairs(records: Records, finder: Finder) -> tuple[Pair, ...]:
    """By their present ids."""
    replaced, pairs = superseded(records.filed), set()
    for filed in records.filed:
        if filed.record.id not in replaced and not finder.ownership.is_foreign(filed):
            ids = finder.find(filed).ids
            pairs |= {ordered(ids[a], ids[b]) for (a, b), _ in recorded_pairs(filed.record) if a in ids and b in ids}
    return tuple(sorted(pairs))
