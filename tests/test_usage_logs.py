"""The readers, called directly on logs in a home folder of the test's own."""

import json
import os
import tracemalloc

import pytest
from usage_logs import (
    DAY,
    at,
    claude_said,
    claude_used,
    codex_injected,
    codex_item,
    codex_ran,
    codex_said,
    copilot_used,
    gemini_used,
    qwen_typed,
    qwen_used,
    write_log,
)

from skillfolio.contracts.usage import Uses, Window
from skillfolio.providers.config import Machine
from skillfolio.providers.usage import logs
from skillfolio.providers.usage.counting import Owned, count_usage

LOGS = {
    "claude-code": ".claude/projects/-app/s.jsonl",
    "codex": ".codex/sessions/2026/11/10/rollout-1.jsonl",
    "gemini": ".gemini/tmp/app/chats/session-1.jsonl",
    "github-copilot": ".copilot/session-state/s/events.jsonl",
    "qwen": ".qwen/projects/-app/chats/s.jsonl",
}
ENTRY = "~/skills/pdf/SKILL.md"
TYPED = "<command-message>pdf</command-message>\n<command-name>/pdf</command-name>"
TURN = codex_item({"turn_id": "t1"}, "turn_context")


def owned(home, folder, name="pdf", agents=tuple(LOGS), **more):
    return Owned(folder, name, (str(home / folder),), agents, **more)


def count(home, *skills, **environment):
    return count_usage(skills or [owned(home, "skills/pdf")], Machine(home, home, environment))


CASES = {
    "claude-code": {
        "tool": ([claude_used("pdf"), claude_used("pdf"), claude_used("other")], 2),
        "resumed": ([claude_used("pdf", call="c1")] * 2, 1),
        "typed": ([claude_said(TYPED), claude_said([{"type": "text", "text": TYPED}])], 2),
        "quoted": ([claude_said(f"What is {TYPED}?"), claude_said([{"type": "tool_result", "content": TYPED}])], 0),
        "listing": ([{"type": "attachment", "timestamp": at(DAY), "attachment": {"names": ["pdf"]}}], 0),
        "half-a-surrogate": ([claude_used("pdf", args="\ud83d")], 1),
        "odd-types": ([claude_used(["pdf"]), claude_said([7, None]), {"type": [], "timestamp": {}}], 0),
    },
    "codex": {
        "injected": ([codex_injected("pdf", ENTRY)], 1),
        "listing": ([codex_injected("pdf", ENTRY, role="developer")], 0),
        "read": ([codex_ran(cmd=f"pwd && sed -n '1,200p' \"{ENTRY}\"")], 1),
        "argv": ([codex_ran("shell", command=["bash", "-lc", "cat $HOME/skills/pdf/SKILL.md"])], 1),
        "script": ([codex_ran(cmd="cd ~/skills/pdf; python3 -u scripts/fill.py")], 1),
        "code-mode": (
            [codex_item({"type": "custom_tool_call", "name": "exec", "input": f'f({{cmd:"cat {ENTRY}"}})'})],
            1,
        ),
        "not-a-read": ([codex_ran(cmd=f"{verb} {ENTRY}") for verb in ("git add", "cat a >", "sed -i s/a/b/")], 0),
        "once-a-turn": ([codex_said("go"), codex_injected("pdf", ENTRY), codex_ran(cmd=f"cat {ENTRY}")] * 2, 2),
        "forked-turn": ([TURN, codex_said("go"), codex_ran(cmd=f"cat {ENTRY}")] * 2, 1),
        "moved": ([codex_ran(cmd="cat SKILL.md", workdir="~/gone/skills/pdf")], 1),
    },
    "gemini": {
        "rewritten": ([gemini_used("pdf"), gemini_used("pdf"), {"$rewindTo": "m1"}, gemini_used("pdf", "c2")], 2),
        "set": ([{"$set": {"messages": [gemini_used("pdf"), 7]}}], 1),
        "refused": ([gemini_used("pdf", status="cancelled")], 0),
    },
    "github-copilot": {
        "invoked": ([copilot_used("pdf", trigger="user-invoked"), copilot_used("pdf", "skill.invoked_ref")], 2),
        "preloaded": ([copilot_used("pdf", trigger="context-load")], 0),
        "a-plugin's": ([copilot_used("pdf", pluginName="office")], 0),
    },
    "qwen": {
        "tool": ([qwen_used("pdf"), qwen_used("pdf", tool="task")], 1),
        "typed": ([qwen_typed("/pdf a.pdf"), qwen_typed("/pdf", "result"), qwen_typed("/pdf", sentToModel=False)], 1),
    },
}


@pytest.mark.parametrize(("agent", "case"), [(agent, case) for agent in CASES for case in CASES[agent]])
def test_what_counts_as_a_use(tmp_path, agent, case):
    lines, expected = CASES[agent][case]
    write_log(tmp_path / LOGS[agent], *lines)
    usage, problems = count(tmp_path)
    uses = Uses(count=expected, last=DAY if expected else None)
    assert (usage.skills, problems) == ({"skills/pdf": dict.fromkeys(LOGS) | {agent: uses}}, ())
    assert usage.windows == dict.fromkeys(LOGS) | {agent: Window(first=DAY, last=DAY)}


@pytest.mark.parametrize(
    ("variable", "log", "record"),
    [
        ("CLAUDE_CONFIG_DIR", "projects/p/s/subagents/agent-1.jsonl", claude_used("pdf")),
        ("CODEX_HOME", "archived_sessions/rollout-1.jsonl", codex_injected("pdf", ENTRY)),
        (
            "GEMINI_CLI_HOME",
            ".gemini/tmp/p/chats/session-1.json",
            json.dumps({"messages": [gemini_used("pdf")]}, indent=1),
        ),
        ("COPILOT_HOME", "session-state/s/events.jsonl", copilot_used("pdf")),
        ("QWEN_HOME", "projects/p/chats/s.jsonl", qwen_used("pdf")),
        ("QWEN_RUNTIME_DIR", "projects/p/chats/s.jsonl", qwen_used("pdf")),
    ],
    ids=["claude", "codex", "gemini", "copilot", "qwen", "qwen-runtime"],
)
def test_a_variable_moves_the_logs(tmp_path, variable, log, record):
    write_log(tmp_path / "moved" / log, record)
    assert count(tmp_path).usage.total("skills/pdf") is None
    assert count(tmp_path, **{variable: str(tmp_path / "moved")}).usage.total("skills/pdf").count == 1


def test_the_window_is_of_all_records_and_a_last_use_may_lie_before_it(tmp_path):
    late = claude_said("bye") | {"timestamp": "2026-11-20T23:30:00-05:00"}
    write_log(tmp_path / LOGS["claude-code"], late, claude_said("hello", "2026-11-01"))
    write_log(tmp_path / ".claude.json", {"skillUsage": {"pdf": {"usageCount": 9, "lastUsedAt": 1767225600000}}})
    usage = count(tmp_path).usage
    assert usage.windows["claude-code"] == Window(first="2026-11-01", last="2026-11-21")
    assert usage.total("skills/pdf") == Uses(count=0, last="2026-01-01")


def test_a_use_goes_to_the_skill_that_the_log_means(tmp_path):
    (tmp_path / "foreign/skills/pdf").mkdir(parents=True)
    skills = [owned(tmp_path, "a/pdf"), owned(tmp_path, "b/pdf"), owned(tmp_path, "c/pdf", plugin="office")]
    write_log(tmp_path / LOGS["claude-code"], claude_used("pdf"), *[claude_used("office:pdf")] * 2)
    paths = (f"~/{folder}/pdf/SKILL.md" for folder in ("b", "foreign/skills"))
    write_log(tmp_path / LOGS["codex"], *(codex_injected("pdf", path) for path in paths))
    found = count(tmp_path, *skills).usage.skills
    assert [
        (entry["claude-code"].count, entry["claude-code"].ambiguous, entry["codex"].count) for entry in found.values()
    ] == [
        (1, True, 0),
        (1, True, 1),
        (2, False, 0),
    ]


def test_a_folder_given_by_path_has_data_only_once_an_agent_shows_that_it_loads_it(tmp_path):
    folders = ("mine/pdf", "mine/csv", "download/xls", ".claude/skills/doc")
    skills = [
        owned(tmp_path, folder, folder[-3:], ("custom-filesystem",), given_root=folder[:-4]) for folder in folders
    ]
    write_log(tmp_path / LOGS["claude-code"], claude_used("pdf"))
    totals = map(count(tmp_path, *skills).usage.total, folders)
    assert [uses and uses.count for uses in totals] == [1, 0, None, 0]


def test_broken_logs_are_named_and_the_rest_is_counted(tmp_path):
    log = write_log(tmp_path / LOGS["claude-code"], claude_used("pdf"), "", '{"PRIVATE', b"\xff\xfe", "[" * 5000)
    write_log(log, claude_used("pdf"))
    os.mkfifo(log.with_name("t.jsonl"))
    write_log(tmp_path / f"{LOGS['codex']}.zst", "PRIVATE")
    write_log(tmp_path / LOGS["gemini"].removesuffix("l"), '{"messages": ["PRIVATE')
    usage, problems = count(tmp_path)
    assert usage.skills["skills/pdf"] == dict.fromkeys(LOGS) | {"claude-code": Uses(count=2, last=DAY)}
    places = [(os.path.basename(problem.path), problem.line) for problem in problems]
    assert places == [("s.jsonl", 3), ("t.jsonl", None), ("rollout-1.jsonl.zst", None), ("session-1.json", None)]
    assert "2 more" in problems[0].message
    assert "PRIVATE" not in repr(problems)


def test_a_huge_line_is_never_held(tmp_path, monkeypatch):
    monkeypatch.setattr(logs, "LONGEST_RECORD", 2**16)
    write_log(tmp_path / LOGS["claude-code"], claude_used("pdf"))
    count(tmp_path)
    write_log(tmp_path / LOGS["claude-code"], b"x" * 20_000_000, claude_used("pdf"))
    tracemalloc.start()
    usage, problems = count(tmp_path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8_000_000
    assert [(problem.code, problem.line) for problem in problems] == [("log-line-too-long", 2)]
    assert usage.total("skills/pdf").count == 2


def test_a_compressed_log_counts_as_the_plain_one_does(tmp_path):
    log = write_log(tmp_path / LOGS["codex"], codex_ran(cmd=f"cat {ENTRY}"))
    plain = count(tmp_path).usage.skills
    log.with_suffix(".jsonl.zst").write_bytes(logs.zstd.compress(log.read_bytes()))
    log.unlink()
    assert count(tmp_path).usage.skills == plain
    assert plain["skills/pdf"]["codex"].count == 1
