"""The pages for a portfolio's owners: proposals, clusters, decisions, and the terms that they use."""

import re
from collections import defaultdict

from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.decisions import PAST, Answer, Decision, Standing
from skillfolio.contracts.relations import Action, Relation
from skillfolio.contracts.verdicts import MEANING
from skillfolio.output.sharing import sanitized
from skillfolio.secrets.redaction import redact
from skillfolio.stages.wiki.catalogue import Entry, summary
from skillfolio.stages.wiki.clusters import Cluster
from skillfolio.stages.wiki.markup import Connection, Renderer, cut
from skillfolio.stages.wiki.portfolio import WikiPortfolio, proposal_order
from skillfolio.text.display import listed

# Only the workbench that applied a plan knows its id, so a page that gave it would differ between clones.
_PLAN = re.compile(r"carried out by m-[0-9a-f]+")
MOST_RELATIONS = 40

RELATIONS = {
    Relation.IDENTICAL: "Every file has the same bytes.",
    Relation.TRANSLATION: "One skill in two languages.",
    Relation.VARIANT: "Versions of one skill: older, forked, shortened or extended.",
    Relation.OVERLAP: "Written apart, for the same job.",
    Relation.SIBLING: "One template, different subjects.",
    Relation.SPECIALIZATION: "One covers a narrower case of the other. An arrow points to the narrow one.",
    Relation.SEQUENTIAL: "One is meant to run before the other.",
    Relation.SHARED_WORKER: "One calls the other as a helper. An arrow points to the helper.",
}
ACTIONS = {
    Action.MERGE_EVALUATE: "See whether one skill can take the place of the others.",
    Action.ORCHESTRATOR_WORKER: "Let one skill lead, and make the others its helpers.",
    Action.GROUP: "Keep them all, and manage them as a set.",
    Action.KEEP_SEPARATE: "Keep them all, and settle what they clash on.",
    Action.DEFER: "A question for the owner: the files do not settle it.",
}
STANDINGS = {
    Standing.CURRENT: "Its skills are as they were when it was made.",
    Standing.CARRIED: "A skill was edited since, but they still relate in the same way, so it holds.",
    Standing.REOPENED: "It needs another look: the skills now relate differently, or a deferral has run out.",
    Standing.CLOSED: "One of its skills is gone, or a plan has carried it out.",
    Standing.SUPERSEDED: "A later decision took its place.",
    Standing.UNCHECKED: "The last audit did not read all of its skills.",
}
# A heading, and what the members have in common.
CLUSTERS = {
    "repeats": ("Repeats", "Each of these skills is a copy of another of them, or does the same job."),
    "mirrors": ("Mirrors", "These skills repeat each other, but no agent loads two of them, so that is likely meant."),
    "family": ("Families", "These skills share a template or a block of text, and each has its own subject."),
}


_BEFORE_A_PARAGRAPH = re.compile(r"\n[ \t]*(?=\n|[-*] |\d{1,3}\. )")


def _title(decision: Decision, portfolio: WikiPortfolio) -> str:
    return portfolio.prose(decision.record.title or listed(tuple(decision.record.source_hashes), 3))


def decision_row(decision: Decision, portfolio: WikiPortfolio) -> dict[str, object]:
    return {
        "link": portfolio.decision(decision.id, _title(decision, portfolio)),
        "answer": PAST[decision.record.decision],
        "date": decision.record.date,
        "standing": decision.standing,
    }


def _paragraphs(rationale: str) -> list[str]:
    # Redacted whole, since a secret may span paragraphs.
    parts = (sanitized(part).strip() for part in _BEFORE_A_PARAGRAPH.split(redact(rationale)))
    return [part for part in parts if part]


def _add_decisions(portfolio: WikiPortfolio, book: Renderer) -> None:
    answered = defaultdict(list)
    for proposal in portfolio.proposals:
        if reception := portfolio.history.receptions.get(proposal.id):
            answered[reception.decision].append(portfolio.proposal(proposal))
    for decision in portfolio.history.decisions:
        record = decision.record
        book.add(
            str(portfolio.decision(decision.id).page),
            "decision",
            id=decision.id,
            title=_title(decision, portfolio),
            answer=PAST[record.decision],
            action=record.action,
            date=record.date,
            owner=cut(record.owner, 120),
            until=record.until if record.decision is Answer.DEFER else None,
            keeper=portfolio.skill(decision.kept) if decision.kept else None,
            standing=decision.standing,
            meaning=STANDINGS[decision.standing],
            rationale=_paragraphs(record.rationale),
            changes=[portfolio.prose(change) for change in decision.changes if not _PLAN.search(change)],
            proposals=answered[decision.id],
            superseded_by=decision.superseded_by and portfolio.decision(decision.superseded_by),
            supersedes=[*map(portfolio.decision, record.supersedes)],
            disagrees_with=[*map(portfolio.decision, decision.disagrees_with)],
            members=[
                (portfolio.skill(now, now) if (now := decision.members.get(then)) else then, source_hash)
                for then, source_hash in sorted(record.source_hashes.items())
            ],
        )


def add_audit_pages(portfolio: WikiPortfolio, book: Renderer) -> None:
    for cluster in portfolio.clusters:
        _add_cluster(cluster, portfolio, book)
    for proposal in portfolio.proposals:
        _add_proposal(proposal, portfolio, book)
    _add_decisions(portfolio, book)
    waiting = [portfolio.proposal_row(proposal) for proposal in portfolio.proposals if portfolio.is_open(proposal)]
    decided = [portfolio.proposal_row(proposal) for proposal in portfolio.proposals if portfolio.is_decided(proposal)]
    inventory = [
        portfolio.proposal_row(proposal)
        for proposal in portfolio.proposals
        if not proposal.gain and not portfolio.is_decided(proposal)
    ]
    decisions = [decision_row(decision, portfolio) for decision in reversed(portfolio.history.decisions)]
    kinds = [
        (*texts, [(cluster.link, len(cluster.members)) for cluster in portfolio.clusters if cluster.kind == kind])
        for kind, texts in CLUSTERS.items()
    ]
    terms = {"relation": RELATIONS, "proposed action": ACTIONS, "standing": STANDINGS}
    book.add("proposals.md", "proposals", waiting=waiting, decided=decided, inventory=inventory)
    book.add("clusters.md", "clusters", kinds=[kind for kind in kinds if kind[2]])
    book.add("decisions.md", "decisions", decisions=decisions)
    book.add("terms.md", "terms", terms=terms, meaning=MEANING)


def closest_first(ties: list[Connection]) -> list[Connection]:
    order = list(Relation)
    return sorted(ties, key=lambda tie: order.index(tie.relation))


def _relations(ties: list[Connection], portfolio: WikiPortfolio) -> dict[str, object]:
    shown = closest_first(ties)[:MOST_RELATIONS]
    return {
        "diagram": portfolio.diagram(ties),
        "ties": [(portfolio.skill(tie.a), portfolio.skill(tie.b), tie.relation, tie.reason) for tie in shown],
        "more": len(ties) - len(shown),
    }


def _add_cluster(cluster: Cluster, portfolio: WikiPortfolio, book: Renderer) -> None:
    members = set(cluster.members)
    near = {proposal.id: proposal for skill in cluster.members for proposal in portfolio.proposals_on[skill]}
    proposals = [proposal for proposal in near.values() if any(members.issuperset(pair) for pair in proposal.rests_on)]
    book.add(
        str(cluster.link.page),
        "cluster",
        title=cluster.link.text,
        meaning=CLUSTERS[cluster.kind][1],
        entries=[
            Entry(portfolio.skill(skill), summary(portfolio.skills[skill].description), []) for skill in cluster.members
        ],
        proposals=[*map(portfolio.proposal_row, sorted(proposals, key=proposal_order))],
        **_relations(cluster.ties, portfolio),
    )


def _add_proposal(proposal: Proposal, portfolio: WikiPortfolio, book: Renderer) -> None:
    link, reception = portfolio.proposal(proposal), portfolio.history.receptions.get(proposal.id)
    book.add(
        str(link.page),
        "proposal",
        id=proposal.id,
        title=link.text,
        reason=portfolio.argument(proposal.reason, proposal.kind),
        action=proposal.action,
        advice=portfolio.argument(proposal.advice, proposal.kind),
        state=portfolio.state(proposal),
        open_because=portfolio.prose(reception.open_because) if reception else "",
        members=[(portfolio.skill(skill, skill), portfolio.skills[skill].hash) for skill in proposal.skills],
        meaning=MEANING,
        **_relations(portfolio.ties_under(proposal), portfolio),
    )
