"""The wiki worker."""

from pathlib import Path

from skillfolio.contracts.analysis import Analysis
from skillfolio.contracts.document import Document
from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.jobs import Job, WikiOptions
from skillfolio.contracts.paths import from_text, to_text
from skillfolio.contracts.verdicts import Verdicts
from skillfolio.contracts.wiki import STAGING, WikiHistory, WikiReport
from skillfolio.stages.wiki.pages import render_pages
from skillfolio.stages.wiki.portfolio import WikiPortfolio
from skillfolio.stages.wiki.staging import StagingPlan, layout_of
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
    staging, history = Path(from_text(options.folder), STAGING), options.history or WikiHistory()
    portfolio = WikiPortfolio(manifest, analysis, verdicts, history)
    documents = {skill.id: store.get(skill.document, Document) for skill in portfolio.skills.values()}
    pages = render_pages(portfolio, documents, history.layout or layout_of(staging))
    # Their memory is needed again for scanning and signing the pages.
    del documents
    plan = StagingPlan(staging, pages, history.records)
    if options.check_into:
        store = Store(from_text(options.check_into))
    else:
        plan.carry_out()
    report = WikiReport(pages=plan.hashes, left_alone=tuple(map(to_text, plan.left_alone)))
    return {payload.kind: store.put(payload, inputs, options.history) for payload in (report, plan.changes)}
