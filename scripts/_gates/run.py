"""The gates in their order, and what they came to."""

import json
import shutil
from collections.abc import Callable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from _environment import PROJECT
from behavioral import Bench, Unmet, outcome, private_run
from validate_behavioral_evals import faults_of

from _gates.installed import Run, bundle_faults, install, smoke_faults
from _gates.package import Broken, Packages, build, members, rebuild_faults, sha256_of
from _gates.review import review_faults
from _gates.sanitation import sanitation_faults


class Result(NamedTuple):
    name: str
    outcome: str
    faults: list[str]


class Gates:
    """What several gates need is made once, in `folder`."""

    def __init__(self, folder: Path, review: Path | None) -> None:
        self._folder, self._review = folder, review
        self.results: dict[str, Result] = {}
        self.cases: list[dict] = []

    def run(self, *, release: bool) -> None:
        self._gate("build", lambda: rebuild_faults(self.packages, self._folder / "rebuilt"))
        self._gate("sanitation", self._sanitation, after="build")
        self._gate("evals", lambda: faults_of(self._evals))
        self._gate("install", self._install, after="build")
        self._gate("bundle", lambda: bundle_faults(self._command, self._bench.bundle), after="install")
        self._gate("behaviour", self._behaviour, after="install" if self._passed("evals") else "evals")
        if release:
            self._gate("review", lambda: review_faults(self._review, sha256_of(self.packages.wheel)), after="build")

    @property
    def passed(self) -> bool:
        return all(map(self._passed, self.results))

    @property
    def hashes(self) -> dict[str, str]:
        return {path.name: sha256_of(path) for path in self.packages} if self._passed("build") else {}

    def keep(self, out: Path) -> None:
        out.mkdir(parents=True, exist_ok=True)
        for path in self.packages:
            shutil.copy(path, out)

    def _passed(self, name: str) -> bool:
        return self.results[name].outcome == "passed"

    def _gate(self, name: str, faults: Callable[[], Iterator[str] | list[str]], after: str = "") -> None:
        if after and not self._passed(after):
            self.results[name] = Result(name, "not-run", [f"It needs the gate {after} to pass."])
            return
        try:
            found = list(dict.fromkeys(faults()))
        except (Broken, Unmet) as error:
            found = [str(error)]
        self.results[name] = Result(name, "failed" if found else "passed", found)

    @cached_property
    def packages(self) -> Packages:
        return build(PROJECT, self._folder / "dist")

    @cached_property
    def _evals(self) -> dict:
        try:
            return json.loads((PROJECT / "evals" / "evals.json").read_bytes())
        except (OSError, ValueError) as error:
            raise Broken(f"Cannot read evals/evals.json: {error}.") from None

    @cached_property
    def _programs(self) -> Path:
        return install(self.packages.wheel, self._folder / "environment")

    @cached_property
    def _command(self) -> Run:
        return private_run([self._programs / "skillfolio"], self._folder / "owner")

    @cached_property
    def _bench(self) -> Bench:
        return Bench(self._command, self._folder / "owner", self._evals["evals"] if self._passed("evals") else [])

    def _sanitation(self) -> Iterator[str]:
        wheel, sdist = map(members, self.packages)
        # A file that both hold is read once, and named as in the repository.
        in_wheel_alone = {name: data for name, data in wheel.items() if data not in sdist.values()}
        return sanitation_faults(sdist | in_wheel_alone, [PROJECT, Path.home(), self._folder])

    def _install(self) -> Iterator[str]:
        return smoke_faults(self._programs, self._bench.bundle, self._bench.audit, self._folder / "owner")

    def _behaviour(self) -> list[str]:
        self.cases = [outcome(self._bench, case) for case in self._evals["evals"]]
        return [f"{case['id']}: {case['reason']}" for case in self.cases if case["outcome"] == "failed"]
