"""Where a skill came from, by its installer's own account."""

from typing import Literal

from skillfolio.contracts.base import Contract

# A lock file, provenance fields in the frontmatter, or the plugin that holds the skill.
Record = Literal["lock", "frontmatter", "plugin"]


class Origin(Contract):
    recorded_in: Record
    # A repository, an address, a local folder, or `plugin@marketplace`.
    source: str
    ref: str | None = None
    # Where the skill lies within the source.
    path: str | None = None
    # What a lock file holds of the folder as it was installed: a git tree id, or the installer's own SHA-256.
    digest: str | None = None
    # In seconds since 1970: when a lock file says that it was first installed, and last fetched.
    installed: int | None = None
    updated: int | None = None
