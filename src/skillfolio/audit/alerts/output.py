"""Alerts in a command's JSON."""

from collections.abc import Iterable

from pydantic import Field

from skillfolio.contracts.alerts import Alert, AlertKind
from skillfolio.output.models import JsonModel, Output


class AlertEvidenceJson(JsonModel):
    text: str
    file: str = Field(description="Within the skill's folder. Empty if the cause is in no one file.")
    line: int | None = Field(description="For a lost edit, the line in the version that had the edit.")
    quote: str
    other: str = Field(description="The id of another skill that it concerns, or empty.")


class AlertJson(JsonModel):
    id: str
    kind: AlertKind
    skill: str = Field(description="Its id.")
    path: str
    hash: str
    message: str
    old: str = Field(description="The value before the change. Empty where there is none.")
    new: str
    evidence: list[AlertEvidenceJson]
    verified: bool = Field(description="Whether the hash and the quotes matched the files when they were read again.")
    since: str = Field(description="The last run before the change, for `diff --run` and `restore --run`.")
    raised: str = Field(description="The run that found the change.")


class ShowAlertOutput(AlertJson, Output):
    """One alert with its evidence."""


def alerts_json(alerts: Iterable[Alert]) -> list[AlertJson]:
    return [AlertJson.of(alert, evidence=alert.causes) for alert in alerts]
