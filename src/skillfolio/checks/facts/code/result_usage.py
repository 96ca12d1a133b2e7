"""What a script does with a call's result, and with its failure."""

import re
from bisect import bisect_left
from enum import StrEnum

from skillfolio.checks.facts.code.script import Call, Script
from skillfolio.checks.facts.code.side_effects import Outside
from skillfolio.checks.facts.code.syntax_tree import Node, word_set
from skillfolio.checks.rule import fact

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


class ResultUse(StrEnum):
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
    later = range(bisect_left(siblings, statement.end, key=lambda sibling: sibling.start), len(siblings))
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
        tries = (node for node in way.around("try") if any(child.kind == "handler" for child in node.children))
        if any((body := node.child("body")) and body.holds(way) for node in tries):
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
        above = [way, *(ancestor for ancestor in way.ancestors() if statement.holds(ancestor))]
        if any(node.type == "chain" or node.field == "condition" for node in above) or (after and "$?" in after.text):
            return True
        # The last command's status is the script's.
        if after is None and statement.parent is script.root and not any(way.around("slot")):
            return True
    return _stops_on_errors(script)


def result_use_of(script: Script, call: Outside) -> ResultUse:
    if script.is_shell:
        return _shell_result_use(script, call)
    check = call.call.options.get("check") or call.call.options.get("raise_for_status")
    if _RAISES.match(call.call.name) or (check and check.text != "False"):
        return ResultUse.CHECKED
    if call.call.name in {"child_process.exec", "child_process.execFile"} or "http" in call.call.name.split(".")[:1]:
        return ResultUse.HANDED_ON
    result_use = result_result_use(script, call.node)
    return ResultUse.CHECKED if call.kind != "http" and result_use is ResultUse.USED_EARLY else result_use


def _shell_result_use(script: Script, call: Outside) -> ResultUse:
    if any("http_code" in word or "response_code" in word for word in call.words):
        return ResultUse.CHECKED
    tells = call.program != "curl" or any(map(_CURL_FAILS.fullmatch, call.words))
    if tells and is_tested(script, call.node):
        return ResultUse.CHECKED
    if assignment := next(call.node.around("assign"), None):
        uses = script.uses(assignment.children[0])
        is_examined = any(
            any(use.around("test_command", "case_statement", "chain")) or _in_condition(use) for use in uses
        )
        return ResultUse.HANDED_ON if is_examined else ResultUse.USED if uses else ResultUse.DROPPED
    if call.node.scope is not script.root or _in_condition(call.node):
        return ResultUse.HANDED_ON
    return ResultUse.USED if any(call.node.around("slot")) or _is_piped_on(call.node) else ResultUse.DROPPED


def _is_piped_on(node: Node) -> bool:
    """The grammar puts the rest of a pipeline inside a here-document's redirection."""
    return any(statement_of(node).walk("pipeline"))


def _in_condition(node: Node) -> bool:
    return any(other.field == "condition" for other in (node, *node.ancestors()))


def result_result_use(script: Script, node: Node) -> ResultUse:
    holder = node.outer.parent
    if holder is None or holder.type == "expression_statement":
        return ResultUse.DROPPED
    target = holder.child("left", "name", "alias") if holder.kind == "assign" or holder.type == "as_pattern" else None
    if target is None:
        return _use(script, node)
    names = list(target.walk("name"))
    if len(names) != 1 or target.type == "object_pattern":
        return ResultUse.HANDED_ON
    uses = script.uses(names[0])
    fates = [_use(script, use) for use in uses]
    if ResultUse.CHECKED not in fates:
        return ResultUse.HANDED_ON if ResultUse.HANDED_ON in fates else ResultUse.USED if fates else ResultUse.DROPPED
    # Taking the text first, to quote it in an error, is sound; parsing it first is not.
    earlier = uses[: fates.index(ResultUse.CHECKED)]
    return (
        ResultUse.USED_EARLY
        if any(use.parent and use.parent.text.endswith(".json") for use in earlier)
        else ResultUse.CHECKED
    )


def _use(script: Script, node: Node) -> ResultUse:
    holder = node.outer.parent
    if holder and holder.kind == "member":
        member = holder.text_of("attribute", "property")
        if member == "then":
            return ResultUse.CHECKED if re.search(r"\.(?:ok|status)\b", statement_of(node).text) else ResultUse.USED
        return (
            ResultUse.CHECKED
            if member in _STATUS or _in_condition(node) or any(node.around("assert"))
            else ResultUse.USED
        )
    if _in_condition(node) or any(node.around("assert")):
        return ResultUse.CHECKED
    call = next(node.around("call"), None)
    return ResultUse.USED if call and is_output(script.calls[call]) else ResultUse.HANDED_ON
