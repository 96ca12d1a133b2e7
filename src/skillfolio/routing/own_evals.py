"""The requests that skills ship for themselves."""

import os
import re
from collections.abc import Iterable

from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.limits import past
from skillfolio.contracts.paths import from_text
from skillfolio.routing.entries import Entry
from skillfolio.routing.requests import Requests
from skillfolio.skill.files import read_file

# Deeper folders hold an eval's inputs and results.
_EVALS_FILE = re.compile(
    r"(?:(?:evals?|evaluations|tests)/[^/]*(?:eval|trigger|prompts|queries|requests)[^/]*|(?:trigger[-_])?evals?)"
    r"\.(?:jsonl?|ya?ml|csv)",
    re.IGNORECASE,
)
_NOT_REQUESTS = re.compile("result|report|schema|config", re.IGNORECASE)


def read_own_evals(entries: Iterable[Entry], requests: Requests) -> None:
    """Only files that the inventory reached, and only as it saw them."""
    for entry in entries:
        files = {
            file.sha256: f"{skill.path}/{file.path}"
            for skill in reversed(entry.copies)
            for file in skill.files
            if _EVALS_FILE.fullmatch(file.path) and not _NOT_REQUESTS.search(file.path)
        }
        for known, path in files.items():
            try:
                record, data = read_file(os.path.basename(path), from_text(path))
            except OSError as error:
                fault = f"It cannot be read: {error.strerror}."
            else:
                if data is not None and record.sha256 == known:
                    requests.read(data, path, entry.skill.id)
                    continue
                fault = (
                    f"It is {past('file_bytes')}." if data is None else "It has changed since the audit. Audit again."
                )
            requests.problems.append(Problem(path=path, code="bad-request-file", message=fault))
