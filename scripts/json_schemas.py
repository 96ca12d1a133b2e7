"""Write references/schemas/ from the output models: .venv/bin/python scripts/json_schemas.py"""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from skillfolio.audit.alerts.output import ShowAlertOutput
from skillfolio.audit.history.output import DiffOutput
from skillfolio.audit.output import (
    AuditOutput,
    CompareOutput,
    ShowListOutput,
    ShowProposalOutput,
    StageOutput,
    VerifyOutput,
    WikiOutput,
)
from skillfolio.bundle.output import BundleOutput
from skillfolio.checks.lifecycle.output import LifecycleOutput
from skillfolio.checks.ratings.output import RateOutput
from skillfolio.checks.rule_output import RulesOutput
from skillfolio.checks.scorecard.output import ScorecardOutput
from skillfolio.checks.static.output import CheckOutput
from skillfolio.decisions.output import DecideOutput, DecisionsOutput
from skillfolio.fit.output import FitOutput
from skillfolio.fix.output import FixOutput, UndoOutput
from skillfolio.html_report.output import ReportOutput
from skillfolio.migration.output import (
    BackupOutput,
    BackupRollbackOutput,
    PlanListOutput,
    PlanOutcomeOutput,
    PlanOutput,
)
from skillfolio.output.models import ErrorOutput
from skillfolio.providers.output import ProvidersOutput
from skillfolio.restore.output import RestoreOutput
from skillfolio.review.output import ReviewOutput
from skillfolio.route.output import RouteOutput
from skillfolio.vet.output import VetOutput

FOLDER = Path(__file__).resolve().parents[1] / "references" / "schemas"
# By the schema's name: the command's words, joined with a hyphen.
OUTPUTS = {
    "audit": AuditOutput,
    "bundle": BundleOutput,
    "check": CheckOutput,
    "compare": CompareOutput,
    "decide": DecideOutput,
    "decisions": DecisionsOutput,
    "diff": DiffOutput,
    "error": ErrorOutput,
    "fit": FitOutput,
    "fix": FixOutput | UndoOutput,
    "lifecycle": LifecycleOutput,
    "migrate-apply": PlanOutcomeOutput | PlanOutput,
    "migrate-list": PlanListOutput,
    "migrate-plan": PlanOutput,
    "migrate-rollback": PlanOutcomeOutput | BackupRollbackOutput,
    "migrate-show": PlanOutput | BackupOutput,
    "providers": ProvidersOutput,
    "rate": RateOutput,
    "report": ReportOutput,
    "restore": RestoreOutput,
    "review": ReviewOutput,
    "route": RouteOutput,
    "rules": RulesOutput,
    "scorecard": ScorecardOutput,
    "show": ShowListOutput | ShowProposalOutput | ShowAlertOutput,
    "stage": StageOutput,
    "verify": VerifyOutput,
    "vet": VetOutput,
    "wiki": WikiOutput,
}


class OutputSchema(GenerateJsonSchema):
    """Require each field that is always printed, and allow the fields that later releases add."""

    def model_schema(self, schema: Any) -> JsonSchemaValue:
        result = super().model_schema(schema)
        result.pop("additionalProperties", None)
        return result

    def field_is_required(self, field: Any, total: bool) -> bool:
        return field.get("serialization_exclude_if") is None

    def default_schema(self, schema: Any) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def schema_text(name: str) -> str:
    schema = TypeAdapter(OUTPUTS[name]).json_schema(mode="serialization", schema_generator=OutputSchema)
    definitions = {"$defs": schema.pop("$defs")} if "$defs" in schema else {}
    schema = {"$schema": OutputSchema.schema_dialect, **schema, "title": f"skillfolio {name}", **definitions}
    return json.dumps(schema, indent=2) + "\n"


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for name in OUTPUTS:
        (FOLDER / f"{name}.json").write_text(schema_text(name), encoding="utf-8", newline="\n")
