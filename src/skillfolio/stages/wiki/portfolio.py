"""What of a run the verifier accepted, and the page that each thing has."""

import re
from collections import defaultdict

from skillfolio.contracts.analysis import Analysis, Claim, ClaimIndex, Proposal, ProposalKind
from skillfolio.contracts.decisions import PAST
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.relations import Relation
from skillfolio.contracts.skill_ids import lone_label
from skillfolio.contracts.verdicts import Verdicts
from skillfolio.contracts.wiki import Annals
from skillfolio.secrets.markdown import sanitized
from skillfolio.stages.wiki.clusters import Cluster, clusters_of
from skillfolio.stages.wiki.diagrams import Diagram, Tie, diagram
from skillfolio.stages.wiki.hiding import claims_without, groups_without, hidden_names
from skillfolio.stages.wiki.markup import Link, cut, file_name, page_name

# A reason may quote a line or some headings of a skill's instructions, and those are not published.
_UNQUOTED = (
    (re.compile(r"(?<=\bsays )“.*”", re.DOTALL), "so."),
    (re.compile(r", such as “.*”", re.DOTALL), ""),
    (re.compile(r"“.*”", re.DOTALL), "their common wording"),
)
_IDENTICAL = "Every file has the same bytes."


class Portfolio:
    def __init__(self, manifest: Manifest, analysis: Analysis, verdicts: Verdicts, annals: Annals) -> None:
        self.analysis, self.annals = analysis, annals
        hidden, all_copies = frozenset(annals.hidden), analysis.copies()
        self.skills = {skill.id: skill for skill in manifest.skills if skill.id not in hidden}
        self._hidden_names = hidden_names(hidden, manifest.skills)
        in_use = {key for skill in self.skills.values() for key in skill.roots}
        self.labels = [
            root.label for root in manifest.scope.roots if not root.retired and (root.key in in_use or not hidden)
        ]
        self.decisions = {decision.id: decision for decision in annals.decisions}
        raised = (one for one in analysis.proposals if not one.if_kept or one.id in annals.sequels)
        accepted = (one for one in raised if one.gain and verdicts.proposals[one.id] == "accepted")
        self.proposals = sorted(
            (proposal for proposal in accepted if hidden.isdisjoint(proposal.skills)),
            key=lambda proposal: -proposal.gain,
        )
        doubted = {skill for one in verdicts.objections if one.subject == "group" for skill in one.about}
        groups = list(groups_without(hidden, analysis.groups, all_copies))
        self.copies = {
            skill: group.members for group in groups if group.relation is Relation.IDENTICAL for skill in group.members
        }
        claims = [
            claim
            for claim, outcome in zip(analysis.claims, verdicts.claims, strict=True)
            if outcome == "accepted" and claim.relation not in {Relation.DISTINCT, Relation.UNDETERMINED}
        ]
        claims = list(claims_without(hidden, claims, all_copies))
        self._claims = ClaimIndex(claims, self.copies)
        self._label = lone_label(self.labels)
        self.ties = [
            Tie(first, one, Relation.IDENTICAL, _IDENTICAL) for one, (first, *_) in self.copies.items() if one != first
        ]
        self.ties += [self._tie(*claim.pair, claim) for claim in claims if claim.relation is not Relation.IDENTICAL]
        self.clusters = clusters_of(
            self.skills, self.ties, [group for group in groups if doubted.isdisjoint(group.members)]
        )
        self.clusters_of: dict[str, list[Cluster]] = defaultdict(list)
        for cluster in self.clusters:
            for skill in cluster.members:
                self.clusters_of[skill].append(cluster)
        self.proposals_on: dict[str, list[Proposal]] = defaultdict(list)
        for proposal in self.proposals:
            for skill in proposal.skills:
                self.proposals_on[skill].append(proposal)

    def _tie(self, a: str, b: str, claim: Claim) -> Tie:
        a, b = (b, a) if claim.lead == claim.b else (a, b)
        return Tie(a, b, claim.relation, self.argument(claim.reason), claim.lead is not None)

    def ties_under(self, proposal: Proposal) -> list[Tie]:
        edges = filter(None, (self._claims.edge(*pair) for pair in proposal.rests_on))
        return [self._tie(*edge) for edge in edges]

    def short(self, text: str) -> str:
        return self._label.sub("", sanitized(text)) if self._label else text

    def prose(self, text: str) -> str:
        return cut(self.short(text), 1000)

    def argument(self, text: str, kind: ProposalKind | None = None) -> str:
        """A reason or advice. That of a collision quotes only descriptions."""
        for quotation, instead in _UNQUOTED if kind != "collision" else ():
            text = quotation.sub(instead, text)
        # These name the skills that refer to theirs.
        if self._hidden_names and kind in {"part", "redirect", "helper"}:
            text = self._hidden_names.sub("another skill", text)
        return self.prose(text)

    def diagram(self, ties: list[Tie]) -> Diagram | None:
        return diagram(ties, self.short)

    def skill(self, skill: str, text: str | None = None) -> Link:
        """One that is gone is only named."""
        page = f"skills/{page_name(skill)}.md" if skill in self.skills else None
        return Link(self.short(skill) if text is None else cut(text, 120), page)

    def proposal(self, proposal: Proposal) -> Link:
        return Link(self.prose(proposal.title), f"proposals/{proposal.id}.md")

    def decision(self, name: str, text: str | None = None) -> Link:
        # An id that was written by hand may be no safe name for a file.
        stem = name if re.fullmatch(r"d-[0-9a-f]{4,40}", name) else file_name(sanitized(name), name, "decision")
        return Link(text or name, f"decisions/{stem}.md" if name in self.decisions else None)

    def is_open(self, proposal: Proposal) -> bool:
        reception = self.annals.receptions.get(proposal.id)
        return reception is None or reception.answer is None

    def state(self, proposal: Proposal) -> Link:
        reception = self.annals.receptions.get(proposal.id)
        if reception is None:
            return Link("open", None)
        return self.decision(reception.decision, PAST[reception.answer] if reception.answer else "open again")

    def proposal_row(self, proposal: Proposal) -> dict[str, object]:
        return {"link": self.proposal(proposal), "action": proposal.action, "state": self.state(proposal)}

    def skill_row(self, skill: str) -> dict[str, object]:
        record = self.skills[skill]
        return {"link": self.skill(skill), "description": cut(record.description, 120)}
