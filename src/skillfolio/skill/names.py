"""The form that the specification gives a skill's name."""

import re

MAX_NAME = 64
RESERVED = re.compile("claude|anthropic")

_KEBAB = re.compile(r"[a-z0-9]++(?:-[a-z0-9]++)*+")


def is_kebab(name: str) -> bool:
    return bool(_KEBAB.fullmatch(name))


def is_well_formed(name: str) -> bool:
    return len(name) <= MAX_NAME and is_kebab(name)
