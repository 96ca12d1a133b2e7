"""The paths in a line of text that lead to something on disk."""

import os
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote

from skillfolio.contracts.paths import relative_or_whole
from skillfolio.migration.plan import Handover

_CHARACTER = r"[\w./~$%{}@+-]"
_LONGEST = 500
# `${CLAUDE_SKILL_DIR}/`, `$HOME/`, `{baseDir}/`, `~/`, `@`, and the end of `${TOP:-.}/`.
_PREFIX = re.compile(r"@?(?:(?:\$\w+|[^/]*\}|~)/)?")
# `"$CLAUDE_PROJECT_DIR"`, `$(git rev-parse --show-toplevel)` or `<skill-dir>`, before a slash.
_VARIABLE = re.compile(r"(?:(\$\{?\w+\}?)\\?[\"']|\$\([^()]*\)\\?\"?|<[\w -]+>)$")
_HOME = re.compile(r"@?(?:~|\$HOME|\$\{HOME\})/")
_OPENS_LINK = ("](", "](<", "]: ", "]: <")
# `.claude/skills/pack/NAME` starts this far above a skill.
_LEVELS_UP = 5


class Pointer(NamedTuple):
    prefix: str
    written: str
    # The folder that it starts from; None if it is absolute.
    base: Path | None
    # Real.
    target: Path
    is_link: bool

    @property
    def named(self) -> Path:
        """With no link followed."""
        return Path(os.path.normpath(os.path.join(self.base or "", unquote(self.written))))

    def leading_to(self, target: Path, base: Path | None = None) -> str:
        """In the manner in which it was written."""
        base = base or self.base
        path = Path(relative_or_whole(target, base)).as_posix() if base else target.as_posix()
        if self.written.startswith("./") and not path.startswith("."):
            path = f"./{path}"
        if "%" in self.written or (self.is_link and " " in path and " " not in self.written):
            path = quote(path, errors="surrogateescape")
        return self.prefix + path + "/" * (self.written.endswith("/") and target.suffix != ".md")


class PathFinder:
    def __init__(self, moves: Iterable[Handover]) -> None:
        names = {part for move in moves for part in move.skill.folder.parts[-2:]}
        # Such a name, with its spaces or brackets, is one piece of a path.
        odd = sorted((name for name in names if not re.fullmatch(f"{_CHARACTER}+", name)), key=len, reverse=True)
        self._token = re.compile(f"(?:{'|'.join([*map(re.escape, odd), _CHARACTER])})++")

    def rewrite(
        self,
        line: str,
        file: Path,
        skill: Path,
        change: Callable[[Pointer], str | None],
        wanted: Callable[[str], bool] = bool,
    ) -> str:
        """`change` is asked about each path that exists, among the tokens that are `wanted`."""

        def replace(match: re.Match[str]) -> str:
            token, start = match[0], match.start()
            # A full stop ends the sentence, unless it is part of `..`.
            token = token if token.endswith("/..") else token.rstrip(".")
            is_link = line.endswith(_OPENS_LINK, 0, start)
            if len(token) > _LONGEST or token.startswith("//") or not (is_link or "/" in token) or not wanted(token):
                return match[0]
            variable = _VARIABLE.search(line, max(start - _LONGEST, 0), start) if token[:1] == "/" else None
            pointer = _resolve(f"{variable[1] or '$_'}{token}" if variable else token, file, skill, is_link=is_link)
            if pointer and variable:
                pointer = pointer._replace(prefix="/")
            return ((pointer and change(pointer)) or token) + match[0][len(token) :]

        return self._token.sub(replace, line) if "/" in line or "]" in line else line


def _resolve(token: str, file: Path, skill: Path, *, is_link: bool) -> Pointer | None:
    prefix = found[0] if (found := _PREFIX.match(token)) else ""
    written = token[len(prefix) :]
    path = unquote(written)
    if not path.strip("/") or "\0" in path:
        return None
    bases: list[Path | None]
    if _HOME.fullmatch(prefix):
        bases = [Path.home()]
    elif path.startswith("/"):
        bases = [None]
    else:
        bases = [skill, file.parent] if "/" in prefix else [file.parent, skill]
        # From a project's or a plugin's top. One word and a slash could be any folder.
        if "/" in path.strip("/") and not path.startswith("../"):
            bases += skill.parents[:_LEVELS_UP]
    for base in bases:
        if os.path.exists(place := os.path.join(base or "", path)):
            return Pointer(prefix, written, base, Path(os.path.realpath(place)), is_link)
    return None
