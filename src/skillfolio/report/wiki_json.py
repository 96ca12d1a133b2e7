"""`wiki --json`."""

from pydantic import Field

from skillfolio.orchestrator.results import Sync
from skillfolio.report.json_output import JsonModel, Output


class OtherRootJson(JsonModel):
    root: str
    skills: int


class SyncJson(JsonModel):
    staging: str = Field(description="The folder of the pages.")
    pages: int
    added: list[str]
    updated: list[str]
    removed: list[str]
    left_alone: list[str] = Field(description="Pages that a person added or edited.")
    hidden: int = Field(description="Skills that have no page because they lie outside the wiki's repository.")
    days_dropped: int = Field(description="Days that the change log had and this workbench does not know of.")
    other_roots: list[OtherRootJson] = Field(description="Roots whose skills lose their pages: the run omitted them.")


class WikiOutput(SyncJson, Output):
    run: str
    check: bool
    stale: bool = Field(description="Whether --check found a page that would change.")


def sync_json(sync: Sync) -> SyncJson:
    return SyncJson.of(
        sync.changes,
        staging=sync.staging,
        pages=len(sync.report.pages),
        left_alone=sync.report.left_alone,
        hidden=sync.hidden,
        other_roots=[OtherRootJson(root=root, skills=count) for root, count in sync.other_roots.items()],
    )


def wiki_json(sync: Sync, *, check: bool, stale: bool) -> WikiOutput:
    return WikiOutput.of(sync_json(sync), run=sync.run, check=check, stale=stale)
