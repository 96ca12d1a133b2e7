"""The wiki worker."""

from pathlib import Path

from skillfolio.contracts.analysis import Analysis
from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.jobs import Job, WikiOptions
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.contracts.verdicts import Verdicts
from skillfolio.contracts.wiki import STAGING, WikiReport
from skillfolio.stages.wiki.pages import render_pages
from skillfolio.stages.wiki.staging import StagingPlan
from skillfolio.workbench.store import Store

JOB = Job[WikiOptions]


def run(job: Job[WikiOptions]) -> dict[str, str]:
    store, inputs, options = Store(job.folder), job.inputs, job.options
    manifest = store.get(inputs["manifest"], Manifest)
    analysis = store.get(inputs["analysis"], Analysis, manifest=inputs["manifest"])
    verdicts = store.get(inputs["verdicts"], Verdicts, analysis=inputs["analysis"])
    if verdicts.outcome == "rejected" or not manifest.complete:
        raise StageFailure(
            Failure.SECURITY_BLOCKED, "The wiki takes only an accepted run.", "Run `skillfolio audit` first."
        )
    plan = StagingPlan(
        Path(from_text(options.folder), STAGING), render_pages(manifest, analysis, verdicts, options.history)
    )
    if options.check_into:
        store = Store(from_text(options.check_into))
    else:
        plan.carry_out()
    report = WikiReport(pages=plan.hashes, left_alone=tuple(map(to_text, plan.left_alone)))
    return {payload.kind: store.put(payload, inputs, options.history) for payload in (report, plan.changes)}
