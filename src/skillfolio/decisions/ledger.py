"""Every decision against one run, and which proposals that leaves open."""

import datetime
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.decisions import Answer, Decision, Pair, Standing
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.relations import Action
from skillfolio.decisions.folder import BROKEN, Records
from skillfolio.decisions.members import Finder
from skillfolio.decisions.precedence import superseded, with_precedence
from skillfolio.decisions.standing import Placed, RelationOf, ordered, recorded_pairs, topic
from skillfolio.text.display import counted, listed


class Status(NamedTuple):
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
        for one in reversed(placed):
            if self._by_id[one.record.id].standing is not Standing.SUPERSEDED:
                for skill in one.skills:
                    self._about[skill].append(one)
        # The ids of the records that were left out, since the run did not read their projects.
        self.foreign: set[str] = set()
        self._statuses: dict[str, Status] = {}

    @classmethod
    def against(
        cls, records: Records, finder: Finder, relation_of: RelationOf, today: datetime.date, *, complete: bool
    ) -> "Ledger":
        foreign = {filed.record.id for filed in records.filed if finder.ownership.is_foreign(filed)}
        own = replace(records, filed=[filed for filed in records.filed if filed.record.id not in foreign])
        ledger = cls(own, [Placed(filed, finder, relation_of, today, complete) for filed in own.filed])
        ledger.foreign = foreign
        return ledger

    def status(self, proposal: Proposal) -> Status:
        if proposal.id not in self._statuses:
            self._statuses[proposal.id] = self._status(proposal)
        return self._statuses[proposal.id]

    def is_open(self, proposal: Proposal) -> bool:
        """Whether it is to be raised: it asks something, and no decision answers it."""
        return bool(proposal.gain) and self.status(proposal).open

    def asks_for_action(self, proposal: Proposal) -> bool:
        return self.is_open(proposal) and proposal.action is not Action.DEFER

    def _status(self, proposal: Proposal) -> Status:
        if broken := self.records.held.get(proposal.id):
            return Status(new=False, broken=broken)
        answers = dict(self._answers(proposal))
        if not answers:
            return Status()
        newest = max(answers.values(), key=lambda one: one.record.age)
        if unanswered := [pair for pair in proposal.rests_on if pair not in answers]:
            known = {skill for one in answers.values() for skill in one.skills}
            joined = [skill for skill in proposal.skills if skill not in known]
            what = listed(joined) if joined else counted(len(unanswered), "of its pairs", "of its pairs")
            return Status(None, self._by_id[newest.record.id], f"{newest.record.id} did not decide on {what}.")
        for pair, one in answers.items():
            if one.lapsed or pair in one.shifted:
                why = one.shifted.get(pair) or f"It was deferred until {one.record.until}."
                return Status(None, self._by_id[one.record.id], why, new=False)
        return Status(newest.record.decision, self._by_id[newest.record.id], new=False)

    def _answers(self, proposal: Proposal) -> Iterator[tuple[Pair, Placed]]:
        for pair in proposal.rests_on:
            speaking = [one for one in self._about.get(pair[0], ()) if one.speaks_of(pair, proposal)]
            if speaking:
                yield pair, next((one for one in speaking if pair not in one.shifted), speaking[0])

    def replaced_by_deciding(self, proposal: Proposal) -> tuple[str, ...]:
        """The records of which a decision on this proposal leaves nothing, with those that they outranked."""
        skills = set(proposal.skills)
        near = {one.record.id: one for skill in skills for one in self._about.get(skill, ())}
        replaced = {
            name: one.record.supersedes
            for name, one in near.items()
            if (one.skills == skills and topic(one.record.kind) == topic(proposal.kind))
            or (one.skills <= skills and any(one.speaks_of(pair, proposal) for pair in proposal.rests_on))
        }
        followed = ((one.id, one.superseded_by) for one in self.decisions if one.superseded_by)
        outranked = (name for name, later in followed if later in replaced and name not in replaced[later])
        return tuple(sorted({*replaced, *outranked}))

    def decision(self, reference: str) -> Decision:
        """By its id, or by a beginning of it that no other has."""
        self.require_whole()
        start = reference.strip()
        matches = [one for one in self.decisions if one.id == start]
        matches = matches or [one for one in self.decisions if one.id.startswith((start, f"d-{start}"))]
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
