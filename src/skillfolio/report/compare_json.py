"""`compare --json`."""

from pydantic import Field

from skillfolio.contracts.analysis import Edge
from skillfolio.contracts.verdicts import MEANING
from skillfolio.orchestrator.findings import Findings
from skillfolio.report.json_output import Output
from skillfolio.report.packets import EvidenceJson, MaturityJson, NamingJson, evidence_json, maturity_json


class CompareOutput(EvidenceJson, Output):
    """Skills are named by their folders, since ids belong to an audit."""

    maturity: dict[str, MaturityJson | None] = Field(description="By side, `a` and `b`.")
    note: str = MEANING


def compare_json(edge: Edge, findings: Findings, first: str) -> CompareOutput:
    evidence = evidence_json(edge, findings, swap_sides=first != edge.a)
    paths = {skill: findings.skills[skill].path for skill in edge.pair}
    return CompareOutput.of(
        evidence,
        a=paths[evidence.a],
        b=paths[evidence.b],
        newer=evidence.newer and paths[evidence.newer],
        lead=evidence.lead and paths[evidence.lead],
        naming=evidence.naming and NamingJson.of(evidence.naming, skill=paths[evidence.naming.skill]),
        maturity={"a": maturity_json(evidence.a, findings), "b": maturity_json(evidence.b, findings)},
    )
