"""The audit's own stages, asked about the incoming skills alone."""

from collections.abc import Collection
from dataclasses import dataclass

from skillfolio.contracts.candidates import Candidates
from skillfolio.contracts.focus import FocusedSearch
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.jobs import BoundaryOptions
from skillfolio.contracts.paths import to_text
from skillfolio.contracts.run import Mode
from skillfolio.orchestrator.analysis import Review
from skillfolio.orchestrator.crew import Crew, Product
from skillfolio.orchestrator.findings import Findings
from skillfolio.orchestrator.plan import default_budget
from skillfolio.orchestrator.vetting.scratch import Scratch


@dataclass
class _FocusedReview(Review):
    """Words are weighed over the whole portfolio. Only the skills in a pair go on to be judged and read again."""

    whole: Product[Manifest]
    focus: Collection[str]
    scratch: Scratch

    def to_judge(self, found: Candidates, address: str) -> tuple[str, str]:
        store = self.crew.workbench.store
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
        "mentions": tuple(one for one in found.mentions if one.source in kept and one.target in kept),
        "languages": {skill: language for skill, language in found.languages.items() if skill in kept},
    }
    skills = tuple(skill for skill in manifest.skills if skill.id in kept)
    cited = manifest.model_copy(update={"skills": skills, "skipped": (), "problems": ()})
    return cited, found.model_copy(update=narrowed)


def relate(
    crew: Crew, scratch: Scratch, inventory: Product[Manifest], incoming: Collection[str]
) -> tuple[Findings, Candidates]:
    budget = default_budget(Mode.DAILY, len(inventory.payload.skills))
    search = FocusedSearch(pair_budget=budget, focus=tuple(sorted(incoming)), lender=to_text(scratch.lender.path))
    review = _FocusedReview(
        crew,
        inventory.address,
        search,
        BoundaryOptions(),
        earlier={},
        fresh=False,
        usage=None,
        whole=inventory,
        focus=incoming,
        scratch=scratch,
    )
    reviewed = review.perform()
    return Findings(review.cited, reviewed.analysis, reviewed.verdicts), review.found
