"""Start the skillfolio that the owner has installed. Nothing is ever installed from here."""

# Even an old python3 gets as far as the remedy.
from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from typing import NoReturn

TOOL_UNAVAILABLE = 3
# A package that was installed without its libraries cannot even report that.
NEEDED = ("skillfolio", "typer", "pydantic", "orjson")
REMEDY = (
    "Ask the owner to install skillfolio from its checkout or wheel, as with `pipx install PATH` on Python 3.11 or "
    "later, and then run this again. This skill installs nothing."
)


def _installed() -> list[str] | None:
    if sys.version_info >= (3, 11) and all(map(_is_importable, NEEDED)):
        # -P keeps the working directory, which may be a skill, off the import path.
        return [sys.executable, "-P", "-m", "skillfolio"]
    # For the same reason a relative entry of PATH is passed over.
    for folder in filter(os.path.isabs, os.get_exec_path()):
        program = shutil.which(os.path.join(folder, "skillfolio.exe" if os.name == "nt" else "skillfolio"))
        if program and not _is_launcher(program):
            return [program]
    return None


def _is_importable(name: str) -> bool:
    """A mere folder of that name has no origin."""
    spec = find_spec(name)
    return bool(spec and spec.origin)


def _is_launcher(program: str) -> bool:
    """A bundle's launcher would start itself for ever, and a checkout's would install packages."""
    return os.path.exists(os.path.join(os.path.dirname(os.path.realpath(program)), "_environment.py"))


def _stop(cause: str, arguments: tuple[str, ...]) -> NoReturn:
    message = f"{cause} {REMEDY}"
    if "--json" in arguments:
        print(json.dumps({"schema_version": 1, "error": {"code": "tool_unavailable", "message": message}}))
    print(f"tool_unavailable: {message}", file=sys.stderr)
    sys.exit(TOOL_UNAVAILABLE)


def skillfolio(*arguments: str) -> NoReturn:
    """Become the skillfolio command."""
    command = _installed()
    if not command:
        _stop("skillfolio is not on PATH, and this Python cannot import it with its libraries.", arguments)
    try:
        if os.name == "nt":
            sys.exit(subprocess.call([*command, *arguments]))
        os.execv(command[0], [*command, *arguments])
    except OSError as error:
        _stop(f"{command[0]} does not start: {error.strerror}.", arguments)
