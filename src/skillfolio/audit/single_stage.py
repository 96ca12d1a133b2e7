"""One worker, run by hand. Nothing that it makes is accepted, so no baseline moves."""

from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

from skillfolio.audit.inventory import AuditRequest, Inventory
from skillfolio.audit.layout import check_layout
from skillfolio.audit.previous import artifact_bytes
from skillfolio.audit.run import default_budget
from skillfolio.audit.stage_runner import Progress, StageRunner, working_in
from skillfolio.audit.wiki import sync_wiki
from skillfolio.contracts.analysis import Analysis
from skillfolio.contracts.base import Payload
from skillfolio.contracts.candidates import Candidates
from skillfolio.contracts.envelope import split, unwrap
from skillfolio.contracts.failures import SkillfolioError, StageFailure
from skillfolio.contracts.inventory import Delta, Manifest
from skillfolio.contracts.jobs import BoundaryOptions, SimilarityOptions
from skillfolio.contracts.verdicts import Verdicts
from skillfolio.workbench.workbench import Workbench


class StageName(StrEnum):
    INVENTORY = "inventory"
    DELTA = "delta"
    SIMILARITY = "similarity"
    BOUNDARY = "boundary"
    ANALYSIS = "analysis"
    VERIFICATION = "verification"
    WIKI = "wiki"


class Made(NamedTuple):
    payload: Payload
    address: str
    # False for an incomplete inventory or a rejected analysis.
    passed: bool = True


_READS = {
    StageName.SIMILARITY: "manifest",
    StageName.ANALYSIS: "manifest",
    StageName.BOUNDARY: "candidates",
    StageName.VERIFICATION: "analysis",
}
_MAKES = {"manifest": "inventory ROOT", "candidates": "similarity", "analysis": "analysis"}


def run_stage(
    name: StageName, arguments: Sequence[str], request: AuditRequest, workbench: Workbench, progress: Progress
) -> Made:
    """`arguments` are the roots of an inventory; for another stage, the one artifact or run that it reads."""
    if name in {StageName.INVENTORY, StageName.DELTA}:
        selection = replace(request.selection, paths=[Path(argument) for argument in arguments])
        return _inventory(name, replace(request, selection=selection), workbench, progress)
    if len(arguments) > 1:
        raise SkillfolioError(
            f"The {name} stage reads one input, not {len(arguments)}.", "Give one, or none for the newest."
        )
    reference = arguments[0] if arguments else None
    if name is StageName.WIKI:
        return _wiki(reference, request, workbench, progress)
    data = _input(reference, _READS[name], workbench)
    check_layout(_manifest_behind(data, workbench).scope, workbench.path, None)
    with working_in(workbench, request.selection.settings, progress) as runner:
        return _analysis(name, workbench.store.put_bytes(data), request, runner)


def _inventory(name: StageName, request: AuditRequest, workbench: Workbench, progress: Progress) -> Made:
    survey = Inventory(request, workbench)
    with working_in(workbench, request.selection.settings, progress) as runner:
        manifest, address, outputs = survey.take_inventory(runner, fresh=False)
        workbench.remember_by_hand(outputs)
    if name is StageName.DELTA:
        return Made(workbench.store.get(outputs["delta"], Delta), outputs["delta"], manifest.complete)
    return Made(manifest, address, manifest.complete)


def _input(reference: str | None, kind: str, workbench: Workbench) -> bytes:
    pointers = workbench.pointers()
    # Once an inventory has been taken by hand, the last accepted run is no longer the newest.
    reference = reference or (pointers.by_hand.get(kind) if pointers.by_hand else pointers.current_run())
    if reference is None:
        remedy = f"Run `skillfolio stage {_MAKES[kind]}` first, or name the input."
        raise SkillfolioError(f"The workbench {workbench.path} holds no current {kind}.", remedy)
    data = artifact_bytes(reference, kind, workbench)
    try:
        header = split(data)[0]
    except StageFailure as error:
        raise SkillfolioError(
            f"{reference} cannot be used. {error.cause}", "Run the stage that made it again."
        ) from None
    if header.kind != kind:
        raise SkillfolioError(f"{reference} holds a {header.kind} artifact.", f"This stage reads the {kind}.")
    return data


def _manifest_behind(data: bytes, workbench: Workbench) -> Manifest:
    """An artifact may come as a file, but what it was made from must be in this workbench."""
    store, address = workbench.store, split(data)[0].inputs.get("manifest")
    if address is None or store.has(address):
        manifest = store.get(address, Manifest) if address else unwrap(data, Manifest)[1]
        if all(store.has(skill.document) for skill in manifest.skills):
            return manifest
    cause = f"The workbench {workbench.path} does not hold what that input was made from."
    raise SkillfolioError(cause, "Pass the --workbench that made it, or run `skillfolio stage inventory ROOT` first.")


def _analysis(name: StageName, address: str, request: AuditRequest, runner: StageRunner) -> Made:
    store, kind = runner.workbench.store, _READS[name]
    inputs = {"manifest": store.header(address).inputs.get("manifest", address), kind: address}
    if kind == "manifest":
        budget = request.pair_budget
        budget = default_budget(request.mode, len(store.get(address, Manifest).skills)) if budget is None else budget
        candidates = runner.run(Candidates, inputs, SimilarityOptions(pair_budget=budget))
        runner.workbench.remember_by_hand(inputs := inputs | candidates.outputs)
        if name is StageName.SIMILARITY:
            return Made(candidates.payload, candidates.address)
    if name is StageName.VERIFICATION:
        verdicts = runner.run(Verdicts, inputs)
        return Made(verdicts.payload, verdicts.address, verdicts.payload.outcome != "rejected")
    if "earlier_candidates" in store.header(inputs["candidates"]).inputs:
        raise SkillfolioError(
            "Those candidates cover only one day's changes.", "Run `skillfolio stage analysis` instead."
        )
    analysis = runner.run(Analysis, inputs, BoundaryOptions())
    runner.workbench.remember_by_hand(inputs | analysis.outputs)
    return Made(analysis.payload, analysis.address)


def _wiki(run_id: str | None, request: AuditRequest, workbench: Workbench, progress: Progress) -> Made:
    if request.wiki is None:
        raise SkillfolioError("The wiki stage needs a folder.", "Pass --wiki DIR.")
    sync = sync_wiki(request.wiki, workbench, request.selection.settings, progress, run_id)
    return Made(sync.report, sync.address)
