"""Labels for roots that are given by path."""

import unicodedata
from collections.abc import Collection, Sequence
from pathlib import PurePath

from skillfolio.contracts.paths import to_text
from skillfolio.secrets.redaction import redact_name


def _end(path: str, parts: int) -> str:
    names = PurePath(to_text(path)).parts[1:][-parts:]
    return redact_name(unicodedata.normalize("NFC", "/".join(names))).replace(":", "_") or "root"


def shortest_labels(paths: Sequence[str], taken: Collection[str] = ()) -> dict[str, str]:
    """For each path, the shortest end that no other has and that is not taken."""
    labels: dict[str, str] = {}
    for path in sorted(paths):
        others = [other for other in paths if other != path and _end(other, 1) == _end(path, 1)]
        for parts in range(1, len(PurePath(path).parts) + 1):
            label = _end(path, parts)
            if label not in taken and all(_end(other, parts) != label for other in others):
                break
        while label in taken or label in labels.values():
            label += "~"
        labels[path] = label
    return labels
