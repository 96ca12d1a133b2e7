"""A copy that a merge would retire is asked about once the owner keeps it."""

import shutil

import pytest
from support import EXAMPLE, Owner, snapshot


@pytest.fixture(scope="module")
def audited(tmp_path_factory):
    """The older of two versions has a stranger for a namesake."""
    owner = Owner(tmp_path_factory.mktemp("kept"))
    root = owner.cwd / "skills"
    for name in ("release-notes", "release-notes-v2", "csv-cleanup"):
        shutil.copytree(EXAMPLE / name, root / name)
    stranger = root / "csv-cleanup" / "SKILL.md"
    stranger.write_text(stranger.read_text().replace("name: csv-cleanup", "name: release-notes"))
    [merge] = owner.json("audit", root)["proposals"]
    return owner, root, merge["id"]


@pytest.mark.parametrize(
    ("answer", "kinds"),
    [
        (["reject"], ["name-collision"]),
        (["defer"], []),
        (["accept", "--keep", "skills:release-notes"], ["name-collision"]),
        (["accept"], []),
    ],
    ids=str,
)
def test_its_clash_is_raised_only_while_it_stays(audited, answer, kinds):
    owner, root, merge = audited
    raised = owner.json("decide", merge, "--rationale", "Because.", "--decision", *answer)["raised"]
    report = owner.json("audit", root, "--fail-on", "new", "--wiki", "wiki", code=1 if kinds else 0)

    assert [proposal["kind"] for proposal in report["proposals"] if proposal["id"] != merge] == kinds
    assert report["gate"]["proposals"] == raised
    assert {page.stem for page in snapshot(owner.cwd / "wiki" / "_staging" / "proposals")} == {merge, *raised}
