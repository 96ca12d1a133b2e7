"""What the verification stage gives."""

from typing import Literal

from skillfolio.contracts.base import Contract, Payload

Outcome = Literal["accepted", "returned", "rejected"]

MEANING = "The quotes and hashes were checked against the files. Review the advice before you act on it."


class Objection(Contract):
    subject: Literal["source", "claim", "group", "proposal"]
    # The ids of the skills, or of the proposal.
    about: tuple[str, ...]
    # `rejected`: the files contradict it. `returned`: they do not, but its evidence is too thin.
    outcome: Literal["returned", "rejected"]
    code: str
    reason: str


class Verdicts(Payload):
    kind = "verdicts"
    producer = "verification"
    made_from = ("manifest", "analysis")

    # In the order of the analysis.
    claims: tuple[Outcome, ...]
    proposals: dict[str, Outcome]
    objections: tuple[Objection, ...]
    # Claims that an earlier verification accepted word for word, of skills that have not changed.
    carried: int

    @property
    def outcome(self) -> Outcome:
        outcomes = {objection.outcome for objection in self.objections}
        return "rejected" if "rejected" in outcomes else "returned" if outcomes else "accepted"

    @property
    def stale(self) -> bool:
        return any(objection.code == "stale-source" for objection in self.objections)
