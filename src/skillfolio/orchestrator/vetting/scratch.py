"""A workbench that is thrown away, and that borrows what the owner's has already worked out."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from skillfolio import __version__
from skillfolio.workbench.settings import real_path
from skillfolio.workbench.workbench import Workbench


@contextmanager
def scratch_workbench() -> Iterator[Workbench]:
    with tempfile.TemporaryDirectory(prefix="skillfolio-") as folder:
        yield Workbench(real_path(folder))


def borrow_artifacts(addresses: Iterable[str], lender: Workbench, scratch: Workbench) -> None:
    """A store replaces a file and never writes into one, so nothing goes back through a link."""
    theirs, ours = (str(workbench.store.path("00").parents[1]) for workbench in (lender, scratch))
    names = {os.path.join(address[:2], f"{address}.json") for address in addresses}
    for folder in {name[:2] for name in names}:
        os.makedirs(os.path.join(ours, folder), exist_ok=True)
    for name in names:
        source, target = os.path.join(theirs, name), os.path.join(ours, name)
        try:
            os.symlink(source, target)
        except FileExistsError:
            continue
        except OSError:
            with suppress(FileNotFoundError):
                shutil.copyfile(source, target)


def borrow_caches(lender: Workbench, scratch: Workbench) -> None:
    """These are written in place, and so are copied. A torn copy costs only time."""
    (scratch.path / "cache").mkdir(exist_ok=True)
    for name in ("features", "git"):
        relative = f"cache/{name}-{__version__}.sqlite"
        with suppress(OSError):
            shutil.copyfile(lender.path / relative, scratch.path / relative)
