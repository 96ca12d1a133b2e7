"""Whether skills on disk are still as a run saw them."""

from collections.abc import Iterable

from skillfolio.contracts.inventory import Scope, SkillRecord
from skillfolio.contracts.paths import from_text
from skillfolio.skill.files import package_hash, read_file
from skillfolio.skill.folders import Fence, Remarks, list_package


def changed_on_disk(skills: Iterable[SkillRecord], scope: Scope) -> list[str]:
    """The ids of those that were edited, are gone or cannot be read."""
    fence = Fence(scope)
    return [skill.id for skill in skills if hash_on_disk(from_text(skill.path), fence) != skill.hash]


def hash_on_disk(folder: str, fence: Fence) -> str | None:
    """None unless the skill can be read whole."""
    remarks = Remarks()
    files = list_package(folder, fence, remarks).files
    try:
        found = package_hash(read_file(name, path)[0] for name, path in files.items())
    except OSError:
        return None
    return None if any(problem.blocking for problem in remarks.problems) else found
