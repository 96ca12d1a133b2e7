"""The parent that warm.py starts. It only imports; every command runs in a fork, from the real entry point."""

import atexit
import gc
import importlib
import json
import os
import pkgutil
import runpy
import socket
import sys
import traceback
from contextlib import suppress

LIBRARIES = ("typer", "rich.console", "rich.table", "filelock", "sqlite3", "tomllib")
# Optional libraries stay out, as they do for an owner who has not asked for them.
LEFT_OUT = ("__main__", "routing.embedding")


def load():
    """Under the settings that the entry point and a worker make before their own imports."""
    gc.disable()
    os.environ.update(PYDANTIC_DISABLE_PLUGINS="__all__", OPENBLAS_NUM_THREADS="1", OMP_NUM_THREADS="1")
    import skillfolio
    from skillfolio.contracts.base import Contract

    ours = [module.name for module in pkgutil.walk_packages(skillfolio.__path__, "skillfolio.", onerror=str)]
    for name in (*LIBRARIES, *(name for name in ours if not name.endswith(LEFT_OUT))):
        # The command that needs a broken module imports it again, and fails its own test.
        with suppress(Exception):
            importlib.import_module(name)
    contracts = [Contract]
    for contract in contracts:
        contracts += contract.__subclasses__()
        contract.model_rebuild(raise_errors=False)
    gc.freeze()


def become_the_command(streams, arguments, cwd, env):
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(cwd)
    os.environ.clear()
    os.environ.update(env)
    sys.argv[1:] = arguments
    if "PYTHONPATH" in env:
        sys.path[:0] = env["PYTHONPATH"].split(os.pathsep)
        sys.modules.pop("sitecustomize", None)
        importlib.import_module("sitecustomize")
    runpy.run_module("skillfolio", run_name="__main__", alter_sys=True)


def exit_as_python_does(function, *arguments, **options):
    """Except that it does not take every module apart, which would cost more than most commands."""
    status = 1
    try:
        function(*arguments, **options)
        status = 0
    except SystemExit as end:
        if isinstance(end.code, int | None):
            status = end.code or 0
        else:
            print(end.code, file=sys.stderr)
    except BaseException:
        traceback.print_exc()
    finally:
        atexit._run_exitfuncs()
        sys.stdout.flush()
        sys.stderr.flush()
        os._exit(status)


def serve(tests):
    while True:
        request, streams, *_ = socket.recv_fds(tests, 200_000, 3)
        if not request:
            os._exit(0)
        if not (pid := os.fork()):
            tests.close()
            exit_as_python_does(become_the_command, streams, **json.loads(request))
        for stream in streams:
            os.close(stream)
        tests.send(b"%d" % pid)
        tests.send(b"%d" % os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1]))


if __name__ == "__main__":
    load()
    serve(socket.socket(fileno=int(sys.argv[1])))
