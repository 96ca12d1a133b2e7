"""Ask the reviewer which skill of a list it would use for each request."""

import re
from collections.abc import Sequence

from skillfolio.contracts.hashing import digest
from skillfolio.contracts.opinions import Topic
from skillfolio.reviewer.consulting import Consulting
from skillfolio.reviewer.packet import Packet, Question, list_line, plain

_REQUESTS_A_PACKET = 50
_LONGEST_DESCRIPTION, _LONGEST_REQUEST = 1536, 1000
_PICKS = Question(
    "picks",
    "`skills` is the list of skills that you have, and each line of `requests` is a user's message in a new "
    "conversation. Do not carry them out. Which skill would you load for each? In `text`, give a line for every "
    "request: its line number, a colon, and the skill's line number, or 0 for no skill.",
    {"picked": "`text` holds the picks.", "unsure": "The list cannot be read."},
)
_PICK = re.compile(r"^\D*?(\d{1,6})\D+(\d{1,6})", re.MULTILINE)


def picks(consulting: Consulting, skills: Sequence[tuple[str, str]], prompts: Sequence[str]) -> dict[str, int | None]:
    """Return by request the index of the chosen name and description, or None. An unanswered request is left out."""
    listing = [list_line(name, description, _LONGEST_DESCRIPTION) for name, description in skills]
    places: dict[int, int | None] = {0: None} | {at + 1: at for at in range(len(skills))}
    unique, packets, asked = list(dict.fromkeys(prompts)), [], {}
    for start in range(0, len(unique), _REQUESTS_A_PACKET):
        batch = unique[start : start + _REQUESTS_A_PACKET]
        topic = Topic("route", "Requests", {}, digest([listing, batch]))
        lists = {"skills": listing, "requests": [plain(prompt, _LONGEST_REQUEST) for prompt in batch]}
        packets.append(Packet(topic, (_PICKS,), (), {}, lists=lists))
        asked[topic.key] = dict(enumerate(batch, 1))
    return {
        asked[topic.key][int(request)]: places[int(skill)]
        for topic, reply, _ in consulting.on(packets)
        for request, skill in _PICK.findall(reply.views[0].text)
        if int(request) in asked[topic.key] and int(skill) in places
    }
