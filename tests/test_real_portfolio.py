"""A real portfolio of 1,095 skills, where it is at hand. The model was fitted on these labels: this guards against
a regression, and references/accuracy.md has the cross-validated figures."""

import tarfile

import pytest
from audits import Relations
from scoring import figures, label_key, read_labels
from support import SHARED, snapshot

ARCHIVE = SHARED / "data/portfolio.tar.xz"
LEAST = {"accuracy": 0.78, "copies F1": 0.96, "copies precision": 0.97, "redundant F1": 0.9, "redundant precision": 0.9}


@pytest.mark.slow
@pytest.mark.skipif(not ARCHIVE.exists(), reason="The real portfolios are not part of the project.")
def test_it_is_accepted_untouched_and_judged_as_labelled(owner, tmp_path):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    before = snapshot(tmp_path / "portfolio")
    report = owner.json("audit", tmp_path / "portfolio", "--mode", "manual")
    assert (report["status"], len(report["skills"]), report["coverage"]["cut_by_budget"]) == ("accepted", 1095, 0)
    assert snapshot(tmp_path / "portfolio") == before
    ids, relations = {label_key(skill["path"]): skill["id"] for skill in report["skills"]}, Relations(report)
    labels = read_labels(SHARED / "data/pairs.jsonl")
    found = figures((relations.between(ids[label.a], ids[label.b]), label) for label in labels)
    assert {name: value for name, value in found.items() if value < LEAST[name]} == {}
