"""Descriptions that name no task."""

import re

_EMPTY_PURPOSE = re.compile(
    r"\W*(?:(?:todo|tbd)\s*(?:[:\]—]|- |$)|replace with|description (?:goes|of))"
    r"|(?:\W*\b(?:an?|the|helps?|helpful|useful|general|does|with|for|various|many|all|any|some|and|you|skill"
    r"|assistant|helper|things|stuff|tasks|anything|purpose)\b)*\W*$",
    re.IGNORECASE,
)


def names_no_task(description: str) -> bool:
    """Return whether a description is a placeholder, or has only words such as "helps with things"."""
    return bool(_EMPTY_PURPOSE.match(description[:2000]))
