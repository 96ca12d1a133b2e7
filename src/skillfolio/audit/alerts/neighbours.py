"""What a change does to other skills: it takes their requests, or repeats one of them."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Iterator

from skillfolio.audit.alerts.evidence import Detected, short_hash, shown
from skillfolio.audit.diversion import Diverted, RequestDiversion
from skillfolio.audit.history.changes import Changes
from skillfolio.contracts.alerts import Alert, AlertKind, Cause
from skillfolio.contracts.analysis import QUOTE_LENGTH
from skillfolio.contracts.document import Document
from skillfolio.contracts.inventory import Manifest, SkillRecord
from skillfolio.contracts.relations import REDUNDANT, Action, Relation
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.workbench.store import Store

_RELATION_WORDS = {
    Relation.IDENTICAL: "a copy of",
    Relation.VARIANT: "a variant of",
    Relation.TRANSLATION: "a translation of",
    Relation.OVERLAP: "a second skill for the job of",
}


def _taken(manifest: Manifest, takers: Collection[str], findings: VerifiedAnalysis, store: Store) -> list[Diverted]:
    """Return the requests of other skills that these win. A copy rightly answers its original's."""
    copies: dict[str, list[str]] = {taker: list(findings.copies.get(taker, ())) for taker in takers}
    for proposal in findings.analysis.proposals:
        for taker in copies.keys() & proposal.skills:
            copies[taker] += (other for other in proposal.skills if findings.relation(taker, other) in REDUNDANT)
    skills = manifest.by_id()
    found = RequestDiversion(manifest, takers, store).diverted(copies, ())
    return [taken for taken in found if taken.goes_to and skills[taken.goes_to].is_loaded_with(skills[taken.meant_for])]


def _requests(found: Iterable[Diverted], skill: SkillRecord, store: Store) -> list[Cause]:
    """Each cause quotes the description that takes the request."""
    document = store.get(skill.document, Document)
    line = document.fields["description"].line if "description" in document.fields else 1
    quote = document.text.split("\n")[line - 1].strip()[:QUOTE_LENGTH]
    return [
        Cause(short_hash(prompt), f"“{shown(prompt, 80)}” from {owner}", skill.entry, line, quote, owner)
        for prompt, _, owner, _ in found
    ]


def taken_requests(changes: Changes, findings: VerifiedAnalysis, store: Store) -> Iterator[Detected]:
    reworded = {now.id: was for was, now, _ in changes.skills if was and now and was.description != now.description}
    if not reworded or not (found := _taken(changes.manifest, reworded, findings, store)):
        return
    skills = tuple(
        skill.model_copy(update={"description": reworded[skill.id].description}) if skill.id in reworded else skill
        for skill in changes.manifest.skills
    )
    known = set(_taken(changes.manifest.model_copy(update={"skills": skills}), reworded, findings, store))
    causes = defaultdict(list)
    for taken in found:
        if taken not in known:
            causes[taken.goes_to or ""].append(taken)
    for taker, own in causes.items():
        skill = findings.skills[taker]
        yield Detected(AlertKind.REQUESTS, skill, _requests(own, skill, store), shown(reworded[taker].description, 160))


def still_taken(alert: Alert, skill: str, findings: VerifiedAnalysis, store: Store) -> list[Cause]:
    keys = {cause.key for cause in alert.causes if cause.other}
    causes = (
        _requests(_taken(findings.manifest, {skill}, findings, store), findings.skills[skill], store) if keys else []
    )
    return [cause for cause in causes if cause.key in keys]


def _duplicate(other: str, relation: Relation, findings: VerifiedAnalysis) -> Cause:
    return Cause(findings.skills[other].name, f"{_RELATION_WORDS[relation]} {other}", other=other)


def new_duplicates(
    changes: Changes, findings: VerifiedAnalysis, earlier: Callable[[str, str], Relation]
) -> Iterator[Detected]:
    """Yield one finding for each merge proposal that a change brings. `earlier` gives a pair's old relation."""
    touched = {now.id: was for was, now, _ in changes.skills if now}
    for proposal in findings.proposals:
        if (
            proposal.action is not Action.MERGE_EVALUATE
            or proposal.kind == "redirect"
            or touched.keys().isdisjoint(proposal.skills)
        ):
            continue
        found: dict[str, list[Cause]] = defaultdict(list)
        for edge in findings.evidence(proposal):
            # The newcomer is an added skill rather than an edited one.
            skill, other = sorted(edge.pair, key=lambda name: (name not in touched, touched.get(name) is not None))
            before = [changes.predecessors[name].id for name in edge.pair if name in changes.predecessors]
            is_new = skill in touched and (len(before) < 2 or earlier(*before) not in REDUNDANT)
            together = findings.skills[skill].is_loaded_with(findings.skills[other])
            if is_new and together and edge.claim.relation in REDUNDANT:
                found[skill].append(_duplicate(other, edge.claim.relation, findings))
        if found:
            first, *others = sorted(found)
            causes = found[first] + [
                cause._replace(text=f"{name} is {cause.text}") for name in others for cause in found[name]
            ]
            yield Detected(AlertKind.DUPLICATE, findings.skills[first], causes)


def still_duplicate(alert: Alert, skill: str, changes: Changes, findings: VerifiedAnalysis) -> list[Cause]:
    present = {was.id: now for now, was in changes.predecessors.items()}
    others = dict.fromkeys(present[cause.other] for cause in alert.causes if cause.other in present)
    relations = {other: findings.relation(skill, other) for other in others if other != skill}
    return [_duplicate(other, relation, findings) for other, relation in relations.items() if relation in REDUNDANT]
