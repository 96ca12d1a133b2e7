"""An agent's program on this machine, and its version as far as its files tell. Nothing is run."""

import os
import re
import shutil
from pathlib import Path
from typing import NamedTuple

from skillfolio.providers.config import ConfigFiles, Machine
from skillfolio.providers.description import Program

_VERSION = r"[0-9]{1,9}(?:\.[0-9]{1,9}){2}"
# As the makers' own installers and Homebrew lay a program out.
_IN_PATH = re.compile(rf"/versions/({_VERSION})$|/(?:Cellar|Caskroom)/[^/]+/({_VERSION})[_/]")
# How far a program lies below its package's folder, at most.
_MOST_LEVELS = 4


class Version(NamedTuple):
    installed: str
    # The one that skillfolio's facts describe.
    known: str

    @property
    def is_newer(self) -> bool:
        installed, known = ([*map(int, version.split("."))] for version in self)
        return installed > known


def find_program(program: Program, machine: Machine) -> Path | None:
    """A relative entry of PATH is passed over, since the working directory may be a download."""
    folders = filter(os.path.isabs, machine.environment.get("PATH", "").split(os.pathsep))
    found = shutil.which(program.command, path=os.pathsep.join(folders))
    return Path(found) if found and os.path.isabs(found) else None


def version_of(program: Program, machine: Machine) -> Version | None:
    if (found := find_program(program, machine)) is None:
        return None
    real, files = Path(os.path.realpath(found)), ConfigFiles()
    # On Windows, npm writes a script beside its `node_modules` in place of a link.
    for folder in (*real.parents[:_MOST_LEVELS], found.parent / "node_modules" / program.package):
        package = files.table(folder / "package.json")
        is_own = re.fullmatch(rf"{re.escape(program.package)}(-(linux|darwin|win32)-.+)?", str(package.get("name")))
        if is_own and (version := re.match(_VERSION, str(package.get("version")))):
            return Version(version[0], program.version)
    in_path = _IN_PATH.search(real.as_posix()) if "node_modules" not in real.parts else None
    return Version(in_path[1] or in_path[2], program.version) if in_path else None
