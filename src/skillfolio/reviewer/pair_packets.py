"""Packets for the pairs that an audit could not judge, or that the owner put off."""

from collections.abc import Iterator

from skillfolio.contracts.analysis import Edge
from skillfolio.contracts.decisions import Answer
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.opinions import Topic
from skillfolio.contracts.paths import from_text
from skillfolio.contracts.relations import REDUNDANT, Action, Relation
from skillfolio.decisions.members import changed_on_disk
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.reviewer.cache import pair_topic
from skillfolio.reviewer.packet import Packet, Question, ShownFile, first_few, plain
from skillfolio.skill.model import Skill

_MOST_NAMES = 30
_RELATION = Question(
    "relation",
    "How do skills A and B relate? Weigh their triggers, inputs, outputs, steps, tools and risks, and give the first "
    "verdict that holds. Quote both skills. For translation, variant or overlap, quote the body of each, since names "
    "and descriptions never make a duplicate. Suggest whether to keep one of them or both.",
    {
        Relation.TRANSLATION: "The same skill in two human languages.",
        Relation.VARIANT: "Two versions or forks of one skill, which still do one job.",
        Relation.OVERLAP: "Written apart, yet nearly any request for either could go to the other.",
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


def _unsettled(findings: VerifiedAnalysis) -> Iterator[Edge]:
    """The audit's own doubts first. What the owner accepted or rejected is settled."""
    answers = [(proposal, findings.ledger.status(proposal).answer) for proposal in findings.proposals]
    settled = {
        pair for proposal, answer in answers if answer in {Answer.ACCEPT, Answer.REJECT} for pair in proposal.rests_on
    }
    edges = [edge for proposal, _ in answers if proposal.action is Action.DEFER for edge in findings.evidence(proposal)]
    edges += [Edge(*claim.pair, claim) for claim in findings.claims if claim.relation is Relation.UNDETERMINED]
    edges += [edge for proposal, answer in answers if answer is Answer.DEFER for edge in findings.evidence(proposal)]
    return (edge for edge in edges if edge.pair not in settled and edge.claim.relation is not Relation.IDENTICAL)


def pair_packets(findings: VerifiedAnalysis) -> Iterator[Packet | Problem]:
    """Identical copies of a pair are asked about once."""
    seen = set()
    for edge in _unsettled(findings):
        if (topic := pair_topic(edge, findings)).key not in seen:
            seen.add(topic.key)
            yield _packet(topic, findings)


def _packet(topic: Topic, findings: VerifiedAnalysis) -> Packet | Problem:
    """It leaves out what the audit made of the pair, so that the opinion is a second one."""
    records = {word: findings.skills[side.name] for word, side in topic.sides.items()}
    sources = []
    for word, record in records.items():
        skill = Skill.of_entry(from_text(record.path), record.entry)
        if changed_on_disk([record], findings.manifest.scope) or record.entry not in skill.texts:
            message = f"{topic.title} were not sent: {record.id} is not on the disk as the run saw it. Audit again."
            return Problem(path=record.path, code="reviewer-source-changed", message=message)
        sources.append(ShownFile(word, skill, record.entry))
    skills = {
        word: {"name": plain(member.name, 100), "files": first_few([file.path for file in member.files], _MOST_NAMES)}
        for word, member in records.items()
    }
    return Packet(topic, (_RELATION,), tuple(sources), {"skills": skills})
