"""`review` on a real pseudo-terminal."""

import os
import re
import select
import subprocess
import sys
import time

import pytest

termios = pytest.importorskip("termios")

# Makes the terminal the program's own, so that Ctrl-C and a hang-up reach it as they would from a shell.
# A test run in the background hands an ignored SIGINT down, so that is undone too.
LOGIN = (
    "import os, runpy, signal; os.login_tty(os.dup(0)); signal.signal(signal.SIGINT, signal.default_int_handler); "
    "runpy.run_module('skillfolio', run_name='__main__')"
)


class Reviewer:
    def __init__(self, owner, terminal="xterm", *flags, awaited="? help"):
        self.keyboard, self.line = os.openpty()
        termios.tcsetwinsize(self.line, (24, 80))
        self.mode, self.output = termios.tcgetattr(self.keyboard), b""
        command = [sys.executable, "-P", "-c", LOGIN, "review", "--owner", "tester", *flags]
        self.process = subprocess.Popen(
            command,
            stdin=self.line,
            stdout=self.line,
            stderr=self.line,
            cwd=owner.cwd,
            env=owner.env | {"TERM": terminal},
        )
        self.press("", awaited)

    def press(self, keys, awaited):
        """What was last drawn, once it holds `awaited`."""
        seen, deadline = len(self.output), time.monotonic() + 60
        os.write(self.keyboard, keys.encode())
        while awaited not in (text := self._plain(self.output[seen:])):
            assert time.monotonic() < deadline, text
            assert "Traceback" not in text, text
            if select.select([self.keyboard], [], [], 1)[0]:
                self.output += os.read(self.keyboard, 65536)
        return text

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.line)

    @staticmethod
    def _plain(output):
        return re.sub(r"\x1b\[[0-?]*[a-zA-Z]", "", output.decode(errors="replace"))
