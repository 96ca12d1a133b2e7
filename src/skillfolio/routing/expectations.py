"""Which skills a request means by the names that it gives."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

from skillfolio.contracts.inventory import Problem, SkillRecord
from skillfolio.routing.entries import Entry, LeftOut
from skillfolio.routing.requests import Request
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
    requests: Sequence[Request], entries: Sequence[Entry], left_out: Sequence[LeftOut]
) -> tuple[list[list[int]], list[Problem]]:
    """For each request, the places of its skills in the list; and a problem for each name that is not there."""
    listed = _Names((at, skill) for at, entry in enumerate(entries) for skill in entry.copies)
    unlisted = _Names(enumerate(one.skill for one in left_out))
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
