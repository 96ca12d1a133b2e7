"""`fit --json`."""

from typing import Literal

from pydantic import Field

from skillfolio.contracts.paths import to_text
from skillfolio.fit.agent_fit import AgentFit
from skillfolio.fit.proposal import FitProposal
from skillfolio.fit.view import basis_of, diff_of
from skillfolio.output.models import JsonModel, Output
from skillfolio.providers.list_entries import Listing


class SkillFitJson(JsonModel):
    name: str
    path: str
    listing: Listing
    before: Listing
    because: str


class AgentFitJson(JsonModel):
    name: str
    before: int = Field(description="The size of the list in characters, as are `after` and `limit`.")
    after: int
    limit: int | None = Field(description="The agent's own limit, or a smaller budget.")
    fits: bool
    settings: str | None = Field(description="The file that is edited. Null if none can be, which `note` explains.")
    diff: str
    note: str
    skills: list[SkillFitJson]


class FitProblemJson(JsonModel):
    path: str
    code: str
    message: str


class FitOutput(Output):
    id: str | None = Field(description="For `migrate rollback`. Null unless this call wrote an agent's settings.")
    status: Literal["proposed", "applied", "unchanged"]
    basis: str = Field(description="What the choices went by.")
    pins: list[str] = Field(description="Those that are stored for later fits, once this one is applied.")
    providers: list[AgentFitJson]
    problems: list[FitProblemJson]


def _agent_json(fit: AgentFit) -> AgentFitJson:
    return AgentFitJson.of(
        fit,
        name=fit.now.agent.name,
        before=fit.now.budget.size,
        after=fit.then.budget.size,
        settings=to_text(fit.files[0].path) if fit.files else None,
        diff="\n".join(diff_of(fit)),
        skills=[SkillFitJson.of(skill) for skill in fit.skills],
    )


def fit_json(proposal: FitProposal, applied: str | None) -> FitOutput:
    return FitOutput(
        id=applied,
        status="applied" if applied else "proposed" if proposal.changes else "unchanged",
        basis=basis_of(proposal),
        pins=list(proposal.pins),
        providers=[_agent_json(fit) for fit in proposal.agents],
        problems=[FitProblemJson.of(problem) for problem in proposal.problems],
    )
