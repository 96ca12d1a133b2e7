"""Asking the owner's hub command whether a skill is published. Only a name is ever passed."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from skillfolio.secrets.markdown import sanitized
from skillfolio.text.display import shorten
from skillfolio.workers.programs import run_program

TIMEOUT_SECONDS = 15.0
PLACEHOLDER = "{name}"

# Neither an option, a path nor a file of arguments can have this shape.
_NAME = re.compile(r"[^\W_][\w.-]{0,127}")
# Tools also exit with 1 when they break.
_BROKE = re.compile(
    r"traceback|timed? ?out\b|network|connect|ENOTFOUND|EAI_AGAIN|ECONN|fetch failed|unauthori[sz]ed|logged in"
    r"|forbidden|rate limit|unreachable|unavailable|offline|could not resolve|unknown (?:command|option)|\b50[0-4]\b",
    re.IGNORECASE,
)


class Answer(NamedTuple):
    # None where the hub could not say.
    published: bool | None
    reason: str = ""


class Hub:
    def __init__(self, argv: Sequence[str] = (), timeout: float = TIMEOUT_SECONDS) -> None:
        self._argv, self._timeout = argv, timeout
        self._answers: dict[str, Answer] = {}
        # A command that hung or is absent is not tried again for each dependency.
        self._fault = "" if argv else "no hub command is set"

    def ask(self, name: str) -> Answer:
        if name not in self._answers:
            self._answers[name] = Answer(None, self._fault) if self._fault else self._run(name)
        return self._answers[name]

    def _run(self, name: str) -> Answer:
        if not _NAME.fullmatch(name):
            return Answer(None, "the name is not one that can be passed safely to a command")
        program, *rest = self._argv
        arguments = [name if word == PLACEHOLDER else word for word in rest] if PLACEHOLDER in rest else [*rest, name]
        done = run_program([program, *arguments], timeout=self._timeout)
        if done.fault:
            self._fault = f"the hub command {done.fault}"
            return Answer(None, self._fault)
        if done.ok or (done.status == 1 and not _BROKE.search((done.stderr + done.stdout).replace(name, ""))):
            return Answer(done.ok)
        said = shorten(sanitized(done.stderr.strip().rpartition("\n")[2]), 120)
        return Answer(None, f"the hub command ended with status {done.status}" + f" ({said})" * bool(said))
