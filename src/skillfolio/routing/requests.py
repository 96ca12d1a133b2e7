"""Lists of requests, in the shapes that people and eval tools write them."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

from skillfolio.contracts.inventory import Problem, SkillRecord
from skillfolio.secrets.redaction import redact
from skillfolio.skill.checkout import find_placeholder
from skillfolio.text.decoding import decode
from skillfolio.text.purpose import slug

# Keys are compared in lower case, without `_`, `-` or spaces.
_PROMPT = ("prompt", "query", "request", "question", "input", "text", "message", "task")
_EXPECTED_SKILL = ("expectedskill", "expectedskills")
_TESTED_SKILL = ("skill", "skills", "skillname", "skillid")
_SKILL = _EXPECTED_SKILL + _TESTED_SKILL
# In a skill's own evals these hold the expected answer instead.
_LOOSELY_SKILL = ("expected", "expect", "target", "label")
_WANTED = ("shouldtrigger", "shouldactivate", "expectactivation")
_LISTS = (
    "evals",
    "triggerevals",
    "requests",
    "prompts",
    "queries",
    "tests",
    "testcases",
    "cases",
    "scenarios",
    "tasks",
)
_POLARITY = dict.fromkeys((*_LISTS, "shouldtrigger"), True) | {"shouldnottrigger": False}
_TRUTH = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}
_COLUMNS = frozenset((*_PROMPT, *_SKILL, *_LOOSELY_SKILL, *_WANTED))
_DELIMITERS = ",;\t|"
_HEADER_LINES = 20


class Request(NamedTuple):
    # Redacted before it is matched, so that no part of a secret comes back as a matching word.
    prompt: str
    # Any one of them is right.
    skills: tuple[str, ...] = ()
    # False where the request should not draw them.
    wanted: bool = True
    path: str | None = None
    line: int | None = None


class _Row(NamedTuple):
    value: object
    line: int | None = None
    # What the document around it says.
    skills: object = None
    wanted: bool = True


class _Header(NamedTuple):
    known_columns: int
    line: int
    delimiter: str


class _Fault(Exception):
    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


@dataclass
class Requests:
    found: list[Request] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def read(self, data: bytes, path: str, owner: SkillRecord | None = None) -> None:
        """`owner` is the skill whose evals these are."""
        text, before = decode(data).text, len(self.found) + len(self.problems)
        if placeholder := find_placeholder(path, text):
            self.problems.append(Problem(path=path, code="bad-request-file", message=str(placeholder)))
            return
        try:
            for number, row in enumerate(_rows(text, path.lower().rpartition(".")[2]), 1):
                try:
                    self.found += _requests(row, path, owner)
                except _Fault as fault:
                    message = f"{'The line' if row.line else f'Entry {number}'} {fault}"
                    self.problems.append(Problem(path=path, code="bad-request", message=message, line=row.line))
            if owner is None and len(self.found) + len(self.problems) == before:
                raise _Fault("It holds no request.")
        except _Fault as fault:
            self.problems.append(Problem(path=path, code="bad-request-file", message=str(fault), line=fault.line))


def _rows(text: str, suffix: str) -> Iterator[_Row]:
    # Spreadsheets save tab-separated text as .txt.
    header = _find_header(text) if suffix in {"csv", "tsv", "txt"} else None
    if header:
        return _table_rows(text, header)
    if suffix in {"csv", "tsv"}:
        raise _Fault(f"None of its first {_HEADER_LINES} lines names the columns. Add one such as prompt,skill.", 1)
    if suffix in {"yaml", "yml"}:
        return _document_rows(_yaml(text))
    lines = [
        _Row(_json_line(line), number)
        for number, line in enumerate(map(str.strip, text.split("\n")), 1)
        if line and not line.startswith(("#", "//"))
    ]
    if len(lines) == 1 and not isinstance(lines[0].value, _Fault):
        return _document_rows(lines[0].value, lines[0].line)
    try:
        return _document_rows(orjson.loads(text))
    except orjson.JSONDecodeError as error:
        # One fault in a document that spans lines is one problem, not one for each line.
        if suffix == "json" and lines and isinstance(lines[0].value, _Fault):
            raise _Fault("It is not valid JSON.", error.lineno) from None
        return iter(lines)


def _json_line(line: str) -> object:
    try:
        # Joining files leaves a byte order mark in the middle.
        return orjson.loads(line.lstrip("\ufeff").removesuffix(","))
    except orjson.JSONDecodeError as error:
        return _Fault(f'is not valid JSON (column {error.colno}). Write {{"prompt": "…", "skill": "…"}}.')


def _yaml(text: str) -> object:
    import yaml

    from skillfolio.skill.yaml_limits import PastLimit, load_as_text

    try:
        return load_as_text(text)
    except PastLimit as error:
        raise _Fault(f"It is past {error.limit}. {error.remedy}.", error.line) from None
    # An escape beyond Unicode is one of the last two.
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError) as error:
        mark = getattr(error, "problem_mark", None)
        raise _Fault("It is not valid YAML.", mark.line + 1 if mark else None) from None


def _find_header(text: str) -> _Header | None:
    """Return the line and delimiter that give the most known columns. A title or a `sep=` line may come first."""
    headers = []
    for number, line in enumerate(text.split("\n", _HEADER_LINES)[:_HEADER_LINES], 1):
        for delimiter in _DELIMITERS:
            keys = {_key(cell.strip().strip('"')) for cell in line.split(delimiter)}
            if not keys.isdisjoint(_PROMPT):
                declared = text.lower().lstrip('"').startswith(f"sep={delimiter}")
                headers.append(_Header(len(keys & _COLUMNS) + declared, number, delimiter))
    return max(headers, key=lambda header: header.known_columns, default=None)


def _table_rows(text: str, header: _Header) -> Iterator[_Row]:
    skipped = header.line - 1
    body = io.StringIO(text.split("\n", skipped)[-1])
    table = csv.reader(body, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    try:
        columns = next(table)
        for cells in table:
            if any(map(str.strip, cells[len(columns) :])):
                fault = _Fault(
                    f"has more cells than the header. Put a request that holds {header.delimiter!r} in quotes."
                )
                yield _Row(fault, skipped + table.line_num)
            elif any(map(str.strip, cells)) and cells != columns:
                yield _Row(dict(zip(columns, map(str.strip, cells), strict=False)), skipped + table.line_num)
    except csv.Error as error:
        raise _Fault(f"The table cannot be read from here on ({error}).", skipped + table.line_num) from None


def _document_rows(document: object, line: int | None = None) -> Iterator[_Row]:
    if isinstance(document, list):
        return map(_Row, document)
    fields = _fields(document)
    lists = [key for key in _POLARITY if isinstance(fields.get(key), list)]
    if not lists or "prompt" in fields:
        return iter([_Row(document, line)])
    return (_Row(value, None, _first(fields, _SKILL), _POLARITY[key]) for key in lists for value in fields[key])


def _key(key: object) -> str:
    return re.sub(r"[-_\s]", "", str(key).lower())


def _fields(value: object) -> dict[str, Any]:
    return {_key(key): value[key] for key in value} if isinstance(value, dict) else {}


def _first(fields: dict[str, Any], keys: tuple[str, ...]) -> object:
    return next((fields[key] for key in keys if fields.get(key) not in (None, "", [])), None)


def _requests(row: _Row, path: str, owner: SkillRecord | None) -> list[Request]:
    """Return a row's request. One that is not for the tested skill, but for another that it names, makes two."""
    owner_id = owner.id if owner else None
    request, fields = _request(row, path, owner_id), _fields(row.value)
    if request.wanted or not _first(fields, _EXPECTED_SKILL):
        return [request]
    rest = {key: value for key, value in fields.items() if key not in _EXPECTED_SKILL}
    tested = _request(row._replace(value=rest), path, owner_id)
    own_names = (*tested.skills, *((owner.name, owner.folder) if owner else ()))
    if not tested.skills or not {*map(_bare, own_names)}.isdisjoint(map(_bare, request.skills)):
        return [request]
    return [tested] if {*map(_bare, request.skills)} <= {"none", "null"} else [tested, request._replace(wanted=True)]


def _bare(name: str) -> str:
    return slug(name.rpartition(":")[2]) or name


def _request(row: _Row, path: str, owner: str | None) -> Request:
    if isinstance(row.value, _Fault):
        raise row.value
    fields = {"prompt": row.value} if isinstance(row.value, str) else _fields(row.value)
    prompt = _first(fields, _PROMPT)
    if not isinstance(prompt, str) or not prompt.strip():
        raise _Fault('has no request. Give its text as "prompt".')
    named = _first(fields, _SKILL if owner else _SKILL + _LOOSELY_SKILL) or owner or row.skills or []
    skills = named if isinstance(named, list) else [named]
    if not all(type(skill) in (str, int) for skill in skills):
        raise _Fault('names no skill. Give "skill" as a name, or a list of names.')
    said = _first(fields, _WANTED)
    wanted = (
        row.wanted if said is None else _TRUTH.get(str(said).strip().lower()) if isinstance(said, str | int) else None
    )
    if wanted is None:
        raise _Fault('has a "should_trigger" that is neither true nor false.')
    names = (owner,) if owner and named == owner else tuple(_safe(str(skill).strip()) for skill in skills)
    return Request(_safe(prompt), names, wanted, path, row.line)


def _safe(text: str) -> str:
    # YAML writes an emoji as two escapes, and lets one stand alone.
    return redact(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
