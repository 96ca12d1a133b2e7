"""The document of `route --json`."""

from typing import Any

from skillfolio.contracts.inventory import SkillRecord
from skillfolio.orchestrator.route import Simulation
from skillfolio.routing.ranking import SIMULATION, Match, Result
from skillfolio.routing.tally import Tally, Theft


def route_json(simulation: Simulation) -> dict[str, Any]:
    skills, tally = simulation.skills, simulation.tally
    return {
        "simulation": True,
        "note": SIMULATION,
        "method": "semantic" if simulation.model else "lexical",
        "model": simulation.model and simulation.model._asdict(),
        "run": skills.run,
        "complete": skills.complete,
        "roots": [{"label": root.label, "path": root.path, "provider": root.provider} for root in skills.scope.roots],
        "listed": len(skills.entries),
        "left_out": [_skill(skill) | {"reason": reason} for skill, reason in skills.left_out],
        "results": [_result(result) for result in simulation.results],
        "summary": tally and _summary(tally),
        "thefts": [_theft(theft) for theft in tally.thefts] if tally else [],
        "problems": simulation.problems,
    }


def _skill(skill: SkillRecord) -> dict[str, Any]:
    return {"id": skill.id, "name": skill.name, "path": skill.path}


def _match(match: Match) -> dict[str, Any]:
    return _skill(match.entry.skill) | {
        "score": match.score,
        **match.why._asdict(),
        "closeness": match.closeness,
        "mirrors": [mirror.id for mirror in match.entry.mirrors],
    }


def _result(result: Result) -> dict[str, Any]:
    return {
        "prompt": result.request.prompt,
        "ranking": [_match(match) for match in result.ranking],
        "expected": [entry.skill.id for entry in result.expected],
        "should_trigger": result.request.wanted if result.request.skills else None,
        "rank": result.rank,
        "file": result.request.path,
        "line": result.request.line,
    }


def _summary(tally: Tally) -> dict[str, Any]:
    shares = {"top1": tally.first, "top3": tally.top_three}
    counts = {name: value for name, value in tally._asdict().items() if name != "thefts"}
    return counts | {name: round(count / tally.judged, 4) if tally.judged else None for name, count in shares.items()}


def _theft(theft: Theft) -> dict[str, Any]:
    return theft._asdict() | {"thief": theft.thief.id, "victim": theft.victim.id, "count": len(theft.requests)}
