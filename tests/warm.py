"""Running the command without paying for Python's start and the imports each time.

A parent (warm_parent.py) imports once, and forks a real process for each command. A command gets a new Python when it
asks for one, when its environment sets what Python reads at start, or off Linux. SKILLFOLIO_TESTS_COLD=1 gives every
command one. A fork does not inherit what a test changes in its own process, such as the umask or a resource limit.
"""

import atexit
import functools
import json
import os
import signal
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

TESTS = Path(__file__).resolve().parent
FAULTS_PATH = os.pathsep.join(map(str, (TESTS / "faults", TESTS)))
TIMEOUT_SECONDS = 200

_PARENT_ENV = {"LANG": "C.UTF-8"}
_READ_AT_START = ("PYTHON", "LANG", "LC_", "LD_", "TZ")
_parent_is_busy = threading.Lock()


def run(arguments, cwd, env, stdin, *, cold):
    command = [sys.executable, "-P", "-m", "skillfolio", *arguments]
    if cold or not _parent_suits(env) or not _parent_is_busy.acquire(blocking=False):
        return subprocess.run(
            command, cwd=cwd, env=env, input=stdin, capture_output=True, text=True, timeout=TIMEOUT_SECONDS
        )
    try:
        return _run_forked(command, {"arguments": arguments, "cwd": os.path.abspath(cwd), "env": env}, stdin)
    finally:
        _parent_is_busy.release()


def _parent_suits(env):
    at_start = {name: value for name, value in env.items() if name.startswith(_READ_AT_START)}
    is_usual = at_start in (_PARENT_ENV, _PARENT_ENV | {"PYTHONPATH": FAULTS_PATH})
    return is_usual and sys.platform == "linux" and not os.environ.get("SKILLFOLIO_TESTS_COLD")


@functools.cache
def _parent():
    ours, theirs = socket.socketpair(type=socket.SOCK_SEQPACKET)
    with theirs:
        parent = subprocess.Popen(
            [sys.executable, "-P", TESTS / "warm_parent.py", str(theirs.fileno())],
            pass_fds=[theirs.fileno()],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            env=_PARENT_ENV | {"HOME": os.devnull},
        )
    atexit.register(parent.wait)
    atexit.register(ours.close)
    ours.settimeout(TIMEOUT_SECONDS)
    return ours


def _run_forked(command, request, stdin):
    with (
        tempfile.TemporaryFile("w+") as given,
        tempfile.TemporaryFile("w+") as out,
        tempfile.TemporaryFile("w+") as err,
    ):
        given.write(stdin or "")
        given.seek(0)
        parent, pid = _parent(), None
        try:
            message = json.dumps(request, default=os.fspath).encode()
            socket.send_fds(parent, [message], [stream.fileno() for stream in (given, out, err)])
            pid = int(parent.recv(32))
            status = int(parent.recv(32))
        except BaseException:
            # Or the next command would read this one's status.
            _parent.cache_clear()
            parent.close()
            if pid:
                os.kill(pid, signal.SIGKILL)
            raise
        out.seek(0)
        err.seek(0)
        return subprocess.CompletedProcess(command, status, out.read(), err.read())
