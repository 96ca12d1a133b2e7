"""Proposals and their evidence as JSON."""

from typing import Any

from skillfolio.contracts.analysis import Edge, Extras, Proposal
from skillfolio.contracts.base import Json
from skillfolio.contracts.relations import Relation
from skillfolio.contracts.verdicts import MEANING
from skillfolio.orchestrator.findings import Findings
from skillfolio.report.decisions_json import status_json
from skillfolio.report.usage import usage_json, windows_json

# A proposal about thousands of copies is not made clearer by thousands of like pairs.
MOST_PAIRS = 100


def _extras(extras: Extras | None) -> Json | None:
    return extras._asdict() if extras else None


def pair_json(evidence: Edge) -> Json:
    claim = evidence.claim
    return {
        "a": evidence.a,
        "b": evidence.b,
        "relation": claim.relation,
        "newer": evidence.own(claim.newer),
        "newer_by": claim.newer_by if claim.newer else None,
        "reason": claim.reason,
    }


def evidence_json(evidence: Edge, findings: Findings) -> Json:
    claim, sources = evidence.claim, findings.analysis.sources

    def cited(skill: str, line: int | None) -> Json | None:
        return {"line": line, "quote": sources[skill].quotes[line]} if line else None

    naming = claim.naming and claim.naming._asdict() | {"skill": evidence.own(claim.naming.skill)}
    return pair_json(evidence) | {
        "hashes": {"a": sources[evidence.a].hash, "b": sources[evidence.b].hash},
        "newer_because": claim.newer_because or None,
        "lead": evidence.own(claim.lead),
        "word_runs": None if claim.relation is Relation.IDENTICAL else claim.overlap._asdict(),
        "naming": naming,
        "only_a": _extras(claim.only_a),
        "only_b": _extras(claim.only_b),
        "dimensions": {
            aspect.dimension: {
                "state": aspect.state,
                "a": cited(claim.a, aspect.line_a),
                "b": cited(claim.b, aspect.line_b),
            }
            for aspect in claim.aspects
        },
    }


def proposal_json(proposal: Proposal, findings: Findings) -> Json:
    return {
        "id": proposal.id,
        "action": proposal.action,
        "kind": proposal.kind,
        "skills": proposal.skills,
        "verification": findings.outcome(proposal),
        **status_json(findings.ledger.status(proposal)),
        "title": proposal.title,
        "reason": proposal.reason,
        "advice": proposal.advice,
        "gain": proposal.gain,
        "keeper": proposal.keeper,
        "keeper_pack": proposal.keeper_pack,
        "keeper_because": proposal.keeper_because or None,
        "text_from": proposal.text_from,
        "replacements": [vars(one) | {"would_lose": _extras(one.would_lose)} for one in proposal.replacements],
        "tokens_saved": proposal.tokens_saved,
        "savings": proposal.savings,
        "contested": proposal.contested,
        "hashes": {skill: findings.skills[skill].hash for skill in proposal.skills},
    }


def maturity_json(skill: str, findings: Findings) -> Json | None:
    source, history = findings.analysis.sources.get(skill), findings.skills[skill].history
    if source is None:
        return None
    no_history = [] if history and history.repository and not history.unreadable else ["its git history"]
    return {
        "signals": source.maturity,
        "check_errors": findings.skills[skill].check_errors,
        "unavailable": [*findings.analysis.unavailable_for(skill), *no_history],
    }


def packet_json(proposal: Proposal, findings: Findings) -> Json:
    """All that a review of one proposal needs."""
    shown = list(findings.evidence(proposal))[:MOST_PAIRS]
    members = [findings.skills[skill] for skill in proposal.skills]
    return {
        "proposal": proposal_json(proposal, findings),
        "skills": [
            {
                "id": one.id,
                "path": one.path,
                "maturity": maturity_json(one.id, findings),
                "usage": usage_json(one.id, findings.usage),
            }
            for one in members
        ],
        "usage": windows_json(findings.usage),
        "pairs": [evidence_json(evidence, findings) for evidence in shown],
        "pairs_left_out": len(proposal.rests_on) - len(shown),
        "note": MEANING,
    }


def _swapped(value: Any) -> Any:
    """With what is said of side a said of side b, and the reverse."""
    sides = {"a": "b", "b": "a", "in_a": "in_b", "in_b": "in_a", "only_a": "only_b", "only_b": "only_a"}
    return {key: _swapped(value[sides.get(key, key)]) for key in value} if isinstance(value, dict) else value


def comparison_json(evidence: Edge, findings: Findings, first: str) -> Json:
    """Outside an audit ids mean nothing, so skills are named by their folders."""
    document = evidence_json(evidence, findings)
    document = document if first == evidence.a else _swapped(document)
    paths = {skill: findings.skills[skill].path for skill in evidence[:2]}
    maturity = {side: maturity_json(document[side], findings) for side in "ab"}
    naming = document["naming"] and document["naming"] | {"skill": paths[document["naming"]["skill"]]}
    named = {key: paths.get(document[key]) for key in ("a", "b", "newer", "lead")}
    return document | named | {"naming": naming, "maturity": maturity}
