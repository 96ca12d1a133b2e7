"""Write references/schemas/ from the output models: .venv/bin/python scripts/json_schemas.py"""

import json
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue

from skillfolio.report.audit_json import AuditOutput
from skillfolio.report.bundle_json import BundleOutput
from skillfolio.report.check_json import CheckOutput
from skillfolio.report.compare_json import CompareOutput
from skillfolio.report.decide_json import DecideOutput
from skillfolio.report.decisions_json import DecisionsOutput
from skillfolio.report.fix_json import FixOutput, UndoOutput
from skillfolio.report.json_output import ErrorOutput
from skillfolio.report.lifecycle_json import LifecycleOutput
from skillfolio.report.migration_json import BackupRollbackOutput, PlanListOutput, PlanOutcomeOutput, PlanOutput
from skillfolio.report.providers_json import ProvidersOutput
from skillfolio.report.ratings_json import RateOutput
from skillfolio.report.report_json import ReportOutput
from skillfolio.report.review_json import ReviewOutput
from skillfolio.report.route_json import RouteOutput
from skillfolio.report.rules_json import RulesOutput
from skillfolio.report.scorecard_json import ScorecardOutput
from skillfolio.report.show_json import ShowListOutput, ShowProposalOutput
from skillfolio.report.stage_json import StageOutput
from skillfolio.report.verify_json import VerifyOutput
from skillfolio.report.vet_json import VetOutput
from skillfolio.report.wiki_json import WikiOutput

FOLDER = Path(__file__).resolve().parents[1] / "references" / "schemas"
# By the schema's name: the command's words, joined with a hyphen.
OUTPUTS = {
    "audit": AuditOutput,
    "bundle": BundleOutput,
    "check": CheckOutput,
    "compare": CompareOutput,
    "decide": DecideOutput,
    "decisions": DecisionsOutput,
    "error": ErrorOutput,
    "fix": FixOutput | UndoOutput,
    "lifecycle": LifecycleOutput,
    "migrate-apply": PlanOutcomeOutput | PlanOutput,
    "migrate-list": PlanListOutput,
    "migrate-plan": PlanOutput,
    "migrate-rollback": PlanOutcomeOutput | BackupRollbackOutput,
    "migrate-show": PlanOutput,
    "providers": ProvidersOutput,
    "rate": RateOutput,
    "report": ReportOutput,
    "review": ReviewOutput,
    "route": RouteOutput,
    "rules": RulesOutput,
    "scorecard": ScorecardOutput,
    "show": ShowListOutput | ShowProposalOutput,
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
