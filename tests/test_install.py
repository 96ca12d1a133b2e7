"""Installed outside the checkout, with no network: the libraries are borrowed from the tests' own environment."""

import json
import shutil
import subprocess
import sys
import sysconfig
import venv
from importlib.util import find_spec

import pytest
from runs import copy_examples
from support import PROJECT


def call(owner, *command, cwd=None):
    done = subprocess.run(command, cwd=cwd or owner.cwd, env=owner.env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(owner, project):
    call(owner, sys.executable, "-m", "hatchling", "build", "--target", "wheel", cwd=project)
    [built] = project.glob("dist/*.whl")
    return built


def git_url(owner, project):
    identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
    for words in (["init"], ["add", "."], [*identity, "commit", "--message", "All"]):
        call(owner, "git", *words, cwd=project)
    return f"git+{project.as_uri()}"


# Installing from the URL builds a wheel too.
@pytest.mark.parametrize("source", [pytest.param(wheel, marks=pytest.mark.slow), git_url])
def test_an_installed_copy_audits(owner, root, tmp_path, source):
    project, environment = tmp_path / "project", tmp_path / "venv"
    shutil.copytree(PROJECT / "src", project / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(PROJECT / name, project)
    venv.create(environment, symlinks=True)
    [site] = environment.glob("lib/python*/site-packages")
    # Python reads no .pth file in a folder that is added this way, so the checkout stays out of reach.
    (site / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    python = environment / "bin" / "python"
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check")
    # An environment that uv filled has no pip of its own.
    has_pip = sys.executable if find_spec("pip") else sys._base_executable
    call(owner, has_pip, "-m", "pip", "--python", python, "install", *offline, source(owner, project))
    shutil.rmtree(project)

    assert call(owner, python, "-c", "import skillfolio; print(skillfolio.__file__)").startswith(str(site))
    copy_examples(root, "release-notes", "release-notes-v2", "csv-cleanup")
    report = json.loads(call(owner, environment / "bin" / "skillfolio", "audit", root, "--wiki", "wiki", "--json"))
    assert (report["status"], [pair["relation"] for pair in report["pairs"]]) == ("accepted", ["variant"])
    assert (owner.cwd / "wiki" / "_staging" / "index.md").is_file()
