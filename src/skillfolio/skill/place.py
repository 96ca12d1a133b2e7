"""Where a fact was seen."""

from enum import StrEnum
from typing import NamedTuple


class Context(StrEnum):
    FRONTMATTER = "frontmatter"
    PROSE = "prose"
    # A code block in Markdown.
    EXAMPLE = "example"
    COMMENT = "comment"
    CODE = "code"
    # A settings or data file.
    DATA = "data"


class Place(NamedTuple):
    # By its posix path from the skill's folder. Empty for the folder itself.
    file: str
    line: int | None = None
    context: Context | None = None
