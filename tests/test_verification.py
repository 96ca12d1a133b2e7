"""The verifier against forgeries whose hashes are all in order."""

from pathlib import Path

import pytest
from forgery import changed, with_invented_quote, with_quotes, with_thin_variants, without_quotes
from runs import artifact_path, edited

from skillfolio.contracts.analysis import Analysis, Aspect, Claim, Extras, Group, Proposal, Replacement, proposal_id
from skillfolio.contracts.candidates import Overlap
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.jobs import BoundaryOptions, NoOptions
from skillfolio.contracts.relations import Action, Dimension, Relation
from skillfolio.contracts.verdicts import MEANING, Objection, Verdicts
from skillfolio.skill.folders import PathFilter
from skillfolio.stages.boundary import stage as boundary
from skillfolio.stages.verification import stage
from skillfolio.stages.verification.sources import measure, reread
from skillfolio.workbench.workbench import Workbench

STRANGERS = ("portfolio:cold-outreach-email", "portfolio:deploy-nomad")
VERSIONS = ("portfolio:release-notes", "portfolio:release-notes-v2")


class Stored:
    """The accepted run of a workbench, open to tampering."""

    def __init__(self, path):
        self.workbench = Workbench(path)
        self.store = self.workbench.store
        self.run = self.workbench.load_run()
        self.manifest = self.store.get(self.run.artifacts["manifest"], Manifest)
        self.analysis = self.store.get(self.run.artifacts["analysis"], Analysis)

    def put(self, analysis):
        return self.store.put(analysis, {kind: self.run.artifacts[kind] for kind in Analysis.made_from})

    def rule_on(self, analysis, **inputs):
        inputs |= {"manifest": self.run.artifacts["manifest"], "analysis": self.put(analysis)}
        job = stage.JOB(workbench=str(self.workbench.path), inputs=inputs, options=NoOptions())
        return self.store.get(stage.run(job)["verdicts"], Verdicts)

    def pass_off(self, analysis, objections=()):
        """Store it as accepted in full, with every hash of the run recomputed."""
        verdicts = Verdicts(
            claims=("accepted",) * len(analysis.claims),
            proposals={proposal.id: "accepted" for proposal in analysis.proposals},
            objections=objections,
            carried=0,
        )
        artifacts = self.run.artifacts | {"analysis": self.put(analysis)}
        artifacts["verdicts"] = self.store.put(verdicts, {kind: artifacts[kind] for kind in Verdicts.made_from})
        del artifacts["wiki"]
        hashes = {header.producer: header.payload_sha256 for header in map(self.store.header, artifacts.values())}
        stages = (
            changed(stage, sha256=hashes[stage.name]) if stage.name in {"boundary", "verification"} else stage
            for stage in self.run.stages
        )
        self.workbench.save_run(changed(self.run, artifacts=artifacts, stages=tuple(stages)))


@pytest.fixture
def stored(returning):
    return Stored(returning.workbench)


def duplicate(stored, relation=Relation.VARIANT, overlap=None):
    """Two unrelated skills as copies, with true quotes from their bodies and, by default, true counts."""
    files = [
        reread(stored.manifest.by_id()[skill], PathFilter(stored.manifest.scope), masked=False) for skill in STRANGERS
    ]
    analysis, cited = stored.analysis, []
    for skill, file in zip(STRANGERS, files, strict=True):
        body = [(at, text[:100]) for at, text in enumerate(file.lines, 1) if at > file.body_start and text.strip()]
        cited.append(dict(body[: len(Dimension)]))
        analysis = with_quotes(analysis, skill, cited[-1])
    a, b = map(measure, files)
    claim = Claim(
        a=STRANGERS[0],
        b=STRANGERS[1],
        relation=relation,
        reason="They are one skill.",
        strength=1,
        overlap=overlap or Overlap(a.shared_runs(b), len(a.runs), len(b.runs)),
        aspects=tuple(Aspect(dimension, "same", *lines) for dimension, *lines in zip(Dimension, *cited, strict=True)),
    )
    claims = (*(claim for claim in analysis.claims if claim.pair != STRANGERS), claim)
    return changed(analysis, claims=claims, proposals=(*analysis.proposals, merging(STRANGERS)))


def merging(pair, **fields):
    words = dict.fromkeys(("title", "reason", "advice"), "Merge them.")
    facts = {"action": Action.MERGE_EVALUATE, "kind": "copies", "skills": pair, "rests_on": (pair,), "gain": 1}
    return Proposal(**{"id": proposal_id(pair)} | words | facts | fields)


def taking_text(source, keeper):
    move = changed(AS_IDENTICAL, skill=source, by=keeper, relation=Relation.VARIANT)
    return merging(VERSIONS, keeper=keeper, text_from=source, replacements=(move,))


def only_proposing(*proposals):
    return lambda stored: changed(stored.analysis, proposals=proposals)


def grouping(relation, *members):
    return lambda stored: changed(stored.analysis, groups=(Group(relation=relation, members=members),), proposals=())


def with_other_hash(stored):
    sources = stored.analysis.sources
    return changed(stored.analysis, sources=sources | {STRANGERS[0]: changed(sources[STRANGERS[0]], hash="0" * 64)})


def with_second_claim(stored):
    [true] = [claim for claim in stored.analysis.claims if claim.pair == VERSIONS]
    return changed(stored.analysis, claims=(*stored.analysis.claims, changed(true, reason="Something else.")))


def with_two_families_as_one(stored):
    analysis = duplicate(stored)
    return changed(analysis, groups=(*analysis.groups, Group(relation=Relation.VARIANT, members=STRANGERS + VERSIONS)))


AS_IDENTICAL = Replacement(
    skill=VERSIONS[0], by=VERSIONS[1], relation=Relation.IDENTICAL, would_lose=Extras(), referred_to_by=()
)
FORGERIES = {
    "invented-quote": (lambda stored: with_invented_quote(stored.analysis), "invented-quote"),
    "quote-past-the-end": (lambda stored: with_quotes(stored.analysis, VERSIONS[0], {9999: "a"}), "invented-quote"),
    "other-source-hash": (with_other_hash, "unknown-source"),
    "identical-but-not": (lambda stored: duplicate(stored, Relation.IDENTICAL), "bytes-agree"),
    "invented-counts": (lambda stored: duplicate(stored, overlap=Overlap(300, 310, 320)), "measures-agree"),
    "unquoted-copy": (lambda stored: without_quotes(stored.analysis, Relation.VARIANT), "lines-are-quoted"),
    "unquoted-ground": (lambda stored: without_quotes(stored.analysis, Relation.SIBLING), "groundless-proposal"),
    "second-claim-on-a-pair": (with_second_claim, "misfiled-claim"),
    "group-of-unlike-files": (grouping(Relation.IDENTICAL, *VERSIONS), "groundless-group"),
    "group-without-claims": (grouping(Relation.VARIANT, *STRANGERS), "groundless-group"),
    "group-in-two-parts": (with_two_families_as_one, "groundless-group"),
    "proposal-without-a-claim": (only_proposing(merging(STRANGERS)), "groundless-proposal"),
    "action-unfit-for-relation": (only_proposing(merging(VERSIONS, action=Action.GROUP)), "groundless-proposal"),
    "keeper-from-outside": (only_proposing(merging(VERSIONS, keeper=STRANGERS[0])), "groundless-proposal"),
    "text-from-the-older": (only_proposing(taking_text(*VERSIONS)), "groundless-proposal"),
    "variant-as-identical": (only_proposing(merging(VERSIONS, replacements=(AS_IDENTICAL,))), "groundless-proposal"),
    "behind-a-true-proposal": (
        only_proposing(merging(STRANGERS, id=proposal_id(VERSIONS)), merging(VERSIONS)),
        "groundless-proposal",
    ),
}


def rejections(verdicts):
    return {objection.code for objection in verdicts.objections if objection.outcome == "rejected"}


def test_what_is_true_is_accepted(stored):
    verdicts = stored.rule_on(only_proposing(merging(VERSIONS))(stored))
    assert (verdicts.outcome, verdicts.proposals) == ("accepted", {proposal_id(VERSIONS): "accepted"})


@pytest.mark.parametrize(("forge", "code"), FORGERIES.values(), ids=FORGERIES)
def test_a_forgery_is_rejected(stored, forge, code):
    assert code in rejections(stored.rule_on(forge(stored)))


@pytest.mark.parametrize(
    ("relation", "code", "outcome"),
    [
        (Relation.VARIANT, "have-something-in-common", "rejected"),
        (Relation.OVERLAP, "evidence-fits-the-relation", "returned"),
    ],
)
def test_true_quotes_and_true_counts_do_not_make_a_duplicate(stored, relation, code, outcome):
    verdicts = stored.rule_on(duplicate(stored, relation))
    assert [(objection.about, objection.code) for objection in verdicts.objections] == [(STRANGERS, code)]
    assert verdicts.claims[-1] == verdicts.proposals[proposal_id(STRANGERS)] == outcome


def test_an_earlier_acceptance_covers_only_the_same_words(stored):
    earlier = {f"earlier_{kind}": stored.run.artifacts[kind] for kind in ("analysis", "verdicts")}
    assert stored.rule_on(stored.analysis, **earlier).carried == len(stored.analysis.claims)
    for name in ("invented-quote", "invented-counts", "second-claim-on-a-pair"):
        forge, code = FORGERIES[name]
        assert code in rejections(stored.rule_on(forge(stored), **earlier))


def test_a_returned_claim_is_conceded_if_judging_it_again_adds_only_losses(stored):
    [claim] = [claim for claim in stored.analysis.claims if claim.pair == VERSIONS]
    bare = changed(claim, only_a=None, only_b=None)
    assert bare != claim
    returned = stored.put(changed(stored.analysis, claims=(bare,)))
    objection = Objection(subject="claim", about=VERSIONS, outcome="returned", code="quotes-are-enough", reason="Few.")
    verdicts = Verdicts(claims=("returned",), proposals={}, objections=(objection,), carried=0)
    inputs = {kind: stored.run.artifacts[kind] for kind in Analysis.made_from} | {"returned_analysis": returned}
    inputs["verdicts"] = stored.store.put(verdicts, {"manifest": inputs["manifest"], "analysis": returned})

    made = boundary.run(boundary.JOB(workbench=str(stored.workbench.path), inputs=inputs, options=BoundaryOptions()))

    assert [claim.relation for claim in stored.store.get(made["analysis"], Analysis).claims] == [Relation.UNDETERMINED]


def test_a_stale_source_takes_its_claims_and_proposals_with_it(stored):
    with edited(Path(stored.manifest.by_id()[VERSIONS[0]].path, "SKILL.md"), " "):
        verdicts = stored.rule_on(only_proposing(merging(VERSIONS))(stored))
    assert [(objection.about, objection.code) for objection in verdicts.objections] == [(VERSIONS[:1], "stale-source")]
    assert verdicts.proposals == {proposal_id(VERSIONS): "rejected"}


def faults(owner):
    result = owner.json("verify", code=1)
    assert result["valid"] is False
    return [(fault["code"], *fault["about"]) for fault in result["faults"]]


def test_verify_accepts_a_true_run_and_says_what_that_means(returning, stored):
    # This also shows that `pass_off` leaves the chain whole.
    stored.pass_off(stored.analysis)
    printed = returning.run("verify", stored.run.id).stdout
    assert f"{stored.run.id} is valid" in printed
    assert MEANING in printed


@pytest.mark.parametrize("kind", ["manifest", "analysis"])
def test_verify_finds_a_changed_byte(returning, stored, kind):
    path = artifact_path(returning, stored.run.id, kind)
    data = bytearray(path.read_bytes())
    data[len(data) // 2] ^= 1
    path.write_bytes(data)
    assert faults(returning) == [("broken-chain", kind)]


def test_verify_finds_verdicts_on_another_analysis(returning, stored):
    stored.workbench.save_run(
        changed(stored.run, artifacts=stored.run.artifacts | {"analysis": stored.put(duplicate(stored))})
    )
    assert ("broken-chain", "verdicts") in faults(returning)


def test_verify_finds_a_stale_source(returning, first_audit):
    with edited(first_audit.root / "csv-cleanup" / "SKILL.md", " "):
        assert faults(returning) == [("stale-source", "portfolio:csv-cleanup")]


def test_verify_finds_an_invented_quote(returning, stored):
    stored.pass_off(with_invented_quote(stored.analysis))
    assert faults(returning) == [("invented-quote", min(stored.analysis.sources))]


def test_verify_finds_a_forged_duplicate(returning, stored):
    stored.pass_off(duplicate(stored))
    assert faults(returning) == [("have-something-in-common", *STRANGERS)]


def test_verify_finds_a_returned_claim_stored_as_accepted(returning, stored):
    thin = with_thin_variants(stored.analysis)
    stored.pass_off(thin, stored.rule_on(thin).objections)
    assert faults(returning) == [("other-verdicts", "verdicts")]


def test_the_worker_by_hand_fails_a_forgery(returning, stored):
    done = returning.run("stage", "verification", stored.put(duplicate(stored)), code=1)
    assert f"rejected {STRANGERS[0]}" in done.stdout


def test_verify_without_a_run_says_what_to_do(owner):
    assert "Run `skillfolio audit` first" in owner.json("verify", code=2)["error"]["message"]
    assert not owner.workbench.exists()
