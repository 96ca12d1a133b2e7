"""D1-E3, D3-W2 and D3-W3: how a script handles failures, and whether its branches can run."""

import posixpath
import re
from collections.abc import Iterator

from skillfolio.checks.facts.code.control_flow import Handler, handlers, is_retry
from skillfolio.checks.facts.code.result_usage import (
    ResultUse,
    is_caught,
    is_output,
    is_tested,
    next_statement,
    reports_success_after,
    result_use_of,
)
from skillfolio.checks.facts.code.script import Marks, Script
from skillfolio.checks.facts.code.side_effects import Outside, outside_calls, writes_in
from skillfolio.checks.facts.code.syntax_tree import Node
from skillfolio.checks.facts.package.links import resolve
from skillfolio.checks.rule import Hit, fact
from skillfolio.checks.scorecard.rules import SCRIPTED, Applicability, Depth, Subject, python, scored, unless, unsure

_TIDYING = re.compile(r"close|kill|terminate|unlink|remove|rmtree|\brm(?:Sync|dir)?\b|clean|chmod|dispose|quit", re.I)
_CONTENTLESS = re.compile(
    r"\b(?:an?|the|error|errors|err|failed|failure|fail|something|went|wrong|oops|occurred|exception|unknown|unexpected"
    r"|operation|request|problem|happened|there|was|has|sorry|fatal|it|did|not|work|warning)\b|[\W_]|出错了?|失败|错误|操作",
    re.IGNORECASE,
)
_FAILED = re.compile(r"fail|error|wrong|oops|could not|失败|错误|出错", re.IGNORECASE)
_NEXT_STEP = re.compile(
    r"check|try|run|install|set |use|pass|see|ensure|must|need|requir|missing|found|invalid|请", re.I
)


@scored(
    "D1-E3",
    "Failures stop the flow",
    3,
    SCRIPTED,
    bad=python("import requests\ntry:\n    requests.get(url, timeout=9)\nexcept Exception:\n    pass"),
    good=python(
        "import requests\ntry:\n    requests.get(url, timeout=9)\nexcept OSError as error:\n"
        "    raise SystemExit(f'No answer: {error}')"
    ),
)
def unhandled_failure(subject: Subject) -> Iterator[Hit]:
    """Nothing catches or tests the failure of an outside call, or a handler swallows it and carries on.

    Why: the next step runs on missing data, and the run still looks fine.
    Limits: it fails where the script reports success right after the call, or hides the failure of its main request.
    An uncaught exception stops the script, so it needs review, as does a fallback. Retries and tidying up pass.
    """
    for script in subject.scripts:
        yield from filter(None, (_uncaught(script, call) for call in outside_calls(script).values()))
        yield from filter(None, (_swallowed(script, handler) for handler in handlers(script) if handler.swallows))


def _uncaught(script: Script, outside: Outside) -> Hit | None:
    place, result_use = script.place(outside.node), result_use_of(script, outside)
    is_misreported = result_use is ResultUse.DROPPED and reports_success_after(script, outside.node)
    doubt = "" if is_misreported and not _TIDYING.search(outside.node.text) else "That may be harmless."
    if script.is_shell:
        matters = outside.kind != "process" or _work(script)[0].within(outside.node)
        if not matters or result_use is ResultUse.CHECKED or is_tested(script, outside.node):
            return None
        hit = Hit(place, "The script goes on if this command fails.", "Use set -e, or test it and exit with a message.")
        return unless(doubt, hit)
    if outside.kind in {"browser", "database"} or is_caught(script, outside.node):
        return None
    if outside.kind == "process":
        if result_use in {ResultUse.CHECKED, ResultUse.HANDED_ON}:
            return None
        hit = Hit(place, "Nothing looks at this program's exit status.", "Test the status, and stop if it is not 0.")
        is_optional = "check" in outside.call.options or outside.call.method in {"Popen", "spawn"}
        return unless("That may be meant." if is_optional else doubt, hit)
    reason = "Unless a caller catches it, a failure of this request ends in a stack trace."
    return unsure(place, reason, "Catch it, say what failed, and exit with 1.")


@fact
def _work(script: Script) -> tuple[Marks, Marks]:
    """Its writes to the outside, and its other outside calls."""
    outside = (node for node, call in outside_calls(script).items() if call.kind != "process" or not script.is_shell)
    return Marks(script, (write.node for write in writes_in(script) if write.remote)), Marks(script, outside)


def _swallowed(script: Script, handler: Handler) -> Hit | None:
    guarded = handler.guarded
    is_tidying = all(_TIDYING.search(call.node.text_of("function", "name")) for call in script.calls_in(guarded))
    is_polling = any(loop.child("condition") or is_retry(loop) for loop in handler.node.around("loop"))
    if is_tidying or any(handler.node.around("finally_clause")) or (is_polling and any(guarded.walk("return", "jump"))):
        return None
    written, called = _work(script)
    writes_out = written.within(guarded)
    calls_out = writes_out or called.within(guarded)
    if not calls_out and (script.is_shell or not handler.is_broad):
        return None
    scope = handler.node.scope
    is_main = scope is script.root or script.functions.get(scope) == "main"
    is_request = any(call.kind == "http" and guarded.holds(node) for node, call in outside_calls(script).items())
    is_hidden = is_request and not handler.messages and (script.is_short or (is_main and writes_out))
    is_misreported = calls_out and reports_success_after(script, guarded.parent or guarded)
    # In a shell script, `|| true` is how an author says that the step is optional.
    matters = not script.is_shell and (is_hidden or (is_misreported and (writes_out or script.is_short)))
    verb = "only prints" if handler.messages else "swallows"
    hit = Hit(script.place(handler.node), f"This handler {verb} a failure and carries on.", "Raise it, or exit with 1.")
    return unless(_excuse(script, handler) or ("" if matters else "The step may be optional."), hit)


def _excuse(script: Script, handler: Handler) -> str:
    if any(len(node.text.split()) > 3 for node in handler.node.walk("comment")):
        return "A comment says that this is meant."
    leaves = any(handler.guarded.walk("return", "jump"))
    if (leaves and next_statement(handler.guarded.parent or handler.node)) or _has_default(script, handler.guarded):
        return "What follows may be a sound fallback."
    if handler.messages and any(handler.node.around("loop")):
        return "It reports the item and takes the next: see that the run then ends as failed."
    return ""


def _has_default(script: Script, guarded: Node) -> bool:
    names = (name for node in guarded.walk("assign") if (name := node.child("left", "name")))
    return any(not guarded.holds(value) for name in names for value in script.values_of(name))


def _speaking(subject: Subject) -> list[tuple[Script, Handler]]:
    return [(script, handler) for script in subject.scripts for handler in handlers(script) if handler.messages]


def _is_vague(handler: Handler) -> bool:
    if any(name.text == handler.error for name in handler.body.walk("name")):
        return False
    if any(any(node.walk("slot")) for node in handler.messages) or re.search(
        r"\.exception\(|_exc\b", handler.body.text
    ):
        return False
    words = " ".join(text.content for node in handler.messages for text in node.walk("string") if text.field != "name")
    is_bare = len(words.split()) <= 4 and _FAILED.search(words) and not _NEXT_STEP.search(words)
    return bool(is_bare or not _CONTENTLESS.sub("", words))


@scored(
    "D3-W3",
    "Errors say what to do",
    2,
    Applicability(_speaking, "No handler gives a message."),
    bad=python("try:\n    load()\nexcept OSError:\n    raise SystemExit('Failed')"),
    good=python("try:\n    load()\nexcept OSError as error:\n    raise SystemExit(f'{error}. Check the path.')"),
)
def vague_errors(subject: Subject) -> Iterator[Hit]:
    """Most handlers say only that something failed.

    Why: with no cause and no next step, the agent guesses or tries the same again.
    Limits: a message that holds the error, or any other value, is taken to give the cause.
    """
    speaking = _speaking(subject)
    vague = [(script, handler) for script, handler in speaking if _is_vague(handler)]
    for script, handler in vague if len(vague) * 2 > len(speaking) else ():
        yield Hit(script.place(handler.messages[0]), "This message gives no cause.", "Add the error and a next step.")


_FILE = re.compile(
    r"(?:\./)?[\w-][\w./-]{0,200}\.(?:py|sh|[cm]?js|ts|json|ya?ml|toml|ini|conf|env|txt|md|csv|html|sql)"
)
_OWN_FOLDER = re.compile(r"(?:\./)?(?:scripts|references|assets|configs?|templates)/")
_ASKS_FIRST = r"(?i)exists|is_?file|access\(|\[ +!? ?-[efrsx] "
_ENVIRONMENT = re.compile(r"dev|development|test|qa|uat|sit|beta|stag(?:e|ing)|prod|production")


def _branches(script: Script) -> list[Node]:
    return [node for node in script.by_kind["if"] if "__name__" not in node.text_of("condition")]


@scored(
    "D3-W2",
    "Every branch can run",
    2,
    SCRIPTED,
    bad=python("if legacy:\n    rules = open('assets/legacy.json')"),
    good=python("rules = open('assets/rules.json')") | {"assets/rules.json": "{}\n"},
    depth=Depth.L2,
)
def dead_branch(subject: Subject) -> Iterator[Hit]:
    """A script opens a file of the skill that is absent, with no fallback, or offers an environment with no entry.

    Why: the branch that nobody tried fails on the day that it is needed.
    Limits: only literal paths and tables are followed. Other branches take a reader.
    """
    for script in subject.scripts:
        yield from _absent_files(subject, script)
        yield from _bare_environments(script)
        if branches := _branches(script):
            reason = "See that each branch has the files and settings that it needs."
            yield unsure(script.place(branches[0]), reason, "Ship them, or add a fallback.")


def _absent_files(subject: Subject, script: Script) -> Iterator[Hit]:
    written = "\n".join(script.traced(write.node) for write in writes_in(script))
    shipped = {posixpath.basename(name) for name in subject.skill.paths}
    for node in script.strings:
        path, call = node.literal or "", next(node.around("call"), None)
        if not _FILE.fullmatch(path) or path in written or (call and is_output(script.calls[call])):
            continue
        is_there = any(resolve(subject.skill, path, base).exists for base in ("", posixpath.dirname(script.name)))
        if is_there or path in shipped or is_caught(script, node) or script.mentions(_ASKS_FIRST, node.scope):
            continue
        in_branch = any("__name__" not in branch.text_of("condition") for branch in node.around("if"))
        is_opened = call is not None and re.search(r"open|read|load|source|cat", script.calls[call].name)
        if _OWN_FOLDER.match(path) or (in_branch and is_opened):
            doubt = "" if in_branch or is_opened else "It may belong to the user's project."
            hit = Hit(script.place(node), f"{path} is not in the skill.", "Ship it, or test for it first.")
            yield unless(doubt, hit)


def _bare_environments(script: Script) -> Iterator[Hit]:
    offered = [
        (node.literal, node) for call in script.calls.values() for node in call.options.get("choices", call.node).parts
    ]
    offered += [
        (node.literal, node)
        for branch in _branches(script)
        for node in (branch.child("condition") or branch).walk("string")
    ]
    for table in script.by_kind["mapping"]:
        entries = {node.children[0].content: node.text_of("value") for node in table.parts if node.kind == "pair"}
        if not entries or not all(map(_ENVIRONMENT.fullmatch, entries)):
            continue
        names = {name: node for name, node in offered if name and _ENVIRONMENT.fullmatch(name)}
        for name in {**dict.fromkeys(entries), **names}:
            if entries.get(name, "") in {"", '""', "''", "None", "null"}:
                yield Hit(script.place(table), f"The environment {name} has no entry.", "Add it, or stop offering it.")
