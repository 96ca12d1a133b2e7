"""`route --json`."""

from typing import TYPE_CHECKING, Literal

from pydantic import Field

from skillfolio.contracts.inventory import Problem
from skillfolio.output.models import JsonModel, Output, RootJson, SkillJson, omitted_if_none
from skillfolio.output.opinions import IF_ASKED, SecondOpinionJson, second_opinion_json
from skillfolio.route.simulation import Simulation
from skillfolio.routing.ranking import SIMULATION, RankedSkill, Ranking, Tally, Theft

if TYPE_CHECKING:
    from skillfolio.contracts.opinions import Consultation
    from skillfolio.route.second_opinion import Pick


class EmbeddingModelJson(JsonModel):
    name: str
    sha256: str
    embedded: int = Field(description="How many texts were not in the cache.")


class LeftOutJson(SkillJson):
    reason: str


class MatchJson(SkillJson):
    score: float
    matched: list[str] = Field(description="Words of the request, the most significant first.")
    trigger: str | None = Field(description="A trigger phrase of the description that the request holds in full.")
    against: list[str] = Field(description="Words of the request that the description says the skill is not for.")
    closeness: float | None = Field(description="The embedding model's similarity. Null without a model.")
    mirrors: list[str]


class RouteResultJson(JsonModel):
    prompt: str
    ranking: list[MatchJson]
    expected: list[str] = Field(description="The ids of the skills that the request names.")
    should_trigger: bool | None
    rank: int | None = Field(description="The best rank of an expected skill, from 1.")
    file: str | None
    line: int | None


class RouteSummaryJson(JsonModel):
    judged: int = Field(description="Requests that should draw a listed skill. The next three count among these.")
    first: int
    top_three: int
    unanswered: int
    negatives: int = Field(description="Requests that should not draw a listed skill.")
    false_triggers: list[int] = Field(description="Indexes into `results` of the negatives that rank it first.")
    unjudged: int = Field(description="Requests from files that name no listed skill.")
    top1: float | None = Field(description="`first` as a share of `judged`.")
    top3: float | None = Field(description="`top_three` as a share of `judged`.")


class TheftJson(JsonModel):
    """Requests that are meant for one skill and go to another."""

    thief: str
    victim: str
    requests: list[int] = Field(description="Indexes into `results`.")
    total: int = Field(serialization_alias="of", description="How many requests the victim has in all.")
    words: list[str] = Field(description="What drew them to the thief most often.")
    count: int


class PickJson(JsonModel):
    result: int = Field(description="An index into `results`.")
    skill: str | None = Field(description="The id of the skill that the reviewer would use, if any.")
    agrees: bool = Field(description="Whether the simulation ranks that skill first.")
    right: bool | None = Field(description="Whether it is what the request expects. Null if that names no skill.")


class RouteOutput(Output):
    simulation: Literal[True] = True
    note: str = SIMULATION
    method: Literal["lexical", "semantic"]
    model: EmbeddingModelJson | None
    run: str | None
    complete: bool = Field(description="Whether every skill was read.")
    roots: list[RootJson]
    listed: int = Field(description="How many skills were ranked.")
    left_out: list[LeftOutJson]
    results: list[RouteResultJson]
    summary: RouteSummaryJson | None
    thefts: list[TheftJson]
    notes: list[str] = Field(description="Where an agent is told less than the skills' descriptions.")
    problems: list[Problem]
    picks: list[PickJson] | None = omitted_if_none("With a reviewer: the requests that it answered.")
    second_opinion: SecondOpinionJson | None = omitted_if_none(IF_ASKED)


def route_json(simulation: Simulation, picks: "list[Pick] | None", consultation: "Consultation | None") -> RouteOutput:
    skills, tally = simulation.skills, simulation.tally
    return RouteOutput(
        method="semantic" if simulation.model else "lexical",
        model=simulation.model,
        run=skills.run,
        complete=skills.complete,
        roots=skills.scope.roots,
        listed=len(skills.entries),
        left_out=[LeftOutJson.of(skill, reason=reason) for skill, reason in skills.left_out],
        results=[_result(result) for result in simulation.results],
        summary=tally and _summary(tally),
        thefts=[_theft(theft) for theft in tally.thefts] if tally else [],
        notes=skills.notes,
        problems=simulation.problems,
        picks=picks and [PickJson.of(pick, skill=pick.skill and pick.skill.id) for pick in picks],
        second_opinion=second_opinion_json(consultation),
    )


def _match(match: RankedSkill) -> MatchJson:
    return MatchJson.of(
        match.entry.skill,
        score=match.score,
        matched=match.why.matched,
        trigger=match.why.trigger,
        against=match.why.against,
        closeness=match.closeness,
        mirrors=[mirror.id for mirror in match.entry.mirrors],
    )


def _result(result: Ranking) -> RouteResultJson:
    return RouteResultJson.of(
        result.request,
        ranking=[_match(match) for match in result.ranking],
        expected=[entry.skill.id for entry in result.expected],
        should_trigger=result.request.wanted if result.request.skills else None,
        rank=result.rank,
        file=result.request.path,
    )


def _summary(tally: Tally) -> RouteSummaryJson:
    top1, top3 = (round(count / tally.judged, 4) if tally.judged else None for count in (tally.first, tally.top_three))
    return RouteSummaryJson.of(tally, top1=top1, top3=top3)


def _theft(theft: Theft) -> TheftJson:
    return TheftJson.of(theft, thief=theft.thief.id, victim=theft.victim.id, total=theft.of, count=len(theft.requests))
