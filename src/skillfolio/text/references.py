"""The tokens by which a text may be naming another skill. Whether such a skill exists is for the caller to say."""

import re

_BREAKS = bytes(45 if byte == 95 else byte if byte == 45 or bytes([byte]).isalnum() else 32 for byte in range(256))
# One plain word is a name only where it is set off as one. Each pattern starts with a literal, which keeps it fast.
_SET_OFF = [
    re.compile(pattern)
    for pattern in (
        rb"`[/$@]?([a-z][a-z0-9]++)`",
        rb"\*\*([a-z][a-z0-9]++)\*\*",
        rb"/(?<![\w/.<>}~)\]:-]/)([a-z][a-z0-9]++)(?![\w/-]|\.\w)",
        rb":(?<=[a-z]:)([a-z][a-z0-9]++)(?![\w/-])",
        rb"@(?<![\w.]@)([a-z][a-z0-9]++)(?![\w/.-])",
        rb"\[\"?([a-z][a-z0-9]++)\"?\]",
        rb"/([a-z][a-z0-9]++)/skill\.md",
        rb"the ([a-z][a-z0-9]++) skill\b",
    )
]
# A redirect names its successor at its start, and in plain prose.
_SUCCESSOR = re.compile(rb"\b(?:use|see|run|to|into|by|for|of|called|now) ([a-z][a-z0-9]++)(?![\w-])")
_RETIRES = re.compile(rb"deprecated|superseded|retired|alias|redirect|renamed|moved|merged|replaced")
_START = 1000


def references(text: str) -> set[bytes]:
    """In lower case, with hyphens for underscores."""
    lowered = text.encode().lower()
    compounds = {token.strip(b"-") for token in set(lowered.translate(_BREAKS).split()) if 45 in token}
    successors = _SUCCESSOR.findall(lowered, 0, _START) if _RETIRES.search(lowered, 0, _START) else ()
    return {token for token in compounds if 45 in token}.union(
        successors, *(pattern.findall(lowered) for pattern in _SET_OFF)
    )
