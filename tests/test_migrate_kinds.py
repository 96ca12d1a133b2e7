"""Absorbing, deprecating and drafting."""

from pathlib import Path

import pytest
import yaml
from migrating import EXTRA, SCRIPT, accept_all, accepted, invoices, losses
from support import BODY, snapshot, write_skill


def test_absorbing_keeps_every_line_file_and_trigger(owner, root):
    keeper = invoices(root / "invoice-export", extra=EXTRA)
    write_skill(root / "month-end", body="Read [this](../old-invoices/SKILL.md).\n")
    extra = f"{EXTRA}\nRun `scripts/refund.sh`, then see [the close](../month-end/SKILL.md).\n"
    description = 'Exports invoices from the ledger to CSV. Use when asked to "export invoices" or "dunning letters".'
    old = invoices(root / "old-invoices", extra=extra, files={"scripts/refund.sh": "true\n"}, description=description)
    (old / "scripts/refund.sh").chmod(0o755)
    before = snapshot(root)
    decision = accepted(owner, root, keep="invoice-export", kind="copies")
    plan = owner.json("migrate", "plan", decision, "--kind", "absorb")
    owner.run("migrate", "apply", plan["id"], "--yes")

    page = (keeper / "references/old-invoices/old-invoices.md").read_text()
    assert EXTRA in page
    assert "`references/old-invoices/scripts/refund.sh`, then see [the close](../../../month-end/SKILL.md)" in page
    assert (keeper / "references/old-invoices/scripts/refund.sh").stat().st_mode & 0o777 == 0o755
    entry = (keeper / "SKILL.md").read_text()
    assert yaml.safe_load(entry.split("---")[1])["description"].endswith("Also use for: dunning letters.")
    assert "(references/old-invoices/old-invoices.md)" in entry
    assert "(../invoice-export/references/old-invoices/old-invoices.md)" in (root / "month-end/SKILL.md").read_text()
    assert not old.exists()
    owner.run("migrate", "rollback", plan["id"], "--yes")
    assert snapshot(root) == before


def test_a_deprecation_satisfies_the_lifecycle_audit(owner, tmp_path):
    root = tmp_path / "project/skills"
    invoices(root / "invoice-export")
    entry = invoices(root / "old-invoices", extra=EXTRA, fields="lifecycle_state: active\n# Kept.\n") / "SKILL.md"
    entry.write_bytes(entry.read_bytes().replace(b"\n", b"\r\n"))
    plan = owner.json("migrate", "plan", accepted(owner, root, keep="invoice-export"), "--kind", "deprecate")
    owner.run("migrate", "apply", plan["id"], "--yes")

    data = entry.read_bytes()
    assert data.count(b"\n") == data.count(b"\r\n")
    assert b"# Kept." in data
    fields = yaml.safe_load(data.split(b"---")[1])
    assert (fields["lifecycle_state"], fields["deprecation_replaced_by"]) == ("deprecated", "invoice-export")
    assert fields["lifecycle_transition_reason"] == "One is enough."
    assert not {"owner", "last_reviewed"} & fields.keys()
    report = owner.run("lifecycle", root.parent, "--canonical", "skills", "--json", code=1).stdout
    assert "old-invoices" in report
    assert "SKA-DEPRECATION" not in report
    assert "SKA-LIFECYCLE-TRANSITION" not in report


def test_a_draft_hides_secrets_and_is_installed_once_it_is_finished(owner, root):
    secret = "ghp_" + "4eK9xQ2mZ7vB1nT8cW5rY3uL6pD0aB3dE5fG"
    keeper = invoices(root / "invoice-export", extra=f"\nSign in with {secret} first.\n")
    extra = f"{EXTRA}\n## Rates\n\nTake them from rates.csv each morning.\n"
    old = invoices(root / "old-invoices", extra=extra, files=SCRIPT | {"rates.csv": "1"})
    planning = ("migrate", "plan", accepted(owner, root, keep="invoice-export"), "--kind", "draft")
    plan = owner.json(*planning)
    (draft,) = map(Path, plan["drafts"])
    assert plan["status"] == "draft"
    assert str(draft) in owner.run("migrate", "apply", plan["id"], "--yes", code=2).stderr
    start = draft.read_text()
    assert EXTRA in start
    assert start.count("## Steps") == 1

    draft.write_text(start + "Half done.\n")
    assert owner.json(*planning)["status"] == "draft"
    merged = "\n".join(line for line in start.split("\n") if not line.startswith("<!--"))
    draft.write_text(
        merged.replace(EXTRA, "")
        .replace("## Risks\n\nNever", "See [this](gone.md).\n\n")
        .replace(" change an invoice that is already booked, even if it looks wrong.", "")
    )
    expected = {("section", "Credit notes"), ("section", "Risks"), ("check", "broken_link")}
    assert losses(owner.json(*planning, code=1)) == expected

    draft.write_text(merged)
    plan = owner.json(*planning)
    assert not any(secret.encode() in path.read_bytes() for path in owner.workbench.rglob("*") if path.is_file())
    draft.write_text(merged + "Later.\n")
    owner.run("migrate", "apply", plan["id"], "--yes", code=3)
    draft.write_text(merged)
    owner.run("migrate", "apply", plan["id"], "--yes")
    assert (keeper / "SKILL.md").read_text() == merged.replace("[redacted-1]", secret)
    assert (keeper / "rates.csv").read_text() == "1"
    assert not old.exists()


@pytest.mark.slow
def test_skills_that_stay_apart_are_sharpened(owner, example):
    planning = ("migrate", "plan", accepted(owner, example, kind="family"))
    first, *_ = map(Path, owner.json(*planning)["drafts"])
    first.write_text(first.read_text().replace("\n---\n", "\nlicense: MIT\n---\n", 1))
    plan = owner.json(*planning)
    (write,) = plan["writes"]
    owner.run("migrate", "apply", plan["id"], "--yes")
    assert Path(write["path"]).read_text() == first.read_text()


@pytest.mark.parametrize("own_remark", ["", "\nAsk the controller before the year end.\n"])
def test_an_established_skill_keeps_its_name_and_takes_the_newer_text(owner, root, own_remark):
    files = {"scripts/export.py": "print('rows')\n", "notes.txt": "Ours.\n"}
    keeper = invoices(root / "invoice-export", extra=own_remark, fields="version: 1.0.0\n", files=files)
    script = {"scripts/export.py": "print('rows')\nprint('skills/invoices-new/scripts/export.py')\n"}
    invoices(
        root / "invoices-new", extra=f"{EXTRA}\nRun /invoices-new again.\n", fields="version: 2.0.0\n", files=script
    )
    for name in ("month-end", "year-end", "tax-return"):
        write_skill(root / name, body=f"{BODY.format(name=name)}\nFor the figures, use the `invoice-export` skill.\n")
    before = snapshot(root)
    plan = owner.json("migrate", "plan", accepted(owner, root, kind="copies"), code=int(bool(own_remark)))
    assert (plan["kind"], losses(plan)) == ("update", {("section", "Risks")} if own_remark else set())
    owner.run("migrate", "apply", plan["id"], "--yes", *accept_all(plan))
    text = (keeper / "SKILL.md").read_text()
    assert [part in text for part in ("name: invoice-export", "2.0.0", EXTRA, "Run /invoice-export again")] == [
        True
    ] * 4
    assert "skills/invoice-export/scripts" in (keeper / "scripts/export.py").read_text()
    assert ((keeper / "notes.txt").exists(), (root / "invoices-new").exists()) == (True, False)
    owner.run("migrate", "rollback", plan["id"], "--yes")
    assert snapshot(root) == before


def test_no_draft_is_made_of_text_whose_encoding_is_a_guess(owner, root):
    invoices(root / "invoice-export")
    old = invoices(root / "old-invoices", extra="\nFaturayı değiştirme.\n")
    (old / "SKILL.md").write_bytes((old / "SKILL.md").read_text().encode("cp1254"))
    decision = accepted(owner, root, keep="invoice-export")
    assert "Save it as UTF-8" in owner.run("migrate", "plan", decision, "--kind", "draft", code=2).stderr
