"""A plugin's skill as the keeper, and the uses that count when a keeper is chosen."""

import json
from pathlib import Path

import pytest
from migrating import EXTRA, accepted, invoices
from runs import copy_examples
from support import write_skill
from usage_logs import claude_said, claude_used, codex_injected, write_log

CLAUDE = ("--provider", "claude-code")
TDD = ("tdd-workflow", "test-driven-development")


@pytest.fixture
def plugin(owner):
    """The skills folder of the installed plugin `books`."""
    folder = owner.home / ".claude/plugins/cache/shop/books/1.0.0"
    folder.mkdir(parents=True)
    installed = {"version": 2, "plugins": {"books@shop": [{"scope": "user", "installPath": str(folder)}]}}
    (owner.home / ".claude/plugins/installed_plugins.json").write_text(json.dumps(installed))
    (owner.home / ".claude/settings.json").write_text(json.dumps({"enabledPlugins": {"books@shop": True}}))
    return folder / "skills"


@pytest.fixture
def own(owner):
    return owner.home / ".claude/skills"


def use(owner, *names):
    write_log(owner.home / ".claude/projects/-app/s.jsonl", claude_said("Hello."), *map(claude_used, names))


def merge(owner, *flags, kind="copies"):
    """The proposal of a kind, and its keeper's folder."""
    report = owner.json("audit", *flags)
    [proposal] = (proposal for proposal in report["proposals"] if proposal["kind"] == kind)
    return proposal, next((skill["path"] for skill in report["skills"] if skill["id"] == proposal["keeper"]), None)


@pytest.mark.parametrize("other_is_in_the_plugin", [False, True])
def test_no_plan_advises_disabling_the_plugin_of_its_keeper(owner, plugin, own, other_is_in_the_plugin):
    keeper = invoices(plugin / "invoice-export", extra=EXTRA)
    invoices((plugin if other_is_in_the_plugin else own) / "old-invoices")
    decision = accepted(owner, *CLAUDE, keep=keeper)
    for kind in ("retire", "update", "draft", "absorb", "link", "sync", "deprecate"):
        done = owner.run("migrate", "plan", decision, "--kind", kind, "--json", code=(0, 1, 2))
        said = done.stdout + done.stderr
        assert "enabledPlugins" not in said, kind
        assert "disable" not in said.replace(str(owner.home), ""), kind
        assert "plugin cache" in said or kind in {"retire", "sync", "deprecate"}, kind


def test_a_plan_advises_disabling_a_plugin_that_holds_no_keeper(owner, plugin, own):
    invoices(plugin / "old-invoices")
    plan = owner.json("migrate", "plan", accepted(owner, *CLAUDE, keep=invoices(own / "invoice-export")))
    assert '"books@shop": false under enabledPlugins' in plan["by_hand"][0]


def test_a_plugins_copy_in_use_stays_although_another_is_newer(owner, plugin, own):
    used = invoices(plugin / "invoice-export", fields="version: 1.0.0\n")
    newer = invoices(own / "invoice-export", extra=EXTRA, fields="version: 2.0.0\n")
    use(owner, *["books:invoice-export"] * 6)
    proposal, keeper = merge(owner, *CLAUDE, "--usage")
    assert (keeper, proposal["text_from"]) == (str(used), None)
    assert "6 times against 0" in proposal["keeper_because"]
    assert merge(owner, *CLAUDE)[1] == str(newer)


@pytest.mark.parametrize("used", TDD)
def test_a_plugins_uses_count_in_an_overlap(owner, plugin, own, used):
    copy_examples(plugin, used)
    copy_examples(own, *{*TDD} - {used})
    use(owner, *[f"books:{used}"] * 6)
    assert merge(owner, *CLAUDE, "--usage", kind="overlap")[1] == str(plugin / used)


@pytest.mark.parametrize(("name", "counts"), [("invoice-export", True), ("books:invoice-export", False)])
def test_an_agent_without_logs_hides_only_the_uses_of_the_less_used_copy(owner, plugin, own, name, counts):
    invoices(plugin / "invoice-export")
    invoices(own / "invoice-export")
    use(owner, *[name] * 6)
    proposal, _ = merge(owner, *CLAUDE, "--provider", "opencode", "--usage")
    assert ("6 times against 0" in proposal["keeper_because"]) is counts


@pytest.mark.parametrize("used", TDD)
def test_the_uses_of_an_identical_copy_in_another_agent_count(owner, own, used):
    copy_examples(own, *TDD)
    copy = copy_examples(owner.home / ".codex/skills", used) / used
    use(owner)
    for session in range(4):
        write_log(owner.home / f".codex/sessions/rollout-{session}.jsonl", codex_injected(used, f"{copy}/SKILL.md"))
    proposal, keeper = merge(owner, *CLAUDE, "--provider", "codex", "--usage", kind="overlap")
    assert keeper == str(own / used)
    assert "against 0), counting identical copies" in proposal["keeper_because"]


def test_uses_that_identical_members_share_count_together(owner, plugin, own):
    invoices(plugin / "invoice-export")
    used = invoices(own / "invoice-export")
    invoices(own / "export-invoices", extra=EXTRA)
    use(owner, *["invoice-export"] * 5, *["books:invoice-export"] * 4)
    proposal, keeper = merge(owner, *CLAUDE, "--usage")
    assert keeper == str(used)
    assert "9 times against 0" in proposal["keeper_because"]


@pytest.mark.parametrize("used", ["invoice-export", "export-invoices"])
def test_a_plan_that_picks_the_keeper_picks_the_used_copy(owner, own, used):
    for name in ("invoice-export", "export-invoices"):
        invoices(own / name)
    use(owner, used)
    decision = accepted(owner, *CLAUDE, "--usage")
    assert owner.json("decisions")["decisions"][0]["keeper"] is None
    assert f"Keeping claude-code-user:{used} " in " ".join(owner.json("migrate", "plan", decision)["notes"])


def test_a_plugin_is_no_mirror_to_fill_and_no_place_to_link_to(owner, plugin, own):
    for name in "abc":
        write_skill(plugin / name)
        write_skill(owner.home / ".codex/skills" / name)
    write_skill(owner.home / ".codex/skills/more")
    invoices(plugin / "invoice-export", extra=EXTRA)
    invoices(own / "old-invoices")
    (owner.home / ".config/opencode").mkdir(parents=True)
    assert owner.json("audit")["problems"] == []
    plan = owner.json("migrate", "plan", accepted(owner, keep="invoice-export", kind="copies"), code=1)
    [loss] = (loss for loss in plan["losses"] if loss["kind"] == "agent")
    assert (loss["what"], "link" in loss["detail"]) == ("opencode", False)


def test_a_draft_is_blocked_if_its_keeper_is_off_the_list(owner, own):
    invoices(own / "invoice-export")
    invoices(own / "old-invoices", extra=EXTRA)
    (own.parent / "settings.json").write_text(json.dumps({"skillOverrides": {"invoice-export": "user-invocable-only"}}))
    arguments = ("migrate", "plan", accepted(owner, keep="invoice-export"), "--kind", "draft")
    [draft] = map(Path, owner.json(*arguments, code=(0, 1))["drafts"])
    draft.write_text((own / "invoice-export/SKILL.md").read_text() + EXTRA)
    [loss] = (loss for loss in owner.json(*arguments, code=1)["losses"] if loss["kind"] == "agent")
    assert "fit --pin invoice-export" in loss["detail"]
