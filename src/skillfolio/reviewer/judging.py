"""The reviewer's part in an audit: it picks pairs from the list of skills, and its answers become judgments."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import combinations

from skillfolio.contracts.decisions import Pair
from skillfolio.contracts.hashing import digest
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.judgments import PairReview, QuotedLine
from skillfolio.contracts.opinions import Opinion, Topic
from skillfolio.contracts.relations import Relation
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.reviewer.consulting import Consulting
from skillfolio.reviewer.packet import Packet, Question, list_line
from skillfolio.text.display import counted

# A list holds two blocks, and every two blocks share a list.
_BLOCK = 250
_FEWEST_LISTED = 3
_DESCRIPTION = 200
_LARGEST_GROUP = 12
_GROUPS = Question(
    "groups",
    "Each line of `skills` is a skill's name and the start of its description. Find the skills that may do the same "
    "job, so that most requests for one would suit the other, whatever their language or wording. In `text`, give one "
    f"group a line, as 2 to {_LARGEST_GROUP} line numbers with spaces between them. Each pair is read in full later.",
    {"some": "There are such groups.", "none": "There are none."},
)


def skill_lists(findings: VerifiedAnalysis) -> Iterator[tuple[Packet, Sequence[SkillRecord]]]:
    """Yield each list packet with the skills on its lines. The first of identical copies stands for all."""
    firsts = (skill for skill in findings.analysis.sources if findings.copies.get(skill, (skill,))[0] == skill)
    skills = sorted(map(findings.skills.__getitem__, firsts), key=lambda skill: (skill.name, skill.hash))
    if len(skills) < _FEWEST_LISTED:
        return
    blocks = [skills[start : start + _BLOCK] for start in range(0, len(skills), _BLOCK)]
    for listed in (first + second for first, second in combinations(blocks, 2)) if blocks[1:] else blocks:
        lines = [list_line(skill.name, skill.description, _DESCRIPTION) for skill in listed]
        topic = Topic("list", f"A list of {counted(len(lines), 'skill')}", {}, digest(lines))
        yield Packet(topic, (_GROUPS,), (), {}, lists={"skills": lines}), listed


def picked_pairs(findings: VerifiedAnalysis, consulting: Consulting) -> Iterator[Pair]:
    """Lists are large, so they get a tenth of the cap. A pick that names no line of its list is dropped."""
    lists = list(skill_lists(findings))
    listed = {packet.topic.key: skills for packet, skills in lists}
    for topic, reply, _ in consulting.on((packet for packet, _ in lists), most=(consulting.cap + 8) // 10):
        ids = {str(number): skill.id for number, skill in enumerate(listed[topic.key], 1)}
        for line in reply.views[0].text.splitlines():
            group = [*dict.fromkeys(ids[number] for number in re.findall(r"\d+", line) if number in ids)]
            yield from combinations(sorted(group[:_LARGEST_GROUP]), 2)


def reviews_of(opinions: Iterable[Opinion], findings: VerifiedAnalysis) -> Iterator[PairReview]:
    """Yield the answers on pairs that name a relation and whose quotes hold."""
    for topic, reply, _ in opinions:
        view = reply.views[0]
        if topic.kind == "pair" and view.verified and view.verdict != Relation.UNDETERMINED:
            hashes = {word: findings.skills[side.name].hash for word, side in topic.sides.items()}
            yield PairReview(
                hashes=(hashes["A"], hashes["B"]),
                reviewer=reply.reviewer,
                relation=Relation(view.verdict),
                reason=view.reason,
                quotes=tuple(QuotedLine(hashes[quote.side], quote.line, quote.text) for quote in view.quotes),
            )
