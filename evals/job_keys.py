"""The complete keys of the skills that do one job, and the folders that they describe."""

import json
from itertools import combinations
from typing import Literal

from rebuild import LABELS

# Nothing is fitted or chosen on these.
HELD_OUT = ("registry-3", "registry-4", "market-3", "mirror-2", "pack-2")

Key = dict[frozenset[str], Literal["same", "partly"]]


def read_keys() -> dict[str, Key]:
    """Return, by folder, the level of each labelled pair of skill folders. Any other pair does different jobs."""
    keys: dict[str, Key] = {}
    groups = map(json.loads, (LABELS / "jobs.jsonl").read_text("utf-8").splitlines())
    for group in sorted(groups, key=lambda group: (group["folder"], group["level"] == "same")):
        pairs = map(frozenset, combinations(group["skills"], 2))
        keys.setdefault(group["folder"], {}).update(dict.fromkeys(pairs, group["level"]))
    return keys
