"""What every command does around its own work: settings, progress, notices and output."""

import os
import shlex
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import NO_HOME, to_text
from skillfolio.migration.unfinished import has_unfinished
from skillfolio.secrets.redaction import redact, redact_json
from skillfolio.text.display import printable
from skillfolio.workbench.settings import Settings, load_settings, workbench_path
from skillfolio.workbench.workbench import Workbench

if TYPE_CHECKING:
    from skillfolio.output.models import Output

# Work that ends sooner needs no progress, and a scheduled run stays silent.
_PATIENCE_SECONDS = {True: 0.7, False: 4.0}


def warn(message: str) -> None:
    if sys.stderr.isatty() and os.environ.get("TERM") != "dumb":
        # A progress message may be on the line.
        sys.stderr.write("\r\x1b[K")
    lines = ((line, line.lstrip(" ")) for line in redact(message).split("\n"))
    print(*(line[: len(line) - len(words)] + printable(words) for line, words in lines), sep="\n", file=sys.stderr)


def read_settings(*, wiki_all_skills: bool = False) -> Settings:
    settings, warnings = load_settings(Path.cwd())
    for warning in warnings:
        warn(warning)
    return settings.model_copy(update={"wiki_all_skills": True}) if wiki_all_skills else settings


def open_workbench(flag: Path | None, settings: Settings) -> Workbench:
    """A change to a root that was cut short is first put right, so that no command sees half of it."""
    if (path := workbench_path(flag, settings)).is_relative_to(os.path.abspath(NO_HOME)):
        raise SkillfolioError("You have no home folder to keep a workbench in.", "Set HOME, or pass --workbench DIR.")
    workbench = Workbench(path)
    if has_unfinished(workbench.path):
        from skillfolio.migration.transaction import recover

        if recovery := recover(workbench, warn):
            warn(str(recovery))
    return workbench


def print_json(document: "Output") -> None:
    from pydantic_core import to_json

    # As bytes: with one emoji in it, a `str` would take four bytes for each character.
    data = to_json(document, indent=2 if sys.stdout.isatty() else None)
    sys.stdout.buffer.writelines((redact_json(data), b"\n"))
    sys.stdout.buffer.flush()


def command_line(words: str, workbench_flag: Path | None) -> str:
    """A command as this owner would have to type it: by the same launcher, in the same workbench."""
    launcher = os.environ.get("SKILLFOLIO_LAUNCHER") if not shutil.which("skillfolio") else None
    flag = f" --workbench {shlex.quote(str(workbench_flag))}" if workbench_flag else ""
    return to_text(f"{shlex.quote(launcher or 'skillfolio')} {words}{flag}")


class _Progress:
    def __init__(self) -> None:
        self._on_terminal = sys.stderr.isatty() and os.environ.get("TERM") != "dumb"
        self._message = ""
        self._visible = False
        self.timer = threading.Timer(_PATIENCE_SECONDS[self._on_terminal], self._appear)

    def __call__(self, message: str) -> None:
        self._message = message
        if self._visible:
            sys.stderr.write(f"\r\x1b[K{message}…" if self._on_terminal else f"{message}…\n")
            sys.stderr.flush()

    def _appear(self) -> None:
        self._visible = True
        self(self._message or "Working")

    def clear(self) -> None:
        self.timer.cancel()
        self.timer.join()
        if self._visible and self._on_terminal:
            sys.stderr.write("\r\x1b[K")
            sys.stderr.flush()


@contextmanager
def progress_on_long_work() -> Iterator[Callable[[str], None]]:
    progress = _Progress()
    progress.timer.start()
    try:
        yield progress
    finally:
        progress.clear()


def warn_of_later_audit(workbench: Workbench, shown: str, command: Callable[[str], str]) -> None:
    newest = max(filter(workbench.has_run, workbench.run_ids()), default=shown)
    if newest <= shown:
        return
    # A damaged record of another run is no reason to withhold this one.
    with suppress(SkillfolioError):
        if (status := workbench.read_run(newest).status) != "accepted":
            way = f" To read its own: {command(f'show --run {newest}')}" * (status == "incomplete")
            warn(f"The last audit was {status}, so these proposals are from an earlier one, {shown}.{way}")
