"""Lists of requests, in the shapes that people and eval tools write them."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import orjson

from skillfolio.contracts.decoding import decode
from skillfolio.contracts.inventory import Problem
from skillfolio.text.redaction import redact

# Keys are compared in lower case, without `_`, `-` or spaces.
_PROMPT = ("prompt", "query", "request", "question", "input", "text", "message", "task")
_SKILL = ("expectedskill", "expectedskills", "skill", "skills", "skillname", "skillid")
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


class _Fault(Exception):
    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(message)
        self.line = line


@dataclass
class Requests:
    found: list[Request] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)

    def read(self, data: bytes, path: str, owner: str | None = None) -> None:
        """`owner` is the id of the skill whose evals these are."""
        try:
            for number, row in enumerate(_rows(decode(data).text, path.lower().rpartition(".")[2]), 1):
                try:
                    self.found.append(_request(row, path, owner))
                except _Fault as fault:
                    message = f"{'The line' if row.line else f'Entry {number}'} {fault}"
                    self.problems.append(Problem(path=path, code="bad-request", message=message, line=row.line))
        except _Fault as fault:
            self.problems.append(Problem(path=path, code="bad-request-file", message=str(fault), line=fault.line))


def _rows(text: str, suffix: str) -> Iterator[_Row]:
    if suffix in {"csv", "tsv"}:
        return _table_rows(text, "\t" if suffix == "tsv" else ",")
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


def _table_rows(text: str, delimiter: str) -> Iterator[_Row]:
    table = csv.DictReader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        yield from (_Row(row, table.line_num) for row in table)
    except csv.Error:
        raise _Fault("The table cannot be read from here on.", table.line_num) from None


def _document_rows(document: object, line: int | None = None) -> Iterator[_Row]:
    if isinstance(document, list):
        return map(_Row, document)
    fields = _fields(document)
    lists = [key for key in _POLARITY if isinstance(fields.get(key), list)]
    if not lists or "prompt" in fields:
        return iter([_Row(document, line)])
    return (_Row(value, None, _first(fields, _SKILL), _POLARITY[key]) for key in lists for value in fields[key])


def _fields(value: object) -> dict[str, Any]:
    return {re.sub(r"[-_ ]", "", str(key).lower()): value[key] for key in value} if isinstance(value, dict) else {}


def _first(fields: dict[str, Any], keys: tuple[str, ...]) -> object:
    return next((fields[key] for key in keys if fields.get(key) not in (None, "", [])), None)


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
    wanted = row.wanted if said is None else _TRUTH.get(str(said).lower()) if isinstance(said, str | int) else None
    if wanted is None:
        raise _Fault('has a "should_trigger" that is neither true nor false.')
    names = (owner,) if owner and named == owner else tuple(_safe(str(skill).strip()) for skill in skills)
    return Request(_safe(prompt), names, wanted, path, row.line)


def _safe(text: str) -> str:
    # YAML writes an emoji as two escapes, and lets one stand alone.
    return redact(text.encode("utf-16", "surrogatepass").decode("utf-16", "replace"))
