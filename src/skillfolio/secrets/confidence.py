"""Decide how sure a match is, from its value and from the kind of text that holds it."""

from enum import Enum, IntEnum, auto

from skillfolio.secrets.candidate import Candidate, Kind, Label
from skillfolio.secrets.values import has_letters_and_digits, is_generated
from skillfolio.text.search import has


class Confidence(IntEnum):
    # Masked, and never reported.
    POSSIBLE = 1
    # Masked, and reported as something to look at.
    LIKELY = 2
    # Masked, and reported as an error.
    CERTAIN = 3


class Usage(Enum):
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


_POSSIBLE, _LIKELY, _CERTAIN = Confidence
# A column for each usage, in its order.
_GENERATED = (_CERTAIN, _CERTAIN, _CERTAIN, _CERTAIN, _LIKELY)
_CHOSEN = (_CERTAIN, _CERTAIN, _LIKELY, _LIKELY, _LIKELY)
_WEAK = (_CERTAIN, _CERTAIN, _LIKELY, _POSSIBLE, _POSSIBLE)

_STOCK_WORD = r"(?i)p[a@4][s$5]{2}|s[e3]cr[e3]t|secure|token|key|admin|hunter2|qwerty|letmein|123"
_FOR_A_TRIAL = r"(?i)test|dev|local|wrong|^p[a@4][s$5]{2}w[o0]rd"
_LOCAL_HOST = r"(?i)^@(?:localhost|127\.|0\.0\.0\.0|\[::1|host\.docker|[\w-]+(?:[^\w.-]|$)|[$<{]|[\w.-]*example\b)"
_SHORTEST = {Label.PASSWORD: 3, Label.API_KEY: 10, Label.TOKEN: 20}


def confidence(candidate: Candidate, value: str, after: str, usage: Usage) -> Confidence:
    """Grade a value that is neither a sample nor public. `after` is the text that follows it."""
    column = list(Usage).index(usage)
    if candidate.label is Label.NONE:
        # Manuals print real tokens of this kind, long expired.
        return _GENERATED[column] if candidate.vendor == "jwt" else _CERTAIN
    is_long_enough = candidate.label in _SHORTEST and len(value) >= _SHORTEST[candidate.label]
    if is_generated(value) or candidate.vendor:
        return _GENERATED[column] if is_long_enough else _LIKELY
    is_variable = usage is Usage.PROGRAM and not candidate.quoted
    is_local = candidate.kind is Kind.URL and has(_LOCAL_HOST, after)
    if not is_long_enough or is_variable or is_local or has(_FOR_A_TRIAL, value):
        return _POSSIBLE
    if has_letters_and_digits(value) and not has(_STOCK_WORD, value):
        return _CHOSEN[column]
    # Escaped quotes are those of a document inside a string, such as a sample request.
    return min(_WEAK[column], _LIKELY if after.startswith('\\"') else _CERTAIN)
