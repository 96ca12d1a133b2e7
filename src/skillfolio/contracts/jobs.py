"""What the orchestrator asks of a worker, and what the worker answers."""

from typing import Generic, TypeVar

from pydantic import Field

from skillfolio.contracts.base import Contract, Sha256
from skillfolio.contracts.failures import Failure
from skillfolio.contracts.inventory import Problem, Scope
from skillfolio.contracts.limits import Limits, in_force
from skillfolio.contracts.paths import from_text
from skillfolio.contracts.wiki import WikiHistory


class InventoryOptions(Contract):
    scope: Scope
    # For each root's key: the input that holds its earlier state, and its key there.
    baselines: dict[str, tuple[str, str]]
    accept_removals: bool = False
    # The folders of skills that a migration took away, which are no loss.
    retired: tuple[str, ...] = ()
    # Found while the roots were resolved.
    problems: tuple[Problem, ...] = ()
    # Folders that skillfolio writes, which no link may lead into.
    outputs: tuple[str, ...] = ()


class SimilarityOptions(Contract):
    pair_budget: int
    # Pairs of ids that are measured outside the budget.
    required: tuple[tuple[str, str], ...] = ()


class BoundaryOptions(Contract):
    # Also keep the evidence of the pairs that are judged distinct.
    explain_distinct: bool = False


class WikiOptions(Contract):
    folder: str
    history: WikiHistory | None = None
    # Only compare, and keep the artifacts in this folder instead of the workbench.
    check_into: str | None = None


class NoOptions(Contract):
    pass


Options = TypeVar("Options", bound=Contract)


class Job(Contract, Generic[Options]):
    workbench: str
    # Artifacts by their address, which is the hash of their bytes.
    inputs: dict[str, Sha256]
    options: Options
    # Trust no cache.
    fresh: bool = False
    # An earlier attempt ran out of time.
    narrow: bool = False
    limits: Limits = Field(default_factory=in_force)

    @property
    def folder(self) -> str:
        return from_text(self.workbench)


class Reply(Contract):
    outputs: dict[str, Sha256] = {}
    failure: Failure | None = None
    cause: str = ""
    remedy: str = ""


class FocusedSearch(SimilarityOptions):
    """It finds what a full search would, less every pair that holds none of these ids."""

    focus: tuple[str, ...]
    # Another workbench, whose documents and features are read where the job's own lacks them.
    lender: str
