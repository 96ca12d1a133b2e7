"""Whether groups and proposals follow from the claims."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping

from skillfolio.contracts.analysis import ONE_SKILL_FROM, Analysis, Claim, ClaimIndex, Group, Proposal, proposal_id
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.relations import COPIES, LINKED, REDUNDANT, Action, Relation
from skillfolio.contracts.verdicts import Objection, Outcome

_GROUNDS = {
    Action.MERGE_EVALUATE: REDUNDANT | {Relation.SPECIALIZATION},
    Action.ORCHESTRATOR_WORKER: LINKED | {Relation.SIBLING},
    Action.GROUP: LINKED | {Relation.SIBLING},
    Action.KEEP_SEPARATE: {*Relation} - {Relation.UNDETERMINED},
    Action.DEFER: {*Relation},
}


def _are_modes(claim: Claim, proposal: Proposal) -> bool:
    return proposal.kind == "modes" and claim.relation is Relation.SIBLING and claim.overlap.of_larger >= ONE_SKILL_FROM


def object_to_groups(analysis: Analysis, skills: Mapping[str, SkillRecord]) -> Iterator[Objection]:
    related: dict[tuple[str, Relation], set[str]] = defaultdict(set)
    for claim in analysis.claims:
        related[claim.a, claim.relation].add(claim.b)
        related[claim.b, claim.relation].add(claim.a)
    for group in analysis.groups:
        if reason := _fault_of_group(group, skills, related):
            yield Objection(
                subject="group", about=group.members, outcome="rejected", code="groundless-group", reason=reason
            )


def _fault_of_group(
    group: Group, skills: Mapping[str, SkillRecord], related: Mapping[tuple[str, Relation], set[str]]
) -> str:
    members = set(group.members)
    if not 2 <= len(members) == len(group.members) or not members <= skills.keys():
        return "It has fewer than two members, or one that is repeated or not in the manifest."
    if group.relation is Relation.IDENTICAL:
        return (
            ""
            if len({tuple(file[:2] for file in skills[member].files) for member in members}) == 1
            else "Their files differ."
        )
    reached, loose = [group.members[0]], members - {group.members[0]}
    while reached:
        tied = loose.intersection(related.get((reached.pop(), group.relation), ()))
        loose -= tied
        reached += tied
    return f"No chain of claims ties {min(loose)} to {group.members[0]}." if loose else ""


class ProposalJudge:
    def __init__(
        self,
        analysis: Analysis,
        skills: Mapping[str, SkillRecord],
        outcomes: Mapping[tuple[str, str], Outcome],
        unsound: set[str],
    ) -> None:
        self._index = ClaimIndex(analysis.claims, analysis.copies())
        self._uses_of_id = Counter(proposal.id for proposal in analysis.proposals)
        self._skills = skills
        self._outcomes = outcomes
        # Skills whose source or group was rejected.
        self._unsound = unsound

    def judge(self, proposal: Proposal) -> tuple[Outcome, Objection | None]:
        found = {pair: self._index.find(*pair) for pair in proposal.rests_on}
        claims = {pair: claim for pair, claim in found.items() if claim}
        faults = (
            self._faults(proposal, claims)
            if len(claims) == len(found)
            else iter(["It rests on a pair without a claim."])
        )
        for reason in faults:
            return "rejected", Objection(
                subject="proposal", about=(proposal.id,), outcome="rejected", code="groundless-proposal", reason=reason
            )
        outcomes = {self._outcomes[claim.pair] for claim in claims.values()}
        if "rejected" in outcomes or not self._unsound.isdisjoint(proposal.skills):
            return "rejected", None
        return "returned" if "returned" in outcomes else "accepted", None

    def _has_later_text(self, source: str, proposal: Proposal) -> bool:
        if (
            proposal.keeper is None
            or source not in {move.skill for move in proposal.replacements} & self._skills.keys()
        ):
            return False
        edge = self._index.edge(source, proposal.keeper)
        if edge is None or edge.claim.relation is not Relation.VARIANT:
            return False
        return edge.own(edge.claim.newer) == source or bool(self._skills[source].edited_since_install)

    def _faults(self, proposal: Proposal, claims: Mapping[tuple[str, str], Claim]) -> Iterator[str]:
        members = set(proposal.skills)
        if (
            len(members) < 2
            or members != {skill for pair in claims for skill in pair}
            or not members <= self._skills.keys()
        ):
            yield "Its skills are not those of the pairs that it rests on."
        if proposal.id != proposal_id(members) or self._uses_of_id[proposal.id] > 1:
            yield "Its id is not that of its skills, or another proposal has it too."
        named = {
            proposal.keeper,
            *(skill for replacement in proposal.replacements for skill in (replacement.skill, replacement.by)),
        }
        if named - members - {None}:
            yield "It would keep or replace a skill that is not one of its own."
        if proposal.text_from and not self._has_later_text(proposal.text_from, proposal):
            yield f"Nothing shows that {proposal.text_from} has a later text for the keeper to take."
        for replacement in proposal.replacements:
            between = self._index.find(replacement.skill, replacement.by)
            if replacement.relation is not between.relation if between else replacement.relation is Relation.IDENTICAL:
                yield f"No claim shows {replacement.skill} and {replacement.by} as {replacement.relation}."
        for (a, b), claim in claims.items():
            if not claim.aspects:
                yield f"It rests on {a} and {b}, which are not quoted."
            if claim.relation not in _GROUNDS[proposal.action] and not _are_modes(claim, proposal):
                yield f"{claim.relation} is no ground for {proposal.action}."
            mirrors = claim.relation in COPIES and not self._skills[a].is_loaded_with(self._skills[b])
            if mirrors and proposal.action is Action.MERGE_EVALUATE:
                yield f"No agent loads both {a} and {b}: they are mirrors."
