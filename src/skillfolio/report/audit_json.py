"""`audit --json`."""

from collections.abc import Iterator, Sequence
from itertools import combinations, product

from skillfolio.contracts.analysis import Edge
from skillfolio.contracts.base import Json
from skillfolio.contracts.inventory import Delta, Problem, Root, SkillRecord
from skillfolio.contracts.relations import Relation
from skillfolio.contracts.run import Mode
from skillfolio.contracts.verdicts import MEANING
from skillfolio.orchestrator.findings import Findings
from skillfolio.orchestrator.results import Results
from skillfolio.report.decisions_json import decision_json
from skillfolio.report.packets import maturity_json, packet_json, pair_json, proposal_json
from skillfolio.report.usage import usage_json, windows_json
from skillfolio.report.wiki_json import sync_json

# Past these, a group says in N ids what pairs would say in N².
_MOST_COPIES_AS_PAIRS = 4
_MOST_PAIRS_OF_A_CLAIM = 10_000


def audit_json(results: Results) -> Json:
    run, manifest, findings = results.run, results.manifest, results.findings
    document = {
        "run": run.id,
        "mode": run.mode,
        "status": run.status,
        "complete": bool(manifest and manifest.complete),
        "blocked": run.blockage,
        "roots": [_root(root) for root in results.scope.roots if not root.retired],
        "stages": [
            {name: getattr(one, name) for name in ("name", "pid", "attempts", "sha256", "seconds")}
            for one in run.stages
        ],
        "coverage": run.coverage,
        "skills": [_skill(skill, findings) for skill in manifest.skills] if manifest else [],
        "skipped": manifest.skipped if manifest else [],
        "delta": _delta(results.delta),
        "pairs": list(_pairs(findings)) if findings else [],
        "groups": list(_groups(findings)) if findings else [],
        "proposals": [proposal_json(one, findings) for one in findings.proposals] if findings else [],
        "decisions": [decision_json(one) for one in findings.ledger.decisions] if findings else [],
        "gate": results.fail_on and {"fail_on": results.fail_on, "proposals": [one.id for one in results.failing]},
        "problems": [
            *(manifest.problems if manifest else ()),
            *results.log_problems,
            *results.broken_records,
            *_blockage(results),
        ],
        "usage": windows_json(findings.usage if findings else None),
        "wiki": results.sync and sync_json(results.sync),
        "note": MEANING,
    }
    if findings and run.mode is Mode.MANUAL:
        document["packets"] = [packet_json(proposal, findings) for proposal in findings.open_proposals]
    return document


def _blockage(results: Results) -> Iterator[Problem]:
    if blockage := results.run.blockage:
        yield Problem(path="", code=blockage.failure, message=f"{blockage.cause} {blockage.remedy}", blocking=True)


def _root(root: Root) -> Json:
    return {name: getattr(root, name) for name in ("label", "path", "provider", "tier", "scope", "agents", "aliases")}


def _skill(skill: SkillRecord, findings: Findings | None) -> Json:
    facts = {
        name: getattr(skill, name)
        for name in ("id", "name", "description", "path", "hash", "state", "locations", "agents")
    }
    facts |= {"origin": skill.origin, "edited_since_install": skill.edited_since_install}
    facts["usage"] = usage_json(skill.id, findings.usage if findings else None)
    return facts | {"maturity": findings and maturity_json(skill.id, findings)}


def _delta(delta: Delta | None) -> Json:
    if delta is None:
        return {"has_baseline": False} | {
            name: [] for name in ("added", "changed", "removed", "unchanged", "moved", "unread", "changes")
        }
    moved = {move.new for move in delta.moved}
    return {
        "has_baseline": delta.has_baseline,
        "added": delta.added,
        "changed": [change.id for change in delta.changed if change.id not in moved],
        "removed": delta.removed,
        "unchanged": delta.unchanged,
        "moved": [{"from": move.old, "to": move.new} for move in delta.moved],
        "unread": delta.unread,
        "changes": delta.changed,
    }


def _copies(skill: str, findings: Findings) -> Sequence[str]:
    return findings.copies.get(skill, (skill,))


def _pairs(findings: Findings) -> Iterator[Json]:
    for claim in findings.claims:
        ours, theirs = (_copies(skill, findings) for skill in claim.pair)
        if claim.relation is Relation.IDENTICAL:
            pairs = list(combinations(ours, 2)) if len(ours) <= _MOST_COPIES_AS_PAIRS else []
        else:
            pairs = list(product(ours, theirs)) if len(ours) * len(theirs) <= _MOST_PAIRS_OF_A_CLAIM else [claim.pair]
        yield from (pair_json(Edge(a, b, claim)) for a, b in pairs)
    reason = "They belong to one family, but have nothing else in common."
    for one, other in sorted({pair for group in findings.analysis.groups for pair in group.apart}):
        for a, b in product(_copies(one, findings), _copies(other, findings)):
            yield {"a": a, "b": b, "relation": Relation.DISTINCT, "newer": None, "newer_by": None, "reason": reason}


def _groups(findings: Findings) -> Iterator[Json]:
    def expanded(relation: Relation, firsts: Sequence[str]) -> Json:
        return {"relation": relation, "members": sorted(copy for first in firsts for copy in _copies(first, findings))}

    for group in findings.analysis.groups:
        yield expanded(group.relation, group.members[:1] if group.relation is Relation.IDENTICAL else group.members)
    for claim in findings.claims:
        size = len(_copies(claim.a, findings)) * len(_copies(claim.b, findings))
        if size > _MOST_PAIRS_OF_A_CLAIM and claim.relation not in {Relation.IDENTICAL, Relation.DISTINCT}:
            yield expanded(claim.relation, claim.pair)
