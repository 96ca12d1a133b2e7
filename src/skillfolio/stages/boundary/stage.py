"""The boundary worker."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from skillfolio.contracts.analysis import Analysis, Claim, ClaimIndex, Proposal, Source
from skillfolio.contracts.candidates import Candidate, Candidates
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.jobs import BoundaryOptions, Job
from skillfolio.contracts.judgments import Judgments
from skillfolio.contracts.relations import Relation
from skillfolio.contracts.usage import Usage
from skillfolio.contracts.verdicts import Verdicts
from skillfolio.stages.boundary.claims import (
    ClaimSet,
    Describer,
    PairJudge,
    Quoter,
    claim_for_copies,
    conceded,
    lacks_evidence,
)
from skillfolio.stages.boundary.groups import find_groups
from skillfolio.stages.boundary.pair import RunSkills
from skillfolio.stages.boundary.profile import UNAVAILABLE
from skillfolio.stages.boundary.proposals import propose
from skillfolio.stages.boundary.proposals.portfolio import Portfolio
from skillfolio.workbench.store import Store
from skillfolio.workers.pool import in_batches

JOB = Job[BoundaryOptions]


def run(job: Job[BoundaryOptions]) -> dict[str, str]:
    store = Store(job.folder)
    manifest = store.get(job.inputs["manifest"], Manifest)
    candidates = store.get(job.inputs["candidates"], Candidates, manifest=job.inputs["manifest"])
    run_skills = RunSkills(
        store, {skill.id: skill for skill in manifest.skills if skill.state != "partial"}, candidates
    )
    usage = store.get(job.inputs["usage"], Usage, manifest=job.inputs["manifest"]) if "usage" in job.inputs else None
    judged = _judged(job, run_skills, candidates)
    proposals = propose(Portfolio(run_skills, judged, usage, manifest.scope))
    claims = _with_evidence(judged, proposals, run_skills)
    sources = _quoted(judged.sources, claims, run_skills, usage.skills if usage else ())
    analysis = judged.model_copy(update={"proposals": proposals, "claims": claims, "sources": sources})
    return {"analysis": store.put(analysis, job.inputs, job.options)}


def _with_evidence(analysis: Analysis, proposals: Sequence[Proposal], run_skills: RunSkills) -> tuple[Claim, ...]:
    """Complete the claims that a proposal rests on. Most others are never read, and `compare` does that on demand."""
    index = ClaimIndex(analysis.claims, analysis.copies())
    cited = (index.find(*pair) for proposal in proposals for pair in proposal.rests_on)
    bare = {claim.pair: claim for claim in cited if claim and lacks_evidence(claim)}
    whole = {claim.pair: claim for batch in in_batches(Quoter(run_skills), [*bare.values()], 1000) for claim in batch}
    return tuple(whole.get(claim.pair, claim) for claim in analysis.claims)


def _judged(job: Job[BoundaryOptions], run_skills: RunSkills, candidates: Candidates) -> Analysis:
    """Return an analysis whose proposals are still to be made."""
    if "judged_analysis" in job.inputs:
        # Only the usage is new, and no claim depends on that.
        same = {kind: job.inputs[kind] for kind in Analysis.made_from}
        return run_skills.store.get(job.inputs["judged_analysis"], Analysis, **same)
    if "verdicts" in job.inputs:
        earlier = run_skills.store.get(job.inputs["returned_analysis"], Analysis)
        sources, findings = earlier.sources, _reconsider(job, run_skills, candidates, earlier)
    else:
        standing, carried = _carried_over(job, run_skills, candidates)
        sources = _described(run_skills, candidates, standing)
        findings = _examine(job, run_skills, candidates, carried)
    claims = tuple(sorted(findings.claims, key=lambda claim: claim.pair))
    likeliest = sorted(findings.job_candidates.items(), key=lambda item: (-item[1], item[0]))
    return Analysis(
        sources=sources,
        claims=claims,
        groups=find_groups(candidates, claims, run_skills.skills, findings.distinct),
        proposals=(),
        unavailable=UNAVAILABLE,
        job_candidates=tuple((*pair, likelihood) for pair, likelihood in likeliest),
    )


def _carried_over(
    job: Job[BoundaryOptions], run_skills: RunSkills, candidates: Candidates
) -> tuple[dict[str, Source], ClaimSet]:
    """What the earlier analysis found about the skills that still stand as they were."""
    if candidates.examined is None:
        return {}, ClaimSet()
    earlier, examined = run_skills.store.get(job.inputs["earlier_analysis"], Analysis), {*candidates.examined}
    # A copy of an unexamined skill stands too, for the one claim of its group.
    unchanged = {member for group in candidates.copies if group[0] not in examined for member in group}
    stood_for = {member for group in candidates.copies for member in group[1:]} - unchanged
    kept = (run_skills.skills.keys() & earlier.sources.keys()) - stood_for - examined
    findings = _carried(earlier, kept)
    # Pairs that are always judged come up again, though neither skill has changed.
    again = {pair[:2] for pair in candidates.pairs if pair.a in kept and pair.b in kept}
    if again:
        findings.claims = [claim for claim in findings.claims if claim.pair not in again]
        findings.distinct = [pair for pair in findings.distinct if pair not in again]
        findings.job_candidates = {pair: value for pair, value in findings.job_candidates.items() if pair not in again}
    return {skill: earlier.sources[skill] for skill in kept}, findings


def _described(run_skills: RunSkills, candidates: Candidates, standing: Mapping[str, Source]) -> dict[str, Source]:
    """A standing skill is read again if a name in its text has become another skill's, or ceased to be."""
    first_of = {member: group[0] for group in candidates.copies for member in group}
    firsts = {first_of.get(skill, skill) for skill in run_skills.skills}
    sources = {skill: standing[skill] for skill in firsts & standing.keys()}
    sources = {skill: source for skill, source in sources.items() if source.names.keys() == run_skills.tokens[skill]}
    for batch in in_batches(Describer(run_skills), sorted(firsts - sources.keys()), 100):
        for skill, described in batch.items():
            sources[skill], run_skills.read_dimensions[skill] = described.source, described.dimensions
            run_skills.read_namings |= described.namings
    return {
        skill.id: _with(sources[first_of.get(skill.id, skill.id)], hash=skill.hash)
        for skill in run_skills.skills.values()
    }


def _with(source: Source, **facts: object) -> Source:
    return (
        source
        if all(getattr(source, name) == fact for name, fact in facts.items())
        else source.model_copy(update=facts)
    )


def _examine(job: Job[BoundaryOptions], run_skills: RunSkills, candidates: Candidates, findings: ClaimSet) -> ClaimSet:
    claimed = {claim.pair for claim in findings.claims if claim.relation is Relation.IDENTICAL}
    judge = PairJudge(run_skills, job.options.explain_distinct, _judgments(job))
    for batch in in_batches(judge, _in_clusters(candidates), 500):
        findings.extend(batch)
    unclaimed = (group for group in candidates.copies if group[:2] not in claimed)
    findings.claims += [claim_for_copies(first, second, run_skills) for first, second, *_ in unclaimed]
    return findings


def _judgments(job: Job[BoundaryOptions]) -> Judgments:
    return Store(job.folder).get(job.inputs["judgments"], Judgments) if "judgments" in job.inputs else Judgments()


def _in_clusters(candidates: Candidates) -> Sequence[Candidate]:
    """Pairs in an order that keeps the same few documents in use."""
    leaders = {member: cluster[0] for cluster in candidates.clusters for member in cluster}
    return sorted(candidates.pairs, key=lambda pair: (leaders.get(pair.a, pair.a), leaders.get(pair.b, pair.b)))


def _carried(earlier: Analysis, kept: Collection[str]) -> ClaimSet:
    return ClaimSet(
        claims=[claim for claim in earlier.claims if claim.a in kept and claim.b in kept],
        distinct=[(a, b) for group in earlier.groups for a, b in group.apart if a in kept and b in kept],
        job_candidates={(a, b): value for a, b, value in earlier.job_candidates if a in kept and b in kept},
    )


def _reconsider(
    job: Job[BoundaryOptions], run_skills: RunSkills, candidates: Candidates, returned: Analysis
) -> ClaimSet:
    """Judge each returned claim again from its documents, and give it up unless that shows something new."""
    verdicts = run_skills.store.get(job.inputs["verdicts"], Verdicts, analysis=job.inputs["returned_analysis"])
    objections = {
        objection.about: objection.reason for objection in verdicts.objections if objection.subject == "claim"
    }
    findings = _carried(returned, returned.sources)
    judge = PairJudge(run_skills, explain_distinct=True, judgments=_judgments(job))
    again = judge([pair for pair in candidates.pairs if pair[:2] in objections])
    second = {claim.pair: claim for claim in again.claims}
    for at, claim in enumerate(findings.claims):
        if claim.pair in objections:
            revised = second.get(claim.pair, claim)
            is_new = claim.aspects and _grounds(revised) != _grounds(claim)
            findings.claims[at] = revised if is_new else conceded(claim, objections[claim.pair])
    return findings


def _grounds(claim: Claim) -> tuple[object, ...]:
    """What the verifier weighs when it returns a claim. Losses, which a second judgment adds, are not among them."""
    return claim.relation, claim.overlap, claim.aspects, claim.naming, claim.review


def _quoted(
    sources: Mapping[str, Source], claims: Sequence[Claim], run_skills: RunSkills, observed: Collection[str]
) -> dict[str, Source]:
    """Each with the lines that a claim cites, and no others."""
    cited: dict[str, set[int]] = defaultdict(set)
    for claim in claims:
        if claim.aspects:
            _, _, in_a, in_b = zip(*claim.aspects, strict=True)
            cited[claim.a].update(filter(None, in_a))
            cited[claim.b].update(filter(None, in_b))
    return {
        skill: _with(
            source,
            quotes={line: source.quotes.get(line) or run_skills.profile(skill).quote(line) for line in cited[skill]},
            observed=skill in observed,
        )
        for skill, source in sources.items()
    }
