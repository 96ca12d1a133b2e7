"""Packets for the pairs that may do one job, that an audit could not judge, or that the owner put off."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import combinations

from skillfolio.contracts.decisions import Answer, Pair
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.opinions import Topic
from skillfolio.contracts.paths import from_text
from skillfolio.contracts.relations import COPIES, REDUNDANT, Action, Relation
from skillfolio.decisions.members import changed_on_disk
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.reviewer.cache import pair_topic
from skillfolio.reviewer.packet import Packet, Question, ShownFile, first_few, plain
from skillfolio.skill.model import Skill

# The start of two files settles most pairs, and costs a fraction of the whole.
_FIRST_LOOK = 5_000
# The likelihood at which a pair takes its turn if the reviewer picked it, and at least if the audit asks about it.
_PICKED, _ASKED = 0.5, 0.05
_MOST_NAMES = 12
_RELATION = Question(
    "relation",
    "How do skills A and B relate? Weigh their triggers, inputs, outputs, steps, tools and risks, and give the first "
    "verdict that holds. Quote both skills. For translation, variant or overlap, quote the body of each, since names "
    "and descriptions never make a duplicate. Suggest whether to keep one of them or both.",
    {
        Relation.TRANSLATION: "The same skill in two human languages.",
        Relation.VARIANT: "Two versions or forks of one skill, which still do one job.",
        Relation.OVERLAP: "Written separately for one job: most requests suit both, so an owner would keep one.",
        Relation.SIBLING: "One template applied to two subjects, so neither replaces the other.",
        Relation.SPECIALIZATION: "One handles a part or a special case of what the other does.",
        Relation.SEQUENTIAL: "One is meant to run after the other, or on its output.",
        Relation.SHARED_WORKER: "One uses the other as a helper.",
        Relation.DISTINCT: "Two different jobs, even if the topic is the same.",
        Relation.UNDETERMINED: "The text does not show which.",
    },
    ("A", "B"),
    frozenset(REDUNDANT),
)


def asked_pairs(findings: VerifiedAnalysis) -> dict[Pair, float]:
    """Return the pairs of the proposals that rest on an estimate or were put off, each with its likelihood."""
    pairs = {claim.pair: _ASKED for claim in findings.claims if claim.relation is Relation.UNDETERMINED}
    for proposal in findings.proposals:
        is_put_off = findings.ledger.status(proposal).answer is Answer.DEFER
        if proposal.action is Action.DEFER or proposal.kind == "overlap" or is_put_off:
            whole = combinations(proposal.skills, 2) if proposal.kind == "possible-overlap" else ()
            for a, b in (*proposal.rests_on, *whole):
                edge = findings.between(a, b)
                if is_put_off or not (edge and edge.claim.relation in COPIES and not edge.claim.review):
                    pairs[a, b] = max(_ASKED, edge.claim.same_job if edge else 0)
    return pairs


def candidate_pairs(findings: VerifiedAnalysis, picked: Iterable[Pair]) -> dict[Pair, float]:
    """Return the asked pairs, the reviewer's picks, and every other pair that might do one job."""
    pairs = {(a, b): likelihood for a, b, likelihood in findings.analysis.job_candidates}
    pairs |= {claim.pair: claim.same_job for claim in findings.claims if claim.review} | asked_pairs(findings)
    for pair in picked:
        if findings.relation(*pair) not in COPIES:
            pairs[pair] = max(_PICKED, pairs.get(pair, 0))
    return pairs


def pair_packets(findings: VerifiedAnalysis, pairs: dict[Pair, float]) -> Iterator[Packet | Problem]:
    """The likeliest first. Identical copies of a pair are asked about once, and what the owner has settled never."""
    seen = {
        pair_topic(pair, findings).key
        for proposal in findings.proposals
        if findings.ledger.status(proposal).answer in {Answer.ACCEPT, Answer.REJECT}
        for pair in proposal.rests_on
    }
    shown = cache(lambda skill: _unchanged(skill, findings))
    for pair in sorted(pairs, key=lambda pair: (-pairs[pair], pair)):
        topic = pair_topic(pair, findings)
        if topic.key not in seen and findings.relation(*pair) is not Relation.IDENTICAL:
            seen.add(topic.key)
            yield _packet(topic, findings, shown)


def _unchanged(skill_id: str, findings: VerifiedAnalysis) -> Skill | None:
    record = findings.skills[skill_id]
    skill = Skill.of_entry(from_text(record.path), record.entry)
    return None if changed_on_disk([record], findings.manifest.scope) or record.entry not in skill.texts else skill


def _packet(topic: Topic, findings: VerifiedAnalysis, shown: Callable[[str], Skill | None]) -> Packet | Problem:
    """It leaves out what the audit made of the pair, so that the opinion is a second one."""
    records = {word: findings.skills[side.name] for word, side in topic.sides.items()}
    sources = []
    for word, record in records.items():
        if (skill := shown(record.id)) is None:
            message = f"{topic.title} were not sent: {record.id} is not on the disk as the run saw it. Audit again."
            return Problem(path=record.path, code="reviewer-source-changed", message=message)
        sources.append(ShownFile(word, skill, record.entry, focus=(1, skill.entry.body_line)))
    skills = {
        word: {"name": plain(member.name, 100), "files": first_few([file.path for file in member.files], _MOST_NAMES)}
        for word, member in records.items()
    }
    return Packet(topic, (_RELATION,), tuple(sources), {"skills": skills}, room=_FIRST_LOOK)
