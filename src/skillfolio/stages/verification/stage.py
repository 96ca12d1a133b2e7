"""The verification worker. It reads the analysis by its hash and the skills from disk, and nothing in between."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from skillfolio.contracts.analysis import Analysis, Claim, Naming, Source
from skillfolio.contracts.inventory import Manifest, SkillRecord
from skillfolio.contracts.jobs import Job, NoOptions
from skillfolio.contracts.judgments import Judgments, QuotedLine
from skillfolio.contracts.limits import put_in_force
from skillfolio.contracts.verdicts import Objection, Outcome, Verdicts
from skillfolio.skill.folders import PathFilter
from skillfolio.stages.verification.claims import ClaimCase, object_to
from skillfolio.stages.verification.proposals import ProposalJudge, object_to_groups
from skillfolio.stages.verification.sources import Measures, Reread, measure, reread
from skillfolio.workbench.store import Store
from skillfolio.workers.pool import in_batches

JOB = Job[NoOptions]


def run(job: Job[NoOptions]) -> dict[str, str]:
    store = Store(job.folder)
    manifest = store.get(job.inputs["manifest"], Manifest)
    # A stored run is read again as it was read then.
    put_in_force(manifest.limits)
    # First, since the new analysis has most of its parts.
    earlier = store.get(job.inputs["earlier_analysis"], Analysis) if "earlier_verdicts" in job.inputs else None
    header, analysis = store.open(job.inputs["analysis"], Analysis, {"manifest": job.inputs["manifest"]})
    judgments = store.get(header.inputs["judgments"], Judgments) if "judgments" in header.inputs else Judgments()
    skills = {skill.id: skill for skill in manifest.skills if skill.state != "partial"}
    settled_sources, settled_claims = _settled(job, earlier, analysis, skills) if earlier else (set(), set())
    misfiled = [*_misfiled(analysis.claims), *_misattributed(analysis.claims, judgments, skills)]
    settled_claims -= {objection.about for objection in misfiled}
    open_claims = [claim for claim in analysis.claims if claim.pair not in settled_claims]

    reader = _SourceReader(PathFilter(manifest.scope), skills, analysis.sources, open_claims)
    named = {*skills, *analysis.sources} - settled_sources | reader.measured
    results = {skill: result for batch in in_batches(reader, sorted(named), 60) for skill, result in batch.items()}
    objections = [result for result in results.values() if isinstance(result, Objection)]
    unsound = {objection.about[0] for objection in objections}
    measures = {skill: result for skill, result in results.items() if isinstance(result, Measures)}

    outcomes: dict[tuple[str, str], Outcome] = {claim.pair: "accepted" for claim in analysis.claims}
    outcomes |= {claim.pair: "rejected" for claim in open_claims if not unsound.isdisjoint(claim.pair)}
    checker = _ClaimChecker(open_claims, analysis.sources, skills, measures, analysis.copies())
    for batch in (*in_batches(checker, range(len(open_claims)), 4000), misfiled):
        objections += batch
        outcomes |= {(objection.about[0], objection.about[1]): objection.outcome for objection in batch}
    for objection in object_to_groups(analysis, skills):
        objections.append(objection)
        unsound.update(objection.about)

    judge = ProposalJudge(analysis, skills, outcomes, unsound)
    rulings = {proposal.id: judge.judge(proposal) for proposal in analysis.proposals}
    verdicts = Verdicts(
        claims=tuple(outcomes[claim.pair] for claim in analysis.claims),
        proposals={proposal: outcome for proposal, (outcome, _) in rulings.items()},
        objections=(*objections, *(objection for _, objection in rulings.values() if objection)),
        carried=len(analysis.claims) - len(open_claims),
    )
    return {"verdicts": store.put(verdicts, job.inputs)}


def _misfiled(claims: Sequence[Claim]) -> Iterator[Objection]:
    """A ruling is looked up by its pair, so a second claim on a pair could hide behind the first."""
    reason = "A pair has one claim, which names its two skills in order."
    for (a, b), count in Counter(claim.pair for claim in claims).items():
        if count > 1 or a >= b:
            yield Objection(subject="claim", about=(a, b), outcome="rejected", code="misfiled-claim", reason=reason)


def _misattributed(
    claims: Sequence[Claim], judgments: Judgments, skills: Mapping[str, SkillRecord]
) -> Iterator[Objection]:
    reason = "The analysis was given no such answer on these two skills."
    for claim in claims:
        if claim.review and not (
            {*claim.pair} <= skills.keys() and claim.review == judgments.on(skills[claim.a], skills[claim.b])
        ):
            yield Objection(
                subject="claim", about=claim.pair, outcome="rejected", code="invented-review", reason=reason
            )


def _settled(
    job: Job[NoOptions], earlier: Analysis, analysis: Analysis, skills: Mapping[str, SkillRecord]
) -> tuple[set[str], set[tuple[str, str]]]:
    """The sources and claims that an earlier verification accepted, word for word and hash for hash."""
    verdicts = Store(job.folder).get(job.inputs["earlier_verdicts"], Verdicts, analysis=job.inputs["earlier_analysis"])
    if verdicts.outcome == "rejected":
        return set(), set()
    sources = {
        skill
        for skill, source in analysis.sources.items()
        if (old := earlier.sources.get(skill)) and skill in skills and source.hash == old.hash == skills[skill].hash
        if source.quotes.items() <= old.quotes.items() and (source.version, source.masked) == (old.version, old.masked)
    }
    accepted = {
        claim.pair: claim
        for claim, outcome in zip(earlier.claims, verdicts.claims, strict=True)
        if outcome == "accepted"
    }
    # The lines that an accepted claim cites are quoted for as long as its sources lose no quote.
    fully_quoted = {skill for skill in sources if analysis.sources[skill].quotes == earlier.sources[skill].quotes}
    claims = {
        pair
        for claim in analysis.claims
        if sources.issuperset(pair := claim.pair) and ((old_claim := accepted.get(pair)) is claim or old_claim == claim)
        if fully_quoted.issuperset(pair)
        or all(line in analysis.sources[skill].quotes for skill, line in claim.cited_lines())
    }
    return sources, claims


class _SourceReader:
    def __init__(
        self,
        path_filter: PathFilter,
        skills: Mapping[str, SkillRecord],
        sources: Mapping[str, Source],
        claims: Sequence[Claim],
    ) -> None:
        self._path_filter = path_filter
        self._skills = skills
        self._sources = sources
        self.measured = {skill for claim in claims for skill in claim.pair}
        self._namings: dict[str, list[Naming]] = defaultdict(list)
        self._reviewed: dict[str, list[QuotedLine]] = defaultdict(list)
        for claim in claims:
            for quote in claim.review.quotes if claim.review else ():
                self._reviewed[quote.skill_hash].append(quote)
            if claim.naming:
                self._namings[claim.naming.skill].append(claim.naming)

    def __call__(self, batch: Sequence[str]) -> dict[str, Measures | Objection | None]:
        return {skill: self._check(skill) for skill in batch}

    def _check(self, skill: str) -> Measures | Objection | None:
        def objection(code: str, reason: str) -> Objection:
            return Objection(subject="source", about=(skill,), outcome="rejected", code=code, reason=reason)

        record, source = self._skills.get(skill), self._sources.get(skill)
        if record is None or source is None or source.hash != record.hash:
            return objection("unknown-source", "The analysis and the manifest do not agree on this skill.")
        found = reread(record, self._path_filter, masked=source.masked)
        if found is None or found.hash != record.hash or found.contents != tuple(file[:2] for file in record.files):
            return objection("stale-source", "Its files are no longer those that were analysed.")
        for line in self._misquoted(skill, source, found):
            return objection("invented-quote", f"Line {line} of its {record.entry} does not say what is quoted.")
        if not found.states(source.version):
            return objection("invented-quote", f"Its frontmatter does not give the version {source.version}.")
        quotes = (
            quote for quote in self._reviewed.get(record.hash, ()) if found.holds_as_shown(quote.line, quote.text)
        )
        return replace(measure(found), true_quotes=frozenset(quotes)) if skill in self.measured else None

    def _misquoted(self, skill: str, source: Source, found: Reread) -> Iterator[int]:
        quotes = [*source.quotes.items(), *((naming.line, naming.quote) for naming in self._namings.get(skill, ()))]
        return (line for line, quote in quotes if not found.holds(line, quote))


@dataclass
class _ClaimChecker:
    claims: Sequence[Claim]
    sources: Mapping[str, Source]
    skills: Mapping[str, SkillRecord]
    measures: Mapping[str, Measures]
    copies: Mapping[str, tuple[str, ...]]

    def __call__(self, places: Sequence[int]) -> list[Objection]:
        sound = (
            claim
            for claim in map(self.claims.__getitem__, places)
            if claim.a in self.measures and claim.b in self.measures
        )
        cases = (
            ClaimCase(claim, self.sources, self.skills, self.measures[claim.a], self.measures[claim.b], self.copies)
            for claim in sound
        )
        return [objection for objection in map(object_to, cases) if objection]
