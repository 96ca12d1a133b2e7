"""An analysis as far as the verifier accepted it, with the owner's decisions on it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from skillfolio.contracts.analysis import Analysis, Claim, ClaimIndex, Edge, Proposal
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.relations import Action, Relation
from skillfolio.contracts.skill_ids import distinct_names
from skillfolio.contracts.usage import Usage
from skillfolio.contracts.verdicts import Outcome, Verdicts
from skillfolio.decisions.ledger import Ledger

_UNGROUNDED = "The verifier found too little evidence for it."


class VerifiedAnalysis:
    def __init__(self, manifest: Manifest, analysis: Analysis, verdicts: Verdicts, usage: Usage | None = None) -> None:
        self.manifest = manifest
        self.skills = manifest.by_id()
        self.analysis = analysis
        self.verdicts = verdicts
        self.usage = usage
        # Empty until the owner's decisions are read against these findings.
        self.ledger = Ledger()

    @cached_property
    def claims(self) -> list[Claim]:
        withdrawn = {"relation": Relation.UNDETERMINED, "reason": _UNGROUNDED, "newer": None, "newer_because": ""}
        rulings = zip(self.analysis.claims, self.verdicts.claims, strict=True)
        return [claim if outcome == "accepted" else claim.model_copy(update=withdrawn) for claim, outcome in rulings]

    @property
    def proposals(self) -> list[Proposal]:
        """Best first. One about a copy that another would retire is among them only once the owner keeps that copy."""
        return [proposal for proposal in self._ruled if all(map(self._is_kept, proposal.if_kept))]

    @cached_property
    def _retiring(self) -> dict[str, list[Proposal]]:
        """By skill, the proposals that would retire it."""
        retiring = defaultdict(list)
        for proposal in self.analysis.proposals:
            for skill in {replacement.skill for replacement in proposal.replacements}.difference(proposal.if_kept):
                retiring[skill].append(proposal)
        return retiring

    def _is_kept(self, skill: str) -> bool:
        return all(self.ledger.status(proposal).keeps(skill) for proposal in self._retiring[skill])

    @cached_property
    def _ruled(self) -> list[Proposal]:
        deferred = {"action": Action.DEFER, "advice": _UNGROUNDED, "gain": 1, "keeper": None, "replacements": ()}
        found = [
            proposal if self.outcome(proposal) == "accepted" else proposal.model_copy(update=deferred)
            for proposal in self.analysis.proposals
        ]
        return sorted(found, key=lambda proposal: -proposal.gain)

    @property
    def open_proposals(self) -> list[Proposal]:
        return [proposal for proposal in self.proposals if self.ledger.is_open(proposal)]

    @cached_property
    def names(self) -> dict[str, str]:
        """By id: the name, or the shortest path that tells a skill from its namesakes."""
        return distinct_names({skill.id: skill.name for skill in self.manifest.skills})

    @cached_property
    def copies(self) -> dict[str, tuple[str, ...]]:
        return self.analysis.copies()

    @cached_property
    def _index(self) -> ClaimIndex:
        return ClaimIndex(self.claims, self.copies)

    def outcome(self, proposal: Proposal) -> Outcome:
        return self.verdicts.proposals[proposal.id]

    def between(self, first: str, other: str) -> Edge | None:
        return self._index.edge(first, other)

    def relation(self, first: str, other: str) -> Relation:
        claim = self._index.find(first, other)
        return claim.relation if claim else Relation.DISTINCT

    def evidence(self, proposal: Proposal) -> Iterator[Edge]:
        return filter(None, (self.between(*pair) for pair in proposal.rests_on))

    def unavailable(self, skill: str) -> list[str]:
        """Return the evidence of maturity that is missing for an analysed skill."""
        history = self.skills[skill].history
        no_history = [] if history and history.repository and not history.unreadable else ["its git history"]
        return [*self.analysis.unavailable_for(skill), *no_history]

    def proposal(self, reference: str) -> Proposal:
        """By its id or a beginning that no other has; or by its decision's id, or the id that it had then."""
        start = f"p-{reference.strip().lower().removeprefix('p-')}"
        matches = [proposal for proposal in self.proposals if proposal.id.startswith(start)]
        matches = matches or [proposal for proposal in self.proposals if reference in self._recorded_as(proposal)]
        if len(matches) != 1:
            fault = (
                f"{len(matches)} proposals begin with {start}" if matches else f"The run has no proposal {reference}"
            )
            raise SkillfolioError(f"{fault}.", "`skillfolio show` lists them.")
        return matches[0]

    def _recorded_as(self, proposal: Proposal) -> tuple[str, ...]:
        decision = self.ledger.status(proposal).decision
        return (decision.id, decision.record.proposal) if decision and decision.skills == proposal.skills else ()
