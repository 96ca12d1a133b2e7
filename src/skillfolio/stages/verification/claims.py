"""Whether the files bear a claim out. Each check is named, and yields why the claim fails it."""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from skillfolio.contracts.analysis import Claim, Source
from skillfolio.contracts.candidates import Overlap
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.relations import COPIES, LINKED, REDUNDANT, Dimension, Relation
from skillfolio.contracts.verdicts import Objection
from skillfolio.stages.verification.sources import Measures, beginnings, split_words

# The least share of the shorter text that shows common descent: by itself, and beside a common name or outline.
DESCENT, TRACE = 0.15, 0.01
# Words that any two frontmatters may share.
_EMPTY = beginnings(
    "name description use when the a an and or for to of in on with this that skill user wants asks needs any from"
    " by is it as are be you your also version license metadata author mit"
)
_POINTER_RUNS = 60
_RETIRED = beginnings("deprecated superseded retired alias")
_POINTS_ON = re.compile(
    r"redirect|deprecat|renamed|moved|replaced|supersed|merged|alias|no longer|retired|now|folded|shortcut|已",
    re.IGNORECASE,
)


@dataclass
class ClaimCase:
    claim: Claim
    sources: Mapping[str, Source]
    skills: Mapping[str, SkillRecord]
    a: Measures
    b: Measures
    copies: Mapping[str, tuple[str, ...]]

    def name_words(self, skill: str) -> frozenset[str]:
        return beginnings(f"{self.skills[skill].name} {self.skills[skill].folder}") - _EMPTY

    @property
    def names_meet(self) -> bool:
        """Whether a word of either name is in the other's name or frontmatter."""
        a, b = map(self.name_words, self.claim.pair)
        return bool(a & (b | self.b.head_words) or b & self.a.head_words)

    @property
    def purposes_meet(self) -> bool:
        return self.names_meet or len((self.a.head_words & self.b.head_words) - _EMPTY) >= 3

    @property
    def redirects(self) -> bool:
        """Whether a line says that its skill has moved, or is all that the skill says."""
        naming = self.claim.naming
        if naming is None or naming.role != "redirects":
            return False
        stub = self.a if naming.skill == self.claim.a else self.b
        return bool(_POINTS_ON.search(naming.quote) or stub.head_words & _RETIRED) or len(stub.runs) <= _POINTER_RUNS


def _bytes_agree(case: ClaimCase) -> Iterator[str]:
    same = case.a.contents == case.b.contents
    if same != (case.claim.relation is Relation.IDENTICAL):
        yield f"Their files {'have the same bytes' if same else 'differ'}."


def _measures_agree(case: ClaimCase) -> Iterator[str]:
    if case.claim.relation is not Relation.IDENTICAL:
        counted = Overlap(case.a.shared_runs(case.b), len(case.a.runs), len(case.b.runs))
        if counted != case.claim.overlap:
            yield f"It counts {tuple(case.claim.overlap)} runs of words; the files give {tuple(counted)}."


def _lines_are_quoted(case: ClaimCase) -> Iterator[str]:
    needs_quotes = case.claim.aspects or case.claim.relation in REDUNDANT
    if needs_quotes and [aspect.dimension for aspect in case.claim.aspects] != [*Dimension]:
        yield "It does not go through the eight dimensions."
    if missing := [(skill, line) for skill, line in case.claim.cited_lines() if line not in case.sources[skill].quotes]:
        yield f"It cites line {missing[0][1]} of {missing[0][0]} without quoting it."


def _naming_names_the_other(case: ClaimCase) -> Iterator[str]:
    claim, naming = case.claim, case.claim.naming
    if naming and naming.skill in claim.pair:
        other = claim.other(naming.skill)
        records = (case.skills[copy] for copy in case.copies.get(other, (other,)))
        names = (split_words(name.rpartition(":")[2]) for record in records for name in (record.name, record.folder))
        if split_words(naming.token) not in names or naming.token not in naming.quote.lower().replace("_", "-"):
            yield f"Line {naming.line} of {naming.skill} does not name {other}."
    if {naming and naming.skill, claim.lead, claim.newer} - {None, *claim.pair}:
        yield "It speaks of a skill that is not one of the two."


def _newer_has_grounds(case: ClaimCase) -> Iterator[str]:
    claim = case.claim
    if claim.newer not in claim.pair:
        return
    new, old = case.skills[claim.newer], case.skills[claim.other(claim.newer)]
    older_runs = claim.overlap.in_b if claim.newer == claim.a else claim.overlap.in_a
    grounds = {
        "redirect": case.redirects,
        "history": new.history and old.history and old.history.blob in new.history.earlier,
        "commit": new.history and old.history and (new.history.committed or 0) > (old.history.committed or 0),
        "version": case.sources[new.id].version != case.sources[old.id].version,
        "date": all(any("updated" in key for key in skill.fields) for skill in (new, old)),
        "name": new.folder != old.folder,
        "install": new.origin and old.origin and (new.origin.updated or 0) > (old.origin.updated or 0) > 0,
        "growth": case.a.contents != case.b.contents and len(new.files) >= len(old.files),
        "containment": claim.overlap.shared >= 0.9 * older_runs,
    }
    unreadable = new.history_unreadable or old.history_unreadable
    if unreadable and claim.newer_by not in {"redirect", "version", "date"}:
        yield f"Git history that cannot be read might show that {claim.newer} is not newer."
    if claim.relation not in COPIES or not grounds.get(claim.newer_by or ""):
        yield f"Nothing shows that {claim.newer} is newer."


def _have_something_in_common(case: ClaimCase) -> Iterator[str]:
    claim = case.claim
    is_variant = claim.relation is Relation.VARIANT and not case.redirects
    if is_variant and claim.overlap.of_smaller < TRACE and not case.purposes_meet:
        yield "They share no text, no word of a name and no purpose."


def _relation_is_the_reviewers(case: ClaimCase) -> Iterator[str]:
    if review := case.claim.review:
        weaker = Relation.OVERLAP if review.relation in COPIES else Relation.DISTINCT
        if case.claim.relation not in {review.relation, weaker}:
            yield f"The reviewer answered {review.relation}."


def _reviewers_quotes_hold(case: ClaimCase) -> Iterator[str]:
    claim = case.claim
    if claim.review is None:
        return
    for skill, measures in zip(claim.pair, (case.a, case.b), strict=True):
        own = {quote for quote in claim.review.quotes if quote.skill_hash == case.skills[skill].hash}
        if not own or not own <= measures.true_quotes:
            yield f"The reviewer's quotes from {skill} are missing, or not on their lines."
        elif claim.relation in REDUNDANT and all(quote.line <= measures.body_start for quote in own):
            yield "It rests on names and descriptions alone."


def _quotes_are_enough(case: ClaimCase) -> Iterator[str]:
    claim = case.claim
    if claim.review:
        return
    if claim.relation in {Relation.IDENTICAL, Relation.UNDETERMINED, Relation.DISTINCT} or case.redirects:
        return
    if not claim.aspects:
        # No proposal may rest on such a claim.
        return
    both = [(aspect.line_a, aspect.line_b) for aspect in claim.aspects if aspect.line_a and aspect.line_b]
    if len(both) < 2:
        yield "It quotes both skills on fewer than two dimensions."
    elif not all(
        any(lines[side] > measures.body_start for lines in both) for side, measures in enumerate((case.a, case.b))
    ):
        yield "It rests on names and descriptions alone."


def _evidence_fits_the_relation(case: ClaimCase) -> Iterator[str]:
    claim, share = case.claim, case.claim.overlap.of_smaller
    headings = len(case.a.headings & case.b.headings)
    outlines = sorted(len(measures.headings) + 1 for measures in (case.a, case.b))
    if claim.relation is Relation.VARIANT and not case.redirects:
        kin = bool(case.name_words(claim.a) & case.name_words(claim.b)) or headings >= 3
        if share < (TRACE if kin else DESCENT):
            yield f"Only {share:.0%} of the shorter text is shared, which does not show common descent."
    elif claim.relation is Relation.TRANSLATION and not (
        case.names_meet or share >= TRACE or outlines[0] >= 0.8 * outlines[1] > 2
    ):
        yield "They have no name, code or outline in common."
    elif claim.relation is Relation.OVERLAP and not (claim.review or case.purposes_meet):
        yield "Their names and descriptions have almost no word in common."
    elif claim.relation is Relation.SIBLING and share < TRACE and not (claim.review or headings):
        yield "They share no text and no heading."
    elif claim.relation in LINKED and claim.naming is None:
        yield "Neither is shown to name the other."


# The codes are stored in verdicts. Contradictions come first: thin evidence is worth returning only if it is true.
_CHECKS: tuple[tuple[str, Literal["rejected", "returned"], Callable[[ClaimCase], Iterator[str]]], ...] = (
    ("bytes-agree", "rejected", _bytes_agree),
    ("measures-agree", "rejected", _measures_agree),
    ("lines-are-quoted", "rejected", _lines_are_quoted),
    ("naming-names-the-other", "rejected", _naming_names_the_other),
    ("newer-has-grounds", "rejected", _newer_has_grounds),
    ("have-something-in-common", "rejected", _have_something_in_common),
    ("relation-is-the-reviewers", "rejected", _relation_is_the_reviewers),
    ("reviewers-quotes-hold", "returned", _reviewers_quotes_hold),
    ("quotes-are-enough", "returned", _quotes_are_enough),
    ("evidence-fits-the-relation", "returned", _evidence_fits_the_relation),
)


def object_to(case: ClaimCase) -> Objection | None:
    for code, outcome, check in _CHECKS:
        for reason in check(case):
            return Objection(subject="claim", about=case.claim.pair, outcome=outcome, code=code, reason=reason)
    return None
