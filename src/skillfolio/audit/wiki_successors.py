"""Which skill takes the place of one that is deprecated or gone."""

from collections.abc import Iterable, Iterator

from skillfolio.contracts.decisions import Answer, Decision, Standing
from skillfolio.contracts.document import Document
from skillfolio.contracts.relations import REDUNDANT
from skillfolio.contracts.skill_ids import pack_of
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.workbench.store import Store

_FIELDS = ("deprecation_replaced_by", "metadata.deprecation_replaced_by")


def successors(findings: VerifiedAnalysis, store: Store) -> dict[str, str]:
    """By id. The owner's decision counts before a skill's frontmatter, and that before its text."""
    return dict([*_redirects(findings), *_declared(findings, store), *_decided(findings.ledger.decisions)])


def _redirects(findings: VerifiedAnalysis) -> Iterator[tuple[str, str]]:
    for claim in findings.claims:
        if claim.newer and claim.newer_by == "redirect":
            stub = claim.other(claim.newer)
            yield from ((copy, claim.newer) for copy in findings.copies.get(stub, (stub,)))


def _declared(findings: VerifiedAnalysis, store: Store) -> Iterator[tuple[str, str]]:
    for skill in findings.skills.values():
        if any(field in skill.fields for field in _FIELDS):
            name = store.get(skill.document, Document).value(*_FIELDS)
            named = [other for other in findings.skills.values() if other.name == name and other is not skill]
            if named:
                yield skill.id, next((other for other in named if other.pack == skill.pack), named[0]).id


def _decided(decisions: Iterable[Decision]) -> Iterator[tuple[str, str]]:
    """Yield only skills that are gone, since a decision alone retires nothing."""
    for decision in decisions:
        record = decision.record
        if record.decision is not Answer.ACCEPT or decision.standing is Standing.SUPERSEDED:
            continue
        pairs = [pair for relation in sorted(REDUNDANT) for pair in record.relations.get(relation, ())]
        in_pack = {a: b for pair in pairs for a, b in (pair, pair[::-1]) if pack_of(b) == record.keeper_pack}
        for skill in (skill for skill, now in decision.members.items() if now is None):
            if keeper := decision.members.get(record.keeper or in_pack.get(skill, "")):
                yield skill, keeper
