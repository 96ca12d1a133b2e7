"""What the detectors share: a finding before it becomes an alert, and a cause with its quoted line."""

from typing import NamedTuple

from skillfolio.checks.rule import fact
from skillfolio.contracts.alerts import AlertKind, Cause
from skillfolio.contracts.analysis import QUOTE_LENGTH
from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.paths import composed, to_text
from skillfolio.secrets.redaction import redact
from skillfolio.skill.text_file import TextFile
from skillfolio.text.display import shorten

Facts = dict[AlertKind, list[Cause]]

_LONGEST_VALUE = 300


class Detected(NamedTuple):
    kind: AlertKind
    skill: SkillRecord
    causes: list[Cause]
    old: str = ""


def shown(text: str, limit: int = _LONGEST_VALUE) -> str:
    return shorten(" ".join(redact(to_text(text)).split()), limit)


def recorded_name(name: str) -> str:
    """Return a file's name as the inventory records it, less any secret."""
    return redact(composed(to_text(name)))


def short_hash(text: str) -> str:
    return sha256(to_text(text).encode())[:16]


@fact
def masked_lines(file: TextFile) -> list[str]:
    return redact(file.text).split("\n")


def line_of(file: TextFile | None, line: int | None) -> str:
    return "".join(masked_lines(file)[line - 1 : line]).strip() if file and line else ""


def cause_at(key: str, text: str, file: TextFile, line: int | None) -> Cause:
    return Cause(key, shown(text), recorded_name(file.name), line, line_of(file, line)[:QUOTE_LENGTH])
