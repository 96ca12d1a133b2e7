"""Running an audit for an evaluation, and reading its relations."""

import json
import os
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from typing import Any


def manual_audit(root: Path) -> Any:
    """With default settings, in a home folder and a workbench of its own."""
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-P", "-m", "skillfolio", "audit", root.resolve(), "--mode", "manual", "--json"]
        environment = {"PATH": os.environ["PATH"], "HOME": home}
        return json.loads(subprocess.check_output(command, cwd=home, env=environment))


class Relations:
    def __init__(self, audit: Any) -> None:
        self.pairs = {frozenset((pair["a"], pair["b"])): pair["relation"] for pair in audit["pairs"]}
        self._groups = audit["groups"]
        self._memberships: dict[str, set[int]] = defaultdict(set)
        for number, group in enumerate(self._groups):
            for member in group["members"]:
                self._memberships[member].add(number)

    def between(self, a: str, b: str) -> str:
        common = self._memberships[a] & self._memberships[b]
        return self.pairs.get(frozenset((a, b))) or (self._groups[min(common)]["relation"] if common else "distinct")
