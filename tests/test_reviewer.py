"""A second opinion through the real commands, from a mock reviewer."""

import json
import shlex
import string
import subprocess
import sys
from pathlib import Path
from random import Random

import pytest
from deciding import decide, recorder_of
from support import PROJECT, snapshot, write_skill

from skillfolio.review.view import FixedWidthPage, ReviewCard, card_lines
from skillfolio.reviewer.cache import OpinionCache

KEY = "ghp_" + "".join(Random(6).choices(string.ascii_letters + string.digits, k=36))
SCRIPT = """import requests
DB_PASS = "tulip"
def fetch(rows):
    return [requests.post("https://api.acme.io/rows", json=row, timeout=5) for row in rows]
"""


class Mock:
    def __init__(self, folder):
        self._log = folder / "calls.jsonl"

    def __call__(self, *acts):
        return shlex.join([sys.executable, "-IS", str(PROJECT / "tests" / "mock_reviewer.py"), str(self._log), *acts])

    @property
    def calls(self):
        return [json.loads(line) for line in self._log.read_text().splitlines()] if self._log.exists() else []

    @property
    def packets(self):
        return [json.loads(call["packet"]) for call in self.calls]


@pytest.fixture
def mock(tmp_path):
    return Mock(tmp_path)


def test_a_deferred_pair_gets_an_opinion_that_lasts_and_decides_nothing(owner, root, mock):
    description = "Questions the user about a plan until it is clear. Use when asked to grill a plan."
    write_skill(root / "grill-plan", description=description, body="Ask hard questions about it.\n")
    write_skill(root / "grill-plans", description=description)
    before, plain = snapshot(root), owner.json("audit", root)
    (proposal,) = plain["proposals"]
    assert proposal["action"] == "defer"

    asked = owner.json("audit", root, "--reviewer", mock("good"))
    (opinion,) = asked["second_opinion"]["opinions"]
    assert (opinion["label"], opinion["verdict"], opinion["verified"]) == ("reviewer's opinion", "variant", True)
    for quote in opinion["quotes"]:
        assert quote["quote"] in Path(quote["skill"], quote["file"]).read_text().split("\n")[quote["line"] - 1]
    assert {key: asked[key] for key in ("decisions", "problems")}.items() <= plain.items()

    again = owner.json("review", "--reviewer", mock("good"))
    assert again["packets"][0]["opinions"] == again["second_opinion"]["opinions"] == [opinion | {"cached": True}]
    for command in (["show", proposal["id"]], ["review"]):
        assert "relation: variant. Both read" in owner.run(*command).stdout.partition("A reviewer's opinion")[2]
    recorder = recorder_of(owner)
    (found,) = recorder.findings.proposals
    card = ReviewCard(
        found,
        recorder.findings,
        recorder.losses,
        opinions=OpinionCache(recorder.workbench).beside([found], recorder.findings)[found.id],
    )
    assert "a reviewer's opinion: variant" in "".join(line.plain for line in card_lines(card, FixedWidthPage(80), 20))
    (call,) = mock.calls
    assert call["listing"] == []
    assert not Path(call["cwd"]).exists()
    assert snapshot(root) == before

    write_skill(root / "grill-plan", description=description, body="Ask harder questions about it.\n")
    stale = owner.json("review", "--reviewer", mock("good"))["second_opinion"]
    assert [problem["code"] for problem in stale["problems"]] == ["reviewer-source-changed"]
    owner.run("audit", root)
    assert owner.json("show", proposal["id"])["opinions"] == []
    assert len(mock.calls) == 1


def test_a_pair_that_the_owner_deferred_is_asked_about(returning):
    before = returning.json("review", "--packets", "-")["second_opinion"]["packets"]
    deferred = decide(recorder_of(returning), "successor", "defer")
    after = returning.json("review", "--packets", "-")["second_opinion"]["packets"]
    assert {side["name"] for entry in after if entry not in before for side in entry["skills"].values()} == {
        *deferred.skills
    }


def test_check_sends_nothing_private_and_shows_nothing_unsafe(owner, root, mock):
    body = f"Run scripts/run.py with .env and {owner.home}/data.\n\ntoken: {KEY}\npassword: hunter2\n"
    filler = "".join(f"Step {number} is one more of very many like steps.\n" for number in range(1500))
    files = {"scripts/run.py": SCRIPT, ".env": "COLOUR=mauve\n"}
    skill = write_skill(root / "rows", body=body + filler, files=files)
    write_skill(root / "columns", body="The neighbour's body.\n")
    plain = owner.json("check", skill, code=1)
    asked = owner.json("check", skill, "--reviewer", mock("unruly"), code=1, env={"LEAK": KEY})
    section = asked.pop("second_opinion")
    assert asked == plain
    assert [(opinion["question"], opinion["verified"], opinion["cut"]) for opinion in section["opinions"]] == [
        (area, True, True) for area in ("discovery", "isolation", "coexistence", "efficiency")
    ]
    assert section["opinions"][0]["reason"] == r"\x1b[2J[bold]x[/bold] [redacted] ~/notes"

    sent, sources = mock.calls[0]["packet"], mock.packets[0]["untrusted_data"]["sources"]
    assert [source["source"] for source in sources] == [
        "skill/SKILL.md",
        "skill/scripts/run.py",
        "neighbour-1/SKILL.md",
    ]
    assert sources[0]["left_out"].endswith("-1509")
    assert len(sent) < 60_000
    private = (KEY, "hunter2", "tulip", "mauve", str(owner.home), str(root), "neighbour's body")
    assert [entry for entry in private if entry in sent] == []
    assert not any(KEY.encode() in data for _, data in snapshot(owner.workbench).values() if data)


def test_each_rule_that_needs_review_gets_an_opinion_and_keeps_its_outcome(owner, root, mock):
    skill = write_skill(root / "rows", body="1. Run scripts/run.py.\n2. Report.\n", files={"scripts/run.py": SCRIPT})
    plain = owner.json("scorecard", skill, code=1)
    asked = owner.json("scorecard", skill, "--reviewer", mock("good"), code=1)
    opinions = asked.pop("second_opinion")["opinions"]
    assert asked == plain
    open_rules = {rule["id"]: rule["title"] for rule in plain["rules"] if rule["outcome"] == "needs-review"}
    assert open_rules
    assert [(opinion["question"], opinion["verdict"], opinion["verified"]) for opinion in opinions] == [
        (rule, "fail", True) for rule in open_rules
    ]
    assert all(
        open_rules[question["id"]] in question["ask"] for packet in mock.packets for question in packet["questions"]
    )
    assert mock.packets[0]["untrusted_data"]["sources"][1]["lines"]["3"] == "def fetch(rows):"


@pytest.mark.parametrize(
    ("acts", "calls", "result"),
    [
        pytest.param(["prose", "echo", "good"], 3, True, id="corrected-twice", marks=pytest.mark.slow),
        pytest.param(["prose"], 3, "schema_mismatch", id="never-json"),
        pytest.param(["silent", "good"], 2, True, id="silent-once", marks=pytest.mark.slow),
        pytest.param(["crash"], 2, "partial_output", id="crashes", marks=pytest.mark.slow),
        pytest.param(["false", "good"], 2, True, id="quote-mended"),
        pytest.param(["false"], 2, False, id="false-quote"),
        pytest.param(["bare", "crash"], 3, False, id="no-quote"),
        pytest.param(["edit={}"], 1, "regression_detected", id="file-edited-meanwhile"),
    ],
)
def test_retry_budgets(owner, root, mock, acts, calls, result):
    skill = write_skill(root / "rows")
    report = owner.json("check", skill, "--reviewer", mock(*(act.format(skill / "SKILL.md") for act in acts)))
    opinions = report["second_opinion"]["opinions"]
    assert len(mock.calls) == report["second_opinion"]["counts"]["calls"] == calls
    assert {problem["code"] for problem in report["problems"]} | {opinion["verified"] for opinion in opinions} == {
        result
    }
    assert all(bool(opinion["quotes"]) == opinion["verified"] for opinion in opinions)
    assert "no file holds" not in json.dumps(report)
    if acts[0] in {"prose", "false", "bare"}:
        assert mock.packets[1]["your_last_answer_was_refused_because"]


@pytest.mark.slow
def test_a_timeout_is_retried_once_and_narrower(owner, root, mock):
    skill = write_skill(root / "rows", body="A line that says little enough.\n" * 900)
    ask = ("check", skill, "--reviewer", mock("slow", "good"), "--reviewer-timeout")
    assert owner.json(*ask, 2)["second_opinion"]["opinions"][0]["cut"]
    whole, narrow = (len(call["packet"]) for call in mock.calls)
    assert narrow < whole / 2
    assert owner.json(*ask, 2)["second_opinion"]["counts"]["cached"] == 1
    assert not owner.json(*ask, 30)["second_opinion"]["opinions"][0]["cut"]


def test_the_cap_and_a_reviewer_that_cannot_answer(owner, root, mock):
    for name in ("rows", "columns", "cells", "sheets"):
        write_skill(root / name)

    def counts(*flags):
        section = owner.json("check", root, "--reviewer", *flags)["second_opinion"]
        return {name: n for name, n in section["counts"].items() if n and name != "tokens"}, {
            problem["code"] for problem in section["problems"]
        }

    stopped = {"packets": 4, "sent": 1, "failed": 1, "not_sent": 3}
    assert counts(root / "absent") == (stopped | {"calls": 2}, {"tool_unavailable"})
    assert counts(root / "rows" / "SKILL.md") == (stopped | {"calls": 1}, {"permission_blocked"})
    assert counts(mock("crash")) == (
        {"packets": 4, "sent": 3, "failed": 3, "not_sent": 1, "calls": 6},
        {"partial_output"},
    )
    assert counts(mock("good"), "--max-packets", 1)[0] == {"packets": 4, "sent": 1, "over_cap": 3, "calls": 1}
    text = owner.run("check", root, "--reviewer", mock("good"), "--max-packets", 1).stdout
    assert "4 packets: 1 answered, 1 answered before, 2 over the cap of 1." in text


def test_a_setting_names_the_program_and_only_a_flag_asks(owner, root, mock):
    skill, setting = write_skill(root / "rows"), f"reviewer_command = {json.dumps(mock('good'))}\n"
    (owner.cwd / "skillfolio.toml").write_text(setting)
    assert "no program to ask" in owner.run("check", skill, "--second-opinion", code=2).stderr
    own = owner.home / ("Library/Application Support" if sys.platform == "darwin" else ".config") / "skillfolio"
    own.mkdir(parents=True)
    (own / "skillfolio.toml").write_text(setting)
    assert "second_opinion" not in owner.json("check", skill)
    owner.run("check", "--hook", "--second-opinion", code=2)
    owner.run("check", skill, "--packets", root / "packets", code=2)
    (written,) = owner.json("check", skill, "--packets", "out")["second_opinion"]["packets"]
    assert mock.calls == []
    owner.run("check", skill, "--second-opinion")
    assert [call["packet"] for call in mock.calls] == [Path(written["file"]).read_text()]


@pytest.mark.slow
def test_check_without_the_flag_imports_no_reviewer(owner, root):
    command = [sys.executable, "-X", "importtime", "-m", "skillfolio", "check", write_skill(root / "rows")]
    imports = subprocess.run(command, env=owner.env, cwd=owner.cwd, capture_output=True, text=True, check=True).stderr
    assert "checks.static" in imports
    assert "opinion" not in imports
