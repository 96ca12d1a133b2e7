"""What the verifier accepted of a run, less the skills that may not be shown, and the page of each thing."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator

from skillfolio.contracts.analysis import Analysis, Claim, ClaimIndex, Group, Proposal, ProposalKind
from skillfolio.contracts.decisions import PAST
from skillfolio.contracts.inventory import Manifest, SkillRecord
from skillfolio.contracts.relations import Action, Relation
from skillfolio.contracts.skill_ids import distinct_names, lone_label
from skillfolio.contracts.verdicts import Verdicts
from skillfolio.contracts.wiki import Timeline, WikiHistory
from skillfolio.output.sharing import sanitized
from skillfolio.stages.wiki.clusters import Cluster, clusters_of
from skillfolio.stages.wiki.markup import Connection, Diagram, PageLink, cut, diagram, file_name, page_name


def groups_without(
    hidden: frozenset[str], groups: Iterable[Group], copies: dict[str, tuple[str, ...]]
) -> Iterator[Group]:
    for group in groups:
        members = group.members
        if not hidden.isdisjoint(members):
            members = tuple(sorted(set(filter(None, (_shown_copy(skill, hidden, copies) for skill in members)))))
        if len(members) > 1:
            yield group.model_copy(update={"members": members}) if members != group.members else group


def claims_without(
    hidden: frozenset[str], claims: Iterable[Claim], copies: dict[str, tuple[str, ...]]
) -> Iterator[Claim]:
    """A claim about a hidden skill passes to an identical one that is shown."""
    for claim in claims:
        if hidden.isdisjoint(claim.pair):
            yield claim
            continue
        shown = {skill: copy for skill in claim.pair if (copy := _shown_copy(skill, hidden, copies))}
        if len(shown) == 2:
            a, b = sorted(shown.values())
            if a == b:
                a, b, *_ = [*(copy for copy in copies[a] if copy not in hidden), a]
            if a != b:
                yield claim.model_copy(update={"a": a, "b": b, "lead": shown.get(claim.lead or "")})


def _shown_copy(skill: str, hidden: frozenset[str], copies: dict[str, tuple[str, ...]]) -> str | None:
    return skill if skill not in hidden else next((copy for copy in copies.get(skill, ()) if copy not in hidden), None)


def hidden_names(hidden: frozenset[str], skills: Iterable[SkillRecord]) -> re.Pattern[str] | None:
    """Match the ids and names by which a sentence could give a hidden skill away."""
    names = {skill.name: skill.id in hidden for skill in sorted(skills, key=lambda skill: skill.id not in hidden)}
    secret = sorted(
        {*hidden, *(name for name, is_hidden in names.items() if is_hidden and name)}, key=len, reverse=True
    )
    return re.compile(rf"(?<![\w:/-])(?:{'|'.join(map(re.escape, secret))})(?![\w/-])") if hidden else None


# A reason may quote a line or some headings of a skill's instructions, and those are not published.
_UNQUOTED = (
    (re.compile(r"(?<=\bsays )“.*”", re.DOTALL), "so."),
    (re.compile(r", such as “.*”", re.DOTALL), ""),
    (re.compile(r"“.*”", re.DOTALL), "their common wording"),
)
_STATED_JOBS = re.compile(r"^(?!Its line )[^“]* says “.*”; [^“]* says “")
_IDENTICAL = "Every file has the same bytes."


def proposal_order(proposal: Proposal) -> tuple[int, int, str]:
    """Not by gain, which depends on the agents and the usage of one machine."""
    return list(Action).index(proposal.action), -len(proposal.skills), proposal.id


class WikiPortfolio:
    def __init__(self, manifest: Manifest, analysis: Analysis, verdicts: Verdicts, history: WikiHistory) -> None:
        self.analysis, self.history = analysis, history
        hidden, all_copies = frozenset(history.hidden), analysis.copies()
        self.skills = {skill.id: skill for skill in manifest.skills if skill.id not in hidden}
        self.roots = {root.key: root for root in manifest.scope.roots}
        self.machine = manifest.scope if history.is_personal else None
        self.timeline = Timeline(history.records)
        # The history holds ids as a page may show them.
        self._ids = {sanitized(skill): skill for skill in self.skills}
        gone = (event for event in self.timeline.last.values() if event.change == "removed")
        self.retired = {
            event.skill: event
            for event in sorted(gone, key=lambda event: (event.at[:8], event.skill))
            if event.skill not in self._ids
        }
        self._names = distinct_names({skill.id: skill.name for skill in self.skills.values()})
        self._hidden_names = hidden_names(hidden, manifest.skills)
        in_use = {key for skill in self.skills.values() for key in skill.roots}
        # An empty root may be on one teammate's machine alone.
        self.labels = [root.label for root in manifest.scope.roots if root.key in in_use]
        self.decisions = {decision.id: decision for decision in history.decisions}
        raised = (proposal for proposal in analysis.proposals if not proposal.if_kept or proposal.id in history.sequels)
        accepted = (proposal for proposal in raised if verdicts.proposals[proposal.id] == "accepted")
        self.proposals = sorted(
            (proposal for proposal in accepted if hidden.isdisjoint(proposal.skills)),
            key=proposal_order,
        )
        doubted = {
            skill for objection in verdicts.objections if objection.subject == "group" for skill in objection.about
        }
        groups = list(groups_without(hidden, analysis.groups, all_copies))
        self.copies = {
            skill: group.members for group in groups if group.relation is Relation.IDENTICAL for skill in group.members
        }
        claims = [
            claim
            for claim, outcome in zip(analysis.claims, verdicts.claims, strict=True)
            if outcome == "accepted" and claim.relation not in {Relation.DISTINCT, Relation.UNDETERMINED}
        ]
        claims = self.claims = list(claims_without(hidden, claims, all_copies))
        self._claims = ClaimIndex(claims, self.copies)
        self._label = lone_label(self.labels)
        self.ties = [
            Connection(first, member, Relation.IDENTICAL, _IDENTICAL)
            for member, (first, *_) in self.copies.items()
            if member != first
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

    def _tie(self, a: str, b: str, claim: Claim) -> Connection:
        a, b = (b, a) if claim.lead == claim.b else (a, b)
        return Connection(a, b, claim.relation, self.argument(claim.reason), claim.lead is not None)

    def ties_under(self, proposal: Proposal) -> list[Connection]:
        edges = filter(None, (self._claims.edge(*pair) for pair in proposal.rests_on))
        return [self._tie(*edge) for edge in edges]

    def short(self, text: str) -> str:
        return self._label.sub("", sanitized(text)) if self._label else text

    def prose(self, text: str) -> str:
        return cut(self.short(text), 1000)

    def argument(self, text: str, kind: ProposalKind | None = None) -> str:
        """A reason or advice. That of a collision, or of one job, quotes only descriptions."""
        for quotation, instead in () if kind == "collision" or _STATED_JOBS.search(text) else _UNQUOTED:
            text = quotation.sub(instead, text)
        # These name the skills that refer to theirs.
        if self._hidden_names and kind in {"part", "redirect", "helper"}:
            text = self._hidden_names.sub("another skill", text)
        return self.prose(text)

    def diagram(self, ties: list[Connection]) -> Diagram | None:
        return diagram(ties, self.short)

    def skill(self, skill: str, text: str | None = None) -> PageLink:
        """One that the wiki never knew is only named."""
        skill = self._ids.get(skill, skill)
        page = f"skills/{page_name(skill)}.md" if skill in self.skills or skill in self.retired else None
        return PageLink(cut(text or self._names.get(skill) or self.short(skill), 200), page)

    def proposal(self, proposal: Proposal) -> PageLink:
        return PageLink(self.prose(proposal.title), f"proposals/{proposal.id}.md")

    def decision(self, name: str, text: str | None = None) -> PageLink:
        # An id that was written by hand may be no safe name for a file.
        stem = name if re.fullmatch(r"d-[0-9a-f]{4,40}", name) else file_name(sanitized(name), name, "decision")
        return PageLink(text or name, f"decisions/{stem}.md" if name in self.decisions else None)

    def is_open(self, proposal: Proposal) -> bool:
        return bool(proposal.gain) and not self.is_decided(proposal)

    def is_decided(self, proposal: Proposal) -> bool:
        reception = self.history.receptions.get(proposal.id)
        return reception is not None and reception.answer is not None

    def state(self, proposal: Proposal) -> PageLink:
        reception = self.history.receptions.get(proposal.id)
        if not proposal.gain and not self.is_decided(proposal):
            return PageLink("for information", None)
        if reception is None:
            return PageLink("open", None)
        return self.decision(reception.decision, PAST[reception.answer] if reception.answer else "open again")

    def proposal_row(self, proposal: Proposal) -> dict[str, object]:
        return {"link": self.proposal(proposal), "action": proposal.action, "state": self.state(proposal)}
