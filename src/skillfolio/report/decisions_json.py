"""Decisions as JSON."""

from skillfolio.contracts.base import Json
from skillfolio.contracts.decisions import Decision
from skillfolio.decisions.ledger import Status


def decision_json(decision: Decision) -> Json:
    told = ("proposal", "decision", "date", "owner", "rationale", "until", "title", "action", "supersedes")
    found = ("standing", "path", "skills", "members", "keeper", "keeper_pack", "replacements", "changes")
    return (
        {"id": decision.id}
        | {name: getattr(decision.record, name) for name in (*told, "source_hashes")}
        | {name: getattr(decision, name) for name in (*found, "superseded_by", "disagrees_with")}
    )


def status_json(status: Status) -> Json:
    """The fields of a proposal that come from the records."""
    decision = status.decision
    return {
        "decision": status.answer,
        "decision_id": decision and decision.id,
        "decision_standing": "broken" if status.broken else decision and decision.standing,
        "open_because": status.open_because or None,
    }
