"""Reading what a reviewer printed, and checking its quotes."""

import json

import pytest

from skillfolio.contracts.opinions import Topic
from skillfolio.reviewer.answers import BadAnswer, Said, checked, read_answers
from skillfolio.reviewer.packet import Packet, Question, ShownFile, plain
from skillfolio.skill.discovery import Found
from skillfolio.skill.model import Skill

QUESTION = Question("relation", "?", {"overlap": "", "shared-worker": ""}, ("A", "B"), frozenset({"overlap"}))
ONE = {"question": "relation", "verdict": "Shared worker", "reason": "It says {so}.", "quotes": []}
ANSWER = json.dumps({"answers": [ONE]})
FENCED = f'Thinking of {{"x": and {{braces}}.\n```json\n{ANSWER}\n```\nThat is all.'
TEXT = "---\nname: café\ndescription: Sorts the day’s orders.\n---\n\n  1. Read  every order first.\n"


@pytest.mark.parametrize(
    "output",
    [
        pytest.param(ANSWER, id="bare"),
        pytest.param(json.dumps(ONE), id="one-answer-alone"),
        pytest.param(FENCED, id="fenced"),
        pytest.param(ANSWER.replace("Shared worker", "overlap") + " No, rather: " + ANSWER, id="last-of-two"),
        pytest.param(json.dumps({"type": "result", "is_error": False, "result": FENCED}), id="result"),
        pytest.param(json.dumps({"result": "", "structured_output": {"answers": [ONE]}}), id="structured"),
        pytest.param(json.dumps([{"choices": [{"message": {"content": ANSWER}}]}]), id="chat"),
        pytest.param('{"type": "start"}\n' + json.dumps({"item": {"text": ANSWER}}) + '\n{"type": "end"}', id="events"),
    ],
)
def test_an_answer_is_found(output):
    assert read_answers(output, [QUESTION])["relation"].verdict == "shared-worker"


@pytest.mark.parametrize(
    ("output", "failure"),
    [
        pytest.param(ANSWER[:-30], "partial_output", id="cut-short"),
        pytest.param('{"is_error": true, "result": "Out of credit"}', "partial_output", id="agent-error"),
        pytest.param('{"answers": []}', "schema_mismatch", id="no-answer"),
        pytest.param('{"answers": 3}', "schema_mismatch", id="wrong-type"),
        pytest.param(ANSWER.replace("Shared worker", "accept"), "schema_mismatch", id="unknown-verdict"),
        pytest.param(ANSWER.replace("{so}", r"\ud800"), "schema_mismatch", id="not-text"),
        pytest.param('{"a":' * 5000, "schema_mismatch", id="endless-nesting"),
    ],
)
def test_what_is_no_answer(output, failure):
    with pytest.raises(BadAnswer) as raised:
        read_answers(output, [QUESTION])
    assert raised.value.failure == failure


@pytest.fixture(scope="module")
def packet(tmp_path_factory):
    folder, sources = tmp_path_factory.mktemp("pair"), []
    for side, data in {"A": TEXT.encode(), "B": TEXT.replace("\n", "\r\n").encode("utf-16")}.items():
        (folder / side).write_bytes(data)
        skill = Skill(Found(str(folder), "SKILL.md", {"SKILL.md": str(folder / side)}, True))
        sources.append(ShownFile(side, skill, "SKILL.md"))
    return Packet(Topic("pair", "", {}, ""), (QUESTION,), tuple(sources), {})


@pytest.mark.parametrize(
    ("source", "line", "quote", "fault"),
    [
        ("B/SKILL.md", 6, "  1. Read  every order first.", ""),
        ("B/SKILL.md", 6, "Read every order", ""),
        ("B/SKILL.md", 5, "Read every order", "quote 2 is not on line 5 of B/SKILL.md"),
        ("B/SKILL.md", 0, "Read every order", "quote 2 is not on line 0 of B/SKILL.md"),
        ("B/SKILL.md", 7, "Read every order", "quote 2 is not on line 7 of B/SKILL.md"),
        ("B/SKILL.md", 6, "Read each order", "quote 2 is not on line 6 of B/SKILL.md"),
        ("B/other.md", 6, "Read every order", "quote 2 names no source of the packet"),
        ("B/SKILL.md", 6, "e", "it quotes nothing under B/"),
        ("B/SKILL.md", 4, "---", "it quotes nothing under B/"),
        ("A/SKILL.md", 6, "order first", "it quotes nothing under B/"),
        ("B/SKILL.md", 3, "the day’s orders", "overlap needs a quote from the body of B"),
    ],
)
def test_quotes_are_verified(packet, source, line, quote, fault):
    quotes = [
        {"source": "A/SKILL.md", "line": 6, "quote": "every order"},
        {"source": source, "line": line, "quote": quote},
    ]
    view = checked(Said(verdict="overlap", reason="So.", quotes=quotes), QUESTION, packet)
    assert (view.unverified_because, len(view.quotes)) == (fault, 0 if fault else 2)


@pytest.mark.parametrize(
    ("line", "sent"),
    [
        ('connect(password="tulip")', 'connect(password="[redacted]")'),
        ("**Password:** tulip7", "**Password:** [redacted]"),
        ("Password: ask the user for it", None),
        ('token = os.environ["TOKEN"]', None),
        ('API_KEY="$API_KEY"', None),
        ("token = oauth2.fetch()", None),
    ],
)
def test_short_passwords_are_masked_and_code_is_not(line, sent):
    assert plain(line, 100) == (sent or line)
