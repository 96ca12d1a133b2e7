"""The other ways to install. The release gates install the wheel, on every run."""

import shutil
import subprocess

import pytest
from _gates.installed import answer, install
from _gates.package import build
from behavioral import private_run
from support import EXAMPLE, PROJECT

pytestmark = pytest.mark.slow


def sdist(folder):
    return build(PROJECT, folder).sdist


def git_url(folder):
    shutil.copytree(PROJECT, folder, ignore=shutil.ignore_patterns(".*", "__pycache__", "dist"))
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for words in (["init"], ["add", "."], [*identity, "commit", "--message", "All"]):
        subprocess.run(["git", *words], cwd=folder, check=True, capture_output=True)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [sdist, git_url])
def test_an_installed_copy_audits_and_writes_the_checkouts_bundle(owner, tmp_path, source):
    programs = install(source(tmp_path / "source"), tmp_path / "venv")
    shutil.rmtree(tmp_path / "source")
    run = private_run([programs / "skillfolio"], tmp_path / "elsewhere")
    assert answer(run, "audit", EXAMPLE)["status"] == "accepted"
    assert answer(run, "bundle", "skillfolio")["sha256"] == owner.json("bundle", "skillfolio")["sha256"]
