"""The entry scripts, and one stage at a time by hand."""

import json
import os
import shutil
import subprocess
import sys

import pytest
from runs import artifact_path, by_stage, pointers
from support import PROJECT, snapshot, write_skill


def script(owner, name, *arguments, code=0, folder=PROJECT / "scripts", venv=sys.prefix):
    # The environment that runs the tests is ready, so nothing is installed; and if it is not, nothing can be.
    env = owner.env | {"SKILLFOLIO_VENV": str(venv), "PIP_NO_INDEX": "1"}
    # A version manager's python3 is a shell script, and slower than the command.
    env["PATH"] = os.pathsep.join([os.path.dirname(os.path.realpath(sys.executable)), env["PATH"]])
    done = subprocess.run([folder / name, *arguments], cwd=owner.cwd, env=env, capture_output=True, text=True)
    assert done.returncode == code, done.stderr
    return done


def test_the_stage_scripts_reach_the_audits_artifacts_and_accept_nothing(owner, first_audit):
    made = [
        json.loads(script(owner, *words, "--json").stdout)
        for words in (
            ["inventory_delta.py", "inventory", first_audit.root],
            ["analysis_pipeline.py"],
            ["verification_worker.py"],
        )
    ]
    manifest, analysis, verdicts = made
    assert [artifact["kind"] for artifact in made] == ["manifest", "analysis", "verdicts"]
    assert manifest["payload_sha256"] == by_stage(first_audit.report, "sha256")["inventory"]
    assert analysis["inputs"]["manifest"] == verdicts["inputs"]["manifest"]
    assert verdicts["inputs"]["analysis"] == pointers(owner)["by_hand"]["analysis"]
    assert "accepted" in verdicts["payload"]["claims"]
    assert (pointers(owner)["last_accepted"], pointers(owner)["baselines"]) == (None, {})
    assert "no accepted run" in script(owner, "wiki_sync.py", "--wiki", "wiki", code=2).stderr


def test_the_delta_script_compares_with_a_saved_manifest(owner, first_audit, example):
    write_skill(example / "plans")
    saved = artifact_path(first_audit.owner, first_audit.report["run"], "manifest")
    delta = json.loads(script(owner, "inventory_delta.py", "delta", example, "--previous", saved, "--json").stdout)
    assert (delta["payload"]["added"], len(delta["payload"]["unchanged"])) == (["portfolio:plans"], 26)


def test_the_wiki_script_stages_the_last_accepted_run(returning, first_audit):
    script(returning, "wiki_sync.py", "--wiki", "wiki")
    index = "_staging/index.md"
    assert (returning.cwd / "wiki" / index).read_text() == (first_audit.wiki / index).read_text()


def test_the_provider_script_resolves_a_root(owner):
    [codex] = json.loads(script(owner, "provider_adapter.py", "--provider", "codex", "--json").stdout)["providers"]
    assert codex["tier"] == "native"
    assert str(owner.home / ".codex" / "skills") in [root["path"] for root in codex["roots"]]


def test_the_launcher_suggests_itself_and_imports_nothing_from_the_working_folder(returning, first_audit):
    (returning.cwd / "orjson.py").write_text("raise SystemExit('A skill was run.')")
    returning.env["PATH"] = str(returning.home)
    (returning.home / "python3").symlink_to(sys.executable)
    assert (
        f"{PROJECT / 'scripts' / 'skillfolio'} show"
        in script(returning, "skillfolio", "audit", first_audit.root).stdout
    )


def test_an_environment_that_cannot_be_made_is_a_missing_tool(owner):
    (owner.home / "file").touch()
    done = script(owner, "skillfolio", "--version", venv=owner.home / "file" / "venv", code=3)
    assert "tool_unavailable: Could not make" in done.stderr
    assert done.stdout == ""


def test_similarity_and_boundary_run_apart(returning, first_audit):
    candidates = returning.json("stage", "similarity")
    assert candidates["payload_sha256"] == by_stage(first_audit.report, "sha256")["similarity"]
    printed = returning.run("stage", "boundary").stdout
    assert printed.startswith("analysis: 26 sources")
    assert pointers(returning)["by_hand"]["analysis"] in printed


def test_a_new_inventory_is_not_followed_by_an_old_analysis(returning, root):
    returning.run("stage", "inventory", root)
    assert "Run `skillfolio stage analysis` first" in returning.run("stage", "verification", code=2).stderr


def test_an_input_of_another_kind_or_workbench_is_refused(owner, first_audit):
    manifest = artifact_path(first_audit.owner, first_audit.report["run"], "manifest")
    assert "This stage reads the analysis" in owner.run("stage", "verification", manifest, code=2).stderr
    assert "Pass the --workbench that made it" in owner.run("stage", "analysis", manifest, code=2).stderr
    assert not owner.workbench.exists()


@pytest.mark.parametrize("command", [["stage", "analysis"], ["verify"]], ids=" ".join)
def test_a_workbench_that_was_moved_into_a_root_is_not_written(owner, first_audit, command):
    inside = shutil.copytree(first_audit.owner.workbench, first_audit.root / "workbench")
    try:
        before = snapshot(inside)
        assert "inside the root" in owner.run(*command, "--workbench", inside, code=2).stderr
        assert snapshot(inside) == before
    finally:
        shutil.rmtree(inside)
