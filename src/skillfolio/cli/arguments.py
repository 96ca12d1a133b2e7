"""What was typed, as a command should receive it."""

import os
from pathlib import Path

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import as_on_disk
from skillfolio.text.decoding import decode

# Words for people, which are stored or compared as text.
_PROSE = frozenset({"rationale", "owner", "prompt"})
_PATH_OR_NAME = frozenset({"inputs", "previous", "model", "packets"})


def as_meant(name: str, value: object) -> object:
    if isinstance(value, list | tuple):
        return type(value)(as_meant(name, entry) for entry in value)
    if isinstance(value, Path):
        return Path(as_on_disk(value))
    if isinstance(value, str) and name in _PROSE:
        return decode(os.fsencode(value)).text
    if isinstance(value, str) and name in _PATH_OR_NAME:
        return as_on_disk(value)
    return value


def require_working_folder() -> None:
    """Settings and a project's skills are looked for from there, so no other folder can stand in for it."""
    try:
        os.getcwd()
    except FileNotFoundError:
        raise SkillfolioError("The working folder no longer exists.", "Change to one that does: cd ~") from None
