"""The ratings that `rate` leaves undetermined: their packets, and the collection with the answers filled in."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from skillfolio.checks.ratings.collection import Collection, Rated
from skillfolio.checks.ratings.rating import (
    UNDETERMINED,
    Cap,
    Composability,
    Determinism,
    Evidence,
    Level,
    Rating,
    Visibility,
)
from skillfolio.contracts.opinions import Assessment, Opinion, Side, Topic
from skillfolio.contracts.paths import to_text
from skillfolio.reviewer.packet import Packet, Question, ShownFile, entry_key, first_few, plain
from skillfolio.skill.discovery import Found
from skillfolio.skill.model import Skill

_MOST_NAMES = 40
_SCALES: dict[str, dict[Level, str]] = {
    # Only these two are ever left open.
    "visibility": {
        Visibility.GOOD: "Its steps, what it takes and what it gives are all stated, if only in prose.",
        Visibility.MODERATE: "Its purpose is clear, but a reader must guess its input or its result.",
    },
    "determinism": {
        Determinism.DETERMINISTIC: "Fixed commands or rules do all the work.",
        Determinism.MOSTLY: "They do the work, but the model rewords or chooses, or outside state changes.",
        Determinism.MIXED: "The model judges, writes or builds, beside commands or within a set format.",
        Determinism.NON: "The model's judgment alone makes the result.",
    },
    "composability": {
        Composability.HIGH: "Machine-readable output, no human input, no outside tool, and safe to repeat.",
        Composability.MODERATE: "Its result can be passed on, but one of the conditions for high is not met.",
        Composability.LOW: "Every run waits for approval, or it is guidance with no defined result.",
    },
}
_RULED_OUT: dict[Cap | None, set[Level]] = {
    Cap.SYNTHESIZED_PROSE: {Determinism.DETERMINISTIC, Determinism.MOSTLY},
    Cap.WAITS_FOR_APPROVAL: {Composability.HIGH},
}


def _levels(scale: str, rating: Rating) -> dict[str, Level]:
    """Return by verdict the levels that the rating's cap allows."""
    allowed = (level for level in _SCALES[scale] if level not in _RULED_OUT.get(rating.cap, ()))
    return {level.lower().replace(" ", "-"): level for level in allowed}


def _question(scale: str, rating: Rating) -> Question:
    verdicts = {verdict: _SCALES[scale][level] for verdict, level in _levels(scale, rating).items()}
    ask = f"Rate the skill's {scale}. A static reading could not: {rating.rationale}"
    return Question(scale, ask, verdicts | {"unsure": "The lines shown do not settle it."}, ("skill",))


def rating_packets(collection: Collection, found: Mapping[str, Found]) -> Iterator[Packet]:
    for rated in collection.skills:
        if questions := [_question(*entry) for entry in rated.ratings.items() if entry[1].level == UNDETERMINED]:
            skill = Skill(found[rated.folder])
            topic = Topic(
                "rating", rated.name, {"skill": Side(rated.name, to_text(rated.folder))}, entry_key("rating", skill)
            )
            facts = {"name": plain(rated.name, 100), "files": first_few(sorted(skill.paths), _MOST_NAMES)}
            yield Packet(topic, tuple(questions), (ShownFile("skill", skill, skill.entry_name),), facts)


def settled(collection: Collection, opinions: Iterable[Opinion]) -> Collection:
    replies = {opinion.topic.sides["skill"].path: opinion.reply for opinion in opinions}

    def with_answers(rated: Rated) -> Rated:
        if (reply := replies.get(to_text(rated.folder))) is None:
            return rated
        answered = {view.question: _rating(rated.ratings[view.question], view, reply.reviewer) for view in reply.views}
        return rated._replace(ratings=rated.ratings | answered)

    return replace(collection, skills=tuple(map(with_answers, collection.skills)))


def _rating(open_rating: Rating, view: Assessment, reviewer: str) -> Rating:
    if not view.verified or (level := _levels(view.question, open_rating).get(view.verdict)) is None:
        return open_rating
    evidence = tuple(Evidence("the reviewer's quote", quote.file, quote.line, quote.text) for quote in view.quotes)
    # The report prints a rationale as it is, so the reviewer's own words stay in its opinion.
    rationale = f"Rated by the reviewer {reviewer}. {_SCALES[view.question][level]}"
    return Rating(level, rationale, evidence, open_rating.cap)
