"""D6-E6 and D6-E7: data from tables, and the formats of its columns."""

import re
from collections.abc import Iterator

from skillfolio.checks.facts.outside import outside_calls
from skillfolio.checks.facts.script import Script
from skillfolio.checks.facts.syntax import Node
from skillfolio.checks.rule import Hit
from skillfolio.checks.scorecard.rules import Scope, python, scored, unless, unsure
from skillfolio.checks.scorecard.subject import Subject

_TABLE = re.compile(
    r".*\b(?:read_(?:csv|excel|table|parquet|sql\w*)|load_workbook|open_workbook|sheet_to_json)|csv\.(?:reader|DictReader)"
    r"|(?:csv-parse[\w/]*|papaparse|Papa)\.parse"
)
_KEY_COLUMN = re.compile(
    r"(?:.*[_ -])?(?:date|period|month|amount|price|total|code)(?:[_ -].*)?|.*(?:日期|金额|期间|编码).*", re.I
)
_CHECKS_FORMAT = re.compile(
    r"strptime|fromisoformat|to_datetime|to_numeric|parse_dates|re\.(?:full)?match|\.test\(|isinstance|isdigit|isNaN"
    r"|isFinite|valid|ValueError|InvalidOperation|\.str\.(?:full)?match"
)


def _tables(script: Script) -> list[Node]:
    return [node for node, call in script.calls.items() if _TABLE.fullmatch(call.name)]


def _sources(script: Script) -> list[Node]:
    others = [node for node, call in script.calls.items() if call.name in {"json.load", "yaml.safe_load", "JSON.parse"}]
    others += [node for node, one in outside_calls(script).items() if one.verb in {"GET", "SELECT"}]
    return _tables(script) + others


def _meetings(script: Script) -> Iterator[Node]:
    """Where fields of two values are compared or joined."""
    fields = {"index"} if script.is_python else {"index", "member"}
    for node, call in script.calls.items():
        if call.method in {"merge", "isin"} or (call.method == "join" and "on" in call.options):
            yield node
    for node in script.by_kind["binary"]:
        sides = node.parts
        if len(sides) == 2 and all(side.kind in fields for side in sides):
            sign = node.source[sides[0].end : sides[1].start].strip()
            if sign in {b"==", b"===", b"!=", b"!==", b"in"} and sides[0].children[0].text != sides[1].children[0].text:
                yield node


def _joining(subject: Subject) -> list[Script]:
    return [script for script in subject.scripts if len(_sources(script)) > 1]


@scored(
    "D6-E6",
    "Joined fields have one format",
    3,
    Scope(_joining, "No script reads two sources of data."),
    bad=python("import pandas\npandas.read_csv(orders).merge(pandas.read_excel(clients), on='client')"),
    good=python("import pandas\nprint(pandas.read_csv(orders, dtype=str))"),
)
def unmatched_formats(subject: Subject) -> Iterator[Hit]:
    """Fields from two sources are joined or compared without being brought to one format.

    Why: 007 in one file and 7 in the other never match, and rows vanish without an error.
    Limits: it never fails, since only the data can show that the formats differ.
    """
    fix = "Bring both sides to one type, case and padding first."
    for script in _joining(subject):
        meetings = list(_meetings(script))
        for node in meetings:
            yield unsure(script.place(node), "Fields of two sources meet here: see that their formats agree.", fix)
        if not meetings:
            yield unsure(
                script.place(_sources(script)[1]), "It reads a second source: see whether they are joined.", fix
            )


@scored(
    "D6-E7",
    "Key columns are validated",
    3,
    Scope(lambda subject: any(map(_tables, subject.scripts)), "No script reads a table."),
    bad=python("import csv\nfor row in csv.DictReader(file):\n    print(row['due_date'])"),
    good=python("import csv\nfor row in csv.DictReader(file):\n    print(date.fromisoformat(row['due_date']))"),
)
def unvalidated_column(subject: Subject) -> Iterator[Hit]:
    """A date, period, amount or code is taken from a table with no check of its format.

    Why: a shifted column or another locale then gives wrong figures, not an error.
    Limits: columns are known by their names. Where the script checks any format, it takes a reader.
    """
    fix = "Parse it, and name the row if that fails."
    for script in filter(_tables, subject.scripts):
        keys = (one for one in script.strings if one.parent and (one.parent.kind == "index" or ".get(" in _called(one)))
        columns = [one for one in keys if _KEY_COLUMN.fullmatch((one.literal or "")[:60])]
        doubt = "The script checks some formats: see that this is one." if _CHECKS_FORMAT.search(script.code) else ""
        for node in columns:
            yield unless(doubt, Hit(script.place(node), "This column is used, and its format may be wrong.", fix))
        if not columns:
            yield unsure(
                script.place(_tables(script)[0]), "See whether it uses dates, amounts or codes unchecked.", fix
            )


def _called(argument: Node) -> str:
    call = next(argument.around("call"), None)
    return f"{call.text_of('function')}(" if call else ""
