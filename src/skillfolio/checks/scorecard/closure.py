"""D1: whether a run checks its own work, can be repeated, and stops when it should."""

import re
from collections.abc import Iterator
from itertools import pairwise

from skillfolio.checks.facts.code.control_flow import is_retry
from skillfolio.checks.facts.code.result_usage import (
    ResultUse,
    is_output,
    reports_success_after,
    result_result_use,
    result_use_of,
)
from skillfolio.checks.facts.code.script import Marks, Script
from skillfolio.checks.facts.code.side_effects import Outside, SideEffect, outside_calls, writes, writes_in
from skillfolio.checks.facts.code.syntax_tree import Node
from skillfolio.checks.rule import Hit, fact
from skillfolio.checks.scorecard.rules import Applicability, Subject, python, scored, unless, unsure

_ALREADY = re.compile(
    r"exist|already|done|duplicate|seen|processed|found|not in |\.has\(|includes\(|grep |-[efs] ", re.I
)
_VERIFIES = re.compile(r"verif|assert|confirm|validate|fetchone|fetchall|head_object|exists", re.IGNORECASE)
_TALLY = re.compile(r"total|summary|succe|fail|skipped|processed|count|合计|总|成功", re.IGNORECASE)
_AS_RECEIVED = re.compile(r".{1,300}\.(?:content|text|body|(?:json|read|text|arrayBuffer|blob)\(\))", re.DOTALL)


def remote_writes(subject: Subject) -> list[tuple[Script, SideEffect]]:
    return [(script, write) for script in subject.scripts for write in writes_in(script) if write.remote]


WRITES_REMOTELY = Applicability(remote_writes, "No script writes to a server or a database.")
WRITES = Applicability(lambda subject: writes(subject.skill), "No script writes anything.")


def _queries(script: Script) -> list[Outside]:
    written = {write.node for write in writes_in(script)}
    asking = {"list", "view", "get", "describe", "status", "show", "ls", "ls-remote"}
    calls = (call for call in outside_calls(script).values() if call.node not in written)
    return [call for call in calls if call.verb in {"GET", "HEAD", "SELECT", "POST"} or asking & set(call.words)]


@fact
def _earlier_tests(script: Script) -> Marks:
    tests = (node.child("condition") for node in script.by_kind["if"])
    asked = (call.node for call in _queries(script))
    return Marks(script, [*asked, *(node for node in tests if node and _ALREADY.search(node.text))])


@fact
def _tallies(script: Script) -> Marks:
    said = (call for call in script.calls.values() if is_output(call))
    valued = {call.node: any(any(argument.walk("name", "slot")) for argument in call.arguments) for call in said}
    return Marks(script, (node for node, has_value in valued.items() if has_value or _TALLY.search(node.text)))


@scored(
    "D1-E1",
    "Writes are verified",
    3,
    WRITES_REMOTELY,
    bad=python("import requests\nrequests.put(url, json=order, timeout=9)\nprint('Saved')"),
    good=python("import requests\nrequests.put(url, json=order, timeout=9).raise_for_status()"),
)
def unverified_write(subject: Subject) -> Iterator[Hit]:
    """A write to a server or a database is followed by no query, assertion or status check.

    Why: the agent reports success for work that the other side refused.
    Limits: it fails where an HTTP response is thrown away and the script then reports success. Other writes need
    review. Local files are not counted, and a client that raises on a bad status counts as a check.
    """
    for script in subject.scripts:
        checks = [call.node for call in _queries(script)] + script.by_kind["assert"]
        checks += [node for node, call in script.calls.items() if _VERIFIES.search(call.method)]
        marks = Marks(script, checks)
        for write in (write for write in writes_in(script) if write.remote):
            outside = outside_calls(script).get(write.node)
            result_use = result_use_of(script, outside) if outside else result_result_use(script, write.node)
            if result_use in {ResultUse.CHECKED, ResultUse.USED_EARLY} or marks.after(write.node):
                continue
            if write.kind == "database" and script.mentions("row[cC]ount|lastrowid|changes"):
                continue
            doubt = "" if reports_success_after(script, write.node) else "The write may be optional."
            if result_use is not ResultUse.DROPPED:
                doubt = "Its result is used, perhaps by code that checks it."
            elif outside is None or outside.kind != "http":
                doubt = "Its client reports a failure, which may be enough."
            message = f"Nothing checks that this {write.what} took effect."
            yield unless(doubt, Hit(write.place, message, "Check its status, or read the record back."))


def _unrepeatable(subject: Subject) -> list[tuple[Script, SideEffect]]:
    return [(script, write) for script in subject.scripts for write in writes_in(script) if not write.repeatable]


@scored(
    "D1-E2",
    "Writes are safe to repeat",
    3,
    WRITES,
    bad=python('db.execute("INSERT INTO orders VALUES (?)", order)'),
    good=python('db.execute("INSERT OR REPLACE INTO orders VALUES (?)", order)'),
)
def unrepeatable_write(subject: Subject) -> Iterator[Hit]:
    """A write that adds something each time runs with no earlier test for "already done".

    Why: agents retry, and each retry leaves another record.
    Limits: it never fails, since adding a record on each run may be the script's job.
    """
    for script, write in _unrepeatable(subject):
        doubt = "See whether that is meant." if write.remote else "That is harmless for a log."
        if _earlier_tests(script).before(write.node):
            doubt = "A query or a test comes first: see that it covers this."
        message = f"A second run may repeat this {write.what if write.remote else 'append'}. {doubt}"
        yield unsure(write.place, message, "Look for the record first, or use an upsert.")


def _batches(subject: Subject) -> list[tuple[Script, Node]]:
    """Loops that write, or call a server, once for each item."""
    found: dict[Node, Script] = {}
    for script in subject.scripts:
        work = [write.node for write in writes_in(script) if write.remote or write.what not in {"rm", "unlink"}]
        work += [call.node for call in outside_calls(script).values() if call.kind != "process" or not script.is_shell]
        for node in work:
            loops = [loop for loop in script.loops_around(node) if not is_retry(loop) and not loop.child("condition")]
            found |= dict.fromkeys(loops[-1:], script)
    return [(script, loop) for loop, script in found.items()]


@scored(
    "D1-W1",
    "A batch ends with a tally",
    2,
    Applicability(_batches, "No script works through a batch."),
    bad=python("for name in names:\n    open(name, 'w').close()"),
    good=python("for name in names:\n    open(name, 'w').close()\nprint(f'{len(names)} made')"),
)
def no_tally(subject: Subject) -> Iterator[Hit]:
    """A loop writes or calls out for each item, and nothing afterwards says how many went well.

    Why: a run that did half its work looks like one that did it all.
    Limits: any later output that holds a value is taken for a tally.
    """
    for script, loop in _batches(subject):
        if _tallies(script).after(loop):
            continue
        is_helper = loop.scope is not script.root and (any(loop.scope.walk("return")) or not script.callers(loop.scope))
        doubt = "Its caller may give one." if is_helper and script.functions[loop.scope] != "main" else ""
        fix = "Print how many were done, skipped and failed."
        yield unless(doubt, Hit(script.place(loop), "This batch ends without a tally.", fix))


def _moves_data(subject: Subject) -> bool:
    counts = ((len(_queries(script)), any(effect.remote for effect in writes_in(script))) for script in subject.scripts)
    return any(queries + is_writer > 1 for queries, is_writer in counts)


@scored(
    "D1-W2",
    "No data is moved for nothing",
    2,
    Applicability(_moves_data, "No script both fetches and sends, or asks twice."),
    bad=python("import requests\nfile = requests.get(source)\nrequests.put(target, data=file.content)"),
    good=python("import requests\nprint(requests.get(source).text)"),
)
def needless_move(subject: Subject) -> Iterator[Hit]:
    """What was downloaded is sent on unchanged, or one query is made twice in a row.

    Why: each needless transfer is slow, and one more thing that can fail.
    Limits: only a direct relay and an identical repeat fail. Other round trips take a reader.
    """
    for script in subject.scripts:
        queries = {outside_call.node: outside_call for outside_call in _queries(script)}
        sent = [write for write in writes_in(script) if write.remote]
        for write in sent if queries else ():
            call = script.calls[write.node]
            bodies = map(script.value, [*call.arguments[1:], *call.options.values()])
            if any(_AS_RECEIVED.fullmatch(node.text) and _comes_from(script, node, queries) for node in bodies):
                yield Hit(write.place, "This sends on a download unchanged.", "Pass its address, or copy it in place.")
            else:
                yield unsure(write.place, "It fetches and sends: see that the data changes between.", "Drop a relay.")
        asked = list(queries)
        for first, second in pairwise(asked):
            if first.text == second.text and _back_to_back(script, first, second):
                yield Hit(script.place(second), "This repeats the query before it.", "Keep the first answer.")
        if len(asked) > 1 and not sent:
            yield unsure(script.place(asked[1]), "See that these queries do not ask the same thing.", "Ask once.")


def _comes_from(script: Script, body: Node, queries: dict[Node, Outside]) -> bool:
    member = next(body.walk("member"), None)
    return member is not None and script.value(member.children[0]) in queries


def _back_to_back(script: Script, first: Node, second: Node) -> bool:
    between = first.source[first.end : second.start].decode(errors="replace")
    is_changed = any(first.end <= write.node.start < second.start for write in writes_in(script))
    is_reset = any(len(script.values_of(name)) > 1 for name in second.walk("name"))
    same_block = next(first.around("block", "if")) is next(second.around("block", "if"))
    return same_block and not (is_changed or is_reset or re.search(r"sleep|wait|setTimeout", between))
