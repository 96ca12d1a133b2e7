"""A workbench that is thrown away, and that borrows what the owner's has already worked out."""

import os
import shutil
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from skillfolio import __version__
from skillfolio.workbench.settings import real_path
from skillfolio.workbench.store import Store
from skillfolio.workbench.workbench import Workbench


class _BorrowingStore(Store):
    def __init__(self, workbench: Path, lender: Store) -> None:
        super().__init__(workbench)
        self._lender = lender

    def read_bytes(self, address: str) -> bytes:
        return super().read_bytes(address) if self.path(address).exists() else self._lender.read_bytes(address)


class Scratch(Workbench):
    def __init__(self, path: Path, lender: Workbench) -> None:
        super().__init__(path)
        self.lender = lender
        self.store = _BorrowingStore(path, lender.store)

    def borrow(self, addresses: Iterable[str]) -> None:
        """For a worker, which knows only this folder. A store never writes into a file, so a link is safe."""
        for address in addresses:
            source, target = self.lender.store.path(address), self.store.path(address)
            if not target.exists():
                target.parent.mkdir(parents=True, exist_ok=True)
                try:
                    os.link(source, target)
                except OSError:
                    self.store.put_bytes(self.lender.store.read_bytes(address))

    def borrow_git_logs(self) -> None:
        relative = f"cache/git-{__version__}.sqlite"
        (self.path / "cache").mkdir(exist_ok=True)
        with suppress(OSError):
            shutil.copyfile(self.lender.path / relative, self.path / relative)


@contextmanager
def scratch_workbench(lender: Workbench) -> Iterator[Scratch]:
    with tempfile.TemporaryDirectory(prefix="skillfolio-") as folder:
        yield Scratch(real_path(folder), lender)
