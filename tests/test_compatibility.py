"""What each release wrote still opens, and what it printed is still printed. released/record.py made the fixtures."""

import json
import os
import re
import stat
import sys
import tarfile

import pytest
import warm
from released.record import COPY, ENV, HERE, PLACE, ROOT, at_the_fixed_place, play
from support import snapshot, write_skill

RELEASES = sorted(path.stem for path in HERE.glob("*.json"))
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="The fixtures hold the real path /tmp.")

# These values are facts of the skills or promises to scripts. Prose, scores and hashes of artifacts may improve.
STABLE = {"schema_version", "exit_code", "status", "complete", "valid", "id", "name", "hash", "label", "path", "a", "b"}
STABLE |= {"relation", "newer", "action", "decision", "standing", "proposal", "code", "provider", "tier", "kind"}
STABLE |= {"added", "changed", "removed", "unchanged", "members", "skills"}
# Each entry of these lists must still be there. In other lists, which rules and wording fill, only the shape must.
COMPLETE = {"skills", "roots", "stages", "pairs", "groups", "proposals", "providers", "decisions", "results"}
# Deliberate changes, each listed in references/changelog.md.
CHANGED = {"0.2.0": [".scorecard.exit_code was 1 and is 0"]}
BY_CHANCE = re.compile(r"\d{8}T\d{6}[\w-]*|\b[dm]-[0-9a-f]{4,}|\d{4}-\d\d-\d\d")


def lost(old, new, key="", where="", *, values=True):
    """Where `new` no longer holds what `old` did."""
    if isinstance(old, dict) and isinstance(new, dict):
        missing = [f"{where}.{name} is gone" for name in old.keys() - new]
        shared = old.keys() & new
        return missing + [entry for n in shared for entry in lost(old[n], new[n], n, f"{where}.{n}", values=values)]
    if isinstance(old, list) and isinstance(new, list):
        values = values and (key in COMPLETE or key in STABLE)
        if values and old and not new:
            return [f"{where} is empty"]
        tries = ([lost(was, now, key, f"{where}[]", values=values) for now in new] for was in old)
        return [entry for attempts in tries for entry in min(attempts, key=len, default=[])]
    if values and key in STABLE and BY_CHANCE.sub("", repr(old)) != BY_CHANCE.sub("", repr(new)):
        return [f"{where} was {old!r} and is {new!r}"]
    return [] if old is None or type(old) is type(new) else [f"{where} was {old!r} and is {new!r}"]


def run(*arguments):
    done = warm.run([*map(str, arguments), "--json"], PLACE, ENV | {"PATH": os.environ["PATH"]}, "", cold=False)
    assert "Traceback" not in done.stderr, done.stderr
    return json.loads(done.stdout) | {"exit_code": done.returncode}


def succeed(*arguments):
    output = run(*arguments)
    assert output["exit_code"] == 0, output
    return output


def unpack(release, only=""):
    with tarfile.open(HERE / f"{release}.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)
        archive.extractall(PLACE, [member for member in archive if member.name.startswith(only)])
    return json.loads((HERE / f"{release}.json").read_text())


@pytest.mark.parametrize(
    ("new", "count"),
    [
        pytest.param({"skills": [{"id": "b", "size": 9}, {"id": "a", "size": 2, "more": 1}]}, 0, id="additions"),
        pytest.param({"skills": [{"id": "a"}]}, 1, id="field"),
        pytest.param({"skills": [{"id": "a", "size": "1"}]}, 1, id="type"),
        pytest.param({"skills": [{"id": "b", "size": 1}]}, 1, id="value"),
        pytest.param({"skills": []}, 1, id="entry"),
    ],
)
def test_the_comparison_notices_each_kind_of_loss(new, count):
    assert len(lost({"skills": [{"id": "a", "size": 1}]}, new)) == count


@on_linux
@pytest.mark.parametrize("release", RELEASES)
def test_the_json_of_a_release_is_still_printed(release):
    with at_the_fixed_place():
        recorded = unpack(release, only="source")
        assert lost(recorded, dict(play(run, release))) == CHANGED.get(release, [])


@on_linux
@pytest.mark.parametrize("release", RELEASES)
def test_the_wiki_of_a_release_keeps_its_edits_and_its_log_with_a_fresh_workbench(release, tmp_path):
    with at_the_fixed_place():
        unpack(release)
        staging = PLACE / "wiki/_staging"
        edited = next(staging.glob("skills/csv-cleanup-*.md"))
        edited.write_text(text := edited.read_text() + "Ask Kim first.\n")
        had_a_log = (staging / "changelog.md").exists()
        wiki = succeed("audit", ROOT, "--wiki", PLACE / "wiki", "--workbench", tmp_path / "fresh")["wiki"]
        assert (wiki["left_alone"], wiki["days_dropped"]) == ([f"skills/{edited.name}"], 0)
        assert edited.read_text() == text
        assert ("- Removed [code-review]" in (staging / "changelog.md").read_text()) == had_a_log
        assert not succeed("wiki", PLACE / "wiki", "--check", "--workbench", tmp_path / "fresh")["stale"]


@on_linux
@pytest.mark.parametrize("release", RELEASES)
def test_the_workbench_of_a_release_opens_whole(release):
    with at_the_fixed_place():
        recorded = unpack(release)
        last = recorded.get("audit-last", recorded["audit-next"])
        assert succeed("verify")["run"] == last["run"]
        waiting = [proposal["id"] for proposal in succeed("show")["proposals"]]
        assert waiting
        assert set(waiting) <= {proposal["id"] for proposal in last["proposals"]}
        assert len(succeed("review")["packets"]) == len(waiting)
        assert succeed("route", "clean up this csv file")["results"][0]["ranking"][0]["name"] == "csv-cleanup"
        decision = succeed("decide", waiting[0], "--decision", "reject", "--rationale", "No.", "--owner", "owner")
        succeed("report", "--html", PLACE / "report.html")
        assert "release-notes-v2" in (PLACE / "report.html").read_text()
        succeed("wiki", PLACE / "wiki")
        assert any("code-review" in page.read_text() for page in PLACE.glob("wiki/_staging/*change*.md"))

        write_skill(ROOT / "newcomer")
        delta = succeed("audit", ROOT)["delta"]
        assert (delta["added"], delta["unchanged"]) == (["skills:newcomer"], [skill["id"] for skill in last["skills"]])
        standings = {decision["id"]: decision["standing"] for decision in succeed("decisions")["decisions"]}
        assert standings.pop(decision["id"]) == "current"
        assert list(standings) == [entry["id"] for entry in recorded.get("decisions", {}).get("decisions", ())]
        workbench = PLACE / "workbench"
        assert not [path for path in (workbench, *workbench.rglob("*")) if stat.S_IMODE(path.stat().st_mode) & 0o77]
        if applied := recorded.get("migrate-apply-again"):
            succeed("migrate", "rollback", applied["id"], "--yes")
            assert (ROOT / COPY / "SKILL.md").read_bytes() == (PLACE / "source" / COPY / "SKILL.md").read_bytes()


@on_linux
def test_pointers_of_a_release_without_a_spare_are_rebuilt_from_its_runs():
    with at_the_fixed_place():
        last = unpack("0.1.0")["audit-next"]
        (PLACE / "workbench/current.json").write_text("{")
        assert succeed("audit", ROOT)["delta"]["unchanged"] == [skill["id"] for skill in last["skills"]]


def test_a_workbench_of_a_newer_format_is_refused_untouched(returning, first_audit, tmp_path):
    root, skill = first_audit.root, first_audit.root / "csv-cleanup"
    (returning.workbench / "workbench.json").write_text('{"format_version": 2}')
    returning.workbench.chmod(0o755)
    before = snapshot(returning.workbench)
    for command in (
        *(["show"], ["verify"], ["review"], ["decisions"], ["route", "csv"], ["migrate", "list"]),
        *(["audit", root], ["stage", "inventory", root], ["vet", skill], ["scorecard", skill], ["fix", skill]),
        *(["compare", skill, skill], ["wiki", tmp_path / "wiki"], ["report", "--html", tmp_path / "report.html"]),
        *(["migrate", "plan", "d-1"], ["migrate", "apply", "m-1", "--yes"], ["migrate", "rollback", "m-1", "--yes"]),
        ["decide", "p-1", "--decision", "reject", "--rationale", "No."],
    ):
        assert "has format 2" in returning.run(*command, code=2).stderr, command
    assert snapshot(returning.workbench) == before
    assert stat.S_IMODE(returning.workbench.stat().st_mode) == 0o755
