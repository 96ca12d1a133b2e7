"""The figures and sentences of the first screen."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import date

from skillfolio.contracts.base import Json
from skillfolio.contracts.relations import Action
from skillfolio.orchestrator.budgets import AgentBudget, budgets_of
from skillfolio.orchestrator.dossier import Dossier
from skillfolio.providers.agents import AGENTS, CUSTOM
from skillfolio.report.audit_screen import TOP
from skillfolio.report.html.skills import changes_of
from skillfolio.report.usage import summarize_usage
from skillfolio.text.display import counted

_MOST_CHANGES = 30
_MOST_RULES = 5
_ACTIONS = {
    Action.MERGE_EVALUATE: "Consider merging",
    Action.ORCHESTRATOR_WORKER: "Let one skill call the others",
    Action.GROUP: "Keep as a set",
    Action.KEEP_SEPARATE: "Keep apart, and mend",
    Action.DEFER: "Too little evidence",
}


def summary_of(dossier: Dossier, skills: list[Json], proposals: list[Json]) -> Json:
    run, findings = dossier.run, dossier.findings
    actions = Counter(proposal.action for proposal in findings.open_proposals)
    # The size of each agent's skill list, counted as savings are.
    lists = Counter[str]()
    for skill, row in zip(findings.manifest.skills, skills, strict=True):
        lists.update(dict.fromkeys(skill.agents, row["tokens"]))
    budgets = list(budgets_of(findings.manifest))
    return {
        "run": {"id": run.id, "date": _date(run.id), "mode": run.mode, "status": run.status, "version": run.version},
        "roots": [root.label for root in findings.manifest.scope.roots if not root.retired],
        "cautions": list(_cautions(dossier, skills)),
        "saving": _saving(dossier, lists),
        "merges": actions[Action.MERGE_EVALUATE],
        "decided": sum(proposal["state"] == "decided" for proposal in proposals),
        "top": [proposal for proposal in proposals[:TOP] if proposal["state"] == "open"],
        "actions": [(action, _ACTIONS[action], count) for action, count in actions.most_common()],
        "health": _health(skills),
        "budgets": [*map(_budget, budgets), *_without_agent(lists)],
        "over_budget": [one.agent.name for one in budgets if one.budget and one.budget.over],
        "delta": _delta(dossier),
        "usage": findings.usage and summarize_usage(findings.usage, len(skills)).removeprefix("Usage: "),
    }


def _date(run: str) -> str:
    """A run's id begins with its day."""
    try:
        return str(date.fromisoformat(run[:8]))
    except ValueError:
        return ""


def _cautions(dossier: Dossier, skills: list[Json]) -> Iterator[str]:
    run = dossier.run
    if run.status != "accepted":
        yield f"This run is {run.status} and was not accepted, so skills and proposals may be missing."
    elif not dossier.is_last_accepted:
        yield "A later audit has been accepted since this one."
    if run.coverage and run.coverage.cut_by_budget:
        yield f"The pair budget left {counted(run.coverage.cut_by_budget, 'candidate pair')} unjudged."
    if stale := sum("unchecked" in skill for skill in skills):
        yield f"{counted(stale, 'skill has', 'skills have')} changed or gone since this audit."
    if broken := dossier.findings.ledger.broken:
        yield f"{counted(len(broken), 'decision record')} cannot be read; see Problems."


def _saving(dossier: Dossier, lists: Counter[str]) -> Json | None:
    """For the agent that gains most. Merges add up, since no two retire the same skill."""
    saved = Counter[str]()
    for proposal in dossier.findings.open_proposals:
        if proposal.action is Action.MERGE_EVALUATE:
            saved.update(proposal.savings)
    agent, tokens = max(sorted(saved.items()), key=lambda item: item[1], default=("", 0))
    if not tokens:
        return None
    share = tokens / max(tokens, lists[agent])
    shown = f"{share:.0%}" if share >= 0.01 else "under 1%"
    return {"tokens": tokens, "agent": "" if agent == CUSTOM.name else agent, "share": shown}


def _health(skills: list[Json]) -> Json | None:
    checks = [skill["check"] for skill in skills if "check" in skill]
    if not checks:
        return None
    serious = {code for check in checks for severity, code, *_ in check["findings"] if severity != "info"}
    counts = Counter(code for check in checks for code in check["codes"] if code in serious)
    return {
        "checked": len(checks),
        "failing": sum(not check["passed"] for check in checks),
        "common": counts.most_common(_MOST_RULES),
    }


def _budget(one: AgentBudget) -> Json:
    agent, budget = one.agent, one.budget
    if budget is None:
        note = "Not known: the audited skills are no longer within its reach."
        return {"agent": agent.name, "limit": None, "tokens": None, "note": note}
    notes = [
        f"Budget: {budget.basis}.",
        agent.listing.past_budget if budget.over else "",
        "" if one.same_skills else "This counts the skills that it has now, which are not those of the audit.",
    ]
    sizes = {"size": budget.size, "limit": budget.limit, "tokens": budget.tokens, "skills": len(budget.skills)}
    return sizes | {"agent": agent.name, "note": " ".join(filter(None, notes))}


def _without_agent(lists: Counter[str]) -> Iterator[Json]:
    if CUSTOM.name in lists:
        limits = [agent.listing.budget // 4 for agent in AGENTS.values() if agent.listing.budget]
        note = (
            "No agent's budget applies to a root that was given by path, or that no installed agent reads. "
            f"For scale, default budgets are about {min(limits):,} to {max(limits):,} tokens."
        )
        yield {"agent": "", "limit": None, "tokens": lists[CUSTOM.name], "note": note}


def _delta(dossier: Dossier) -> Json:
    sets = defaultdict(list)
    for skill, (kind, detail) in changes_of(dossier.delta).items():
        sets[kind].append({"name": skill, "skill": skill in dossier.findings.skills and skill, "detail": detail})
    shown = [{"name": kind, "total": len(lines), "lines": lines[:_MOST_CHANGES]} for kind, lines in sets.items()]
    return {"has_baseline": dossier.delta.has_baseline, "sets": shown}
