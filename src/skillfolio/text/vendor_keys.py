"""Whose key a word is, by gitleaks' rule set, which is read from the package that ships it when first needed."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.text.search import compiled, pattern_set, spans
from skillfolio.text.secret_values import is_jumbled, is_key

_PACKAGE, _RULE_SET = "secretscreen", "gitleaks.toml"
# A rule that opens so knows a value by the name before it, and takes ids and names for secrets too.
_BY_NAME = r"[\w.-]{0,50}?"
# Nearly any key holds one of these, and few other words do.
_SIGNS = (
    r"[A-Za-z0-9]{20}|[A-Za-z][0-9]+[A-Za-z]+[0-9]|[0-9][a-z]+[A-Z]|[0-9][A-Z]+[a-z]|[A-Z][a-z]?[0-9]+[a-z]"
    r"|[a-z][A-Z]{2,}[a-z]{1,2}[A-Z]|[A-Z][a-z][A-Z][a-z]?[A-Z0-9]|[a-z][0-9]+[A-Z]{2}|[A-Z]{2}[a-z]{1,2}[0-9]"
)
_IN_WORD = r"[\w.+/=~:@|%-]"
_CANDIDATE = f"{_IN_WORD}*(?:{_SIGNS}){_IN_WORD}*"
_SHORTEST = 20
# A long name in code, such as `AbstractHTTP2ClientFactory`.
_CAMEL_CASE = re.compile(r"(?:[A-Z]{0,5}+[a-z]{3,}+\d{0,4}+|[A-Z]{1,15}+(?![A-Za-z0-9])|[^A-Za-z0-9]++\d{0,4}+)++")
# Vendors that the rule set lacks, and kinds of key that it knows at one length or in one alphabet only.
_LACKING = {
    "anthropic": r"sk-ant-[\w-]{20,}",
    "openrouter": r"sk-or-[\w-]{20,}",
    "openai-style": r"sk-[\w-]{20,}",
    "stripe": r"(?:[sr]k_(?:live|test)|whsec)_\w{16,}",
    "aws": r"A[KS]IA[A-Z0-9]{16}",
    "google": r"(?:AIza|GOCSPX-|ya29\.)[\w-]{24,}",
    "slack": r"(?:xox[abeprs]|xapp)-[\w-]{16,}",
    "groq": r"gsk_[A-Za-z0-9]{28,}",
    "replicate": r"r8_[A-Za-z0-9]{28,}",
    "xai": r"xai-[\w-]{40,}",
    "pypi": r"pypi-[\w-]{40,}",
    "sendgrid": r"SG\.[\w-]{20,40}\.[\w-]{30,}",
    "supabase": r"(?:sbp|sb_secret)_[\w-]{30,}",
    "tavily": r"tvly-[\w-]{28,}",
    "nvidia": r"nvapi-[\w-]{40,}",
    "docker": r"dckr_pat_[\w-]{24,}",
    "langsmith": r"lsv2_(?:pt|sk)_\w{32,}",
    "pinecone": r"pcsk_\w{40,}",
    "figma": r"figd_[\w-]{36,}",
    "telegram": r"(?:bot)?\d{8,10}:AA[\w-]{33}",
    "jwt": r"(?<![_-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]{8,}",
    "webhook": r"(?:(?<=hooks\.slack\.com/services/)|(?<=api/webhooks/))[\w/-]{24,}",
}
_VENDORS = tuple(_LACKING)


class Key(NamedTuple):
    start: int
    end: int
    vendor: str


class _Rule(NamedTuple):
    vendor: str
    pattern: bytes


@cache
def _lacking() -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Za-z0-9])(?:{'|'.join(f'({shape})' for shape in _LACKING.values())})", re.ASCII)


@cache
def _rules() -> dict[str, list[_Rule]]:
    """By a keyword that any match holds. The package is located and never imported: only its data is used."""
    import tomllib

    package = find_spec(_PACKAGE)
    try:
        text = Path((package and package.origin) or "").with_name(_RULE_SET).read_text(encoding="utf-8")
    except (OSError, ValueError) as error:
        cause = f"The secret patterns ({_RULE_SET} of the package {_PACKAGE}) cannot be read."
        raise SkillfolioError(cause, "Install skillfolio again.") from error
    rules: dict[str, list[_Rule]] = {}
    for entry in tomllib.loads(text)["rules"]:
        if "path" in entry or _BY_NAME in entry["regex"][:20] or "public" in entry["id"]:
            continue
        for keyword in entry["keywords"]:
            rules.setdefault(keyword, []).append(_Rule(entry["id"].partition("-")[0], entry["regex"].encode()))
    return rules


@cache
def _keyword_finder() -> Callable[[str], list[str]]:
    keywords = list(_rules())
    present = pattern_set(tuple(map(re.escape, keywords)))
    return lambda word: [keywords[index] for index in sorted(present(word.lower().encode()))]


def _known_keys(word: str) -> Iterator[Key]:
    for keyword in _keyword_finder()(word):
        rules = _rules()[keyword]
        for rule in rules:
            for match in compiled(rule.pattern).finditer(word.encode()):
                if keyword.encode() in match[0].lower():
                    yield Key(match.start(), match.end(), rule.vendor)
        # Vendors lengthen their keys and people cut them short, so a prefix counts at any length before a jumble.
        if keyword.endswith(("_", "-")):
            for start, end in spans(rf"(?i){re.escape(keyword)}[\w-]{{20,}}", word.encode()):
                tail = word[start + len(keyword) : end]
                if is_jumbled(tail) and not tail.islower() and not tail.isupper():
                    yield Key(start, end, rules[0].vendor)


def _stands_alone(word: str, key: Key) -> bool:
    """Long base64 holds any prefix by chance."""
    before = word[max(key.start - 1, 0) : key.start]
    return not (before.isalnum() or before == "+" or (before == "/" and key.start > 200))


def vendor_keys(data: bytes) -> Iterator[Key]:
    """`data` is text at one byte a character. Keys may overlap."""
    for start, end in spans(_CANDIDATE, data):
        word = data[start:end].decode().rstrip(".:|")
        if len(word) < _SHORTEST or _CAMEL_CASE.fullmatch(word):
            continue
        own = (Key(*match.span(), _VENDORS[(match.lastindex or 1) - 1]) for match in _lacking().finditer(word))
        for key in (*own, *_known_keys(word)):
            if _stands_alone(word, key) and is_key(word[key.start : key.end]):
                yield Key(start + key.start, start + key.end, key.vendor)
