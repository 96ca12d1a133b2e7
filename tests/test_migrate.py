"""Retiring a copy: the plain path, what blocks it, and what it refuses."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from urllib.parse import unquote

import pytest
from migrating import EXTRA, SCRIPT, accept_all, accepted, invoices, losses, standing
from support import snapshot, write_skill

from skillfolio.migration.plan import Handover, PlanMember
from skillfolio.migration.planner.allowed_changes import read_kind
from skillfolio.migration.planner.references.names import EndingName
from skillfolio.skill.naming import namings_in
from skillfolio.skill.text_file import TextFile
from skillfolio.workbench.plans import cited_runs


def test_identical_copies_need_no_keeper_and_come_back_exactly(owner, root):
    for pack in ("a", "b"):
        (invoices(root / pack / "invoice-export") / "scripts/export.py").chmod(0o750)
    before = snapshot(root)
    plan = owner.json("migrate", "plan", decision := accepted(owner, root))
    assert (plan["status"], plan["kind"], plan["losses"]) == ("planned", "retire", [])
    assert plan["review"]["approved"]
    assert cited_runs(owner.workbench) == {plan["run"]}
    assert "--yes" in owner.run("migrate", "apply", plan["id"], stdin="y\n", code=2).stderr
    assert "never applied" in owner.run("migrate", "rollback", plan["id"], "--yes", code=2).stderr
    assert snapshot(root) == before

    for changed in (True, False):
        done = owner.json("migrate", "apply", plan["id"][:6], "--yes")
        assert (done["status"], done["changed"]) == ("applied", changed)
    (kept,) = root.glob("*/invoice-export")
    assert snapshot(kept).items() <= before.items()
    audit = owner.json("audit", root)
    assert (audit["complete"], len(audit["delta"]["removed"]), standing(owner)) == (True, 1, "closed")
    assert plan["id"] in owner.run("migrate", "plan", decision, code=2).stderr
    assert [plan["status"] for plan in owner.json("migrate", "list")["plans"]] == ["applied"]

    for _ in range(2):
        assert owner.json("migrate", "rollback", plan["id"], "--yes")["status"] == "rolled-back"
    assert snapshot(root) == before
    owner.run("audit", root)
    assert standing(owner) == "current"


def test_references_and_aliases_follow_and_children_stay(owner, root):
    keeper = invoices(root / "invoice-export", extra=EXTRA)
    old = invoices(root / "old-invoices")
    child = write_skill(old / "extras" / "tax-rates")
    (root / "alias").symlink_to("old-invoices")
    (root / "second-alias").symlink_to("alias")
    lines = [
        ("See [it](../{}/SKILL.md#steps), café.", True),
        ("Run `python ${{CLAUDE_SKILL_DIR}}/../{}/scripts/export.py`.", True),
        ("Then use the `{}` skill.", True),
        ("Archive the {} bucket yearly.", False),
        ("Rates: [here](../{}/extras/tax-rates/SKILL.md), https://example.com/old-invoices/SKILL.md", False),
    ]
    old_text = "\r\n".join(line.format("old-invoices") for line, _ in lines)
    new_text = "\r\n".join(line.format("invoice-export" if follows else "old-invoices") for line, follows in lines)
    user = write_skill(root / "month-end")
    encodings = ("utf-8-sig", "utf-16", "cp1252")
    for encoding in encodings:
        (user / f"{encoding}.md").write_bytes(old_text.encode(encoding))
    before, untouched = snapshot(root), snapshot(keeper) | snapshot(child)

    plan = owner.json("migrate", "plan", accepted(owner, root, keep="invoice-export"))
    owner.run("migrate", "apply", plan["id"], "--yes")
    for encoding in encodings:
        assert (user / f"{encoding}.md").read_bytes() == new_text.encode(encoding)
    assert snapshot(keeper) | snapshot(child) == untouched
    assert os.listdir(old) == ["extras"]
    assert (root / "alias").resolve() == (root / "second-alias").resolve() == keeper

    (user / "cp1252.md").write_text("Edited since.")
    assert "cp1252.md" in owner.run("migrate", "rollback", plan["id"], "--yes", code=3).stderr
    (user / "cp1252.md").write_bytes(new_text.encode("cp1252"))
    # The backup alone is enough.
    (owner.workbench / "plans" / f"{plan['id']}.json").write_text("{")
    owner.run("migrate", "rollback", plan["id"], "--yes")
    assert snapshot(root) == before


def test_each_regression_blocks_until_it_is_accepted_by_name(owner, root, tmp_path):
    invoices(root / "invoice-export")
    description = 'Exports invoices from the ledger to CSV. Use when asked to "export invoices" or "dunning letters".'
    old = invoices(root / "old-invoices", extra=EXTRA, files=SCRIPT | {"rates.csv": "1"}, description=description)
    write_skill(root / "month-end", body="Read [the rates](../old-invoices/rates.csv).\n")
    (prompts := tmp_path / "requests.jsonl").write_text('{"prompt": "dunning, please"}\n')
    evals = shlex.join([sys.executable, "-S", "-c", "open('old-invoices/rates.csv'); open('litter', 'w')"])
    decision, before = accepted(owner, root, keep="invoice-export"), snapshot(root)
    plan = owner.json("migrate", "plan", decision, "--prompts", prompts, "--eval-command", evals, code=1)
    assert plan["status"] == "blocked"
    assert losses(plan) == {
        ("section", "Credit notes"),
        ("file", "rates.csv"),
        ("request", "dunning letters"),
        ("request", "dunning, please"),
        ("reference", "skills:month-end/SKILL.md:6"),
        ("eval", os.path.basename(sys.executable)),
    }
    assert ("trigger", "dunning letters") in losses(plan, blocking=False)
    apply = ("migrate", "apply", plan["id"], "--yes")
    assert "no loss named" in owner.run(*apply, "--accept-loss", "all", code=2).stderr
    # A skill's name covers what it gives up, but not what breaks.
    assert len(owner.json(*apply, "--accept-loss", "skills:old-invoices", code=1)["regressions"]) == 2
    printed = owner.run(*apply, code=1).stdout.splitlines()[-1]
    assert snapshot(root) == before
    owner.run(*shlex.split(printed)[1:], "--yes")
    assert not old.exists()


def test_apply_refuses_whatever_has_changed_since_the_plan(owner, root):
    keeper, old = invoices(root / "invoice-export", extra=EXTRA), invoices(root / "old-invoices")
    plan = owner.json("migrate", "plan", accepted(owner, root, keep="invoice-export"))

    def refused(code=3):
        before = snapshot(root)
        message = owner.run("migrate", "apply", plan["id"], "--yes", code=code).stderr
        assert snapshot(root) == before
        return message

    (keeper / "SKILL.md").rename(keeper / "away")
    assert "invoice-export/SKILL.md changed" in refused()
    (keeper / "away").rename(keeper / "SKILL.md")
    (old / "new.md").write_text("Work that the plan never saw.")
    assert "new.md changed" in refused()
    (old / "new.md").unlink()
    write_skill(root / "newcomer", body="Use the `old-invoices` skill.\n")
    assert "newcomer" in refused()
    shutil.rmtree(root / "newcomer")

    stored = owner.workbench / "plans" / f"{plan['id']}.json"
    honest = json.loads(text := stored.read_text())
    honest["plan"]["change"]["sources"] = []
    stored.write_text(json.dumps(honest))
    assert "edited after its review" in refused()
    stored.write_text(text)

    proposal = owner.json("decisions")["decisions"][0]["proposal"]
    rejection = owner.json("decide", proposal, "--decision", "reject", "--rationale", "No.", "--owner", "tester")
    assert "superseded" in refused(2)
    assert "Only an acceptance" in owner.run("migrate", "plan", rejection["id"], code=2).stderr


def test_an_agent_that_would_lose_the_skill_blocks_and_a_link_keeps_it(owner):
    claude, codex = owner.home / ".claude/skills", owner.home / ".codex/skills"
    invoices(claude / "invoice-export", extra=EXTRA)
    copy = invoices(codex / "invoice-export")
    providers = ("--provider", "claude-code", "--provider", "codex")
    decision = accepted(owner, *providers, keep=claude / "invoice-export", kind="mirror-drift")
    assert "does not allow" in owner.run("migrate", "plan", decision, "--kind", "retire", code=2).stderr
    plan = owner.json("migrate", "plan", decision)
    assert plan["kind"] == "sync"
    owner.run("migrate", "apply", plan["id"], "--yes")
    assert (copy / "SKILL.md").read_text().endswith(EXTRA)

    # Now only Codex reads the first, and it also reads a copy that it shares with Claude Code.
    shutil.rmtree(claude)
    shared = invoices(owner.home / ".agents/skills/invoice-export", extra=EXTRA)
    claude.symlink_to(shared.parent)
    decision = accepted(owner, *providers, "--accept-removals", keep=copy, kind="copies")
    assert losses(owner.json("migrate", "plan", decision, code=1)) == {("agent", "claude-code")}
    plan = owner.json("migrate", "plan", decision, "--kind", "replace-with-link")
    owner.run("migrate", "apply", plan["id"], "--yes")
    assert (claude / "invoice-export").resolve() == copy
    assert owner.json("audit", *providers)["complete"]


def test_a_plugin_cache_is_not_written(owner):
    plugin = owner.home / ".claude/plugins/cache/shop/books/1.0.0"
    invoices(plugin / "skills/invoice-export")
    installed = {"version": 2, "plugins": {"books@shop": [{"scope": "user", "installPath": str(plugin)}]}}
    (owner.home / ".claude/plugins/installed_plugins.json").write_text(json.dumps(installed))
    (owner.home / ".claude/settings.json").write_text(json.dumps({"enabledPlugins": {"books@shop": True}}))
    own = invoices(owner.home / ".claude/skills/invoice-export")
    before = snapshot(owner.home)
    plan = owner.json("migrate", "plan", accepted(owner, "--provider", "claude-code", keep=own))
    assert (plan["status"], plan["writes"]) == ("manual", [])
    assert '"books@shop": false under enabledPlugins' in plan["by_hand"][0]
    assert "enabledPlugins" in owner.run("migrate", "apply", plan["id"], "--yes", code=2).stderr
    assert snapshot(owner.home) == before


def test_a_keeper_that_links_into_the_copy_is_refused(owner, root):
    keeper, old = invoices(root / "invoice-export", files={}), invoices(root / "old-invoices")
    (keeper / "scripts").symlink_to(old / "scripts")
    decision = accepted(owner, root, keep="invoice-export")
    assert "part of a keeper" in owner.run("migrate", "plan", decision, code=2).stderr


def test_one_name_accepts_what_a_pack_gives_up(owner, example, tmp_path):
    root = tmp_path / "packs"
    for name in ("csv-cleanup", "tracker-query", "accessibility-audit", "dependency-upgrade", "incident-postmortem"):
        shutil.copytree(example / name, root / "new" / name)
        (shutil.copytree(example / name, root / "old" / name) / "notes.txt").write_text(name)
    plan = owner.json("migrate", "plan", accepted(owner, root, keep="packs:new", kind="pack"), code=1)
    assert len(accept_all(plan)) == 10
    assert plan["next"].endswith("--accept-loss packs:old")
    owner.run("migrate", "apply", plan["id"], "--yes", "--accept-loss", "packs:old")
    assert (len(os.listdir(root / "new")), os.listdir(root / "old")) == (5, [])


@pytest.mark.parametrize(
    ("line", "name", "sureness"),
    [
        ("Use the pdf skill first.", "pdf", "CERTAIN"),
        ("Load skill `pdf`.", "pdf", "CERTAIN"),
        ('---\nmetadata:\n  related-skills: ["docx", "pdf"]\n---', "pdf", "CERTAIN"),
        ("---\nskills:\n  - docx\n  - pdf\n---", "pdf", "CERTAIN"),
        ("Key skills: design of forms", "design", None),
        ("Save it as a pdf, or as report.pdf.", "pdf", None),
        ("Use `pdf` as the format.", "pdf", "DOUBTFUL"),
        ("Writing skill matters; a design skill too.", "design", None),
        ("For cold leads, see cold-email.", "cold-email", "CERTAIN"),
        ("Run /cold-email next.", "cold-email", "CERTAIN"),
        ("Afterwards comes /cold-email.", "cold-email", "LIKELY"),
        ("Finish with /pdf.", "pdf", "LIKELY"),
        ("```\n/pdf report\n```", "pdf", "LIKELY"),
        ("```\nGET /cold-email\nls /pdf\n```", "cold-email", None),
        ("Our cold-email volume doubled.", "cold-email", None),
        ("Use cold-email templates sparingly.", "cold-email", "DOUBTFUL"),
        ("See cold-email-v2 or docs/cold-email.", "cold-email", None),
        ("Use sales:cold-email.", "cold-email", "LIKELY"),
    ],
)
def test_a_name_is_told_from_a_word(line, name, sureness):
    skill, keeper = (PlanMember(id=f"{pack}:x", name="x", path="/x", entry="SKILL.md") for pack in "ab")
    names = {name: EndingName(Handover(skill=skill, keeper=keeper), "x", "-" not in name)}
    found = namings_in(TextFile("SKILL.md", line.encode()), names).values()
    assert [naming.sureness.name for namings in found for naming in namings] == [sureness] * bool(sureness)


def test_kinds_have_longer_spellings():
    typed = (
        "retire-copy",
        "absorb_as_reference",
        "symlink",
        "deprecate-with-successor",
        "Sync Mirror",
        "install-draft",
    )
    assert list(map(read_kind, typed)) == ["retire", "absorb", "link", "deprecate", "sync", "draft"]


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["retire", "absorb", "link", "deprecate", "sync"])
def test_odd_names_and_encodings_in_every_kind(owner, tmp_path, kind):
    root = tmp_path / "my skills é"
    files = SCRIPT | {os.fsdecode(b"caf\xe9.md"): "Notes.\n"}
    keeper = invoices(root / "请求 (new)", name="invoice-export", extra=EXTRA, files=files)
    old = invoices(root / "请求 copy", name="invoice-export", files=files)
    for skill in (keeper, old):
        (skill / "SKILL.md").write_bytes((skill / "SKILL.md").read_text().replace("\n", "\r\n").encode("utf-16"))
    secret = "ghp_" + "4eK9xQ2mZ7vB1nT8cW5rY3uL6pD0aB3dE5fG"
    user = write_skill(root / "month-end", body=f"With {secret}, read [it](../请求%20copy/SKILL.md).\n")
    before = snapshot(root)
    planned = owner.run("migrate", "plan", accepted(owner, root, keep=keeper, kind="copies"), "--kind", kind, "--json")
    assert secret not in planned.stdout
    plan = json.loads(planned.stdout)["id"]
    owner.run("migrate", "show", plan)
    owner.run("migrate", "apply", plan, "--yes")
    target = (user / "SKILL.md").read_text().partition("](")[2].removesuffix(").\n")
    assert (user / unquote(target)).is_file()
    owner.run("migrate", "rollback", plan, "--yes")
    assert snapshot(root) == before


@pytest.mark.slow
@pytest.mark.parametrize(("answer", "left"), [(b"\n", 2), (b"y\n", 1)])
def test_apply_asks_on_a_terminal(owner, root, answer, left):
    invoices(root / "invoice-export", extra=EXTRA)
    invoices(root / "old-invoices")
    plan = owner.json("migrate", "plan", accepted(owner, root))["id"]
    keyboard, terminal = os.openpty()
    os.write(keyboard, answer)
    command = [sys.executable, "-m", "skillfolio", "migrate", "apply", plan]
    done = subprocess.run(command, stdin=terminal, env=owner.env, cwd=owner.cwd, capture_output=True, text=True)
    for end in (keyboard, terminal):
        os.close(end)
    assert "old-invoices is moved to the backup" in done.stderr
    assert len(os.listdir(root)) == left
