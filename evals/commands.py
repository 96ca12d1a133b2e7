"""Running the real command many times over: each is a fork of this process, which has done the imports."""

import gc
import importlib
import json
import multiprocessing
import os
import pkgutil
import re
import resource
import sys
import threading
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, BinaryIO

PATIENCE_SECONDS = 900
_PRELOADED = re.compile(r"skillfolio\.(cli|stages|checks\.static|decisions|providers)\.(?!.*__main__)")


@dataclass(frozen=True)
class Outcome:
    status: int
    stdout: str
    stderr: str

    @property
    def json(self) -> Any:
        """Empty if the command was cut short."""
        try:
            return json.loads(self.stdout)
        except ValueError:
            return {}


class Command:
    """Started at once, with --json. `most_bytes` makes every write fail that would leave a file larger."""

    def __init__(self, home: Path, *arguments: object, most_bytes: int | None = None) -> None:
        _preload()
        self._pipes = [os.pipe(), os.pipe()]
        words = [*map(str, arguments), "--json"]
        self._process = multiprocessing.get_context("fork").Process(target=self._be, args=(home, words, most_bytes))
        self._process.start()
        self.pid = self._process.pid
        for _, writing in self._pipes:
            os.close(writing)

    def _be(self, home: Path, words: list[str], most_bytes: int | None) -> None:
        from skillfolio.cli.start import main

        for number, (_, writing) in enumerate(self._pipes, 1):
            os.dup2(writing, number)
        sys.stdout, sys.stderr = (os.fdopen(number, "w", closefd=False) for number in (1, 2))
        environment = {name: os.environ[name] for name in ("PATH", "SKILLFOLIO_WORKERS") if name in os.environ}
        os.environ.clear()
        os.environ.update(environment, HOME=str(home), SKILLFOLIO_SYSTEM_ROOT=str(home / "system"))
        os.chdir(home)
        if most_bytes is not None:
            resource.setrlimit(resource.RLIMIT_FSIZE, (most_bytes, most_bytes))
        sys.argv[1:] = words
        main()

    def finish(self) -> Outcome:
        texts = ["", ""]

        def drain(number: int, stream: BinaryIO) -> None:
            with stream:
                texts[number] = stream.read().decode(errors="replace")

        streams = enumerate(os.fdopen(reading, "rb") for reading, _ in self._pipes)
        readers = [threading.Thread(target=drain, args=stream, daemon=True) for stream in streams]
        for reader in readers:
            reader.start()
        self._process.join(PATIENCE_SECONDS)
        if (status := self._process.exitcode) is None:
            self._process.kill()
            raise TimeoutError(f"A command still ran after {PATIENCE_SECONDS} s.")
        for reader in readers:
            reader.join(PATIENCE_SECONDS)
        self._process.close()
        return Outcome(status, *texts)


def run(home: Path, *arguments: object) -> Any:
    """The JSON of a command that must succeed."""
    outcome = Command(home, *arguments).finish()
    if outcome.status:
        raise SystemExit(f"skillfolio {arguments[0]} ended with {outcome.status}: {outcome.stderr}")
    return outcome.json


@cache
def _preload() -> None:
    gc.disable()
    os.environ.update(PYDANTIC_DISABLE_PLUGINS="__all__", OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    import skillfolio
    from skillfolio.contracts.base import Contract

    for module in pkgutil.walk_packages(skillfolio.__path__, "skillfolio."):
        if _PRELOADED.match(module.name):
            importlib.import_module(module.name)
    for contract in (contracts := [Contract]):
        contracts += contract.__subclasses__()
        contract.model_rebuild(raise_errors=False)
    gc.freeze()
    gc.enable()
