"""`review`, on a real pseudo-terminal."""

import os
import re
import signal

import pytest
from deciding import ledger_of, recorder_of
from terminal import Reviewer, termios
from test_same_job import SEARCHES, write_skills

from skillfolio.review.view import FixedWidthPage, ReviewCard, card_lines


@pytest.fixture
def reviewer(returning, request):
    with Reviewer(returning, getattr(request, "param", "xterm")) as reviewer:
        yield reviewer


def test_a_key_an_answer_and_ctrl_c_loses_nothing(returning, reviewer):
    reviewer.press("a", "Saved: number 1 accepted.")
    reviewer.press("v", "-name: release-notes-v2")
    reviewer.press("qk", "[x] 2 portfolio:release-notes")
    # An arrow's letters and pasted ones are no answers.
    reviewer.press("\x1b[A\x1b[200~a road\x1b[201~nNaïvex\x7f v2\ra", "3 of 7")
    reviewer.press("rbdsr", "6 of 7")
    reviewer.press("\x03", "migrate plan")

    assert reviewer.process.wait(60) == 0
    assert termios.tcgetattr(reviewer.keyboard) == reviewer.mode
    assert b"\x1b[?25h\x1b[?1049l" in reviewer.output
    decisions = ledger_of(returning).decisions
    assert [
        (decision.record.kind, decision.record.decision, decision.standing, decision.keeper) for decision in decisions
    ] == [
        ("backup", "accept", "current", "portfolio:commit-messages"),
        ("successor", "accept", "current", "portfolio:release-notes"),
        ("redirect", "reject", "superseded", None),
        ("redirect", "defer", "current", None),
        ("overlap", "reject", "current", None),
    ]
    assert [decision.record.rationale for decision in decisions[1:3]] == [
        "Naïve v2",
        "Rejected in `skillfolio review`, with no note.",
    ]


def test_a_closed_terminal_ends_the_review_and_loses_nothing(returning, reviewer):
    reviewer.press("r", "2 of 7")
    os.close(reviewer.keyboard)
    assert reviewer.process.wait(60) in {0, 128 + signal.SIGHUP}
    assert [decision.record.decision for decision in ledger_of(returning).decisions] == ["reject"]


@pytest.mark.parametrize("reviewer", ["dumb"], indirect=True)
def test_a_dumb_terminal_takes_the_same_keys_and_a_wrong_guess_is_answered(returning, reviewer):
    assert "Why" not in reviewer.press("y\n", "y is none of the keys")
    reviewer.press("9", "the keepers are 1 to 2")
    reviewer.press("r\n", "2 of 7")
    reviewer.press("\x04", "Saved: 1 rejected.")

    assert reviewer.process.wait(60) == 0
    assert b"\x1b" not in reviewer.output
    assert [decision.record.decision for decision in ledger_of(returning).decisions] == ["reject"]


def test_without_a_terminal_it_prints_the_packets_and_decides_nothing(returning, first_audit):
    printed = returning.run("review", stdin="aaa\n").stdout
    assert re.findall(r"of 7: (p-\w+)", printed) == [
        proposal["id"] for proposal in first_audit.report["proposals"] if proposal["gain"]
    ]
    assert not (returning.workbench / "decisions").exists()


def test_every_card_fits_a_small_screen_and_keeps_its_text_plain(returning):
    recorder = recorder_of(returning)
    findings, marked_up = recorder.findings, "[red]\x1b[2J名 " * 60
    for proposal in findings.open_proposals:
        for shown in (proposal, proposal.model_copy(update=dict.fromkeys(("title", "reason", "advice"), marked_up))):
            lines = card_lines(ReviewCard(shown, findings, recorder.losses), FixedWidthPage(80), 20)
            text = "\n".join(line.plain for line in lines)
            assert len(lines) <= 20
            assert max(line.cell_len for line in lines) <= 80
            assert re.search(r"\nWhy .*\nLost .*\nSaves .*\ntriggers ", text, re.DOTALL)
            assert ("[red]\\x1b[2J" in text) == (shown is not proposal)


def test_a_skill_can_be_left_out_of_a_question(owner):
    write_skills(owner.cwd / "skills", SEARCHES)
    owner.run("audit", "skills")
    with Reviewer(owner) as reviewer:
        card = reviewer.press("3", "[x] 3 skills:quokka")
        assert all(description[:20] in card for description, _ in SEARCHES.values())
        reviewer.press("x", "skills:quokka (left out)")
        reviewer.press("4a", "[y/N]")
        reviewer.press("n\n", "No skill has changed")
        assert reviewer.process.wait(60) == 0
    [decision] = ledger_of(owner).decisions
    assert (decision.keeper, [*decision.replacements]) == (
        "skills:web-lookup",
        ["skills:acme-web-search", "skills:finch-search"],
    )
