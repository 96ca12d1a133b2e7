"""What a skill needs and may do: its tools, its scripts, and the hosts that it calls."""

import os
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from skillfolio.checks.facts.code.scripts import is_run, is_test
from skillfolio.checks.facts.prose.urls import Url, http_calls_in, urls_in
from skillfolio.contracts.document import Document
from skillfolio.contracts.inventory import FileRecord, SkillRecord
from skillfolio.contracts.paths import from_text
from skillfolio.skill.files import read_file
from skillfolio.skill.text_file import TextFile


class Needs(NamedTuple):
    tools: str
    compatibility: str
    has_hooks: bool
    scripts: list[str]
    hosts: list[str]
    # Scripts that are no longer as the audit saw them, so their hosts are not known.
    unread: int


def needs_of(skill: SkillRecord, document: Document) -> Needs:
    scripts = [file for file in skill.files if _is_script(file)]
    texts = [text for file in scripts if (text := _as_audited(skill, file))]
    urls = [call.url for call in http_calls_in(TextFile(skill.entry, document.text.encode())) if call.url]
    urls += (url for text in texts for url in _urls_of_a_caller(text))
    return Needs(
        tools=document.value("allowed-tools", "tools"),
        compatibility=document.value("compatibility"),
        has_hooks=any(key.partition(".")[0] == "hooks" for key in document.fields),
        scripts=[file.path for file in scripts],
        hosts=sorted({url.host for url in urls if not (url.is_local or url.is_stand_in)}),
        unread=len(scripts) - len(texts),
    )


def _is_script(file: FileRecord) -> bool:
    """By its name, since a checkout may lose the run bit."""
    is_program = file.path.startswith(("scripts/", "bin/")) and "." not in file.path
    return (is_program or TextFile(file.path, b"").is_script) and is_run(file.path) and not is_test(file.path)


def _as_audited(skill: SkillRecord, file: FileRecord) -> TextFile | None:
    with suppress(OSError):
        record, data = read_file(file.path, os.path.join(from_text(skill.path), from_text(file.path)))
        if data is not None and record.sha256 == file.sha256:
            return TextFile(file.path, data)
    return None


def _urls_of_a_caller(script: TextFile) -> Iterator[Url]:
    """A script often keeps its address in a constant, away from the call."""
    if http_calls_in(script):
        yield from urls_in(script)
