"""Words, their stems and their weights. A word is a run of letters and digits, or one character of an unspaced script.

A portfolio of twenty skills cannot show that "workflow" is common and "terraform" is not. `background.tsv` does:
it holds, per thousand public skills, how many use each common term. evals/background.py writes it.
"""

import math
import re
from functools import cache, lru_cache
from importlib.resources import files

import Stemmer

_UNSPACED = "\u0e00-\u0e7f\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uac00-\ud7a3"
UNSPACED_RUN = re.compile(f"[{_UNSPACED}]+")
_NON_ASCII = re.compile(r"[^\x00-\x7f][^\x00-\x7f]*")
_ASCII_BREAKS = bytes(byte if byte > 127 or chr(byte).isalnum() else 32 for byte in range(256))

STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """a about across after all also an and any are as at be because been before being between both but by can
        could did do does doing don each either else etc even ever every for from had has have he her here his how i
        if in including into is it its just ll may me might more most much must my no nor not of off on once only onto
        or other our out over own per re same she should so some such than that the their them then there these they
        this those through to too under until up upon us ve very via vs was we were what when whenever where whether
        which while who whose why will with within without would you your""",
    )
)
_SYMBOL_NAMES = {"c++": " cpp ", "c#": " csharp ", "f#": " fsharp ", ".net": " dotnet ", "a/b": " ab "}
_JS_SUFFIX = re.compile(r"(?<=[a-z])\.js\b")
_SHORT_FORMS = {
    "a11y": "accessibility",
    "auth": "authentication",
    "config": "configuration",
    "db": "database",
    "dev": "development",
    "doc": "documentation",
    "docs": "documentation",
    "golang": "go",
    "i18n": "internationalization",
    "js": "javascript",
    "k8s": "kubernetes",
    "nodejs": "node",
    "perf": "performance",
    "postgresql": "postgres",
    "py": "python",
    "repo": "repository",
    "spec": "specification",
    "ts": "typescript",
}
_stemmer = Stemmer.Stemmer("english", 0)


def _space_out(match: re.Match[str]) -> str:
    return "".join(map(_as_word_part, match[0]))


@lru_cache(maxsize=20_000)
def _as_word_part(character: str) -> str:
    if not character.isalnum():
        return " "
    return f" {character} " if UNSPACED_RUN.match(character) else character


def spaced_words(text: str) -> bytes:
    """In lower case, with nothing but spaces between them. Three times as fast as a regular expression."""
    lowered = text.lower()
    if not lowered.isascii():
        lowered = _NON_ASCII.sub(_space_out, lowered)
    return lowered.encode().translate(_ASCII_BREAKS)


def words(text: str) -> list[str]:
    return spaced_words(text).decode().split()


@lru_cache(maxsize=20_000)
def unnumbered(heading: str) -> str:
    return " ".join(word for word in words(heading) if not word.isdigit())


@lru_cache(maxsize=200_000)
def term(word: str) -> str:
    """A word's stem; empty if the word says nothing of a subject."""
    if word in STOP_WORDS or len(word) < 2 or word.isdigit():
        return ""
    return str(_stemmer.stemWord(_SHORT_FORMS.get(word, word)))


@lru_cache(maxsize=20_000)
def spelled_terms(text: str) -> tuple[tuple[str, str], ...]:
    """Each term with the word that it came from. Unspaced scripts give pairs of characters."""
    lowered = _JS_SUFFIX.sub("js", text.lower())
    for symbol, name in _SYMBOL_NAMES.items():
        lowered = lowered.replace(symbol, name)
    found = [(stem, word) for word in words(lowered) if (stem := term(word))]
    return (*found, *((pair, pair) for pair in character_pairs(lowered)))


def terms(text: str) -> list[str]:
    return [stem for stem, _ in spelled_terms(text)]


def character_pairs(text: str) -> list[str]:
    if text.isascii():
        return []
    return [run[at : at + 2] for run in UNSPACED_RUN.findall(text) for at in range(len(run) - 1)]


RAREST_SHARE = 1 / 500


@cache
def background_shares() -> dict[str, float]:
    rows = (line.split("\t") for line in files(__package__).joinpath("background.tsv").read_text("utf-8").splitlines())
    return {stem: int(per_thousand) / 1000 for per_thousand, stems in rows for stem in stems.split()}


@lru_cache(maxsize=50_000)
def weight(stem: str) -> float:
    """From 0 for a term that every skill uses, to 1 for a rare one."""
    return math.log(max(background_shares().get(stem, 0), RAREST_SHARE)) / math.log(RAREST_SHARE)
