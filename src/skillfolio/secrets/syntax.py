"""Find values that the text around them marks as secrets: assignments, URLs, markup, tables and key armor."""

import re
from collections.abc import Callable, Iterator
from functools import cache
from typing import Any, NamedTuple

from skillfolio.secrets.candidate import ANY_LABEL, QUERY_LABEL, Label, SecretCandidate, SecretKind, label_of
from skillfolio.secrets.values import is_generated, is_other_syntax, looks_like_password, looks_random, may_be_password
from skillfolio.text.search import Span, compiled, pattern_set


class _Syntax(NamedTuple):
    kind: SecretKind
    # For RE2, with the value as its one group. Unless `label` is given, it follows a credential's name.
    pattern: str
    # Whether the value is certainly a literal, so that even a plain word may be a password.
    is_literal: bool = False
    label: Label | None = None
    quoted: bool = True
    # What must stand before the name.
    before: str = ""

    @property
    def whole(self) -> str:
        return self.pattern if self.label else f"{self.before}({ANY_LABEL}){self.pattern}"


_QUOTE = r"\\?[\"'`]"
_QUOTED = r"((?:[^\s\"'`\\]|\\[^\s\"'`])+)"
# Printable ASCII, less quotes, brackets and separators.
_IN_VALUE = r"[!#-&*+\--:=?-Z\\^_a-z{}~]"
# A bracket after it is taken along: a call is not a value.
_WORD = rf"({_IN_VALUE}+[(\[]?)"
# The same with a digit, a symbol or mixed case in it. Most words after a name are code, and are passed over quickly.
_BARE = rf"({_IN_VALUE}*(?:[0-9]|[A-Za-z][!@#$%^&]+[A-Za-z]|[a-z][A-Z]+[a-z]{{1,5}}[A-Z]){_IN_VALUE}*[(\[]?)"
_AFTER_NAME = r"\\?[\"'`*]{0,3}\]?[ \t]*"
# An annotation of the type may stand between the name and the sign.
_SIGN = r"(?:(?:: ?(?i:str|string) ?)?=|:=|=>|:|：|＝)"
_ASSIGN = rf"{_AFTER_NAME}{_SIGN}\*{{0,2}}[ \t]*"
_IS = r"(?: (?:is|ist|lautet|est|es|é|è|er|är) | ?(?:是|为|為|は|는|은|-|—|–) | ?(?:是|为|為|は|는|은))[:：]? ?"
_OPEN = r"(?:[\"'`]|\*\*|“|「|«)?"
_TAG_END = r"(?:\s[^<>]*)?>\s*(?:<!\[CDATA\[)?"
_IN_TAG = r"([^\s<>\]]+)(?:\]\]>)?\s*</"
_PASSWORD_OPTION = r"(?:\bmysql[a-z]*(?: [^\s|;]+){0,8}? -p|\bsshpass -p ?|\bredis-cli(?: [^\s|;]+){0,8}? -a )"
_QUERY = r"(?:[?&#]|&amp;|\\u0026)[\w.-]*?"
_QUERY_VALUE = r"=([\w%+/=.~!$*:@-]+)"
_ENV_NAME = r"(?:PASSWORD|PASSWD|PASSPHRASE|_PASS|SECRET)"
_NETRC_LOGIN = r"\b(?:machine\s+\S+|default)\s+login\s+\S+\s+"
_SYNTAXES = (
    _Syntax(SecretKind.URL, r"://[^\s:/@]*:([^\s/\"'`,]+)@", True, Label.PASSWORD),
    _Syntax(SecretKind.URL, r"://([\w-]{20,})@", label=Label.AMBIGUOUS),
    _Syntax(SecretKind.URL, _QUERY_VALUE, before=_QUERY),
    _Syntax(SecretKind.URL, rf"{_QUERY}{QUERY_LABEL}{_QUERY_VALUE}", label=Label.AMBIGUOUS),
    _Syntax(SecretKind.HEADER, r"(?m:^|[ \t])(?:-u|--user)[ =][\"']?[\w.@${}-]*:([^\s\"'`]+)", label=Label.PASSWORD),
    _Syntax(
        SecretKind.HEADER, r"\bcurl (?:[^\s|;]+ ){0,8}?(?:-u|--user) [\"']?[\w.@-]+:([^\s\"'`]+)", True, Label.PASSWORD
    ),
    _Syntax(SecretKind.HEADER, r"(?i:auth) ?=? ?\([\"'][^\"'\n]+[\"'], ?[\"']([^\s\"']+)[\"']", True, Label.PASSWORD),
    _Syntax(SecretKind.HEADER, rf"{_PASSWORD_OPTION}[\"']?([^\s\"'`]+)", label=Label.PASSWORD),
    _Syntax(SecretKind.HEADER, r"(?i)\b(?:bearer|basic) +([\w.~+/=-]{16,})", label=Label.API_KEY),
    _Syntax(SecretKind.HEADER, r"(?i)authorization[\"']?: *[\"']?(?:[\w-]+ )?([\w.~+/=-]{8,})", label=Label.API_KEY),
    _Syntax(SecretKind.HEADER, r"(?i)cookie: *[\w.-]+=([^\s\"'`]{12,}(?:; *[^\s\"'`]+)*)", label=Label.TOKEN),
    _Syntax(SecretKind.ASSIGNMENT, rf"{_ASSIGN}\\?[\"']{_QUOTED}{_QUOTE}", True),
    _Syntax(SecretKind.ASSIGNMENT, rf"{_ASSIGN}{_OPEN}{_BARE}", quoted=False),
    _Syntax(SecretKind.ASSIGNMENT, rf"{_ASSIGN}(?:[>|][+-]?)?\r?\n[ \t]+(?:- )?{_BARE}[ \t\r]*(?m:$)", quoted=False),
    # A line of a shell script, or of an env, INI or YAML file.
    _Syntax(SecretKind.ASSIGNMENT, rf"{_ENV_NAME}={_WORD}", True, Label.PASSWORD, quoted=False),
    _Syntax(
        SecretKind.ASSIGNMENT, r"(?m)^[ \t]*\w*(?:password|PASSWORD)(?:: | ?= ?)(\w+)\r?$", True, Label.PASSWORD, False
    ),
    # The default of an environment variable.
    _Syntax(
        SecretKind.ASSIGNMENT, rf"[\"'], ?[\"']{_QUOTED}[\"']\)", True, before=r"(?:environ\.get|getenv)\([\"']\w*?"
    ),
    _Syntax(SecretKind.ASSIGNMENT, rf"[\"']?[)\]]? (?:or|\|\||\?\?) [\"']{_QUOTED}[\"']", True),
    # A name in a path.
    _Syntax(SecretKind.ASSIGNMENT, r"=([\w!@#$%^*+.-]+)", quoted=False, before=r"[/\\][\w.-]*?"),
    # A sentence, and an option.
    _Syntax(SecretKind.ASSIGNMENT, rf"[\"'`*]{{0,2}}{_IS}{_OPEN}{_BARE}", quoted=False, before="(?:(?m:^)|[^A-Za-z])"),
    _Syntax(SecretKind.ASSIGNMENT, rf"--[a-z-]*(?:token|secret|key|credentials?) [\"']?{_BARE}", label=Label.TOKEN),
    _Syntax(SecretKind.ASSIGNMENT, rf"--[a-z-]*pass(?:word|phrase)? [\"']?{_BARE}", label=Label.PASSWORD),
    # A remark or a few words between the name and its value: `Password (prod): …`, "the password for it is …".
    _Syntax(SecretKind.ASSIGNMENT, rf" ?[(（][^()\n]{{1,30}}[)）]{_ASSIGN}{_OPEN}{_BARE}", quoted=False),
    _Syntax(
        SecretKind.ASSIGNMENT,
        rf" (?:for|of|to|on)(?: [\w.'-]+){{1,5}}?(?: is|\*{{0,2}}:\*{{0,2}}) {_OPEN}{_BARE}",
        quoted=False,
    ),
    # A quoted value after a space, as in SQL and in prose.
    _Syntax(SecretKind.ASSIGNMENT, rf" ['`]{_BARE}['`]", before="(?:(?m:^)|[^A-Za-z])"),
    _Syntax(SecretKind.ASSIGNMENT, r"(?i)\bidentified (?:with \w+ )?by ['\"]([^\s'\"]+)['\"]", label=Label.PASSWORD),
    _Syntax(
        SecretKind.HEADER,
        r"\b(?:echo|printf) (?:-n )?[\"']?([^\s\"'|]+)[\"']? ?\|[^|\n]{1,120}--password-stdin",
        label=Label.PASSWORD,
    ),
    # netrc, with its fields in their usual order or not.
    _Syntax(SecretKind.ASSIGNMENT, rf"{_NETRC_LOGIN}password\s+\"?([^\s\"`]+)", True, Label.PASSWORD),
    _Syntax(
        SecretKind.ASSIGNMENT, r"(?m:^|(?:machine|login) \S+ )[ \t]*password[ \t]+([^\s\"`]+)", label=Label.PASSWORD
    ),
    # An element, and a name and a value side by side in attributes, in a mapping or in two elements.
    _Syntax(SecretKind.ASSIGNMENT, rf"{_TAG_END}{_IN_TAG}", True, before=r"<[\w:.-]*?"),
    _Syntax(SecretKind.ASSIGNMENT, rf"(?:{_QUOTE})?,?\s+[\\\"']*(?i:value)[\\\"']*[=:] ?[\\\"']*([^\s\"'`<>]+)"),
    _Syntax(SecretKind.ASSIGNMENT, rf"(?::?</\w+>\s*<\w+|{_QUOTE}){_TAG_END}{_IN_TAG}"),
)
_LONGEST_VALUE = 10_000
_SKILL_PATH = re.compile(r"[a-z0-9]++(?:[_./-][a-z0-9]++)++")
_IN_PATH = re.compile(rb"([\w!@#$%^&*+=-]++)(?:/[\w/=-]*+)?\.[a-z]{2,4}")


def is_value_for(label: Label, value: str, *, is_literal: bool) -> bool:
    """Return whether a value is what its label says, and not a placeholder, a word or a name."""
    if label is Label.PASSWORD:
        return may_be_password(value) if is_literal else looks_like_password(value)
    if label is Label.API_KEY and is_literal and len(value) >= 10 and value.isalnum():
        return may_be_password(value)
    return len(value) >= 8 and looks_random(value) and not is_other_syntax(value)


def _trimmed(value: bytes) -> bytes:
    """Return a value without the punctuation of its sentence, and without the parameters after it."""
    return re.split(rb"&[\w;-]+=", value, maxsplit=1)[0].removesuffix(b"**").rstrip(b".:\\")


@cache
def _any_syntax() -> Any:
    """Return a pattern that matches wherever a syntax does. With the names in it only once, it is quick to search."""
    after_a_name = "|".join(f"(?:{syntax.pattern})" for syntax in _SYNTAXES if not syntax.label)
    others = "|".join(f"(?:{syntax.pattern})" for syntax in _SYNTAXES if syntax.label)
    # Without groups, RE2 need not search a match again for them.
    pattern = re.sub(r"(?<![\\\[])\((?![?])", "(?:", f"{ANY_LABEL}(?:{after_a_name})|{others}")
    return compiled(pattern.encode())


@cache
def _syntaxes_in() -> Callable[[bytes], list[int]]:
    """Return a search for the syntaxes that a few lines may hold. It is quicker for leaving the names out."""
    return pattern_set(tuple(syntax.pattern for syntax in _SYNTAXES))


def _regions(data: bytes) -> Iterator[Span]:
    """Yield the lines that may hold a labelled value, each time with the line that follows."""
    end = 0
    while end < len(data) and (match := _any_syntax().search(data, end)):
        start, end = data.rfind(b"\n", 0, match.start()) + 1, data.find(b"\n", match.end() - 1) + 1 or len(data)
        yield start, data.find(b"\n", end) + 1 or len(data)


def _in_region(syntax: _Syntax, data: bytes, region: Span) -> Iterator[SecretCandidate]:
    for match in compiled(syntax.whole.encode()).finditer(data, *region):
        start, end = match.span(1 if syntax.label else 2)
        value, sign = data[start:end], data[start - 1 : start]
        if not (syntax.is_literal and syntax.quoted):
            value = _trimmed(value)
        # In a path, such as `token=…/notes.md`, the value ends with its folder or before its file's extension.
        if sign == b"=" and (path := _IN_PATH.fullmatch(value)):
            value = path[1]
        label, text = syntax.label or label_of(match[1]), value[:_LONGEST_VALUE].decode(errors="replace")
        # A skill's id, such as `1password:s3-backup2`, is no assignment.
        is_id = sign == b":" and not syntax.quoted and _SKILL_PATH.fullmatch(text) and not is_generated(text)
        if not is_id and not value.endswith((b"(", b"[")) and is_value_for(label, text, is_literal=syntax.is_literal):
            yield SecretCandidate(start, start + len(value), syntax.kind, label, quoted=syntax.quoted)


def labelled_values(data: bytes) -> Iterator[SecretCandidate]:
    """Yield the labelled values in UTF-8 text, by byte offsets. They may overlap and repeat."""
    for start, end in _regions(data):
        for index in sorted(_syntaxes_in()(data[start:end])):
            yield from _in_region(_SYNTAXES[index], data, (start, end))


_CELL_END = r"[*`\":]*"
# A cell that ends with a label, in a Markdown table or in the header of a CSV or TSV file.
_LABEL_CELL = (
    rf"(?m)({ANY_LABEL}){_CELL_END} *\||\|[^|\n]*?({ANY_LABEL}){_CELL_END} *\r?$"
    rf"|^ ?(?:[\w\"-]+[,;\t])+[\w\"-]*?({ANY_LABEL})\"?(?:[,;\t]|\r?$)"
).encode()
_ENDS_WITH_LABEL = rf"({ANY_LABEL}){_CELL_END}\s*$".encode()
_ONE_WORD = re.compile(rb"\s*+[*`\"']*+([!#-&*-_a-z{}~]{6,500}?)(?:\*\*|[`\"'])?\s*")
_LONGEST_LABEL = 60


def _cells(line: bytes, offset: int, separator: bytes) -> Iterator[tuple[int, bytes]]:
    for cell in line.split(separator):
        yield offset, cell
        offset += len(cell) + 1


def _label_in(cell: bytes) -> Label | None:
    match = compiled(_ENDS_WITH_LABEL).search(cell) if 3 <= len(cell) <= _LONGEST_LABEL else None
    return label_of(match[1]) if match else None


def _value_in(offset: int, cell: bytes, label: Label | None) -> Iterator[SecretCandidate]:
    if label and (word := _ONE_WORD.fullmatch(cell)):
        value = word[1].decode()
        # Tables of design tokens and of token counts are common.
        if is_value_for(label, value, is_literal=False) and (label is Label.PASSWORD or is_generated(value)):
            yield SecretCandidate(offset + word.start(1), offset + word.end(1), SecretKind.ASSIGNMENT, label)


def _rows(data: bytes, start: int) -> Iterator[list[tuple[int, bytes]]]:
    """Yield the cells of each line from `start` on, as long as the lines hold the first line's separator."""
    separator = b""
    while start < len(data):
        end = data.find(b"\n", start)
        line = data[start : len(data) if end < 0 else end]
        separator = separator or next((sign for sign in (b"|", b"\t", b";") if sign in line), b",")
        if separator not in line:
            return
        yield list(_cells(line, start, separator))
        start += len(line) + 1


def table_values(data: bytes) -> Iterator[SecretCandidate]:
    """Yield the labelled cells in UTF-8 text, by byte offsets."""
    done = 0
    while done < len(data) and (match := compiled(_LABEL_CELL).search(data, done)):
        done, columns = match.end(), None
        for row in _rows(data, data.rfind(b"\n", 0, match.start()) + 1):
            names = [_label_in(cell) for _, cell in row]
            for above_or_before in (columns or [], [None, *names]):
                for (offset, cell), label in zip(row, above_or_before, strict=False):
                    yield from _value_in(offset, cell, label)
            columns = columns or names
            done = row[-1][0] + len(row[-1][1]) + 1


_START = rb"-----BEGIN[A-Z0-9 _-]{0,100}PRIVATE KEY[A-Z ]{0,10}-----"
_HEADER = rb"(?:Proc-Type|DEK-Info|Version|Comment):(?:(?!-----|\\n)[^\n])*+"
_BODY = rb"(?:(?:[\s>#\"',]|\\[nr]|" + _HEADER + rb")*+[A-Za-z0-9+/=]++)*+"
_KEY_MATERIAL = rb"(?<!\\)[A-Za-z0-9+/=]{20,}+(?:(?:\s|\\n)++[A-Za-z0-9+/=]++$)?"


def private_keys(data: bytes) -> Iterator[SecretCandidate]:
    if b"PRIVATE KEY" not in data:
        return
    for start in re.finditer(_START, data):
        body = re.compile(_BODY).match(data, start.end())
        # Without an end marker the match runs on into prose, so it stops at the last run of key material.
        if body and (runs := list(re.finditer(_KEY_MATERIAL, body[0]))):
            yield SecretCandidate(start.end() + runs[0].start(), start.end() + runs[-1].end(), SecretKind.PRIVATE_KEY)
