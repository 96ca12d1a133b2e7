"""Find the body of a private key in PEM or PGP armor, even where it is quoted, escaped or cut short."""

import re
from collections.abc import Iterator

from skillfolio.secrets.candidate import Candidate, Kind

_START = rb"-----BEGIN[A-Z0-9 _-]{0,100}PRIVATE KEY[A-Z ]{0,10}-----"
_HEADER = rb"(?:Proc-Type|DEK-Info|Version|Comment):(?:(?!-----|\\n)[^\n])*+"
_BODY = rb"(?:(?:[\s>#\"',]|\\[nr]|" + _HEADER + rb")*+[A-Za-z0-9+/=]++)*+"
_KEY_MATERIAL = rb"(?<!\\)[A-Za-z0-9+/=]{20,}+(?:(?:\s|\\n)++[A-Za-z0-9+/=]++$)?"


def private_keys(data: bytes) -> Iterator[Candidate]:
    if b"PRIVATE KEY" not in data:
        return
    for start in re.finditer(_START, data):
        body = re.compile(_BODY).match(data, start.end())
        # Without an end marker the match runs on into prose, so it stops at the last run of key material.
        if body and (runs := list(re.finditer(_KEY_MATERIAL, body[0]))):
            yield Candidate(start.end() + runs[0].start(), start.end() + runs[-1].end(), Kind.PRIVATE_KEY)
