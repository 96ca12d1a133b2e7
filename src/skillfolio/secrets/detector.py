"""Find the secrets in a text, and grade each. Masking takes every match; a finding takes the likely ones."""

from collections.abc import Callable, Iterator
from enum import Enum, IntEnum, auto
from typing import NamedTuple

from skillfolio.secrets import gitleaks
from skillfolio.secrets.candidate import Label, SecretCandidate, SecretKind
from skillfolio.secrets.syntax import labelled_values, private_keys, table_values
from skillfolio.secrets.values import has_letters_and_digits, is_generated, is_public
from skillfolio.secrets.vendors import vendor_keys
from skillfolio.text.search import Span, has


class SecretConfidence(IntEnum):
    # Masked, and never reported.
    POSSIBLE = 1
    # Masked, and reported as something to look at.
    LIKELY = 2
    # Masked, and reported as an error.
    CERTAIN = 3


class TextKind(Enum):
    """What the text around a value is for."""

    # Code in which a literal needs quotes.
    PROGRAM = auto()
    # A shell script or a settings file.
    SETTINGS = auto()
    # What SKILL.md tells the agent, and records that a script carries.
    INSTRUCTIONS = auto()
    # Other prose, comments, and the code blocks of SKILL.md.
    NOTES = auto()
    # Tests, samples, and the code blocks of reference pages.
    EXAMPLE = auto()


_POSSIBLE, _LIKELY, _CERTAIN = SecretConfidence
# A column for each usage, in its order.
_GENERATED = (_CERTAIN, _CERTAIN, _CERTAIN, _CERTAIN, _LIKELY)
_CHOSEN = (_CERTAIN, _CERTAIN, _LIKELY, _LIKELY, _LIKELY)
_WEAK = (_CERTAIN, _CERTAIN, _LIKELY, _POSSIBLE, _POSSIBLE)

_STOCK_WORD = r"(?i)p[a@4][s$5]{2}|s[e3]cr[e3]t|secure|token|key|admin|hunter2|qwerty|letmein|123"
_FOR_A_TRIAL = r"(?i)test|dev|local|wrong|^p[a@4][s$5]{2}w[o0]rd"
_LOCAL_HOST = r"(?i)^@(?:localhost|127\.|0\.0\.0\.0|\[::1|host\.docker|[\w-]+(?:[^\w.-]|$)|[$<{]|[\w.-]*example\b)"
_SHORTEST = {Label.PASSWORD: 3, Label.API_KEY: 10, Label.TOKEN: 20}


def confidence(candidate: SecretCandidate, value: str, after: str, usage: TextKind) -> SecretConfidence:
    """Grade a value that is neither a sample nor public. `after` is the text that follows it."""
    column = list(TextKind).index(usage)
    if candidate.label is Label.NONE:
        # Manuals print real tokens of this kind, long expired.
        return _GENERATED[column] if candidate.vendor == "jwt" else _CERTAIN
    is_long_enough = candidate.label in _SHORTEST and len(value) >= _SHORTEST[candidate.label]
    if is_generated(value) or candidate.vendor:
        return _GENERATED[column] if is_long_enough else _LIKELY
    is_variable = usage is TextKind.PROGRAM and not candidate.quoted
    is_local = candidate.kind is SecretKind.URL and has(_LOCAL_HOST, after)
    if not is_long_enough or is_variable or is_local or has(_FOR_A_TRIAL, value):
        return _POSSIBLE
    if has_letters_and_digits(value) and not has(_STOCK_WORD, value):
        return _CHOSEN[column]
    # Escaped quotes are those of a document inside a string, such as a sample request.
    return min(_WEAK[column], _LIKELY if after.startswith('\\"') else _CERTAIN)


_CONTINUATION_BYTES = bytes(range(0x80, 0xC0))
_STRONGEST_FIRST = list(SecretKind)
# How much text on each side of a value is read to grade it. Signed links are long.
_CONTEXT = 2000
_IN_REQUEST = r"://[^\s\"'`]*$|(?i:authorization|\bx-[\w-]+)[\"']?\s*:.{0,20}$"


class SecretMatch(NamedTuple):
    start: int
    end: int
    kind: SecretKind
    # Empty unless it is a vendor's key.
    vendor: str
    confidence: SecretConfidence
    # Whether it stands in a URL, a header or an auth pair.
    in_request: bool


def _in_characters(candidates: list[SecretCandidate], data: bytes) -> list[SecretCandidate]:
    """Turn offsets in UTF-8 into offsets in the text."""
    offsets, last = {0: 0}, 0
    for offset in sorted({offset for candidate in candidates for offset in (candidate.start, candidate.end)}):
        offsets[offset] = offsets[last] + len(data[last:offset].translate(None, _CONTINUATION_BYTES))
        last = offset
    return [candidate._replace(start=offsets[candidate.start], end=offsets[candidate.end]) for candidate in candidates]


def _rank(candidate: SecretCandidate) -> tuple[bool, int, bool, bool]:
    """Order the readings of one value. A vendor's sample key does not become a secret by being assigned."""
    is_vague = candidate.label is Label.AMBIGUOUS or (candidate.mask_only and not candidate.vendor)
    return is_vague, _STRONGEST_FIRST.index(candidate.kind), candidate.label is not Label.NONE, not candidate.quoted


def _overlapping(text: str, path: str) -> Iterator[tuple[Span, list[SecretCandidate]]]:
    """Yield each span to mask, in order, with the candidates in it."""
    data = text.encode(errors="replace")
    # In a string of JSON or YAML a line break is an escape. Two bytes take its place, so that offsets hold.
    lines = data.replace(b"\\n", b"\n ")
    candidates = [*private_keys(data), *vendor_keys(data, path), *labelled_values(lines), *table_values(lines)]
    if candidates and len(data) != len(text):
        candidates = _in_characters(candidates, data)
    groups: list[list[SecretCandidate]] = []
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


def find_secrets(text: str, path: str, usage_at: Callable[[int], TextKind]) -> Iterator[SecretMatch]:
    """Yield the matches in a file, graded. `usage_at` tells what the text at an offset is for."""
    for span, candidates in _overlapping(text, path):
        best = min(candidates, key=_rank)
        value = text[best.start : best.end]
        before, after = text[max(best.start - _CONTEXT, 0) : best.start], text[best.end : best.end + _CONTEXT]
        line_start, line_end = before.rpartition("\n")[2], after.partition("\n")[0]
        if best.mask_only or is_public(best, value, before, after) or gitleaks.is_ignored(path, line_start + line_end):
            grade = SecretConfidence.POSSIBLE
        else:
            grade = confidence(best, value, line_end, usage_at(best.start))
        is_sent = any(candidate.kind in {SecretKind.URL, SecretKind.HEADER} for candidate in candidates)
        yield SecretMatch(*span, best.kind, best.vendor, grade, is_sent or has(_IN_REQUEST, line_start[-200:]))
