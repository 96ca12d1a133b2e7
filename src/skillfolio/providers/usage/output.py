"""Usage counts as JSON."""

from pydantic import Field

from skillfolio.contracts.usage import Usage, Uses, Window
from skillfolio.output.models import JsonModel


class UsageJson(JsonModel):
    count: int
    last: str | None = Field(description="The day of the last use, in UTC.")
    ambiguous: bool = Field(description="Some uses were logged under a name that another skill has too.")
    agents: dict[str, Uses | None] = Field(description="By agent. Null means no data, not zero uses.")


class WindowsJson(JsonModel):
    windows: dict[str, Window | None] = Field(description="By agent, the days that its logs cover.")


def usage_json(skill: str, usage: Usage | None) -> UsageJson | None:
    if usage is None or (total := usage.total(skill)) is None:
        return None
    return UsageJson.of(total, agents=usage.skills[skill])
