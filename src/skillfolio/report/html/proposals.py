"""Proposals and decisions, as the page shows them."""

import shlex
from collections.abc import Iterator, Sequence
from itertools import islice

from skillfolio.contracts.analysis import Proposal, Replacement
from skillfolio.contracts.base import Json
from skillfolio.contracts.decisions import Answer, Decision, Standing
from skillfolio.contracts.relations import Action
from skillfolio.orchestrator.dossier import Dossier
from skillfolio.orchestrator.findings import Findings
from skillfolio.report.decisions import next_step
from skillfolio.report.html.comparisons import Comparisons
from skillfolio.report.html.naming import Naming
from skillfolio.report.html.privacy import Privacy
from skillfolio.text.display import counted, listed

_MOST_ROWS = 60
_MOST_ITEMS = 8
_LONGEST_ITEM = 120
_STATES = ("open", "held", "decided", "quiet")


def proposal_rows(dossier: Dossier, naming: Naming, comparisons: Comparisons, privacy: Privacy) -> list[Json]:
    """Open ones first, in their rank. The room for comparisons goes to them in that order."""
    findings, number, rows = dossier.findings, naming.number, list[Json]()
    for proposal in sorted(findings.proposals, key=lambda one: _STATES.index(_state(one, findings))):
        status, state = findings.ledger.status(proposal), _state(proposal, findings)
        replacements = proposal.replacements[:_MOST_ROWS]
        edges = list(islice(findings.evidence(proposal), _MOST_ROWS))
        comparisons.add([*filter(None, (findings.between(one.skill, one.by) for one in replacements)), *edges])
        row = {name: naming.short(getattr(proposal, name)) for name in ("title", "reason", "advice")}
        rows.append(
            row
            | {
                "id": proposal.id,
                "rank": len(rows) + 1 if state == "open" else None,
                "state": state,
                "action": proposal.action,
                "kind": proposal.kind,
                "verification": findings.outcome(proposal),
                "decision": status.answer,
                "record": status.decision and status.decision.id,
                "reopened": naming.short(status.open_because),
                "skills": [number[skill] for skill in proposal.skills],
                "keeper": number.get(proposal.keeper or ""),
                "saves": proposal.tokens_saved if proposal.action is not Action.DEFER else 0,
                "savings": _savings(proposal),
                "loses": _losses(proposal.replacements),
                "contested": _named(proposal.contested, privacy),
                "replacements": [_replacement(move, proposal, naming, privacy) for move in replacements],
                "replacements_left_out": len(proposal.replacements) - len(replacements),
                "pairs": [(number[edge.a], number[edge.b]) for edge in edges],
                "pairs_left_out": len(proposal.rests_on) - len(edges),
                "commands": list(_commands(proposal, dossier)),
            }
        )
    return rows


def _state(proposal: Proposal, findings: Findings) -> str:
    status = findings.ledger.status(proposal)
    if status.open:
        return "open" if proposal.gain else "quiet"
    return "decided" if status.answer else "held"


def _commands(proposal: Proposal, dossier: Dossier) -> Iterator[str]:
    """The next step first. They name no workbench, since that is a path."""
    findings = dossier.findings
    status = findings.ledger.status(proposal)
    if not dossier.is_last_accepted:
        yield f"skillfolio show {proposal.id} --run {dossier.run.id}"
        return
    decision = status.decision
    if status.answer and decision and decision.standing is Standing.CURRENT and next_step(decision):
        yield f"skillfolio migrate plan {shlex.quote(decision.id)}"
    yield f"skillfolio show {proposal.id}"
    if findings.ledger.is_open(proposal) and findings.outcome(proposal) == "accepted":
        for answer in (Answer.ACCEPT, Answer.REJECT):
            yield f'skillfolio decide {proposal.id} --decision {answer} --rationale "…"'


def _savings(proposal: Proposal) -> str:
    """For each agent, where there are several."""
    by_agent = sorted(proposal.savings.items())
    if not proposal.tokens_saved or len(by_agent) < 2:
        return ""
    return ", ".join(f"{tokens:,} in {agent}" for agent, tokens in by_agent)


def _losses(replacements: Sequence[Replacement]) -> str:
    extras = [one.would_lose for one in replacements]
    counts = {
        "file": sum(len(one.files) for one in extras),
        "field": sum(len(one.fields) for one in extras),
        "trigger": sum(len(one.triggers) for one in extras),
        "line": sum(one.lines for one in extras),
    }
    lost = listed([counted(count, noun) for noun, count in counts.items() if count])
    return f"Would lose {lost}" if lost else "No loss found" if replacements else ""


def _named(items: Sequence[str], privacy: Privacy) -> str:
    shown = [privacy.line(item, _LONGEST_ITEM) for item in items[:_MOST_ITEMS]]
    return " · ".join(shown + [f"{len(items) - len(shown):,} more"] * (len(items) > len(shown)))


def _replacement(one: Replacement, proposal: Proposal, naming: Naming, privacy: Privacy) -> Json:
    lost = one.would_lose
    return {
        "skill": naming.number[one.skill],
        "by": naming.number[one.by],
        "relation": one.relation,
        "gives_text": one.skill == proposal.text_from,
        "only_it_has": {
            "Lines": f"{lost.lines:,}" if lost.lines else "",
            "Sections": _named(lost.sections, privacy),
            "Files": _named(lost.files, privacy),
            "Fields": _named(lost.fields, privacy),
            "Triggers": _named(lost.triggers, privacy),
            "Referred to by": naming.short(_named(one.referred_to_by, privacy)),
        },
    }


def decision_rows(findings: Findings, naming: Naming, privacy: Privacy) -> list[Json]:
    """Newest first."""
    statuses = ((proposal.id, findings.ledger.status(proposal)) for proposal in findings.proposals)
    about = {status.decision.id: proposal for proposal, status in statuses if status.decision}
    return [
        {
            "id": one.id,
            "about": about.get(one.id, one.record.proposal),
            "title": naming.short(one.record.title or listed(list(one.members))),
            "decision": one.record.decision,
            "standing": one.standing,
            "rationale": privacy.prose(one.record.rationale),
            "date": str(one.record.date),
            "owner": one.record.owner,
            "terms": naming.short(" · ".join(_terms(one))),
            "because": naming.short(" ".join(one.changes)),
        }
        for one in reversed(findings.ledger.decisions)
    ]


def _terms(decision: Decision) -> Iterator[str]:
    terms = {
        "keeps": decision.keeper or decision.keeper_pack,
        "until": decision.record.until,
        "superseded by": decision.superseded_by,
        "disagrees with": listed(decision.disagrees_with),
    }
    return (f"{words} {value}" for words, value in terms.items() if value)
