"""A reviewer's opinions as JSON."""

from collections.abc import Iterable

import orjson

from skillfolio.contracts.base import Json
from skillfolio.opinions.opinion import Consultation, Drawn, Opinion, Topic, View

LABEL = "reviewer's opinion"
NOTE = "A reviewer's opinion decides nothing. Verified quotes show that it is grounded, not that it is right."
_COUNTS = ("packets", "cached", "sent", "over_cap", "not_sent", "failed", "calls")


def _about(topic: Topic) -> Json:
    return {"kind": topic.kind, "skills": {word: side._asdict() for word, side in topic.sides.items()}}


def _view(view: View, opinion: Opinion) -> Json:
    topic, reply, cached = opinion
    return {
        "label": LABEL,
        "reviewer": reply.reviewer,
        "packet": reply.packet,
        **_about(topic),
        "question": view.question,
        "verdict": view.verdict,
        "reason": view.reason,
        "suggestion": view.suggestion or None,
        "verified": view.verified,
        "unverified_because": view.unverified_because or None,
        "quotes": [
            {"skill": topic.sides[one.side].path, "file": one.file, "line": one.line, "quote": one.text}
            for one in view.quotes
        ],
        "cut": reply.cut,
        "cached": cached,
    }


def opinions_json(opinions: Iterable[Opinion]) -> list[Json]:
    return [_view(view, opinion) for opinion in opinions for view in opinion.reply.views]


def _packet(drawn: Drawn) -> Json:
    content = None if drawn.file else orjson.loads(drawn.text)
    return {"id": drawn.id, **_about(drawn.topic), "file": drawn.file, "content": content}


def with_second_opinion(document: Json, result: Consultation) -> Json:
    """The command's own document, to which only this key and some problems are added."""
    section = {
        "reviewer": result.reviewer,
        "note": NOTE,
        "cap": result.cap,
        "counts": {name: getattr(result, name) for name in _COUNTS},
        "opinions": opinions_json(result.opinions),
        "packets": [*map(_packet, result.drawn)],
        "problems": result.problems,
    }
    problems = {"problems": [*document["problems"], *result.problems]} if "problems" in document else {}
    return document | problems | {"second_opinion": section}
