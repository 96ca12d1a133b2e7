"""One audit of the example portfolio, shared by the tests that start from a finished run."""

import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from support import EXAMPLE, Owner, snapshot


class Audited(NamedTuple):
    owner: Owner
    root: Path
    wiki: Path
    report: dict
    root_before: dict


@pytest.fixture(scope="session")
def first_audit(tmp_path_factory):
    folder = tmp_path_factory.mktemp("audited")
    owner, root, wiki = Owner(folder), shutil.copytree(EXAMPLE, folder / "portfolio"), folder / "wiki"
    before = snapshot(root)
    report = owner.json("audit", root, "--wiki", wiki)
    return Audited(owner, root, wiki, report, before)


@pytest.fixture
def returning(first_audit, owner):
    """An owner with a copy of that audit's workbench. The root is shared: change it only through `runs.edited`."""
    shutil.copytree(first_audit.owner.workbench, owner.workbench)
    return owner
