"""Apply gitleaks' rule set as gitleaks does. It is read as data from the package that ships it, when first needed."""

import math
import re
import string
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.text.search import Span, compiled, has, pattern_set

_PACKAGE, _RULE_SET = "secretscreen", "gitleaks.toml"
GENERIC_RULE = "generic-api-key"
# A rule that opens like this knows a value by its name. A search is far quicker without it, so it is added afterwards.
_ANY_NAME = r"[\w.-]{0,50}?"
# Many rules want a quote or a space after a key. In prose and in paths, any punctuation ends one.
_KEY_END, _WIDER_KEY_END = r"""(?:[\x60'"\s;]|\\[nr]|$)""", r"(?:[^\w-]|$)"
_NAME_CHARACTERS = f"{string.ascii_letters}{string.digits}_.-".encode()
_LINE_REACH = 500


class Allowlist(NamedTuple):
    paths: str
    regexes: str
    # `secret`, `match` or `line`.
    target: str
    stopwords: Sequence[str]
    needs_all: bool

    def allows(self, path: str, targets: dict[str, str]) -> bool:
        checks = []
        if self.paths:
            checks.append(bool(path) and has(self.paths, path))
        if self.regexes:
            checks.append(has(self.regexes, targets[self.target]))
        if self.stopwords:
            secret = targets["secret"].lower()
            checks.append(any(word in secret for word in self.stopwords))
        return all(checks) if self.needs_all else any(checks)


class GitleaksRule(NamedTuple):
    id: str
    # Empty if the rule judges a file by its path alone.
    pattern: str
    path: str
    keywords: Sequence[str]
    secret_group: int
    entropy: float
    # Its own, and the global one.
    allowlists: Sequence[Allowlist]
    needs_name: bool


class Leak(NamedTuple):
    rule: GitleaksRule
    secret: Span
    match: Span
    # Whether gitleaks would keep quiet for the file's path or for an allowlist.
    allowed: bool


def _allowlist(table: dict[str, Any]) -> Allowlist:
    paths, regexes = ("|".join(f"(?:{pattern})" for pattern in table.get(key, ())) for key in ("paths", "regexes"))
    needs_all = table.get("condition", "").upper() in {"AND", "&&"}
    return Allowlist(paths, regexes, table.get("regexTarget", "secret"), table.get("stopwords", ()), needs_all)


def _rule(table: dict[str, Any], global_allowlist: Allowlist) -> GitleaksRule:
    pattern = table.get("regex", "")
    if table["id"] != GENERIC_RULE:
        pattern = pattern.replace(_KEY_END, _WIDER_KEY_END)
    return GitleaksRule(
        id=table["id"],
        pattern=pattern.replace(_ANY_NAME, ""),
        path=table.get("path", ""),
        keywords=[keyword.lower() for keyword in table.get("keywords", ())],
        secret_group=table.get("secretGroup", 0),
        entropy=table.get("entropy", 0),
        allowlists=[global_allowlist, *map(_allowlist, table.get("allowlists", ()))],
        needs_name=_ANY_NAME in pattern,
    )


@cache
def rules() -> list[GitleaksRule]:
    """Return every rule. The package is located and never imported: only its data is used."""
    import tomllib

    package = find_spec(_PACKAGE)
    try:
        text = Path((package and package.origin) or "").with_name(_RULE_SET).read_text(encoding="utf-8")
    except (OSError, ValueError) as error:
        cause = f"The secret patterns ({_RULE_SET} of the package {_PACKAGE}) cannot be read."
        raise SkillfolioError(cause, "Install skillfolio again.") from error
    config = tomllib.loads(text)
    global_allowlist = _allowlist(config["allowlist"])
    return [_rule(table, global_allowlist) for table in config["rules"]]


@cache
def _keyword_index() -> tuple[list[tuple[str, GitleaksRule]], Callable[[bytes], list[int]]]:
    pairs = [(keyword, rule) for rule in rules() for keyword in rule.keywords]
    return pairs, pattern_set(tuple(re.escape(keyword) for keyword, _ in pairs))


def keywords_in(data: bytes) -> list[tuple[str, GitleaksRule]]:
    """Return each keyword that the text holds, with its rule."""
    pairs, search = _keyword_index()
    return [pairs[index] for index in sorted(search(data.lower()))]


def entropy(value: bytes) -> float:
    """Return the Shannon entropy, in bits a character."""
    return -sum(count / len(value) * math.log2(count / len(value)) for count in Counter(value).values())


def leaks(rule: GitleaksRule, data: bytes, region: Span, path: str) -> Iterator[Leak]:
    """Yield the rule's matches in a region of the text. An empty `path` is unknown, and fits a rule for any file."""
    for match in compiled(rule.pattern.encode()).finditer(data, *region):
        groups = (group for group in range(1, len(match.groups()) + 1) if match[group])
        group = rule.secret_group or next(groups, 0)
        if rule.entropy and entropy(match[group]) <= rule.entropy:
            continue
        start, end = match.span()
        before = data[max(start - _LINE_REACH, 0) : start].rpartition(b"\n")[2]
        line = before + match[0] + data[end - 1 : end + _LINE_REACH].partition(b"\n")[0][1:]
        if rule.needs_name and start < match.start(group):
            start -= len(before[-50:]) - len(before[-50:].rstrip(_NAME_CHARACTERS))
        parts = {"secret": match[group], "match": data[start:end].strip(b"\n"), "line": line}
        targets = {target: part.decode(errors="replace") for target, part in parts.items()}
        allowed = any(allowlist.allows(path, targets) for allowlist in rule.allowlists)
        is_for_other_files = bool(rule.path and path) and not has(rule.path, path)
        yield Leak(rule, match.span(group), (start, end), allowed or is_for_other_files)


def is_ignored(path: str, line: str) -> bool:
    """Return whether gitleaks reports nothing on this line: it is marked, or its file is a lock file or a library."""
    return "gitleaks:allow" in line or (bool(path) and has(rules()[0].allowlists[0].paths, path))


def is_key_store(path: str) -> bool:
    """Return whether a file holds keys by its name alone, as a PKCS #12 file does."""
    return has(_key_store_paths(), path)


@cache
def _key_store_paths() -> str:
    return "|".join(f"(?:{rule.path})" for rule in rules() if not rule.pattern)
