"""A page for each skill, and for each that is gone."""

from collections import defaultdict

from skillfolio.contracts.relations import REDUNDANT
from skillfolio.contracts.skill_ids import label_of, place_of
from skillfolio.output.sharing import sanitized
from skillfolio.stages.wiki.audit_pages import CLUSTERS, MOST_RELATIONS, closest_first, decision_row
from skillfolio.stages.wiki.calling import calls_of, requests_of
from skillfolio.stages.wiki.catalogue import Catalogue, Role
from skillfolio.stages.wiki.markup import Code, Renderer, WebLink, cut, page_name
from skillfolio.stages.wiki.needs import needs_of
from skillfolio.text.display import listed

_INSTEAD: dict[Role, str] = {
    "excluded": "For what its description rules out",
    "same job": "For the same job",
    "similar": "For a similar job",
    "narrower": "For a narrower case",
    "broader": "For the general case",
    "family": "For another subject, in the same way",
}
_TOGETHER: dict[Role, str] = {
    "calls": "It calls",
    "called by": "It is called by",
    "workflow": "Before or after it",
}
_MOST_NEIGHBOURS = 8
_MOST_NAMED = 12


def add_skills(catalogue: Catalogue, book: Renderer) -> None:
    portfolio = catalogue.portfolio
    repeats, decisions = defaultdict(list), defaultdict(list)
    for tie in (tie for tie in closest_first(portfolio.ties) if tie.relation in REDUNDANT):
        repeats[tie.a].append((portfolio.skill(tie.b), tie.relation, tie.reason))
        repeats[tie.b].append((portfolio.skill(tie.a), tie.relation, tie.reason))
    for decision in reversed(portfolio.history.decisions):
        row = decision_row(decision, portfolio)
        for member in decision.skills:
            decisions[member].append(row)
    for skill in portfolio.skills.values():
        book.add(
            f"skills/{page_name(skill.id)}.md",
            "skill",
            **_facts(skill.id, catalogue),
            **_use(skill.id, catalogue),
            **_needs(skill.id, catalogue),
            id=skill.id,
            hash=skill.hash,
            maturity=portfolio.analysis.sources[skill.id].maturity,
            clusters=[(CLUSTERS[cluster.kind][0], cluster.link) for cluster in portfolio.clusters_of[skill.id]],
            related=repeats[skill.id][:MOST_RELATIONS],
            more=max(0, len(repeats[skill.id]) - MOST_RELATIONS),
            proposals=[*map(portfolio.proposal_row, portfolio.proposals_on[skill.id])],
            decisions=decisions[skill.id],
        )


def _facts(skill: str, catalogue: Catalogue) -> dict[str, object]:
    portfolio, document = catalogue.portfolio, catalogue.documents[skill]
    source, last = portfolio.history.sources.get(skill), portfolio.timeline.last.get(sanitized(skill))
    owner = document.value("owner", "metadata.owner") or ", ".join(source.owners if source else ())
    state = document.value("lifecycle_state", "metadata.lifecycle_state", "status", "metadata.status")
    successor = portfolio.history.successors.get(skill)
    return {
        "name": portfolio.skill(skill).text,
        "description": cut(portfolio.skills[skill].description, 3000),
        "topic": catalogue.topic_link(catalogue.topic[skill]),
        "deprecated": catalogue.is_deprecated(skill),
        "successor": successor and portfolio.skill(successor),
        "owner": cut(owner, 200),
        "author": cut(document.value("author", "metadata.author"), 200),
        "state": cut(state, 40) or ("deprecated" if catalogue.is_deprecated(skill) else ""),
        "version": cut(portfolio.analysis.sources[skill].version, 40),
        "changed": last and last.date,
        "source": source and WebLink(source.path, source.url),
        "copies": catalogue.entry(skill).copies[:_MOST_NAMED],
    }


def _use(skill: str, catalogue: Catalogue) -> dict[str, object]:
    portfolio, document = catalogue.portfolio, catalogue.documents[skill]
    record, neighbours = portfolio.skills[skill], catalogue.neighbours(skill)
    roots = [portfolio.roots[key] for key in record.roots]
    readers, state = catalogue.availability(skill)

    def groups(headings: dict[Role, str]) -> list[tuple[str, object, int]]:
        found = ((heading, neighbours[role]) for role, heading in headings.items() if role in neighbours)
        return [
            (heading, [*map(catalogue.entry, others[:_MOST_NEIGHBOURS])], len(others[_MOST_NEIGHBOURS:]))
            for heading, others in found
        ]

    return {
        "availability": state,
        "automatic": portfolio.analysis.sources[skill].listed,
        "calls": [(Code(call), agents) for call, agents in calls_of(record, document, roots, readers).items()],
        "arguments": cut(document.value("argument-hint"), 200),
        "requests": [cut(request, 200) for request in requests_of(record, document)],
        "instead": groups(_INSTEAD),
        "together": groups(_TOGETHER),
    }


def _needs(skill: str, catalogue: Catalogue) -> dict[str, object]:
    needs = needs_of(catalogue.portfolio.skills[skill], catalogue.documents[skill])
    return {
        "tools": cut(needs.tools, 500),
        "compatibility": cut(needs.compatibility, 500),
        "has_hooks": needs.has_hooks,
        "scripts": listed([cut(script, 120) for script in needs.scripts], _MOST_NAMED),
        "hosts": listed([cut(host, 120) for host in needs.hosts], _MOST_NAMED),
        "unread": needs.unread,
    }


def add_retired(catalogue: Catalogue, book: Renderer) -> None:
    """The page keeps the skill's address, so that links to it still lead somewhere."""
    portfolio, rows = catalogue.portfolio, []
    for skill, event in portfolio.retired.items():
        successor, link = _successor(skill, catalogue), portfolio.skill(skill)
        namesakes = catalogue.leads(catalogue.named(place_of(skill).rpartition("/")[2]))
        others = [successor] if successor else namesakes[:_MOST_NEIGHBOURS]
        book.add(
            str(link.page),
            "retired_skill",
            name=link.text,
            root=label_of(skill),
            date=event.date,
            moved=event.detail == skill,
            is_named=bool(successor),
            entries=[*map(catalogue.entry, others)],
        )
        rows.append((link, event.date, successor and portfolio.skill(successor)))
    deprecated = [
        (portfolio.skill(skill), (new := portfolio.history.successors.get(skill)) and portfolio.skill(new))
        for skill in catalogue.deprecated
    ]
    book.add("retired.md", "retired", deprecated=deprecated, removed=rows[::-1])


def _successor(skill: str, catalogue: Catalogue) -> str | None:
    """Follow the successors up to one that is still there."""
    portfolio, seen = catalogue.portfolio, set()
    while skill in portfolio.retired and skill not in seen:
        seen.add(skill)
        skill = portfolio.history.successors.get(skill) or portfolio.retired[skill].successor
    return skill if skill in portfolio.skills else None
