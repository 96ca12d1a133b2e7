"""Make the project's virtual environment from python3 alone, and start programs in it."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path
from typing import NoReturn

SCRIPTS = Path(__file__).resolve().parent
PROJECT = SCRIPTS.parent
VENV = Path(os.environ.get("SKILLFOLIO_VENV") or PROJECT / ".venv").absolute()
PROGRAMS = VENV / ("Scripts" if os.name == "nt" else "bin")
PYTHON = PROGRAMS / ("python.exe" if os.name == "nt" else "python")
TOOL_UNAVAILABLE = 3
# Importing these once compiles what a run needs.
STAGES = ("inventory", "similarity", "boundary", "verification", "wiki")
IMPORTED = ("skillfolio.cli.app", "skillfolio.cli.audit", *(f"skillfolio.stages.{stage}.stage" for stage in STAGES))


def _stop(message: str) -> NoReturn:
    print(f"tool_unavailable: {message}", file=sys.stderr)
    sys.exit(TOOL_UNAVAILABLE)


def _run(command: list, remedy: str) -> None:
    # Standard output belongs to the command that the user asked for.
    if subprocess.run(command, stdout=sys.stderr, check=False).returncode:
        _stop(remedy)


def prepare(*pins: str) -> None:
    """Install files of pinned versions, unless this environment already has exactly those."""
    if sys.version_info < (3, 11):  # noqa: UP036
        _stop(f"skillfolio needs Python 3.11 or later, and python3 is {sys.version.split()[0]}.")
    if not (missing := [name for name in pins if not _is_installed(name)]):
        return
    names = " and ".join(f"scripts/{name}" for name in missing)
    print(f"Installing the versions of {names} in {VENV}. This happens once.", file=sys.stderr)
    if not any(PROGRAMS.glob("pip*")):
        _run(
            [sys.executable, "-m", "venv", VENV],
            f"Could not make {VENV}. Install Python's venv module (python3-venv on Debian and Ubuntu), "
            "or set SKILLFOLIO_VENV to a folder that you can write.",
        )
    # Compiling every module would take most of the time, and few of them are ever imported.
    pip = [PYTHON, "-I", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", "--no-compile", "--no-deps"]
    requirements = [word for name in missing for word in ("-r", SCRIPTS / name)]
    _run([*pip, *requirements], "pip could not install the pinned versions. Check the network and run again.")
    for site in VENV.glob("Lib/site-packages" if os.name == "nt" else "lib/python*/site-packages"):
        (site / "skillfolio.pth").write_text(f"{PROJECT / 'src'}\n", encoding="utf-8")
    compile_sources()
    subprocess.run([PYTHON, "-I", "-c", f"import {', '.join(IMPORTED)}"], stderr=subprocess.DEVNULL, check=False)
    for name in missing:
        _stamp(name).write_text(_digest(name))


def _stamp(pins: str) -> Path:
    return VENV / f"{pins}.installed"


def _digest(pins: str) -> str:
    return hashlib.sha256((SCRIPTS / pins).read_bytes() + os.fsencode(PROJECT)).hexdigest()


def _is_installed(pins: str) -> bool:
    return PYTHON.exists() and _stamp(pins).is_file() and _stamp(pins).read_text() == _digest(pins)


def compile_sources() -> None:
    """As an install does. Where PYTHONDONTWRITEBYTECODE is set, every worker would otherwise compile them again."""
    subprocess.run([PYTHON, "-I", "-m", "compileall", "-qq", PROJECT / "src"], check=False)


def skillfolio(*arguments: str) -> NoReturn:
    """Become the skillfolio command."""
    prepare("requirements.txt")
    # -P keeps the working directory, which may be a skill, off the import path.
    command = [str(PYTHON), "-P", "-m", "skillfolio", *arguments]
    if os.name == "nt":
        sys.exit(subprocess.call(command))
    os.execv(PYTHON, command)
