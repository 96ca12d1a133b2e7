"""`providers --json`."""

from collections import Counter

from skillfolio.contracts.base import Json
from skillfolio.contracts.paths import to_text
from skillfolio.providers.places import Place
from skillfolio.providers.standing import STATES, Standing
from skillfolio.providers.survey import Survey
from skillfolio.providers.usage.views import id_in
from skillfolio.providers.view import View
from skillfolio.report.usage import usage_json, windows_json

NOTE = "Worked out from each agent's files and its known rules; no agent was run. List sizes are estimates."
_MOST_COSTS = 10


def providers_json(survey: Survey) -> Json:
    return {
        "providers": [_provider(view, survey) for view in survey.views],
        "problems": [problem.model_copy(update={"path": survey.shown(problem.path)}) for problem in survey.problems],
        "usage": windows_json(survey.usage),
        "note": NOTE,
    }


def _provider(view: View, survey: Survey) -> Json:
    agent = view.agent
    counts = Counter(skill.state for skill in view.skills if not skill.single_file)
    return {
        "name": agent.name,
        "tier": agent.tier,
        "facts_as_of": agent.facts_as_of,
        "installed": view.installed,
        "note": agent.note,
        "unconfirmed": agent.unconfirmed,
        "roots": [_root(place, survey) for place in view.places],
        "counts": {state: counts[state] for state in STATES},
        "skills": [
            _skill(skill, survey) | {"usage": usage_json(id_in(view, skill), survey.usage)}
            for skill in view.skills
            if not skill.single_file
        ],
        "single_files": [_skill(skill, survey) for skill in view.skills if skill.single_file],
        "conflicts": [
            {"name": one.name, "paths": list(map(survey.shown, one.paths)), "consequence": one.consequence}
            for one in view.conflicts
        ],
        "budget": _budget(view, survey),
    }


def _root(place: Place, survey: Survey) -> Json:
    return {
        "label": to_text(place.label),
        "path": survey.shown(place.path),
        "scope": place.scope,
        "exists": place.exists or place.path in survey.zips,
        "note": place.note,
    }


def _skill(skill: Standing, survey: Survey) -> Json:
    return {
        "name": skill.name,
        "path": survey.shown(skill.path),
        "state": skill.state,
        "real_path": survey.shown(skill.real),
        "root": to_text(skill.place.label),
        "scope": skill.place.scope,
        "misread": skill.misread or None,
        "plugin": skill.place.plugin and to_text(skill.place.plugin.label),
        "listed": skill.listed,
        "reason": skill.reason or None,
        "fix": skill.fix or None,
        "shadowed_by": skill.shadowed_by and survey.shown(skill.shadowed_by),
        "disabled_by": skill.disabled_by or None,
        "description_cut_from": skill.cut_from,
        "unconfirmed": skill.unconfirmed,
        "origin": survey.origins.get(skill.real),
    }


def _budget(view: View, survey: Survey) -> Json:
    budget = view.budget
    return {
        "estimate": True,
        "unit": "characters",
        "size": budget.size,
        "tokens": budget.tokens,
        "limit": budget.limit,
        "basis": budget.basis,
        "over": budget.over,
        "past_limit": view.agent.listing.past_budget or None,
        "costliest_skills": [one._asdict() | {"path": survey.shown(one.path)} for one in budget.skills[:_MOST_COSTS]],
        "costliest_plugins": [one._asdict() for one in budget.plugins[:_MOST_COSTS]],
    }
