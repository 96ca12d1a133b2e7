"""A reviewer's opinions as JSON."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import orjson
from pydantic import Field

from skillfolio.contracts.base import Json
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.packets import PacketKind
from skillfolio.output.models import JsonModel

# A command that asks no reviewer does not need these.
if TYPE_CHECKING:
    from skillfolio.contracts.opinions import Assessment, Consultation, Drawn, Opinion

LABEL = "reviewer's opinion"
NOTE = "A reviewer's opinion decides nothing. Verified quotes show that it is grounded, not that it is right."
IF_ASKED = "Present only with --reviewer, --second-opinion or --packets."


class SideJson(JsonModel):
    name: str = Field(description="The skill's id in an audit, else its name.")
    path: str


class QuoteJson(JsonModel):
    skill: str
    file: str
    line: int
    quote: str


class OpinionJson(JsonModel):
    label: str = LABEL
    reviewer: str
    packet: str
    kind: PacketKind
    skills: dict[str, SideJson] = Field(description="By the word that the packet calls each skill.")
    question: str
    verdict: str
    reason: str
    suggestion: str | None
    verified: bool = Field(description="Whether its quotes match the files.")
    unverified_because: str | None
    quotes: list[QuoteJson]
    cut: bool = Field(description="Whether the packet left lines or files out.")
    cached: bool


class ReviewerPacketJson(JsonModel):
    id: str
    kind: PacketKind
    skills: dict[str, SideJson]
    file: str | None
    content: Json | None = Field(description="The packet itself, unless it was written to `file`.")


class ReviewerCountsJson(JsonModel):
    packets: int
    cached: int
    sent: int
    over_cap: int
    not_sent: int
    failed: int = Field(description="Of those that were sent.")
    calls: int
    tokens: int = Field(description="An estimate of what was sent, retries included, at four bytes a token.")


class SecondOpinionJson(JsonModel):
    reviewer: str | None
    note: str = NOTE
    cap: int | None = Field(description="The most packets that may be sent.")
    counts: ReviewerCountsJson
    opinions: list[OpinionJson]
    packets: list[ReviewerPacketJson]
    problems: list[Problem]


def second_opinion_json(result: "Consultation | None") -> SecondOpinionJson | None:
    if result is None:
        return None
    packets = [_packet(drawn) for drawn in result.drawn]
    return SecondOpinionJson.of(result, counts=result, opinions=opinions_json(result.opinions), packets=packets)


def opinions_json(opinions: Iterable["Opinion"]) -> list[OpinionJson]:
    return [_opinion(view, opinion) for opinion in opinions if opinion.topic.sides for view in opinion.reply.views]


def _opinion(view: "Assessment", opinion: "Opinion") -> OpinionJson:
    topic, reply, cached = opinion
    return OpinionJson.of(
        view,
        reviewer=reply.reviewer,
        packet=reply.packet,
        kind=topic.kind,
        skills=topic.sides,
        suggestion=view.suggestion or None,
        unverified_because=view.unverified_because or None,
        quotes=[QuoteJson.of(quote, skill=topic.sides[quote.side].path, quote=quote.text) for quote in view.quotes],
        cut=reply.cut,
        cached=cached,
    )


def _packet(drawn: "Drawn") -> ReviewerPacketJson:
    content = None if drawn.file else orjson.loads(drawn.text)
    return ReviewerPacketJson.of(drawn, kind=drawn.topic.kind, skills=drawn.topic.sides, content=content)
