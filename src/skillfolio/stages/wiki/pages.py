"""The wiki's pages. The templates' variables are the allowlist: nothing else of an artifact can reach a page."""

from collections import defaultdict

from skillfolio.contracts.analysis import Analysis, Proposal
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.relations import Relation
from skillfolio.contracts.verdicts import MEANING, Verdicts
from skillfolio.contracts.wiki import Annals
from skillfolio.stages.wiki import words
from skillfolio.stages.wiki.change_pages import add_change_log
from skillfolio.stages.wiki.clusters import Cluster
from skillfolio.stages.wiki.decision_pages import add_decisions, decision_row
from skillfolio.stages.wiki.diagrams import Tie
from skillfolio.stages.wiki.index_pages import add_indexes
from skillfolio.stages.wiki.markup import Book, cut, page_name
from skillfolio.stages.wiki.portfolio import Portfolio

_MOST_RELATIONS = 40


def render_pages(
    manifest: Manifest, analysis: Analysis, verdicts: Verdicts, annals: Annals | None = None
) -> dict[str, str]:
    portfolio, book = Portfolio(manifest, analysis, verdicts, annals or Annals()), Book()
    _add_skills(portfolio, book)
    for cluster in portfolio.clusters:
        _add_cluster(cluster, portfolio, book)
    for proposal in portfolio.proposals:
        _add_proposal(proposal, portfolio, book)
    add_decisions(portfolio, book)
    add_change_log(portfolio, book)
    add_indexes(portfolio, book)
    return book.pages


def _closest_first(ties: list[Tie]) -> list[Tie]:
    order = list(Relation)
    return sorted(ties, key=lambda tie: order.index(tie.relation))


def _add_skills(portfolio: Portfolio, book: Book) -> None:
    ties, decisions = defaultdict(list), defaultdict(list)
    for tie in _closest_first(portfolio.ties):
        ties[tie.a].append((tie.b, tie))
        ties[tie.b].append((tie.a, tie))
    for decision in reversed(portfolio.annals.decisions):
        row = decision_row(decision, portfolio)
        for one in decision.skills:
            decisions[one].append(row)
    for skill in portfolio.skills.values():
        first = portfolio.copies.get(skill.id, (skill.id,))[0]
        related = ties[skill.id] if first == skill.id else []
        book.add(
            f"skills/{page_name(skill.id)}.md",
            "skill",
            name=cut(skill.name, 200),
            description=cut(skill.description, 3000),
            id=skill.id,
            hash=skill.hash,
            maturity=portfolio.analysis.sources[skill.id].maturity,
            unavailable=portfolio.analysis.unavailable_for(skill.id),
            copy_of=portfolio.skill(first) if first != skill.id else None,
            clusters=[(words.CLUSTERS[one.kind][0], one.link) for one in portfolio.clusters_of[skill.id]],
            related=[(portfolio.skill(other), tie.relation, tie.reason) for other, tie in related[:_MOST_RELATIONS]],
            more=max(0, len(related) - _MOST_RELATIONS),
            proposals=[*map(portfolio.proposal_row, portfolio.proposals_on[skill.id])],
            decisions=decisions[skill.id],
        )


def _relations(ties: list[Tie], portfolio: Portfolio) -> dict[str, object]:
    shown = _closest_first(ties)[:_MOST_RELATIONS]
    return {
        "diagram": portfolio.diagram(ties),
        "ties": [(portfolio.skill(tie.a), portfolio.skill(tie.b), tie.relation, tie.reason) for tie in shown],
        "more": len(ties) - len(shown),
    }


def _add_cluster(cluster: Cluster, portfolio: Portfolio, book: Book) -> None:
    members = set(cluster.members)
    near = {one.id: one for skill in cluster.members for one in portfolio.proposals_on[skill]}
    proposals = [one for one in near.values() if any(members.issuperset(pair) for pair in one.rests_on)]
    book.add(
        str(cluster.link.page),
        "cluster",
        title=cluster.link.text,
        meaning=words.CLUSTERS[cluster.kind][1],
        skills=[*map(portfolio.skill_row, cluster.members)],
        proposals=[*map(portfolio.proposal_row, sorted(proposals, key=lambda one: -one.gain))],
        **_relations(cluster.ties, portfolio),
    )


def _add_proposal(proposal: Proposal, portfolio: Portfolio, book: Book) -> None:
    link, reception = portfolio.proposal(proposal), portfolio.annals.receptions.get(proposal.id)
    book.add(
        str(link.page),
        "proposal",
        id=proposal.id,
        title=link.text,
        reason=portfolio.argument(proposal.reason, proposal.kind),
        action=proposal.action,
        advice=portfolio.argument(proposal.advice, proposal.kind),
        tokens_saved=proposal.tokens_saved,
        state=portfolio.state(proposal),
        open_because=portfolio.prose(reception.open_because) if reception else "",
        members=[(portfolio.skill(one, one), portfolio.skills[one].hash) for one in proposal.skills],
        meaning=MEANING,
        **_relations(portfolio.ties_under(proposal), portfolio),
    )
