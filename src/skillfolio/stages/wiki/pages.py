"""The wiki's pages. The templates' variables are the allowlist: nothing else of an artifact reaches a page."""

import re
import unicodedata
from collections import defaultdict
from itertools import groupby
from string import ascii_uppercase

from skillfolio.contracts.analysis import Analysis, Proposal
from skillfolio.contracts.decisions import PAST, Answer, Decision, Standing
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.relations import Action, Relation
from skillfolio.contracts.verdicts import MEANING, Verdicts
from skillfolio.contracts.wiki import LogEntry, WikiHistory
from skillfolio.output.sharing import sanitized
from skillfolio.secrets.redaction import redact
from skillfolio.stages.wiki.clusters import Cluster
from skillfolio.stages.wiki.markup import Connection, PageLink, Renderer, cut, file_name, page_name
from skillfolio.stages.wiki.portfolio import WikiPortfolio
from skillfolio.text.display import listed

_RECENT_DAYS = 30


def _day(entries: list[LogEntry], portfolio: WikiPortfolio) -> dict[str, object]:
    events = [event for entry in entries for event in entry.events]
    return {
        "date": entries[0].date,
        "events": [
            (change, PageLink(portfolio.short(skill), None) if change == "removed" else portfolio.skill(skill), *rest)
            for change, skill, *rest in sorted(events, key=lambda event: event.change != "alert")
        ],
        "more": sum(sum(entry.counts.values()) for entry in entries) - len(events),
    }


def add_change_log(portfolio: WikiPortfolio, book: Renderer) -> None:
    log = portfolio.history.log
    dated = sorted((entry for entry in reversed(log) if entry.date), key=lambda entry: str(entry.date), reverse=True)
    days = [_day(list(entries), portfolio) for _, entries in groupby(dated, lambda entry: entry.date)]
    months = []
    for month, own in groupby(days[_RECENT_DAYS:], lambda day: str(day["date"])[:7]):
        months.append(PageLink(month, page := f"changes/{month}.md"))
        book.add(page, "changelog", month=month, days=list(own), months=(), beginnings=())
    beginnings = [(entry.label, entry.counts["added"]) for entry in log if not entry.date]
    book.add("changelog.md", "changelog", month="", days=days[:_RECENT_DAYS], months=months, beginnings=beginnings)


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


def add_decisions(portfolio: WikiPortfolio, book: Renderer) -> None:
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
            changes=[*map(portfolio.prose, decision.changes)],
            proposals=answered[decision.id],
            superseded_by=decision.superseded_by and portfolio.decision(decision.superseded_by),
            supersedes=[*map(portfolio.decision, record.supersedes)],
            disagrees_with=[*map(portfolio.decision, decision.disagrees_with)],
            members=[
                (portfolio.skill(now, now) if (now := decision.members.get(then)) else then, source_hash)
                for then, source_hash in sorted(record.source_hashes.items())
            ],
        )


# Up to this many skills are listed on the index itself.
_FEW_SKILLS = 100
_MOST_FOLDERS = 40
_ON_THE_INDEX = 10
# GitHub stops rendering a page at about half a megabyte.
_ROWS_A_PAGE = 500


def _add_list(title: str, name: str, skills: list[str], portfolio: WikiPortfolio, book: Renderer) -> str:
    """Its first page."""
    starts = range(0, len(skills), _ROWS_A_PAGE)
    parts = [PageLink(f"Part {at + 1}", f"lists/{name}{f'-{at + 1}' * bool(at)}.md") for at in range(len(starts))]
    for start, part in zip(starts, parts, strict=True):
        rows = _rows(skills[start : start + _ROWS_A_PAGE], portfolio)
        book.add(str(part.page), "list", title=title, total=len(skills), named=rows, parts=parts * (len(parts) > 1))
    return str(parts[0].page)


def _rows(skills: list[str], portfolio: WikiPortfolio) -> list[tuple[PageLink, str, str]]:
    records = map(portfolio.skills.__getitem__, skills)
    return [
        (portfolio.skill(record.id, record.name), portfolio.short(record.id), cut(record.description, 120))
        for record in records
    ]


def _add_letters(skills: list[str], portfolio: WikiPortfolio, book: Renderer) -> list[PageLink]:
    by_letter = defaultdict(list)
    for skill in skills:
        letter = unicodedata.normalize("NFKD", sanitized(portfolio.skills[skill].name))[:1].upper()
        by_letter[letter if len(letter) == 1 and letter in ascii_uppercase else "other"].append(skill)
    return [
        PageLink(letter, _add_list(f"Skills by name: {letter}", f"names-{letter.lower()}", own, portfolio, book))
        for letter, own in sorted(by_letter.items())
    ]


def _add_folders(skills: list[str], repeated: set[str], portfolio: WikiPortfolio, book: Renderer) -> dict[str, object]:
    by_folder = defaultdict(list)
    for skill in skills:
        by_folder[portfolio.skills[skill].pack].append(skill)
    largest = sorted(by_folder, key=lambda pack: (-len(by_folder[pack]), pack))[:_MOST_FOLDERS]
    rows = []
    for pack in sorted(largest) if len(by_folder) > 1 else ():
        own, title = by_folder[pack], cut(portfolio.short(pack).removesuffix(":"), 120)
        page = _add_list(f"Skills in {title}", file_name(title, pack, "folder"), own, portfolio, book)
        rows.append((PageLink(title, page), len(own), len(repeated.intersection(own))))
    return {"folders": rows, "more_folders": len(by_folder) - len(largest)}


def add_indexes(portfolio: WikiPortfolio, book: Renderer) -> None:
    skills = sorted(portfolio.skills, key=lambda skill: (portfolio.skills[skill].name.casefold(), skill))
    repeated = {skill for cluster in portfolio.clusters if cluster.kind == "repeats" for skill in cluster.members}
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
    book.add("proposals.md", "proposals", waiting=waiting, decided=decided, inventory=inventory)
    book.add("clusters.md", "clusters", kinds=[kind for kind in kinds if kind[2]])
    book.add("decisions.md", "decisions", decisions=decisions)
    few = len(skills) <= _FEW_SKILLS
    book.add(
        "index.md",
        "index",
        labels=portfolio.labels,
        total=len(skills),
        hidden=len(portfolio.history.hidden),
        repeated=len(repeated),
        open=len(waiting),
        decided=len(decisions),
        clusters=len(portfolio.clusters),
        proposals=waiting[:_ON_THE_INDEX],
        decisions=decisions[:_ON_THE_INDEX],
        named=_rows(skills, portfolio) if few else (),
        letters=() if few else _add_letters(skills, portfolio, book),
        **({"folders": (), "more_folders": 0} if few else _add_folders(skills, repeated, portfolio, book)),
        terms={"relation": RELATIONS, "proposed action": ACTIONS, "standing": STANDINGS},
        meaning=MEANING,
    )


_MOST_RELATIONS = 40


def render_pages(
    manifest: Manifest, analysis: Analysis, verdicts: Verdicts, history: WikiHistory | None = None
) -> dict[str, str]:
    portfolio, book = WikiPortfolio(manifest, analysis, verdicts, history or WikiHistory()), Renderer()
    _add_skills(portfolio, book)
    for cluster in portfolio.clusters:
        _add_cluster(cluster, portfolio, book)
    for proposal in portfolio.proposals:
        _add_proposal(proposal, portfolio, book)
    add_decisions(portfolio, book)
    add_change_log(portfolio, book)
    add_indexes(portfolio, book)
    return book.pages


def _closest_first(ties: list[Connection]) -> list[Connection]:
    order = list(Relation)
    return sorted(ties, key=lambda tie: order.index(tie.relation))


def _add_skills(portfolio: WikiPortfolio, book: Renderer) -> None:
    ties, decisions = defaultdict(list), defaultdict(list)
    for tie in _closest_first(portfolio.ties):
        ties[tie.a].append((tie.b, tie))
        ties[tie.b].append((tie.a, tie))
    for decision in reversed(portfolio.history.decisions):
        row = decision_row(decision, portfolio)
        for member in decision.skills:
            decisions[member].append(row)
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
            clusters=[(CLUSTERS[cluster.kind][0], cluster.link) for cluster in portfolio.clusters_of[skill.id]],
            related=[(portfolio.skill(other), tie.relation, tie.reason) for other, tie in related[:_MOST_RELATIONS]],
            more=max(0, len(related) - _MOST_RELATIONS),
            proposals=[*map(portfolio.proposal_row, portfolio.proposals_on[skill.id])],
            decisions=decisions[skill.id],
        )


def _relations(ties: list[Connection], portfolio: WikiPortfolio) -> dict[str, object]:
    shown = _closest_first(ties)[:_MOST_RELATIONS]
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
        skills=[*map(portfolio.skill_row, cluster.members)],
        proposals=[*map(portfolio.proposal_row, sorted(proposals, key=lambda proposal: -proposal.gain))],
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
        tokens_saved=proposal.tokens_saved,
        state=portfolio.state(proposal),
        open_because=portfolio.prose(reception.open_because) if reception else "",
        members=[(portfolio.skill(skill, skill), portfolio.skills[skill].hash) for skill in proposal.skills],
        meaning=MEANING,
        **_relations(portfolio.ties_under(proposal), portfolio),
    )
