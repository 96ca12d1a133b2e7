"""One home, audited three times: with usage, with more usage, and without."""

import json
from types import SimpleNamespace

import pytest
from portfolios import fork
from runs import artifact_path, by_stage, copy_examples
from support import Owner
from usage_logs import DAY, claude_said, claude_used, codex_injected, copilot_used, gemini_used, qwen_typed, write_log

PRIVATE = "zanzibar-divorce-settlement"
TDD = ("tdd-workflow", "test-driven-development")


def skill(report, name):
    return next(skill for skill in report["skills"] if skill["path"].endswith(f"/{name}"))


def proposal(report, name):
    return next(proposal for proposal in report["proposals"] if skill(report, name)["id"] in proposal["skills"])


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    owner = Owner(tmp_path_factory.mktemp("usage"))
    home, wiki = owner.home, owner.cwd.with_name("wiki")
    claude = copy_examples(home / ".claude/skills", *TDD, "release-notes", "release-notes-v2", "csv-cleanup")
    fork("code-review", claude / "code-review")
    hidden = ("name: code-review\n", "name: code-review\ndisable-model-invocation: true\n")
    fork("code-review", claude / "code-review.backup", hidden)
    copy_examples(home / ".agents/skills", "commit-messages")
    copy_examples(home / ".gemini/skills", "commit-messages.backup-20260101")
    # One job in other words, for two agents that never meet.
    copy_examples(home / ".kimi-code/skills", TDD[0])
    copy_examples(home / ".qwen/skills", "sprint-summary")
    log = write_log(
        home / ".claude/projects/-app/s.jsonl",
        claude_said(PRIVATE, "2026-11-01"),
        claude_said(f"<command-name>/{PRIVATE}</command-name>"),
        claude_used(PRIVATE),
        f'{{"torn": "{PRIVATE}',
        *[claude_used(TDD[0], args=PRIVATE), claude_used("release-notes")] * 4,
    )
    write_log(home / ".codex/sessions/rollout-1.jsonl", codex_injected(PRIVATE, f"/{PRIVATE}/SKILL.md"))
    write_log(home / ".gemini/tmp/app/chats/session-1.jsonl", gemini_used(PRIVATE))
    write_log(home / ".copilot/session-state/s/events.jsonl", copilot_used("commit-messages", content=PRIVATE))
    write_log(home / ".qwen/projects/-app/chats/s.jsonl", qwen_typed(f"/sprint-summary {PRIVATE}"))
    first = owner.json("audit", "--usage", "--wiki", wiki)
    write_log(log, *[claude_used(TDD[1], "2026-11-12")] * 20)
    screen = owner.run("audit", "--usage").stdout
    second = json.loads(max((owner.workbench / "runs").iterdir()).joinpath("run.json").read_text())
    shown = owner.run("show", proposal(first, TDD[1])["id"]).stdout
    plain = owner.json("audit")
    return SimpleNamespace(owner=owner, wiki=wiki, first=first, screen=screen, second=second, shown=shown, plain=plain)


def test_counts_come_with_their_window_and_no_data_is_not_zero(story):
    report = story.first
    assert report["usage"]["windows"]["claude-code"] == {"first": "2026-11-01", "last": DAY}
    used, unused, unseen = (
        skill(report, entry) for entry in ("release-notes", "csv-cleanup", f".kimi-code/skills/{TDD[0]}")
    )
    assert (used["usage"]["count"], used["usage"]["last"], unused["usage"]["count"]) == (4, DAY, 0)
    assert unseen["usage"] is None
    assert ["how often it is used" in entry["maturity"]["unavailable"] for entry in (unused, unseen)] == [False, True]
    assert skill(report, "commit-messages")["usage"]["agents"]["kimi"] is None
    assert [(problem["code"], problem["line"]) for problem in report["problems"]] == [("log-line-broken", 4)]
    assert report["status"] == "accepted"


def test_a_private_prompt_is_found_nowhere(story):
    files = [path for folder in (story.owner.workbench, story.wiki) for path in folder.rglob("*") if path.is_file()]
    assert any(path.suffix == ".md" for path in files)
    assert [path for path in files if PRIVATE.encode() in path.read_bytes()] == []
    assert PRIVATE not in json.dumps(story.first) + story.screen + story.shown


def test_usage_picks_the_keeper_of_an_overlap_and_keeps_the_name_of_an_older_copy(story):
    overlap = proposal(story.first, TDD[1])
    assert overlap["keeper"] == f"claude-code-user:{TDD[0]}"
    assert "4 times against 0" in overlap["keeper_because"]
    assert f"Keep {TDD[1]}: it is the one that you use (20 times against 4)" in " ".join(story.shown.split())
    versions = proposal(story.first, "release-notes")
    old, new = (skill(story.first, name)["id"] for name in ("release-notes", "release-notes-v2"))
    assert (versions["keeper"], versions["text_from"]) == (old, new)


def test_usage_ranks_proposals_and_makes_none(story):
    assert {proposal["id"] for proposal in story.first["proposals"]} == {
        proposal["id"] for proposal in story.plain["proposals"]
    }
    backup, unused = (
        proposal(story.first, name)["gain"] / proposal(story.plain, name)["gain"]
        for name in ("code-review.backup", "release-notes")
    )
    assert (backup, unused) == pytest.approx((1.5, 1.5), abs=0.01)


def test_new_usage_redoes_only_the_proposals(story):
    assert [stage["name"] for stage in story.second["stages"] if stage["pid"] is None] == ["similarity"]
    assert [line for line in story.screen.splitlines() if line.startswith("Usage:")] == [story.screen.splitlines()[1]]
    assert "5 used" in story.screen
    assert "claude-code 2026-11-01 to 2026-11-12" in story.screen
    assert "20 uses, last on 2026-11-12" in story.shown


def test_a_run_without_the_flag_shows_no_usage(story):
    assert by_stage(story.plain, "pid")["similarity"] is None
    assert (story.plain["usage"], story.plain["problems"]) == (None, [])
    assert all(skill["usage"] is None for skill in story.plain["skills"])
    assert all("how often it is used" in skill["maturity"]["unavailable"] for skill in story.plain["skills"])
    assert "that you use" not in json.dumps(story.plain)


def test_verify_holds_and_covers_the_usage(story):
    owner, run = story.owner, story.second["id"]
    assert owner.json("verify", run)["valid"]
    record = owner.workbench / "runs" / run / "run.json"
    other = artifact_path(owner, story.first["run"], "usage").stem
    record.write_text(record.read_text().replace(story.second["artifacts"]["usage"], other))
    assert [fault["about"] for fault in owner.json("verify", run, code=1)["faults"]] == [["usage"]]


def test_a_saving_is_stated_for_each_agent(story):
    backup = proposal(story.plain, "commit-messages.backup-20260101")
    # Gemini lists only one of two skills with one name.
    assert (backup["tokens_saved"], backup["savings"]["gemini"], backup["savings"]["codex"]) == (0, 0, 0)
    unlisted = proposal(story.plain, "code-review.backup")
    assert (unlisted["tokens_saved"], unlisted["savings"]) == (0, {"claude-code": 0})
    assert "tokens per prompt in claude-code." in " ".join(story.shown.split())


def test_an_overlap_is_proposed_for_the_agent_that_loads_both(story):
    [colliding] = (proposal for proposal in story.plain["proposals"] if proposal["kind"] == "overlap")
    assert {skill.partition(":")[0] for skill in colliding["skills"]} == {"claude-code-user"}


def test_providers_counts_for_each_agent(story):
    report, screen = story.owner.json("providers", "--usage"), story.owner.run("providers", "--usage").stdout
    counts = {
        agent["name"]: skill["usage"] and skill["usage"]["count"]
        for agent in report["providers"]
        for skill in agent["skills"]
        if skill["name"] == "commit-messages"
    }
    assert [counts[agent] for agent in ("github-copilot", "codex", "kimi")] == [1, 0, None]
    assert [problem["code"] for problem in report["problems"]] == ["log-line-broken"]
    assert f"{TDD[1]}: 20 uses, last on 2026-11-12" in screen
    assert PRIVATE not in json.dumps(report) + screen
