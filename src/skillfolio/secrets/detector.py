"""Find the secrets in a text. Masking takes every match; a finding takes only the likely and the certain."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from skillfolio.secrets import gitleaks
from skillfolio.secrets.candidate import Candidate, Kind, Label
from skillfolio.secrets.confidence import Confidence, Usage, confidence
from skillfolio.secrets.private_keys import private_keys
from skillfolio.secrets.public import is_public
from skillfolio.secrets.syntax import labelled_values
from skillfolio.secrets.tables import table_values
from skillfolio.secrets.vendors import vendor_keys
from skillfolio.text.search import Span, has

_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
_STRONGEST_FIRST = list(Kind)
# How much text on each side of a value is read to grade it. Signed links are long.
_CONTEXT = 2000
_IN_REQUEST = r"://[^\s\"'`]*$|(?i:authorization|\bx-[\w-]+)[\"']?\s*:.{0,20}$"


class Match(NamedTuple):
    start: int
    end: int
    kind: Kind
    # Empty unless it is a vendor's key.
    vendor: str
    confidence: Confidence
    # Whether it stands in a URL, a header or an auth pair.
    in_request: bool


def _in_characters(candidates: list[Candidate], data: bytes) -> list[Candidate]:
    """Turn offsets in UTF-8 into offsets in the text."""
    offsets, last = {0: 0}, 0
    for offset in sorted({offset for candidate in candidates for offset in (candidate.start, candidate.end)}):
        offsets[offset] = offsets[last] + len(data[last:offset].translate(None, _CONTINUATION_BYTES))
        last = offset
    return [candidate._replace(start=offsets[candidate.start], end=offsets[candidate.end]) for candidate in candidates]


def _rank(candidate: Candidate) -> tuple[bool, int, bool, bool]:
    """Order the readings of one value. A vendor's sample key does not become a secret by being assigned."""
    is_vague = candidate.label is Label.AMBIGUOUS or (candidate.mask_only and not candidate.vendor)
    return is_vague, _STRONGEST_FIRST.index(candidate.kind), candidate.label is not Label.NONE, not candidate.quoted


def _overlapping(text: str, path: str) -> Iterator[tuple[Span, list[Candidate]]]:
    """Yield each span to mask, in order, with the candidates in it."""
    data = text.encode(errors="replace")
    # In a string of JSON or YAML a line break is an escape. Two bytes take its place, so that offsets hold.
    lines = data.replace(b"\\n", b"\n ")
    candidates = [*private_keys(data), *vendor_keys(data, path), *labelled_values(lines), *table_values(lines)]
    if candidates and len(data) != len(text):
        candidates = _in_characters(candidates, data)
    groups: list[list[Candidate]] = []
    end = 0
    for candidate in sorted(candidates, key=lambda candidate: candidate.start):
        if candidate.start >= end:
            groups.append([])
        groups[-1].append(candidate)
        end = max(end, candidate.end)
    for group in groups:
        # A broad rule takes a user's name or a key's armor along, so the other searches say where a value ends.
        exact = [candidate for candidate in group if candidate.vendor or not candidate.mask_only] or group
        yield (exact[0].start, max(candidate.end for candidate in exact)), exact


def secret_spans(text: str) -> list[Span]:
    """Return where each match is, whatever its confidence. The spans are in order and do not overlap."""
    return [span for span, _ in _overlapping(text, "")]


def find_secrets(text: str, path: str, usage_at: Callable[[int], Usage]) -> Iterator[Match]:
    """Yield the matches in a file, graded. `usage_at` tells what the text at an offset is for."""
    for span, candidates in _overlapping(text, path):
        best = min(candidates, key=_rank)
        value = text[best.start : best.end]
        before, after = text[max(best.start - _CONTEXT, 0) : best.start], text[best.end : best.end + _CONTEXT]
        line_start, line_end = before.rpartition("\n")[2], after.partition("\n")[0]
        if best.mask_only or is_public(best, value, before, after) or gitleaks.is_ignored(path, line_start + line_end):
            grade = Confidence.POSSIBLE
        else:
            grade = confidence(best, value, line_end, usage_at(best.start))
        is_sent = any(candidate.kind in {Kind.URL, Kind.HEADER} for candidate in candidates)
        yield Match(*span, best.kind, best.vendor, grade, is_sent or has(_IN_REQUEST, line_start[-200:]))
