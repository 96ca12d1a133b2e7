"""From a manifest to a verified analysis: producer and verifier in turn, until they agree or the budget is spent."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from skillfolio.audit.stage_runner import Product, StageRunner
from skillfolio.contracts.analysis import Analysis
from skillfolio.contracts.candidates import Candidates
from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.jobs import BoundaryOptions, SimilarityOptions
from skillfolio.contracts.run import Coverage, State
from skillfolio.contracts.verdicts import Verdicts


class Reviewed(NamedTuple):
    analysis: Analysis
    verdicts: Verdicts
    coverage: Coverage | None
    artifacts: dict[str, str]


class StaleSources(Exception):
    """A skill changed after the inventory read it."""


def analyse(
    runner: StageRunner,
    manifest: str,
    search: SimilarityOptions,
    judging: BoundaryOptions,
    earlier: Mapping[str, str],
    *,
    fresh: bool,
    given: Mapping[str, str] | None = None,
) -> Reviewed:
    """`earlier` holds, by kind, the artifacts of a run whose findings on unchanged skills carry over.

    `given` holds the boundary stage's optional inputs.
    """
    runner.start_ahead("similarity", "boundary", "verification")
    return VerifiedRun(runner, manifest, search, judging, earlier, fresh, given or {}).perform()


def propose_again(
    runner: StageRunner, judging: BoundaryOptions, earlier: Mapping[str, str], given: Mapping[str, str]
) -> Reviewed | None:
    """The claims of an earlier run on the same manifest, under other usage. None if the verifier rejects that."""
    runner.start_ahead("boundary", "verification")
    no_search = SimilarityOptions(pair_budget=0)
    return VerifiedRun(runner, earlier["manifest"], no_search, judging, earlier, False, given).repeat()


@dataclass
class VerifiedRun:
    runner: StageRunner
    manifest: str
    search: SimilarityOptions
    judging: BoundaryOptions
    earlier: Mapping[str, str]
    fresh: bool
    given: Mapping[str, str]
    inputs: dict[str, str] = field(init=False)
    coverage: Coverage = field(init=False)

    def perform(self) -> Reviewed:
        self._find_candidates()
        return self._conclude(*self._first_round(), self.coverage)

    def repeat(self) -> Reviewed | None:
        self._take_inputs(self.manifest, self.earlier["candidates"])
        analysis = self.runner.run(Analysis, self.inputs | {"judged_analysis": self.earlier["analysis"]}, self.judging)
        verdicts = self._verify(analysis, self._carried("analysis", "verdicts"))
        return self._conclude(analysis, verdicts, None) if verdicts else None

    def _conclude(
        self, analysis: Product[Analysis], verdicts: Product[Verdicts], coverage: Coverage | None
    ) -> Reviewed:
        if verdicts.payload.outcome == "returned":
            analysis, verdicts = self._second_round(analysis, verdicts)
        outputs = analysis.outputs | verdicts.outputs
        self.runner.journal.reached("boundary", State.VERIFIED, artifacts=outputs)
        return Reviewed(analysis.payload, verdicts.payload, coverage, self.inputs | outputs)

    def to_judge(self, found: Candidates, address: str) -> tuple[str, str]:
        """The manifest and the candidates that go on from a search. A subclass may store narrower ones."""
        return self.manifest, address

    def _take_inputs(self, manifest: str, candidates: str) -> None:
        self.inputs = {"manifest": manifest, "candidates": candidates, **self.given}

    def _carried(self, *kinds: str) -> dict[str, str]:
        return {f"earlier_{kind}": self.earlier[kind] for kind in kinds if self.earlier}

    def _find_candidates(self) -> None:
        inputs = {"manifest": self.manifest} | self._carried("manifest", "candidates")
        found, address, _ = self.runner.run(Candidates, inputs, self.search, fresh=self.fresh)
        self._take_inputs(*self.to_judge(found, address))
        self.coverage = Coverage(
            pair_budget=found.pair_budget,
            pairs_judged=len(found.pairs),
            cut_by_budget=found.cut_by_budget,
            examined=None if found.examined is None else len(found.examined),
        )
        if found.examined is None:
            self.earlier = {}

    def _with_half_the_pairs(self) -> dict[str, str]:
        self.search = self.search.model_copy(update={"pair_budget": self.coverage.pairs_judged // 2})
        self._find_candidates()
        return self.inputs | self._carried("analysis")

    def _first_round(self) -> tuple[Product[Analysis], Product[Verdicts]]:
        while True:
            inputs = self.inputs | self._carried("analysis")
            analysis = self.runner.run(Analysis, inputs, self.judging, narrower=self._with_half_the_pairs)
            if verdicts := self._verify(analysis, self._carried("analysis", "verdicts")):
                return analysis, verdicts
            if self.earlier:
                # The fault may lie in what was carried over, and would then come back on every daily run.
                self.earlier, self.fresh = {}, True
                self._find_candidates()

    def _second_round(
        self, returned: Product[Analysis], ruling: Product[Verdicts]
    ) -> tuple[Product[Analysis], Product[Verdicts]]:
        detail = f"Claims with too little evidence: {len(ruling.payload.objections)}."
        self.runner.journal.note("boundary", "returned", detail=detail, artifacts=returned.outputs | ruling.outputs)
        inputs = self.inputs | {"returned_analysis": returned.address, "verdicts": ruling.address}
        settled = {"earlier_analysis": returned.address, "earlier_verdicts": ruling.address}
        while True:
            analysis = self.runner.run(Analysis, inputs, self.judging)
            if verdicts := self._verify(analysis, settled):
                return analysis, verdicts

    def _verify(self, analysis: Product[Analysis], settled: Mapping[str, str]) -> Product[Verdicts] | None:
        """None if the analysis was rejected and may be made again."""
        verdicts = self.runner.run(
            Verdicts, {"manifest": self.inputs["manifest"], "analysis": analysis.address, **settled}
        )
        if verdicts.payload.outcome != "rejected":
            return verdicts
        _reopen(self.runner, verdicts.payload, analysis.outputs | verdicts.outputs)
        return None


def _reopen(runner: StageRunner, verdicts: Verdicts, evidence: Mapping[str, str]) -> None:
    """Charge a rejection to the stage that is responsible for it."""
    rejections = [objection for objection in verdicts.objections if objection.outcome == "rejected"]
    first = min(rejections, key=lambda objection: objection.code != "stale-source")
    cause = f"The verifier rejected the {first.subject} {' and '.join(first.about[:2])}. {first.reason}"
    runner.spend_retry(
        "inventory" if verdicts.stale else "boundary", StageFailure(Failure.REGRESSION_DETECTED, cause), evidence
    )
    if verdicts.stale:
        raise StaleSources
