"""Who a skill belongs to, and where it is loaded."""

from typing import NamedTuple

from skillfolio.contracts.base import Contract


class Fingerprint(Contract):
    """Identifies a project, or a root outside any project, without naming a path or an address."""

    # A short hash of the real path. A worktree has that of its main checkout.
    folder: str
    project: bool = True
    # A short hash of the repository that it was cloned from.
    origin: str = ""
    first_commit: str = ""


class Site(NamedTuple):
    """What the folders above a skill say about who loads it. An empty field sets no limit."""

    # The project or package in which it is loaded.
    base: str = ""
    # An agent's folder such as `.claude`, or `source` for a `skills` folder beside one.
    folder: str = ""
    # The main checkout of its repository, and its own checkout. They differ in a worktree.
    repository: str = ""
    checkout: str = ""

    def covers(self, other: "Site") -> bool:
        """Whether a skill here is loaded wherever one at the other site is."""
        same_folder = self.folder == other.folder or not (self.folder and other.folder)
        same_checkout = self.checkout == other.checkout or self.repository != other.repository
        above = not self.base or f"{other.base}/".startswith(f"{self.base}/")
        return same_folder and same_checkout and above

    def meets(self, other: "Site") -> bool:
        """Whether an agent can load skills from both at once."""
        return self.covers(other) or other.covers(self)
