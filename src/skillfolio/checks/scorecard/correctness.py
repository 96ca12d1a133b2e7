"""D6-E1 to D6-E3, D6-E6 and D6-E7: whether the scripts parse, their logic holds, and table data is handled."""

import re
from collections.abc import Iterator

from skillfolio.checks.facts.code.control_flow import can_be_left, is_forever
from skillfolio.checks.facts.code.result_usage import ResultUse, is_caught, is_exit, result_result_use, result_use_of
from skillfolio.checks.facts.code.script import Script
from skillfolio.checks.facts.code.scripts import script_files, syntax_faults
from skillfolio.checks.facts.code.side_effects import Outside, outside_calls, writes_in
from skillfolio.checks.facts.code.syntax_tree import Node
from skillfolio.checks.rule import Hit
from skillfolio.checks.scorecard.rules import SCRIPTED, Applicability, Subject, python, scored, unless, unsure

# These are hoisted, or are there for the compiler's sake.
_NEVER_DEAD = frozenset(
    {"function_declaration", "generator_function_declaration", "break_statement", "pass_statement", "empty_statement"}
    | {"type_alias_declaration", "interface_declaration", "ERROR"}
)
_TIMES_OUT = re.compile(r"timeout|signal|--max-time|(?<!\S)-[a-zA-Z]*[mT](?![a-zA-Z])|\*\*|\.\.\.", re.IGNORECASE)
_OWN_TIMEOUT = ("httpx", "aiohttp", "ky")
_WAITS = re.compile(r"sleep|wait|read|input|setTimeout")


@scored(
    "D6-E1",
    "Scripts parse",
    3,
    Applicability(lambda subject: script_files(subject.skill), "The skill has no scripts."),
    bad=python("def main(:\n    pass"),
    good=python("def main():\n    return 0"),
)
def syntax_error(subject: Subject) -> Iterator[Hit]:
    """A Python, shell, JavaScript or TypeScript file does not parse.

    Why: it fails the first time that the agent runs it.
    Limits: syntax that is newer than the parser, a template, and a machine without bash take a reader.
    """
    for fault in syntax_faults(subject.skill):
        if fault.certain:
            yield Hit(fault.place, f"It does not parse: {fault.reason}.", "Mend the syntax at or before this line.")
        else:
            yield unsure(fault.place, f"Not confirmed: {fault.reason}.", "Check it with its own interpreter.")


def _leaves(script: Script, node: Node) -> bool:
    if node.kind in {"return", "raise", "jump"}:
        return True
    inner = node.children[0] if node.type == "expression_statement" else node
    call = script.calls.get(inner)
    return (
        call is not None
        and (is_exit(call) or (script.is_shell and call.name == "return"))
        and not script.target_of(call)
    )


def _unreachable(script: Script) -> Iterator[Node]:
    for block in script.by_kind["block"]:
        parts = block.parts
        last = next((at for at, node in enumerate(parts) if _leaves(script, node)), len(parts))
        # `exit 1` and then `return` is belt and braces, and `return` and then `yield` makes a generator.
        dead = (node for node in parts[last + 1 :] if node.type not in _NEVER_DEAD and node.text != "yield")
        yield from [node for node in dead if not (parts[last].kind != "return" and _leaves(script, node))][:1]


def _can_fall_through(script: Script, node: Node) -> bool:
    """Only where that is plain: a body that ends in a lone `if`, or in a branch that does."""
    if node.kind == "block" or node.type == "else_clause":
        return not node.parts or _can_fall_through(script, node.parts[-1])
    if node.type not in {"if_statement", "elif_clause"}:
        return node.kind == "assign" or (node.type == "expression_statement" and node.children[0].kind == "assign")
    branches = [child for child in node.children if child.field in {"consequence", "alternative"}]
    has_else = node.type == "elif_clause" or any(branch.type == "else_clause" for branch in branches)
    return not has_else or any(_can_fall_through(script, branch) for branch in branches)


def _missing_returns(script: Script) -> Iterator[Hit]:
    for function, name in script.functions.items():
        body = function.child("body")
        returns = [node for node in function.walk("return", into_functions=False) if node.parts]
        if not (name and body and body.kind == "block" and returns and _can_fall_through(script, body)):
            continue
        used = [
            call.node
            for call in script.callers(function)
            if result_result_use(script, call.node) is not ResultUse.DROPPED
        ]
        if used:
            doubt = "" if any(_needs_a_value(script, node) for node in used) else "Its callers may expect that."
            doubt = "Its branches may cover every case." if any(body.walk("elif_clause", "else_clause")) else doubt
            message = f"{name} returns nothing on one path, and its value is used."
            yield unless(doubt, Hit(script.place(function), message, "Return a value, or raise, on every path."))


def _needs_a_value(script: Script, call: Node) -> bool:
    holder = call.outer.parent
    first = next(iter(script.uses(holder.children[0])), call) if holder and holder.kind == "assign" else call
    holder = first.outer.parent
    if holder is None or "?." in holder.text[:200]:
        return False
    is_sum = holder.kind == "binary" and re.fullmatch(
        rb"\s*[-+*/]\s*", holder.source[holder.parts[0].end : holder.parts[-1].start]
    )
    return bool(is_sum) or (holder.kind in {"member", "index"} and holder.children[0] is first.outer)


def _has_logic(subject: Subject) -> bool:
    return any(
        script.by_kind["function"] or script.by_kind["if"] or any(_unreachable(script)) for script in subject.scripts
    )


@scored(
    "D6-E2",
    "The logic is whole",
    3,
    Applicability(_has_logic, "No script has a function or a branch."),
    bad=python("def save(path, text):\n    return path\n    path.write_text(text)"),
    good=python("def save(path, text):\n    path.write_text(text)\n    return path"),
)
def broken_logic(subject: Subject) -> Iterator[Hit]:
    """A statement can never run, or a function returns nothing on a path whose value is used.

    Why: the script does not do what its author believes.
    Limits: dead code fails only if it would write or call out. An inverted condition, or a result that is never used,
    always needs review.
    """
    for script in subject.scripts:
        for node in _unreachable(script) if script.tree.error_line is None else ():
            work = [*outside_calls(script), *(write.node for write in writes_in(script))]
            hit = Hit(script.place(node), "This can never run.", "Move it before the line that leaves, or delete it.")
            yield unless("" if any(map(node.holds, work)) else "It may be a harmless leftover.", hit)
        yield from () if script.is_shell else _missing_returns(script)
    for script in subject.scripts:
        if start := next(iter(script.by_kind["if"] or script.by_kind["function"]), None):
            reason = "Read it for inverted conditions and for results that are never used."
            yield unsure(script.place(start), reason, "Mend what you find.")


def _request_faults(script: Script, call: Outside) -> Iterator[Hit]:
    place, text = script.place(call.node), script.traced(call.node)
    is_set_apart = script.mentions(r"setdefaulttimeout|\.setTimeout\(|defaults\.timeout|\btimeout \S+ (?:curl|wget)")
    by_position = call.call.method == "urlopen" and len(call.call.arguments) > 2
    if not (_TIMES_OUT.search(text) or is_set_apart or by_position or call.call.name.startswith(_OWN_TIMEOUT)):
        fix = (
            "Add --max-time." if call.words else "Pass timeout=." if script.is_python else "Pass AbortSignal.timeout()."
        )
        if call.program != "wget":
            yield unsure(place, "This request has no timeout, so a server that stalls holds the script up.", fix)
    result_use = result_use_of(script, call)
    if result_use in {ResultUse.USED, ResultUse.USED_EARLY}:
        is_saved = result_use is ResultUse.USED and _is_saved(script, call)
        fix = "Add --fail, and stop if it fails." if script.is_shell else "Test the status first."
        hit = Hit(place, "The answer is used before its status is checked.", fix)
        yield unless("" if is_saved else "A body that is an error may be noticed later.", hit)


def _is_saved(script: Script, request: Outside) -> bool:
    """Return whether the response's body is written to a file as it came."""
    for call in script.calls_in(request.node.scope):
        if call.method in {"write", "write_bytes", "write_text"} and call.arguments:
            body = script.value(call.arguments[0])
            if body.kind == "member" and script.value(body.children[0]) is request.node:
                return True
    return False


def _risky_divisions(script: Script) -> Iterator[Hit]:
    for node in script.by_kind["binary"]:
        left, right = node.child("left"), node.child("right")
        if not (left and right and node.source[left.end : right.start].strip() in {b"/", b"//"}):
            continue
        counted = re.fullmatch(r"len\((\w+)\)|(\w+)\.length", script.value(right).text)
        if counted and not is_caught(script, node):
            yield unsure(script.place(node), "This divides by a length: see that it is never 0.", "Test for no items.")


@scored(
    "D6-E3",
    "Edge cases are handled",
    3,
    SCRIPTED,
    bad=python("import requests\nreply = requests.get(url, timeout=9)\npath.write_bytes(reply.content)"),
    good=python(
        "import requests\nreply = requests.get(url, timeout=9)\nreply.raise_for_status()\n"
        "path.write_bytes(reply.content)"
    ),
)
def unguarded_edge(subject: Subject) -> Iterator[Hit]:
    """A request has no timeout or its status is not checked, a loop cannot end, or a divisor may be zero.

    Why: the script hangs, or goes on with an error page for data.
    Limits: it fails where an unchecked response is saved as the download, or a loop spins with no way out. A missing
    timeout, a divisor, null values, absent files and text that is used as a number need review.
    """
    for script in subject.scripts:
        for outside_call in outside_calls(script).values():
            yield from _request_faults(script, outside_call) if outside_call.kind == "http" else ()
        for loop in script.by_kind["loop"]:
            if is_forever(loop) and not can_be_left(script, loop):
                serves = is_caught(script, loop) or script.mentions(r"accept\(|recv|trap |signal\.|SIGINT")
                serves = serves or not script.is_short or bool(_WAITS.search(loop.text))
                hit = Hit(script.place(loop), "Nothing ends this loop.", "Leave it after a deadline.")
                yield unless("It may be meant to run until it is stopped." if serves else "", hit)
        yield from _risky_divisions(script)
    for script in subject.scripts:
        inputs = (
            call.node for call in script.calls.values() if re.search(r"open|read|load|^(?:int|float)$", call.method)
        )
        if start := next(inputs, None) or next(iter(script.by_kind["index"] or script.by_kind["call"]), None):
            reason = "Read it for null values, empty collections, absent files and text used as a number."
            yield unsure(script.place(start), reason, "Guard what you find.")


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
    others += [node for node, call in outside_calls(script).items() if call.verb in {"GET", "SELECT"}]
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
    Applicability(_joining, "No script reads two sources of data."),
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
    Applicability(lambda subject: any(map(_tables, subject.scripts)), "No script reads a table."),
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
        keys = (
            string
            for string in script.strings
            if string.parent and (string.parent.kind == "index" or ".get(" in _called(string))
        )
        columns = [key for key in keys if _KEY_COLUMN.fullmatch((key.literal or "")[:60])]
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
