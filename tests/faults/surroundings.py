"""What a command may find itself in. Each is set up inside its process, before it starts."""

import ctypes
import os
import pwd
import signal
import sys
import tempfile


def unread_pipe():
    reading, writing = os.pipe()
    os.close(reading)
    os.dup2(writing, 1)
    os.dup2(writing, 2)


def _closed(number, name):
    def close():
        os.close(number)
        # As Python leaves it when it starts without one.
        setattr(sys, name, None)

    return close


no_stdin, no_stdout, no_stderr = _closed(0, "stdin"), _closed(1, "stdout"), _closed(2, "stderr")


def nohup():
    os.dup2(os.open(os.devnull, os.O_WRONLY), 0)


def full_stdout():
    os.dup2(os.open("/dev/full", os.O_WRONLY), 1)


def full_stderr():
    os.dup2(os.open("/dev/full", os.O_WRONLY), 2)


def terminal():
    line = os.open(os.environ["TERMINAL"], os.O_RDWR | os.O_NOCTTY)
    for number in (0, 1, 2):
        os.dup2(line, number)
    sys.stdin, sys.stdout, sys.stderr = (os.fdopen(number, mode, closefd=False) for number, mode in enumerate("rww"))


def deleted_folder():
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)


def no_home():
    """As for a container's user, whom the system does not know."""

    def unknown(user):
        raise KeyError(user)

    del os.environ["HOME"]
    pwd.getpwuid = unknown


def bound_by_modes():
    """The superuser is, once it gives up its capabilities."""
    if os.geteuid() == 0:
        header, none = (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
        assert ctypes.CDLL(None).capset(header, none) == 0


def ctrl_c():
    """As the command first looks at a file of the owner's, or prints."""
    command, moments = os.getpid(), {"open", "read_bytes", "read_input", "discover", "print_json", "line"}

    def interrupt(frame, *_):
        if frame.f_code.co_name in moments and "skillfolio" in frame.f_code.co_filename:
            sys.setprofile(None)
            os.kill(command, signal.SIGINT)

    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.setprofile(interrupt)


def large_portfolio():
    """Every artifact counts as large, and a part holds a few items."""
    from skillfolio.workbench import parts, store

    store.IN_PARTS_FROM, parts._PART_BYTES = 1, 2000
