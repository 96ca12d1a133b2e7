"""What becomes of a call's result, and of its failure."""

import re
from bisect import bisect_left
from enum import StrEnum

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.outside import Outside
from skillfolio.checks.facts.script import Call, Script
from skillfolio.checks.facts.syntax import Node, word_set

_STATUS = word_set(
    "raise_for_status status_code status statusCode ok is_success is_error getcode code returncode check_returncode "
    "exitCode success error rowcount rowCount lastrowid changes wait poll on once"
)
# These raise by themselves on a bad status.
_RAISES = re.compile(r"urllib\.|axios|got|ky|execa|subprocess\.check_|child_process\.exec(?:File)?Sync")
_ERREXIT = re.compile(r"^(?:#!.*? -\w*e|[ \t]*set (?:[-+\w]+ ){0,4}(?:-\w*e|-o errexit)|[ \t]*trap .* ERR\b)", re.M)
_CURL_FAILS = re.compile(r"-[a-zA-Z]*f[a-zA-Z]*|--fail(?:-with-body)?")
_PRINTS = re.compile(
    r"print|pprint(?:\.pprint)?|echo|printf|console\.\w+|(?:sys|process)\.std(?:out|err)\.write|traceback\.print_exc"
    r"|(?:click|typer)\.s?echo|.*\.(?:print|log|debug|info|warn|warning|error|exception|critical)"
    r"|_?(?:log|print|e?info|warn|say|debug|emit|eprint|progress|report|tqdm)\w*(?:\.\w+)?"
)
_SUCCESS = re.compile(
    r"\b(?:done|success\w*|succeeded|completed?|saved|sent|created|updated|deleted|uploaded|downloaded|published)\b"
    r"|[✓✔✅]|成功|完成",
    re.IGNORECASE,
)
_EXITS = re.compile(r"(?:(?:sys|os|process|Deno|typer)\.)?_?(?:exit|quit|abort)")


class Fate(StrEnum):
    # Nothing ever looks at it.
    DROPPED = "dropped"
    # Its content is read, and its status never.
    USED = "used"
    # Its content is read first, and its status later.
    USED_EARLY = "used early"
    # It is returned or passed on, perhaps to code that checks it.
    HANDED_ON = "handed on"
    CHECKED = "checked"


def is_output(call: Call) -> bool:
    return bool(_PRINTS.fullmatch(call.name))


def is_exit(call: Call) -> bool:
    return bool(_EXITS.fullmatch(call.name))


def prints_in(script: Script, node: Node) -> list[Call]:
    return [call for call in script.calls_in(node) if is_output(call)]


def statement_of(node: Node) -> Node:
    while node.parent and node.parent.kind not in {"block", "handler"} and not _lists_statements(node):
        node = node.parent
    return node


def _lists_statements(node: Node) -> bool:
    holders = {"if_statement", "elif_clause", "else_clause", "case_item", "switch_case", "switch_default"}
    return node.parent is not None and node.parent.type in holders and node.field != "condition"


def next_statement(node: Node) -> Node | None:
    statement = statement_of(node)
    siblings = statement.parent.children if statement.parent else []
    later = range(bisect_left(siblings, statement.end, key=lambda one: one.start), len(siblings))
    return next((siblings[at] for at in later if siblings[at].kind != "comment"), None)


def reports_success_after(script: Script, node: Node) -> bool:
    """Return whether the next statement prints that the work, other than cleaning up, was done."""
    after = next_statement(node)
    while after and after.type == "expression_statement":
        after = after.children[0]
    call = script.calls.get(after) if after else None
    message = " ".join(given.text for given in call.arguments) if call and is_output(call) else ""
    return bool(_SUCCESS.search(message)) and "clean" not in message.lower()


def is_caught(script: Script, node: Node) -> bool:
    """Whether a handler stands between it and the end of the script."""
    for way in script.ways_to(node):
        tries = (one for one in way.around("try") if any(child.kind == "handler" for child in one.children))
        if any((body := one.child("body")) and body.holds(way) for one in tries):
            return True
        if not script.is_python and ".catch(" in statement_of(way).text[-2000:]:
            return True
    return False


@fact
def _stops_on_errors(script: Script) -> bool:
    return bool(_ERREXIT.search(script.file.text))


def is_tested(script: Script, node: Node) -> bool:
    """Whether a shell script reacts to this command's exit status."""
    for way in script.ways_to(node):
        statement, after = statement_of(way), next_statement(way)
        above = [way, *(one for one in way.ancestors() if statement.holds(one))]
        if any(one.type == "chain" or one.field == "condition" for one in above) or (after and "$?" in after.text):
            return True
        # The last command's status is the script's.
        if after is None and statement.parent is script.root and not any(way.around("slot")):
            return True
    return _stops_on_errors(script)


def fate_of(script: Script, one: Outside) -> Fate:
    if script.is_shell:
        return _shell_fate(script, one)
    check = one.call.options.get("check") or one.call.options.get("raise_for_status")
    if _RAISES.match(one.call.name) or (check and check.text != "False"):
        return Fate.CHECKED
    if one.call.name in {"child_process.exec", "child_process.execFile"} or "http" in one.call.name.split(".")[:1]:
        return Fate.HANDED_ON
    fate = result_fate(script, one.node)
    return Fate.CHECKED if one.kind != "http" and fate is Fate.USED_EARLY else fate


def _shell_fate(script: Script, one: Outside) -> Fate:
    if any("http_code" in word or "response_code" in word for word in one.words):
        return Fate.CHECKED
    tells = one.program != "curl" or any(map(_CURL_FAILS.fullmatch, one.words))
    if tells and is_tested(script, one.node):
        return Fate.CHECKED
    if assignment := next(one.node.around("assign"), None):
        uses = script.uses(assignment.children[0])
        is_examined = any(
            any(use.around("test_command", "case_statement", "chain")) or _in_condition(use) for use in uses
        )
        return Fate.HANDED_ON if is_examined else Fate.USED if uses else Fate.DROPPED
    if one.node.scope is not script.root or _in_condition(one.node):
        return Fate.HANDED_ON
    return Fate.USED if any(one.node.around("slot")) or _is_piped_on(one.node) else Fate.DROPPED


def _is_piped_on(node: Node) -> bool:
    """The grammar puts the rest of a pipeline inside a here-document's redirection."""
    return any(statement_of(node).walk("pipeline"))


def _in_condition(node: Node) -> bool:
    return any(one.field == "condition" for one in (node, *node.ancestors()))


def result_fate(script: Script, node: Node) -> Fate:
    holder = node.outer.parent
    if holder is None or holder.type == "expression_statement":
        return Fate.DROPPED
    target = holder.child("left", "name", "alias") if holder.kind == "assign" or holder.type == "as_pattern" else None
    if target is None:
        return _use(script, node)
    names = list(target.walk("name"))
    if len(names) != 1 or target.type == "object_pattern":
        return Fate.HANDED_ON
    uses = script.uses(names[0])
    fates = [_use(script, use) for use in uses]
    if Fate.CHECKED not in fates:
        return Fate.HANDED_ON if Fate.HANDED_ON in fates else Fate.USED if fates else Fate.DROPPED
    # Taking the text first, to quote it in an error, is sound; parsing it first is not.
    earlier = uses[: fates.index(Fate.CHECKED)]
    return Fate.USED_EARLY if any(use.parent and use.parent.text.endswith(".json") for use in earlier) else Fate.CHECKED


def _use(script: Script, node: Node) -> Fate:
    holder = node.outer.parent
    if holder and holder.kind == "member":
        member = holder.text_of("attribute", "property")
        if member == "then":
            return Fate.CHECKED if re.search(r"\.(?:ok|status)\b", statement_of(node).text) else Fate.USED
        return Fate.CHECKED if member in _STATUS or _in_condition(node) or any(node.around("assert")) else Fate.USED
    if _in_condition(node) or any(node.around("assert")):
        return Fate.CHECKED
    call = next(node.around("call"), None)
    return Fate.USED if call and is_output(script.calls[call]) else Fate.HANDED_ON
