"""Which skills a request expects, and the requests that skills ship for themselves."""

import os
from collections import defaultdict
from collections.abc import Iterable, Sequence

from skillfolio.contracts.inventory import Problem, SkillRecord
from skillfolio.contracts.limits import past
from skillfolio.contracts.paths import from_text
from skillfolio.routing.entries import LeftOut, ListEntry
from skillfolio.routing.requests import Request, Requests
from skillfolio.skill.evals import is_evals_file
from skillfolio.skill.files import read_file
from skillfolio.text.display import counted, shorten
from skillfolio.text.purpose import slug


class _Names:
    def __init__(self, skills: Iterable[tuple[int, SkillRecord]]) -> None:
        self._exact: dict[str, set[int]] = defaultdict(set)
        self._loose: dict[str, set[int]] = defaultdict(set)
        for at, skill in skills:
            for name in (skill.id, skill.name, *skill.locations):
                self._exact[name].add(at)
            for name in filter(None, map(slug, (skill.name, skill.folder, skill.id.partition(":")[2]))):
                self._loose[name].add(at)

    def exactly(self, name: str) -> set[int]:
        return self._exact.get(name, set())

    def find(self, name: str) -> set[int]:
        """Also as an agent's user would type it: `/name`, `$name` or `plugin:name`."""
        loose = self._loose
        return self.exactly(name) or loose.get(slug(name)) or loose.get(slug(name.rpartition(":")[2]), set())


def resolve(
    requests: Sequence[Request], entries: Sequence[ListEntry], left_out: Sequence[LeftOut]
) -> tuple[list[list[int]], list[Problem]]:
    """For each request, the places of its skills in the list; and a problem for each name that is not there."""
    listed = _Names((at, skill) for at, entry in enumerate(entries) for skill in entry.copies)
    unlisted = _Names(enumerate(entry.skill for entry in left_out))
    places = []
    missing: dict[str, list[Request]] = defaultdict(list)
    for request in requests:
        found: set[int] = set()
        for name in request.skills:
            meant = listed.exactly(name) if unlisted.exactly(name) else listed.find(name)
            found |= meant
            if not meant:
                missing[name].append(request)
        places.append(sorted(found))
    return places, [_problem(name, naming, bool(unlisted.find(name))) for name, naming in missing.items()]


def _problem(name: str, naming: list[Request], unlisted: bool) -> Problem:
    fault = "is left out of the list" if unlisted else "is not among these skills"
    return Problem(
        path=naming[0].path or "",
        line=naming[0].line,
        code="unlisted-skill" if unlisted else "unknown-skill",
        message=f"{shorten(name, 80)}, named by {counted(len(naming), 'request')}, {fault}.",
    )


def read_own_evals(entries: Iterable[ListEntry], requests: Requests) -> None:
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
