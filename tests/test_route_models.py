"""`route --semantic` with the real model, and the default on a real pack where it is at hand."""

import json
import os
import re
import shutil
import subprocess
import sys
import tarfile
import tomllib

import pytest
from support import PROJECT, SHARED, write_skill

from skillfolio.routing.model_files import DEFAULT_MODEL

NETWORK = {name: os.environ[name] for name in os.environ if re.match("HF_HUB_|HF_ENDPOINT|SSL_|.*(?i:_proxy)$", name)}


def test_without_the_extra_it_says_what_to_install(owner, root):
    (owner.cwd / "sitecustomize.py").write_text("import sys\nsys.modules['onnxruntime'] = None\n")
    said = owner.run("route", "x", "--root", root, "--semantic", code=2, env={"PYTHONPATH": str(owner.cwd)}).stderr
    extra = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]["optional-dependencies"]["semantic"]
    assert [words for words in (*extra, "'.[semantic]'") if words not in said] == []


def test_meaning_needs_no_shared_word_and_vectors_are_kept_by_hash(owner, root, tmp_path):
    write_skill(root / "billing", description="Send invoices.")
    write_skill(root / "vet", description="Diagnose illness in dogs and cats.")
    ask = ("route", "my puppy is sick", "--root", root)
    command = [sys.executable, "-m", "skillfolio", *ask, "--semantic", "--json"]
    done = subprocess.run(command, cwd=owner.cwd, env=owner.env | NETWORK, capture_output=True, text=True)
    if "could not be downloaded" in done.stderr:
        pytest.skip(f"{DEFAULT_MODEL} cannot be downloaded here.")
    assert done.returncode == 0, done.stderr
    first = json.loads(done.stdout)
    best = first["results"][0]["ranking"][0]
    assert (best["name"], best["matched"], first["model"]["embedded"]) == ("vet", [], 2)

    [snapshot] = owner.home.glob(".cache/huggingface/hub/models--*/snapshots/*")
    folder = shutil.copytree(snapshot, tmp_path / "copy")
    write_skill(root / "billing", description="Send reminders.")
    second = owner.json(*ask, "--model", folder)
    assert (second["results"][0]["ranking"][0], second["model"]["embedded"]) == (best, 1)


def test_the_cache_is_never_written_in_a_root(owner, root):
    write_skill(root / "billing")
    said = owner.run("route", "x", "--root", root, "--model", ".", "--workbench", root / "state", code=2).stderr
    assert ("inside the root" in said, (root / "state").exists()) == (True, False)


@pytest.fixture(scope="module")
def pack(tmp_path_factory):
    if not (SHARED / "data/portfolio.tar.xz").exists():
        pytest.skip("The real portfolios are not part of the project.")
    folder = tmp_path_factory.mktemp("pack")
    with tarfile.open(SHARED / "data/portfolio.tar.xz", "r|xz") as archive:
        for member in archive:
            if re.search(r"portfolio/marketing/[^/]+/SKILL\.md$", member.name):
                archive.extract(member, folder, filter="data")
    return folder / "portfolio" / "marketing"


@pytest.mark.slow
def test_a_real_pack_is_routed_as_its_authors_meant(owner, pack):
    command = [sys.executable, PROJECT / "evals/routing.py", pack, SHARED / "data/requests.jsonl"]
    line = subprocess.check_output(command, env=owner.env, text=True)
    measured = [float(figure) for figure in re.findall(r"([\d.]+)%", line)]
    assert "48 skills, 252 requests" in line
    assert measured[0] >= 73
    assert measured[1] >= 90
