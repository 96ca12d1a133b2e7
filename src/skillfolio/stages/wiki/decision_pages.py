"""A page for each of the owner's decisions."""

import re
from collections import defaultdict

from skillfolio.contracts.decisions import PAST, Answer, Decision
from skillfolio.secrets.markdown import sanitized
from skillfolio.secrets.redaction import redact
from skillfolio.stages.wiki.markup import Book, cut
from skillfolio.stages.wiki.portfolio import Portfolio
from skillfolio.stages.wiki.words import STANDINGS
from skillfolio.text.display import listed

_BEFORE_A_PARAGRAPH = re.compile(r"\n[ \t]*(?=\n|[-*] |\d{1,3}\. )")


def _title(decision: Decision, portfolio: Portfolio) -> str:
    return portfolio.prose(decision.record.title or listed(tuple(decision.record.source_hashes), 3))


def decision_row(decision: Decision, portfolio: Portfolio) -> dict[str, object]:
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


def add_decisions(portfolio: Portfolio, book: Book) -> None:
    answered = defaultdict(list)
    for proposal in portfolio.proposals:
        if reception := portfolio.annals.receptions.get(proposal.id):
            answered[reception.decision].append(portfolio.proposal(proposal))
    for decision in portfolio.annals.decisions:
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
