"""`providers --json`."""

from collections import Counter
from typing import Literal

from pydantic import Field

from skillfolio.contracts.inventory import Origin, Problem, Tier
from skillfolio.contracts.paths import to_text
from skillfolio.output.models import JsonModel, Output
from skillfolio.providers.asking import Answer, Outcome
from skillfolio.providers.description import ScopeName
from skillfolio.providers.loaded import AgentView
from skillfolio.providers.roots import SearchRoot
from skillfolio.providers.skill_state import STATES, SkillState, State
from skillfolio.providers.survey import AgentViews, id_in
from skillfolio.providers.usage.output import UsageJson, WindowsJson, usage_json

_NOTE = "Based on each agent's files and known rules; no agent was run. List sizes are estimates."
_NOTE_ONCE_ASKED = "Based on each agent's files and known rules. List sizes are estimates."
_MOST_COSTS = 10


class ProviderRootJson(JsonModel):
    label: str
    path: str
    scope: ScopeName
    exists: bool
    note: str


class ProviderEntryJson(JsonModel):
    name: str
    path: str = Field(description="As the agent reaches it, which may be through a link.")
    state: State
    real_path: str
    root: str = Field(description="The root's label.")
    scope: ScopeName
    misread: str | None = Field(description="What this agent misses of its frontmatter.")
    plugin: str | None
    listed: bool = Field(description="Whether the model is told of it.")
    name_only: bool = Field(description="Whether a setting keeps its description off the list.")
    reason: str | None = Field(description="Why it is not live, or not listed.")
    fix: str | None
    shadowed_by: str | None
    disabled_by: str | None
    description_cut_from: int | None = Field(description="The full length of a description that the list cuts short.")
    unconfirmed: list[str]
    origin: Origin | None


class ProviderSkillJson(ProviderEntryJson):
    usage: UsageJson | None


class NameConflictJson(JsonModel):
    name: str
    paths: list[str]
    consequence: str


class SkillCostJson(JsonModel):
    name: str
    path: str
    size: int


class PluginCostJson(JsonModel):
    name: str
    skills: int
    size: int


class BudgetJson(JsonModel):
    """The size of the skill list that the agent sends with every prompt."""

    estimate: Literal[True] = True
    unit: Literal["characters"] = "characters"
    size: int = Field(description="Before the agent cuts anything, and with its built-in skills.")
    built_in: int = Field(description="The part of `size` that the agent's own skills take.")
    tokens: int
    has_descriptions: bool = Field(description="False if the agent lists only names.")
    limit: int | None
    basis: str = Field(description="Where the limit comes from.")
    over: bool | None = Field(description="Null if no limit is known.")
    past_limit: str | None = Field(description="What the agent does with a list that is too long.")
    descriptions_cut: int = Field(description="How many lose all or part of their description to the limit.")
    skills_dropped: int = Field(description="How many the limit keeps off the list.")
    costliest_skills: list[SkillCostJson]
    costliest_plugins: list[PluginCostJson]


class DifferenceJson(JsonModel):
    name: str
    agent: int = Field(description="How many skills of this name the agent printed.")
    predicted: int
    path: str | None
    reason: str | None = Field(description="Why skillfolio holds that it is not live, or not listed.")


class AnswerJson(JsonModel):
    """What the agent's own listing command printed, against the prediction."""

    outcome: Outcome
    command: str | None
    reason: str | None = Field(description="Why it failed, or was not asked.")
    skills: int | None = Field(description="How many it printed, apart from those built in.")
    differences: list[DifferenceJson]


class ProviderJson(JsonModel):
    name: str
    tier: Tier
    facts_as_of: str = Field(description="The date or version of what skillfolio knows about this agent.")
    facts_version: str | None = Field(description="The version of its program that those facts were tested with.")
    installed_version: str | None = Field(description="Null unless the files of its program on the PATH tell.")
    newer_than_facts: bool
    installed: bool
    note: str
    unconfirmed: list[str] = Field(description="The topics that no first-party source covers.")
    roots: list[ProviderRootJson]
    counts: dict[str, int] = Field(description="Skills, by state.")
    skills: list[ProviderSkillJson]
    single_files: list[ProviderEntryJson] = Field(description="Markdown files that the agent treats as skills.")
    conflicts: list[NameConflictJson]
    budget: BudgetJson
    asked: AnswerJson | None = Field(description="Null without --ask.")


class ProvidersOutput(Output):
    providers: list[ProviderJson]
    problems: list[Problem]
    usage: WindowsJson | None
    note: str = _NOTE


def note_on(survey: AgentViews) -> str:
    return _NOTE_ONCE_ASKED if any(answer.command for answer in survey.answers.values()) else _NOTE


def providers_json(survey: AgentViews) -> ProvidersOutput:
    return ProvidersOutput(
        providers=[_provider(view, survey) for view in survey.views],
        problems=[problem.model_copy(update={"path": survey.shown(problem.path)}) for problem in survey.problems],
        usage=survey.usage,
        note=note_on(survey),
    )


def _provider(view: AgentView, survey: AgentViews) -> ProviderJson:
    counts = Counter(skill.state for skill in view.skills if not skill.single_file)
    version, answer = survey.versions.get(view.agent.name), survey.answers.get(view.agent.name)
    return ProviderJson.of(
        view.agent,
        facts_version=view.agent.program and view.agent.program.version,
        installed_version=version and version.installed,
        newer_than_facts=bool(version and version.is_newer),
        asked=answer and _answer(answer, survey),
        installed=view.installed,
        roots=[_root(place, survey) for place in view.places],
        counts={state: counts[state] for state in STATES},
        skills=[
            ProviderSkillJson.of(_entry(skill, survey), usage=usage_json(id_in(view, skill), survey.usage))
            for skill in view.skills
            if not skill.single_file
        ],
        single_files=[_entry(skill, survey) for skill in view.skills if skill.single_file],
        conflicts=[NameConflictJson.of(clash, paths=list(map(survey.shown, clash.paths))) for clash in view.conflicts],
        budget=_budget(view, survey),
    )


def _answer(answer: Answer, survey: AgentViews) -> AnswerJson:
    differences = [
        DifferenceJson.of(found, path=found.path and survey.shown(found.path), reason=found.reason or None)
        for found in answer.differences
    ]
    return AnswerJson.of(answer, command=answer.command or None, reason=answer.reason or None, differences=differences)


def _root(place: SearchRoot, survey: AgentViews) -> ProviderRootJson:
    exists = place.exists or place.path in survey.zips
    return ProviderRootJson.of(place, label=to_text(place.label), path=survey.shown(place.path), exists=exists)


def _entry(skill: SkillState, survey: AgentViews) -> ProviderEntryJson:
    return ProviderEntryJson.of(
        skill,
        path=survey.shown(skill.path),
        real_path=survey.shown(skill.real),
        root=to_text(skill.place.label),
        scope=skill.place.scope,
        misread=skill.misread or None,
        plugin=skill.place.plugin and to_text(skill.place.plugin.label),
        reason=skill.reason or None,
        fix=skill.fix or None,
        shadowed_by=skill.shadowed_by and survey.shown(skill.shadowed_by),
        disabled_by=skill.disabled_by or None,
        description_cut_from=skill.cut_from,
        origin=survey.origins.get(skill.real),
    )


def _budget(view: AgentView, survey: AgentViews) -> BudgetJson:
    budget, cuts = view.budget, view.budget.cuts()
    return BudgetJson.of(
        budget,
        descriptions_cut=len(cuts.shortened),
        skills_dropped=len(cuts.dropped),
        past_limit=view.agent.listing.past_budget or None,
        costliest_skills=[SkillCostJson.of(cost, path=survey.shown(cost.path)) for cost in budget.skills[:_MOST_COSTS]],
        costliest_plugins=budget.plugins[:_MOST_COSTS],
    )
