"""What an audit was asked for, and the inventory of those roots."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from skillfolio.audit.layout import check_decisions_folder, check_layout
from skillfolio.audit.previous import from_baselines, from_flag, inherited_baselines, own_baselines
from skillfolio.audit.scope import Pinned, Selection, pin
from skillfolio.audit.stage_runner import Blocked, Product, StageRunner
from skillfolio.audit.wiki import check_wiki_outside_known_roots
from skillfolio.contracts.failures import Failure, RefusedLayout
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.jobs import InventoryOptions
from skillfolio.contracts.paths import to_text
from skillfolio.contracts.run import FailOn, Mode
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.workbench.plans import applied_plans
from skillfolio.workbench.pointers import Baseline
from skillfolio.workbench.workbench import Workbench


@dataclass(frozen=True)
class AuditRequest:
    selection: Selection
    mode: Mode = Mode.DAILY
    pair_budget: int | None = None
    previous: str | None = None
    wiki: Path | None = None
    accept_removals: bool = False
    usage: bool = False
    fail_on: frozenset[FailOn] = frozenset()
    # Asks a reviewer about a first analysis, and stores its judgments in the workbench.
    consult: Callable[[VerifiedAnalysis], None] | None = None


class Inventory:
    """The roots of a request, pinned and checked before anything is written."""

    def __init__(
        self,
        request: AuditRequest,
        workbench: Workbench,
        pinned: Pinned | None = None,
        baselines: dict[str, Baseline] | None = None,
    ) -> None:
        """`pinned` and `baselines` take the place of what the request and the workbench would give."""
        self.request, self.given_baselines = request, baselines
        self.pinned = pinned or pin(request.selection, workbench.pointers().baselines, workbench.path)
        self._outputs = check_layout(self.pinned.scope, workbench.path, request.wiki)
        if request.wiki:
            check_wiki_outside_known_roots(workbench, request.wiki)
        check_decisions_folder(self.pinned.scope, request.selection.settings)

    def baselines(self, workbench: Workbench) -> dict[str, Baseline]:
        """Return, by root key, what each root is compared with."""
        if self.given_baselines is not None:
            return self.given_baselines
        scope, pointers = self.pinned.scope, workbench.pointers()
        return inherited_baselines(scope, pointers) | own_baselines(scope, pointers.baselines)

    def take_inventory(self, runner: StageRunner, *, fresh: bool) -> Product[Manifest]:
        request, scope, workbench = self.request, self.pinned.scope, runner.workbench
        if request.previous:
            previous = from_flag(request.previous, scope, workbench)
        else:
            baselines = self.baselines(workbench)
            previous = from_baselines(baselines, workbench.store)
            if previous.problems:
                workbench.restore_manifests()
                previous = from_baselines(baselines, workbench.store)
        options = InventoryOptions(
            scope=scope,
            baselines=previous.baselines,
            accept_removals=request.accept_removals,
            retired=tuple(
                path for plan in applied_plans(workbench.path) for path, left in plan.outcome.items() if left is None
            ),
            problems=(*self.pinned.problems, *previous.problems),
            outputs=tuple(map(to_text, self._outputs)),
        )
        try:
            return runner.run(Manifest, previous.inputs, options, fresh=fresh)
        except Blocked as error:
            if error.failure is Failure.SECURITY_BLOCKED:
                raise RefusedLayout(error.cause, error.remedy) from None
            raise
