"""A vetting, for programs."""

from collections import Counter

from skillfolio.checks.static.finding import Finding
from skillfolio.contracts.base import Json
from skillfolio.contracts.verdicts import MEANING
from skillfolio.orchestrator.vetting.outcome import Swap, Vetted, Vetting
from skillfolio.orchestrator.vetting.requests import Diverted
from skillfolio.orchestrator.vetting.rulings import Tie, Verdict
from skillfolio.routing.ranking import SIMULATION


def vet_json(vetting: Vetting) -> Json:
    counts = Counter(one.ruling.verdict for one in vetting.skills)
    return {
        "passed": vetting.passed,
        "complete": vetting.complete,
        "run": vetting.run,
        "roots": [{"label": root.label, "path": root.path, "provider": root.provider} for root in vetting.roots],
        "installed": vetting.installed,
        "summary": {verdict.value: counts[verdict] for verdict in Verdict},
        "skills": [_skill(one, vetting) for one in vetting.skills],
        "problems": [
            vars(one) | {"path": vetting.shown(one.path), "message": vetting.shown(one.message)}
            for one in vetting.problems
        ],
        "notes": [MEANING, f"Requests: {SIMULATION}"],
    }


def _skill(one: Vetted, vetting: Vetting) -> Json:
    report = one.report
    return {
        "id": one.skill and one.skill.id,
        "name": one.skill.name if one.skill else report.name,
        "path": vetting.shown(report.path),
        "hash": report.hash,
        "verdict": one.ruling.verdict,
        "reason": vetting.shown(one.ruling.reason),
        "cautions": one.cautions,
        "in_root": one.in_root,
        "conflicts": [_tie(tie, vetting) for tie in one.ties if tie.conflicts],
        "related": [_tie(tie, vetting) for tie in one.ties if not tie.conflicts],
        "name_clashes": [{"id": other.id, "name": other.name, "path": other.path} for other in one.name_clashes],
        "steals": [_request(request) for request in one.steals],
        "context": {f"{key}_tokens": value for key, value in one.context._asdict().items()},
        "replacing": one.swap and _swap(one.swap),
        "check": {
            "score": report.score,
            "passed": report.passed,
            "whole": report.whole,
            "dangers": [_danger(finding, vetting) for finding in report.findings if finding.is_danger],
        },
    }


def _tie(tie: Tie, vetting: Vetting) -> Json:
    return {
        "id": tie.other.id,
        "relation": tie.relation,
        "name": tie.other.name,
        "path": vetting.shown(tie.other.path),
        "hash": tie.other.hash,
        "installed": not tie.in_pack,
        "reason": tie.claim.reason,
        "strength": tie.claim.strength,
        "newer": tie.newer,
        "contested": tie.claim.contested,
    }


def _request(request: Diverted) -> Json:
    return {"prompt": request.prompt, "source": request.source, "from": request.meant_for, "to": request.goes_to}


def _swap(swap: Swap) -> Json:
    return {
        "id": swap.old.id,
        "changes": {"files": swap.files, "fields": swap.fields},
        "gains": swap.gains._asdict(),
        "loses": swap.loses._asdict() | {"requests": [_request(request) for request in swap.astray]},
        "edited_since_install": swap.old.edited_since_install,
        "edited_since_audit": swap.edited_since_audit,
    }


def _danger(finding: Finding, vetting: Vetting) -> Json:
    return {
        "code": finding.code,
        "path": vetting.shown(finding.path),
        "line": finding.place.line,
        "message": vetting.shown(finding.message),
    }
