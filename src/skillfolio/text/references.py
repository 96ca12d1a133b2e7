"""Where a text may be naming another skill. Whether such a skill exists is for the caller to say."""

import re
from bisect import bisect_right
from itertools import accumulate

MOST_LINES = 6

_COMPOUND = re.compile(r"(?<![a-z0-9_-])[a-z0-9]++(?:[-_][a-z0-9]++)++")
# One plain word is a name only where it is set off as one. Each pattern starts with a literal, which keeps it fast.
_SET_OFF = [
    re.compile(pattern)
    for pattern in (
        r"`[/$@]?(?:[a-z0-9-]++:)?([a-z][a-z0-9]++)`",
        r"\*\*[/$@]?(?:[a-z0-9-]++:)?([a-z][a-z0-9]++)\*\*",
        r"/(?<![\w/.<>}~*)\]:-]/)(?:[a-z0-9-]++:)?([a-z][a-z0-9]++)(?![\w/-]|\.\w)",
        r":(?<=[a-z]:)([a-z][a-z0-9]++)(?![\w/-])",
        r"@(?<![\w.]@)([a-z][a-z0-9]++)(?![\w/.-])",
        r"\[\"?([a-z][a-z0-9]++)\"?\]",
        r"/([a-z][a-z0-9]++)/skill\.md",
        r" ([a-z][a-z0-9]++) skill\b",
    )
]


def references(text: str) -> dict[str, list[int]]:
    """For each token that could be a skill's name, the first lines that hold it."""
    lowered = text.lower()
    line_ends = list(accumulate(len(line) + 1 for line in lowered.split("\n")))
    places = [(match.start(), match[0].replace("_", "-")) for match in _COMPOUND.finditer(lowered)]
    places += [(match.start(1), match[1]) for pattern in _SET_OFF for match in pattern.finditer(lowered)]
    found: dict[str, list[int]] = {}
    for start, token in sorted(places):
        lines, line = found.setdefault(token, []), bisect_right(line_ends, start) + 1
        if len(lines) < MOST_LINES and line not in lines:
            lines.append(line)
    return found
