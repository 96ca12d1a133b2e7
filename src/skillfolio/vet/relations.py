"""Run the audit's stages on the incoming skills alone, in a temporary workbench that borrows the owner's cache."""

import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from skillfolio import __version__
from skillfolio.audit.analysis import VerifiedRun
from skillfolio.audit.run import default_budget
from skillfolio.audit.stage_runner import Product, StageRunner
from skillfolio.contracts.candidates import Candidates
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.jobs import BoundaryOptions, FocusedSearch
from skillfolio.contracts.paths import to_text
from skillfolio.contracts.run import Mode
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.workbench.settings import real_path
from skillfolio.workbench.store import BorrowingStore
from skillfolio.workbench.workbench import Workbench


class Scratch(Workbench):
    store: BorrowingStore

    def __init__(self, path: Path, lender: Workbench) -> None:
        super().__init__(path)
        self.lender = lender
        self.store = BorrowingStore(path, lender.store)

    def borrow(self, addresses: Iterable[str]) -> None:
        """For a worker, which knows only this folder."""
        for address in addresses:
            self.store.borrow(address)

    def borrow_git_logs(self) -> None:
        relative = f"cache/git-{__version__}.sqlite"
        (self.path / "cache").mkdir(exist_ok=True)
        with suppress(OSError):
            shutil.copyfile(self.lender.path / relative, self.path / relative)


@contextmanager
def scratch_workbench(lender: Workbench) -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory(prefix="skillfolio-") as folder:
        yield Scratch(real_path(folder), lender)


@dataclass
class _FocusedReview(VerifiedRun):
    """Words are weighed over the whole portfolio. Only the skills in a pair go on to be judged and read again."""

    whole: Product[Manifest]
    focus: Collection[str]
    scratch: Scratch

    def to_judge(self, found: Candidates, address: str) -> tuple[str, str]:
        store = self.runner.workbench.store
        self.cited, self.found = _cited(self.whole.payload, found, self.focus)
        self.scratch.borrow(skill.document for skill in self.cited.skills)
        manifest = store.put(self.cited, {})
        return manifest, store.put(self.found, {"manifest": manifest})


def _cited(manifest: Manifest, found: Candidates, focus: Collection[str]) -> tuple[Manifest, Candidates]:
    kept = {*focus, *(skill for pair in found.pairs for skill in pair[:2])}
    copies = tuple(group for group in found.copies if not kept.isdisjoint(group))
    kept.update(*copies)
    narrowed = {
        "copies": copies,
        "crowds": (),
        "mentions": tuple(mention for mention in found.mentions if mention.source in kept and mention.target in kept),
        "languages": {skill: language for skill, language in found.languages.items() if skill in kept},
    }
    skills = tuple(skill for skill in manifest.skills if skill.id in kept)
    cited = manifest.model_copy(update={"skills": skills, "skipped": (), "problems": ()})
    return cited, found.model_copy(update=narrowed)


def relate(
    runner: StageRunner, scratch: Scratch, inventory: Product[Manifest], incoming: Collection[str]
) -> tuple[VerifiedAnalysis, Candidates]:
    budget = default_budget(Mode.DAILY, len(inventory.payload.skills))
    search = FocusedSearch(pair_budget=budget, focus=tuple(sorted(incoming)), lender=to_text(scratch.lender.path))
    review = _FocusedReview(
        runner,
        inventory.address,
        search,
        BoundaryOptions(),
        earlier={},
        fresh=False,
        given={},
        whole=inventory,
        focus=incoming,
        scratch=scratch,
    )
    reviewed = review.perform()
    return VerifiedAnalysis(review.cited, reviewed.analysis, reviewed.verdicts), review.found
