import gc
import os
import shutil

import pytest
from audited import first_audit, returning  # noqa: F401
from support import EXAMPLE, Owner

# Importing and auditing make few cycles, so the default threshold would trace the same objects over and over.
gc.set_threshold(200_000)


@pytest.fixture
def owner(tmp_path):
    return Owner(tmp_path)


@pytest.fixture
def root(tmp_path):
    """An empty folder for skills."""
    (tmp_path / "skills").mkdir()
    return tmp_path / "skills"


@pytest.fixture
def example(tmp_path):
    """A copy of the example portfolio."""
    return shutil.copytree(EXAMPLE, tmp_path / "portfolio")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """In CI, a test that cannot run is a failure."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"It could not run. {report.longrepr[2]}"
    return report
