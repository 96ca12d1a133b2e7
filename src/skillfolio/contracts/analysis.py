"""What the boundary stage gives: claims with their evidence, and the proposals that rest on them."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import ClassVar, Literal, NamedTuple

from skillfolio.contracts.base import Contract, Payload, Sha256
from skillfolio.contracts.candidates import Overlap
from skillfolio.contracts.hashing import digest
from skillfolio.contracts.judgments import PairReview
from skillfolio.contracts.relations import Action, Dimension, Relation
from skillfolio.contracts.skill_ids import pack_of

QUOTE_LENGTH = 200
# From this likelihood of one job, a pair is worth a question to the owner.
ASK_FROM = 0.08
# From this share of text, two siblings are one skill with two modes.
ONE_SKILL_FROM = 0.85
# From this many sets of copies in the same folders, one proposal covers them all.
PACK_FROM = 3
HOW_OFTEN = "how often it is used"

Likeness = Literal["same", "similar", "different", "one-sided", "absent"]
# Strongest first.
Role = Literal["redirects", "requires", "calls", "follows", "excludes", "mentions"]
NewerBy = Literal["redirect", "history", "version", "date", "name", "commit", "install", "growth", "containment"]
# These only suggest that a copy is newer. The others are records or statements.
ESTIMATES: tuple[NewerBy, ...] = ("install", "growth", "containment")


class Aspect(NamedTuple):
    """One dimension of a pair, by the line of each SKILL.md that speaks of it."""

    dimension: Dimension
    state: Likeness
    line_a: int | None
    line_b: int | None


class Naming(NamedTuple):
    """A line in which one skill of a pair names the other."""

    skill: str
    line: int
    token: str
    role: Role
    quote: str
    # Whether the line says so in words that leave no doubt.
    plain: bool = False


class Extras(NamedTuple):
    """What only one skill of a pair has."""

    # Those with a line that the other lacks, or has in another order or under another heading.
    sections: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    triggers: tuple[str, ...] = ()
    # Lines of its SKILL.md: how many, and where the first of them are.
    lines: int = 0
    at_lines: tuple[int, ...] = ()
    # Frontmatter keys by which the other behaves differently.
    fields: tuple[str, ...] = ()


class Claim(Contract):
    a: str
    b: str
    relation: Relation
    reason: str
    # From 0 to 1. It ranks; it does not decide.
    strength: float
    overlap: Overlap
    aspects: tuple[Aspect, ...]
    naming: Naming | None = None
    # The broader skill of a specialization, or the caller of a shared worker.
    lead: str | None = None
    newer: str | None = None
    newer_by: NewerBy | None = None
    newer_because: str = ""
    only_a: Extras | None = None
    only_b: Extras | None = None
    # Phrases of both descriptions, where they compete for requests.
    contested: tuple[str, ...] = ()
    # The likelihood that the two do one job. It is 0 where a rule settled the relation, as for copies.
    same_job: float = 0
    # The reviewer's answer that set the relation.
    review: PairReview | None = None

    @property
    def may_do_one_job(self) -> bool:
        return self.same_job >= ASK_FROM

    @property
    def pair(self) -> tuple[str, str]:
        return self.a, self.b

    @property
    def newer_is_estimate(self) -> bool:
        return self.newer_by in ESTIMATES

    @property
    def newer_wording(self) -> str:
        # Authors cut text about as often as they add it.
        if self.newer_by == "containment":
            return "possibly newer"
        return "probably newer" if self.newer_is_estimate else "newer"

    def other(self, skill: str) -> str:
        return self.b if skill == self.a else self.a

    def cited_lines(self) -> Iterator[tuple[str, int]]:
        for aspect in self.aspects:
            yield from ((skill, line) for skill, line in zip(self.pair, aspect[2:], strict=True) if line)


class Group(Contract):
    """The relation holds between every two members, unless a claim or `apart` says otherwise."""

    relation: Relation
    members: tuple[str, ...]
    apart: tuple[tuple[str, str], ...] = ()


class Source(Contract):
    """A skill as the analysis saw it."""

    hash: Sha256
    # By line of its SKILL.md: all of the line, or a part.
    quotes: dict[int, str]
    # The signs of maturity that it shows.
    maturity: tuple[str, ...]
    version: str = ""
    deprecated: bool = False
    # False if its frontmatter keeps it off the agent's list.
    listed: bool = True
    # Whether a secret in its SKILL.md was masked, so that quotes and counts are of the masked text.
    masked: bool = False
    # Whether the usage input had data for it.
    observed: bool = False
    # By each name of another skill in its text: how it uses that name. Empty where it is only a word.
    names: dict[str, tuple[Role, ...]] = {}


class Replacement(Contract):
    """One skill that another could stand in for. Where `keeper` is null, the evidence favours neither."""

    skill: str
    by: str
    relation: Relation
    would_lose: Extras
    referred_to_by: tuple[str, ...]


ProposalKind = Literal[
    "pack",
    "copies",
    "backup",
    "successor",
    "redirect",
    "translation",
    "overlap",
    "possible-overlap",
    "modes",
    "part",
    "family",
    "journey",
    "helper",
    "collision",
    "name-collision",
    "mirror-drift",
    "justified",
    "too-little-evidence",
]


class Proposal(Contract):
    id: str
    action: Action
    kind: ProposalKind
    title: str
    reason: str
    advice: str
    skills: tuple[str, ...]
    # The pairs, each a claim or two identical skills, that it rests on.
    rests_on: tuple[tuple[str, str], ...]
    # What the owner gains, for ranking. At 0 it asks nothing of them.
    gain: float
    keeper: str | None = None
    # For a proposal about packs: the id of the folder whose skills stay.
    keeper_pack: str | None = None
    keeper_because: str = ""
    # The copy whose newer text the keeper should take. Each `would_lose` is then measured against that text, and
    # this copy's own holds what only the keeper has now.
    text_from: str | None = None
    replacements: tuple[Replacement, ...] = ()
    # An estimate, of the skill list that an agent is sent with every prompt.
    tokens_saved: int = 0
    # The same, for each agent that loads one of its skills.
    savings: dict[str, int] = {}
    contested: tuple[str, ...] = ()
    # Skills that earlier proposals would retire: its own, and those whose keeper it would retire. It is raised only
    # once the owner keeps them all.
    if_kept: tuple[str, ...] = ()

    @property
    def is_merge(self) -> bool:
        return is_merge(self.action, self.kind)

    @property
    def is_about_packs(self) -> bool:
        return is_about_packs(self.kind, self.skills)


def is_about_packs(kind: str, skills: Iterable[str]) -> bool:
    """Return whether the keeper is a folder. For mirrors, it is if each folder has several of the skills."""
    if kind == "mirror-drift":
        return min(Counter(map(pack_of, skills)).values(), default=0) >= PACK_FROM
    return kind == "pack"


def is_merge(action: Action | None, kind: str) -> bool:
    """Return whether accepting means keeping one skill. A yes to "do they do the same job?" does."""
    return action is Action.MERGE_EVALUATE or kind == "possible-overlap"


def proposal_id(skills: Iterable[str]) -> str:
    return "p-" + digest(sorted(skills))[:10]


class Analysis(Payload):
    kind = "analysis"
    producer = "boundary"
    made_from = ("manifest", "candidates")
    long_fields = ("sources", "claims", "groups", "proposals", "job_candidates")
    optional_inputs: ClassVar[tuple[str, ...]] = ("usage", "judgments")

    sources: dict[str, Source]
    # Of identical skills, only the first of their group appears in a claim.
    claims: tuple[Claim, ...]
    groups: tuple[Group, ...]
    proposals: tuple[Proposal, ...]
    # Evidence of maturity that files cannot give.
    unavailable: tuple[str, ...]
    # Each pair that might do one job, with its likelihood, the likeliest first. Most are too unlikely for a claim.
    job_candidates: tuple[tuple[str, str, float], ...] = ()

    def unavailable_for(self, skill: str) -> tuple[str, ...]:
        return tuple(fact for fact in self.unavailable if fact != HOW_OFTEN or not self.sources[skill].observed)

    def copies(self) -> dict[str, tuple[str, ...]]:
        """For each skill that has identical copies: all of them, led by the one that claims name."""
        groups = (group.members for group in self.groups if group.relation is Relation.IDENTICAL)
        return {member: members for members in groups for member in members}


class Edge(NamedTuple):
    """Two skills, and the claim about them or about identical copies of them. `a` is on the claim's side a."""

    a: str
    b: str
    claim: Claim

    @property
    def pair(self) -> tuple[str, str]:
        return min(self.a, self.b), max(self.a, self.b)

    def other(self, skill: str) -> str:
        return self.b if skill == self.a else self.a

    def own(self, named: str | None) -> str | None:
        """The skill of this edge for which the claim says `named`."""
        return {self.claim.a: self.a, self.claim.b: self.b}.get(named or "")


class ClaimIndex:
    """Finds the claim about two skills, through the copies that stand for them."""

    def __init__(self, claims: Iterable[Claim], copies: dict[str, tuple[str, ...]]) -> None:
        self._claims = {claim.pair: claim for claim in claims}
        self._copies = copies

    def first_of(self, skill: str) -> str:
        return self._copies[skill][0] if skill in self._copies else skill

    def find(self, first: str, other: str) -> Claim | None:
        a, b = sorted((self.first_of(first), self.first_of(other)))
        # A group of copies has one claim, between its first two.
        return self._claims.get((a, self._copies[a][1]) if a == b and a in self._copies else (a, b))

    def edge(self, first: str, other: str) -> Edge | None:
        claim = self.find(first, other)
        if claim is None:
            return None
        return Edge(first, other, claim) if self.first_of(first) == claim.a else Edge(other, first, claim)
