"""The requests that skills ship for themselves."""

import os
from collections.abc import Iterable

from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.limits import past
from skillfolio.contracts.paths import from_text
from skillfolio.routing.entries import Entry
from skillfolio.routing.requests import Requests
from skillfolio.skill.evals import is_evals_file
from skillfolio.skill.files import read_file


def read_own_evals(entries: Iterable[Entry], requests: Requests) -> None:
    """Only files that the inventory reached, and only as it saw them."""
    for entry in entries:
        files = {
            file.sha256: f"{skill.path}/{file.path}"
            for skill in reversed(entry.copies)
            for file in skill.files
            if is_evals_file(file.path)
        }
        for known, path in files.items():
            try:
                record, data = read_file(os.path.basename(path), from_text(path))
            except OSError as error:
                fault = f"It cannot be read: {error.strerror}."
            else:
                if data is not None and record.sha256 == known:
                    requests.read(data, path, entry.skill)
                    continue
                fault = (
                    f"It is {past('file_bytes')}." if data is None else "It has changed since the audit. Audit again."
                )
            requests.problems.append(Problem(path=path, code="bad-request-file", message=fault))
