"""The test's side of `scripted_reviewer.py`."""

import json
import shlex
import sys

from support import PROJECT


class Script:
    def __init__(self, folder):
        self.folder = folder / "reviewer"
        self.folder.mkdir()

    def __call__(self, **script):
        """Return the flags that ask a reviewer with this script."""
        (self.folder / "script.json").write_text(json.dumps(script))
        program = [sys.executable, "-IS", str(PROJECT / "tests/scripted_reviewer.py"), str(self.folder)]
        return "--reviewer", shlex.join(program)

    def packets(self, kind="*"):
        return [json.loads(path.read_text()) for path in sorted(self.folder.glob(f"*-{kind}.json"))]

    def spans(self):
        """Return when each finished call began and ended."""
        return sorted(tuple(map(float, path.read_text().split())) for path in self.folder.glob("*.span"))
