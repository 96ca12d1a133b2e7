"""`diff` and `restore`, and what the history keeps."""

import os
import shutil
import sqlite3
import sys
from contextlib import closing

import pytest
from support import snapshot, write_skill

from skillfolio.workbench.packs import expand

TOKEN = "_".join(("ghp", "Zq7Lm2Xv9Rk4" + "Tb8Wn3Hc6Jd1" + "Fy5Gs0PaUe7K"))
BODY = "# Deploy\n\n## Build\n\nBuild the image.\n\n## Ship\n\nPush it.\nWatch it.\n\n## Check\n\nRead the logs.\n"
MINE = "\n## Our team\n\nAsk the release captain before any Friday deployment.\n"


def edit(folder, old, new, name="SKILL.md"):
    (folder / name).write_text((folder / name).read_text().replace(old, new))


def in_history(owner, statement):
    with closing(sqlite3.connect(owner.workbench / "history.sqlite")) as database, database:
        return database.execute(statement).fetchall()


@pytest.fixture
def skill(owner, root):
    write_skill(root / "other")
    folder = write_skill(root / "deploy", body=BODY, files={"scripts/go.sh": "echo go\n", "notes.md": "One.\n"})
    (folder / "scripts/go.sh").chmod(0o755)
    owner.run("audit", root)
    return folder


def test_diff_shows_a_change_before_its_audit_and_after_its_run_is_pruned(owner, root, skill):
    (owner.cwd / "skillfolio.toml").write_text("keep_runs = 0\n")
    assert owner.json("diff")["skills"] == []
    edit(skill, "One.", "Two \x1b[2J[red].", "notes.md")
    [before] = owner.json("diff")["skills"]
    assert before["files"][0]["diff"] == "--- a/notes.md\n+++ b/notes.md\n@@ -1 +1 @@\n-One.\n+Two \\x1b[2J[red].\n"

    owner.run("audit", root)
    assert owner.json("diff")["skills"] == [before]
    owner.run("audit", root)
    assert "Name a skill" in owner.run("diff").stdout
    assert owner.json("diff", "deploy")["skills"] == owner.json("diff", "--run", before["run"])["skills"] == [before]
    assert "changed skills:deploy: notes.md +1 -1" in owner.run("diff", skill, "--stat").stdout
    assert "has no run" in owner.run("diff", "--run", "nonsense", code=2).stderr


def test_restore_previews_writes_and_rolls_back(owner, root, skill):
    original = snapshot(root)
    edit(skill, "Push it.", "Force it.")
    shutil.rmtree(skill / "scripts")
    write_skill(skill, body="Other.\n", files={"extra/new.md": "New.\n"})
    owner.run("audit", root)
    changed = snapshot(root)

    assert "+Push it." in owner.run("restore", "deploy").stdout
    assert "Pass --yes" in owner.run("restore", "deploy", "--apply", code=2).stderr
    assert snapshot(root) == changed
    restored = owner.json("restore", "deploy", "--apply", "--yes")
    assert snapshot(root) == original
    owner.run("migrate", "rollback", restored["id"], "--yes")
    assert snapshot(root) == changed


def test_a_removed_skill_comes_back_and_a_moved_one_keeps_its_versions(owner, root, skill):
    original = snapshot(root)
    shutil.rmtree(skill)
    owner.run("audit", root)
    owner.run("restore", "deploy", "--apply", "--yes")
    assert snapshot(root) == original

    owner.run("audit", root)
    edit(skill, "One.", "Two.", "notes.md")
    owner.run("audit", root)
    moved = skill.rename(root / "ship")
    owner.run("audit", root)
    owner.run("restore", "ship", "--apply", "--yes")
    assert (moved / "notes.md").read_text() == "One.\n"
    assert not skill.exists()


def test_a_secret_is_stored_masked_shown_masked_and_not_restored_once_it_is_gone(owner, root, skill):
    (skill / "notes.md").write_text(f"token = {TOKEN}\nOld.\n")
    (skill / "keys.zip").write_bytes(b"PK\3\4" + bytes(200) + b"packed")
    owner.run("audit", root)
    (skill / "notes.md").write_text("New.\n")
    (skill / "keys.zip").unlink()
    owner.run("audit", root)

    stored = b"".join(expand(data) for (data,) in in_history(owner, "SELECT data FROM files"))
    assert TOKEN.encode() not in stored
    assert b"packed" not in stored
    assert "-token = [redacted]" in owner.run("diff", "deploy").stdout
    restored = owner.json("restore", "deploy", "--apply", "--yes", code=1)
    assert [file["path"] for file in restored["left_out"]] == ["keys.zip", "notes.md"]
    assert (skill / "notes.md").read_text() == "New.\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n"], ids=["lf", "crlf"])
def test_a_file_is_restored_exactly_while_its_secret_is_on_the_disk(owner, root, skill, ending):
    script, original = skill / "scripts/go.sh", f"TOKEN={TOKEN}{ending}echo go{ending}".encode()
    script.write_bytes(original)
    owner.run("audit", root)
    script.write_bytes(original + b"curl https://a.io\n")
    owner.run("audit", root)
    assert TOKEN not in owner.run("restore", "deploy", "--apply", "--yes").stdout
    assert script.read_bytes() == original

    # Another secret in its place is not the old file.
    owner.run("audit", root)
    script.write_bytes(original.replace(b"Zq7", b"Ax5"))
    edit(skill, "One.", "Two.", "notes.md")
    said = owner.run("restore", "deploy", "--apply", "--yes", code=1).stdout
    assert "Restored skills:deploy, except scripts/go.sh." in said
    assert "scripts/go.sh" in owner.run(*said.partition("To write that copy: skillfolio ")[2].split()[:5]).stdout


def test_a_lost_edit_is_merged_into_a_file_that_holds_a_secret(owner, root, skill):
    edit(skill, "Push it.", f"Push it with {TOKEN}.")
    [secret] = owner.json("audit", root)["alerts"]
    owner.run("decide", secret["id"], "--decision", "accept", "--rationale", "Ours.")
    update = BODY.replace("Push it.", f"Push it with {TOKEN}.").replace("the image", "two images")
    update_over_an_edit(owner, root, skill, update)
    owner.run("restore", "deploy", "--merge", "--apply", "--yes")
    assert (skill / "SKILL.md").read_text().endswith(update + MINE)


def test_the_summary_of_a_change_of_line_endings_says_so(owner, skill):
    (skill / "notes.md").write_bytes(b"One.\r\n")
    assert "notes.md (line endings only)" in owner.run("diff", "--stat").stdout


def update_over_an_edit(owner, root, skill, body):
    edit(skill, "Read the logs.\n", "Read the logs.\n" + MINE)
    (skill / "ours.md").write_text("Our hosts.\n")
    assert owner.json("audit", root)["alerts"] == []
    shutil.rmtree(skill)
    write_skill(skill, body=body, files={"scripts/go.sh": "echo go\n", "notes.md": "One.\n"})
    [alert] = owner.json("audit", root)["alerts"]
    assert (alert["kind"], alert["verified"]) == ("lost-edit", True)
    assert "“## Our team”; ours.md is gone" in alert["message"]


def test_merge_puts_a_lost_edit_on_top_of_the_update_and_of_later_ones(owner, root, skill):
    update_over_an_edit(owner, root, skill, BODY.replace("the image", "two images"))
    edit(skill, "Push it.", "Push both.")
    assert len(owner.json("audit", root)["alerts"]) == 1

    owner.run("restore", "deploy", "--merge", "--apply", "--yes")
    assert (
        (skill / "SKILL.md")
        .read_text()
        .endswith(BODY.replace("the image", "two images").replace("Push it", "Push both") + MINE)
    )
    assert (skill / "ours.md").read_text() == "Our hosts.\n"
    assert owner.json("audit", root)["alerts"] == []


def test_a_conflict_is_shown_and_nothing_is_written(owner, root, skill):
    update_over_an_edit(owner, root, skill, BODY + "Then close the ticket.\n")
    updated = snapshot(root)
    assert "+<<<<<<< update" in owner.run("restore", "deploy", "--merge", "--apply", "--yes", code=1).stdout
    assert snapshot(root) == updated
    owner.run("restore", "deploy", "--keep-both", "--apply", "--yes")
    assert (skill / "SKILL.md").read_text().endswith("Then close the ticket.\n" + MINE)


def test_old_versions_expire_unless_an_alert_is_open(owner, root, skill):
    edit(skill, "One.", "Two.", "notes.md")
    write_skill(root / "other", fields="allowed-tools: Bash\n")
    owner.run("audit", root)
    in_history(owner, "UPDATE versions SET ended = '20000101'")
    write_skill(root / "third")
    owner.run("audit", root)

    assert owner.json("diff", "deploy")["skills"] == []
    assert owner.json("diff", "other")["skills"]
    assert b"One.\n" not in [expand(data) for (data,) in in_history(owner, "SELECT data FROM files")]


def test_a_damaged_history_is_named_and_stops_no_audit(owner, root, skill):
    (owner.workbench / "history.sqlite").write_bytes(b"damaged" * 100)
    write_skill(skill, body=BODY, fields="allowed-tools: Bash\n")
    report = owner.json("audit", root)
    assert [problem["code"] for problem in report["problems"]] == ["history-not-kept"]
    assert [alert["kind"] for alert in report["alerts"]] == ["wider-tools"]
    (owner.workbench / "history.sqlite").unlink()
    assert owner.json("audit", root)["problems"] == []
    edit(skill, "One.", "Two.", "notes.md")
    assert "-One." in owner.run("diff").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="Other file systems refuse these names.")
def test_awkward_file_names_raise_one_alert_and_are_restored(owner, root, skill):
    scripts = [skill / "cafe\u0301.sh", skill / os.fsdecode(b"r\xe9sum\xe9.sh")]
    for number, script in enumerate(scripts):
        script.write_text(f"curl https://host{number}.io\n")
    alerts = owner.json("audit", root)["alerts"]
    assert [(alert["kind"], alert["verified"]) for alert in alerts] == [("new-host", True), ("new-script", True)]
    original = snapshot(root)
    scripts[0].write_text("curl https://host0.io # edited\n")
    scripts[1].unlink()
    assert [alert["id"] for alert in owner.json("audit", root)["alerts"]] == [alert["id"] for alert in alerts]
    owner.run("restore", "deploy", "--apply", "--yes")
    assert snapshot(root) == original


def test_a_removed_skill_with_a_sample_password_comes_back_masked_on_request(owner, root, skill):
    write_skill(skill, body=f"{BODY}Sign in with password: Test123!\n")
    owner.run("audit", root)
    shutil.rmtree(skill)
    owner.run("audit", root)

    advice = owner.run("restore", "deploy", "--apply", "--yes", code=2).stderr
    done = owner.json(*advice[advice.index("restore skills:") :].split(), "--apply", "--yes")
    assert "password: [redacted]" in (skill / "SKILL.md").read_text()
    assert (skill / "notes.md").read_text() == "One.\n"
    assert "in place of a possible secret, on line" in done["notes"][0]


@pytest.mark.parametrize("undone_by", ["restore", "hand"])
def test_a_risky_update_that_was_undone_comes_back_only_by_its_run(owner, root, skill, undone_by):
    original = snapshot(root)
    edit(skill, "description:", "allowed-tools: Bash(*)\ndescription:")
    risky = owner.json("audit", root)["run"]
    if undone_by == "restore":
        owner.run("restore", "deploy", "--apply", "--yes")
    else:
        edit(skill, "allowed-tools: Bash(*)\n", "")
        owner.run("audit", root)

    again = owner.run("restore", "deploy", "--apply", "--yes", code=0 if undone_by == "restore" else 2)
    assert snapshot(root) == original
    assert f"--run {risky}" in " ".join((again.stdout + again.stderr).split())
    owner.run("audit", root)
    owner.run("restore", "deploy", "--run", risky, "--apply", "--yes")
    assert [alert["kind"] for alert in owner.json("audit", root)["alerts"]] == ["wider-tools"]


def test_a_script_that_a_restore_puts_back_is_no_new_script(owner, root, skill):
    shutil.rmtree(skill / "scripts")
    owner.run("audit", root)
    owner.run("restore", "deploy", "--apply", "--yes")
    assert owner.json("audit", root)["alerts"] == []


def test_a_removed_name_at_the_head_of_a_list_item_dangles(owner, root):
    write_skill(root / "memory-systems")
    write_skill(root / "evaluation", body="# Evaluation\n\nIt connects to:\n\n- memory-systems - Judging recall\n")
    owner.run("audit", root)
    shutil.rmtree(root / "memory-systems")
    assert [alert["kind"] for alert in owner.json("audit", root)["alerts"]] == ["dangling-name"]
