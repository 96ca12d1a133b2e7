"""Check an alert's hash and quotes against the files. It shares no code with the detectors."""

import os

from skillfolio.contracts.alerts import Alert, AlertKind, Cause
from skillfolio.contracts.inventory import Scope
from skillfolio.contracts.paths import as_on_disk, from_text
from skillfolio.secrets.redaction import redact
from skillfolio.skill.files import package_hash, read_file
from skillfolio.skill.folders import PathFilter, Remarks, list_package
from skillfolio.text.decoding import decode


def fault_in(alert: Alert, scope: Scope) -> str | None:
    """Return what does not match, or None."""
    folder = from_text(alert.path)
    try:
        files = list_package(folder, PathFilter(scope), Remarks()).files
        if package_hash(read_file(name, path)[0] for name, path in files.items()) != alert.hash:
            return "The skill has changed since it was read."
        quoted = [cause for cause in alert.causes if cause.quote]
        lines = {name: _lines(as_on_disk(os.path.join(folder, name))) for name in {cause.file for cause in quoted}}
    except OSError as error:
        return f"The skill cannot be read ({error.strerror})."
    wrong = next((cause for cause in quoted if not _holds(alert.kind, cause, lines[cause.file])), None)
    return wrong and f"{wrong.file} does not match the quote of line {wrong.line}."


def _lines(path: str) -> list[str]:
    data = read_file("", path)[1] if os.path.lexists(path) else b""
    return [line.strip() for line in redact(decode(data or b"").text).split("\n")]


def _holds(kind: AlertKind, cause: Cause, lines: list[str]) -> bool:
    if kind is AlertKind.LOST_EDIT:
        return cause.quote not in lines
    return cause.line is not None and 0 < cause.line <= len(lines) and lines[cause.line - 1].startswith(cause.quote)
