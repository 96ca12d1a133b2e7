"""Hashing each package, and parsing those that no earlier run has."""

import hashlib
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from skillfolio.contracts.document import Document
from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.inventory import FileRecord, Problem, SkillRecord
from skillfolio.contracts.limits import in_force
from skillfolio.contracts.paths import to_text
from skillfolio.secrets.redaction import redact
from skillfolio.skill.checkout import CheckoutFault, find_fault, may_have_fault
from skillfolio.skill.discovery import Found
from skillfolio.skill.document import parse_document
from skillfolio.skill.files import package_hash
from skillfolio.skill.folders import ENTRY, Remarks, size_of
from skillfolio.skill.installer_files import read_installer_files
from skillfolio.skill.model import Skill
from skillfolio.skill.text_file import TextFile
from skillfolio.workbench.store import Store

MAX_BUNDLED_BYTES = 4_000_000
MAX_NAME = 200
MAX_DESCRIPTION = 8000


class Reading(NamedTuple):
    folder: str
    # The fields of a SkillRecord that come from the package. Empty if they are those of its known record, and None
    # if its SKILL.md is out of reach.
    facts: dict[str, Any] | None
    blob: str
    problems: list[Problem]


@dataclass
class PackageReader:
    store: Store
    # Earlier records by path, whose parsed document holds while the hash does.
    known: dict[str, SkillRecord]

    def __call__(self, batch: Sequence[Found]) -> list[Reading]:
        return [self._read(found) for found in batch]

    def _read(self, found: Found) -> Reading:
        remarks, skill = Remarks(), Skill(found)
        is_small = size_of(found.files[found.entry]) <= in_force().file_bytes
        records = _records(skill, remarks) if is_small else []
        if (entry := skill.file(found.entry).content) is None:
            if not remarks.problems:
                remarks.past_limit(found.files[found.entry], "file_bytes")
            return Reading(found.folder, None, "", remarks.problems)
        digest = package_hash(records)
        known = self.known.get(to_text(found.folder))
        whole = found.whole and not remarks.problems
        if known and known.history and known.hash == digest and known.state != "partial" and whole:
            return Reading(found.folder, {}, known.history.blob, [])
        large = {record.path for record in records if record.size > in_force().file_bytes}
        facts = self._parse(skill, entry, large)
        suspects = (file for file in _contents(skill, found.files) if may_have_fault(file.data))
        faults = {file.name: fault for file in suspects if (fault := find_fault(found.folder, file))}
        facts |= _with_faults(facts, found, faults) | {"installer_files": read_installer_files(found.folder)}
        # A placeholder says nothing of its skill, and all of them look alike, so it is not compared.
        whole = whole and not (found.entry in faults and faults[found.entry].is_placeholder)
        state = "partial" if not whole else "recovered" if facts["notes"] else "read"
        facts |= {"hash": digest, "files": tuple(sorted(records)), "entry": found.entry, "state": state}
        blob = hashlib.sha1(b"blob %d\0%b" % (len(entry.data), entry.data), usedforsecurity=False).hexdigest()
        return Reading(found.folder, facts, blob, remarks.problems)

    def _parse(self, skill: Skill, entry: TextFile, large: set[str]) -> dict[str, Any]:
        # A run in which nothing has changed is spared the import.
        from skillfolio.checks.static.run import error_codes

        document, notes = parse_document(entry, _bundled_markdown(skill))
        folder = to_text(skill.folder)
        problems = [Problem(path=folder, code=note.code, message=note.message, line=note.line) for note in notes]
        name = " ".join(document.value("name").split())[:MAX_NAME]
        if entry.name != ENTRY:
            message = f"Its file is named {entry.name}, which agents do not look for. Rename it to {ENTRY}."
            name, problems = "", [Problem(path=folder, code="entry-name", message=message)]
        return {
            "name": name or redact(os.path.basename(folder)),
            "description": document.value("description")[:MAX_DESCRIPTION],
            "fields": _field_hashes(document),
            "document": self.store.put(document, {}),
            "notes": tuple(problems),
            "check_errors": error_codes(skill, large),
        }


def _with_faults(facts: dict[str, Any], found: Found, faults: dict[str, CheckoutFault]) -> dict[str, Any]:
    """Return the facts that checkout faults change. One in the frontmatter replaces the notes that it causes."""
    notes, others = facts["notes"], []
    for name, fault in faults.items():
        path = found.folder if name == found.entry else os.path.join(found.folder, name)
        problem = Problem(path=to_text(path), code=fault.code, message=str(fault), line=fault.line)
        if name == found.entry and fault.hides_fields:
            notes = (problem,)
        else:
            others.append(problem)
    errors = {*facts["check_errors"], *(fault.code.replace("-", "_") for fault in faults.values())}
    return {"notes": notes, "checkout_faults": tuple(others), "check_errors": tuple(sorted(errors))}


def _records(skill: Skill, remarks: Remarks) -> list[FileRecord]:
    records = []
    for name in sorted(skill.found.files):
        if (file := skill.file(name)).record:
            records.append(file.record)
        else:
            remarks.unreadable(os.path.join(skill.folder, name), file.unread)
    return records


def _contents(skill: Skill, names: Iterable[str]) -> Iterator[TextFile]:
    return filter(None, (skill.file(name).content for name in sorted(names)))


def _bundled_markdown(skill: Skill) -> Iterator[TextFile]:
    held = 0
    for file in _contents(skill, (name for name in skill.found.files if name.endswith(".md"))):
        if held < MAX_BUNDLED_BYTES and file.name != skill.entry_name:
            yield file
        held += len(file.data)


def _field_hashes(document: Document) -> dict[str, str]:
    values = {key: field.value for key, field in document.fields.items()}
    values["body"] = "\n".join(document.text.split("\n")[document.body_line - 1 :]).strip()
    return {key: sha256(value.encode())[:12] for key, value in values.items()}
