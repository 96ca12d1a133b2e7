"""What the similarity stage gives: pairs worth judging, and what was measured on them."""

from typing import Any, NamedTuple

from skillfolio.contracts.base import Payload
from skillfolio.contracts.inventory import Manifest


class Overlap(NamedTuple):
    """Distinct runs of three words in the two bodies. The verifier counts them again."""

    shared: int
    in_a: int
    in_b: int

    @property
    def of_smaller(self) -> float:
        return self.shared / max(1, min(self.in_a, self.in_b))

    @property
    def of_larger(self) -> float:
        return self.shared / max(1, self.in_a, self.in_b)


class Reach(NamedTuple):
    """How much of one skill is found in the other, each from 0 to about 1."""

    # Its long lines, in the other's bundled Markdown.
    bundled: float
    # Its text that is neither in the other nor boilerplate, as a square root.
    own_text: float
    # The terms of its name: in the other's description, in the other's opening words, and as often in its body.
    name_in_purpose: float
    name_in_lead: float
    name_in_body: float
    # How often the other uses those terms, and how often it does itself.
    name_rate: float
    focus: float
    # The weight of those terms, and that of the most telling one which the other uses less or not at all.
    name_weight: float
    own_subject: float
    purpose_in_body: float
    # Its most telling terms, as often in the other's body.
    topics_in_body: float


class Signals(NamedTuple):
    """Likeness, each from 0 to about 1. They inform a judgment; none is a verdict."""

    name: float
    # The descriptions: word for word, by their opening words with the title, and by all their terms.
    wording: float
    lead: float
    purpose: float
    topics: float
    # The words that name jobs: in names and descriptions, and with the bodies.
    aim: float
    job: float
    # Shared text: phrases of three words in prose, passages of six, code, and what many skills have.
    # The first two are square roots, since their small values matter.
    phrases: float
    passages: float
    code: float
    boilerplate: float
    # Headings in common: rare ones, and those of a template.
    headings: float
    template: float
    # The order of headings, paragraphs, lists, tables and code.
    shape: float
    # The share of code in both. Two accounts of one API agree more than two essays do.
    technical: float
    # The names of bundled files, and the frontmatter's other fields.
    files: float
    fields: float


class Candidate(NamedTuple):
    a: str
    b: str
    score: float
    overlap: Overlap
    # Its Signals, the Reach of a into b, and that of b into a. Small whole numbers take a tenth of the memory.
    percents: tuple[int, ...]

    def measures(self) -> tuple[Signals, Reach, Reach]:
        return measures_of([percent / 100 for percent in self.percents])


def measures_of(values: Any) -> tuple[Signals, Reach, Reach]:
    """From a list with a number for each measure, or from an array with a row for each."""
    first, second = len(Signals._fields), len(values) - len(Reach._fields)
    return Signals._make(values[:first]), Reach._make(values[first:second]), Reach._make(values[second:])


class Mention(NamedTuple):
    source: str
    target: str
    token: str


class Candidates(Payload):
    kind = "candidates"
    producer = "similarity"
    made_from = ("manifest",)
    long_fields = ("pairs", "mentions")

    pair_budget: int
    cut_by_budget: int = 0
    # The skills that were compared with all others; None if that is every one.
    examined: tuple[str, ...] | None = None
    # Skills changed since the last full run.
    drift: int = 0
    # Skills whose files have the same bytes. Only the first of each appears in the fields below.
    copies: tuple[tuple[str, ...], ...] = ()
    # Skills that share much text with the first of them.
    crowds: tuple[tuple[str, ...], ...] = ()
    pairs: tuple[Candidate, ...] = ()
    clusters: tuple[tuple[str, ...], ...] = ()
    mentions: tuple[Mention, ...] = ()
    # Where it is not English.
    languages: dict[str, str] = {}

    def compared(self, manifest: Manifest) -> set[str]:
        """The skills that were read whole and that no other stands for."""
        stood_for = {member for group in self.copies for member in group[1:]}
        return {skill.id for skill in manifest.skills if skill.state != "partial"} - stood_for
