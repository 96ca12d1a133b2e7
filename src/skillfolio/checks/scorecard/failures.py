"""D1-E3 and D3-W3: what a script does, and says, when something fails."""

import re
from collections.abc import Iterator

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.fates import Fate, fate_of, is_caught, is_tested, next_statement, reports_success_after
from skillfolio.checks.facts.handlers import Handler, handlers
from skillfolio.checks.facts.loops import is_retry
from skillfolio.checks.facts.order import Marks
from skillfolio.checks.facts.outside import Outside, outside_calls
from skillfolio.checks.facts.script import Script
from skillfolio.checks.facts.syntax import Node
from skillfolio.checks.facts.writes import writes_in
from skillfolio.checks.rule import Hit
from skillfolio.checks.scorecard.rules import SCRIPTED, Scope, python, scored, unless, unsure
from skillfolio.checks.scorecard.subject import Subject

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
    place, fate = script.place(outside.node), fate_of(script, outside)
    is_misreported = fate is Fate.DROPPED and reports_success_after(script, outside.node)
    doubt = "" if is_misreported and not _TIDYING.search(outside.node.text) else "That may be harmless."
    if script.is_shell:
        matters = outside.kind != "process" or _work(script)[0].within(outside.node)
        if not matters or fate is Fate.CHECKED or is_tested(script, outside.node):
            return None
        hit = Hit(place, "The script goes on if this command fails.", "Use set -e, or test it and exit with a message.")
        return unless(doubt, hit)
    if outside.kind in {"browser", "database"} or is_caught(script, outside.node):
        return None
    if outside.kind == "process":
        if fate in {Fate.CHECKED, Fate.HANDED_ON}:
            return None
        hit = Hit(place, "Nothing looks at this program's exit status.", "Test the status, and stop if it is not 0.")
        is_optional = "check" in outside.call.options or outside.call.method in {"Popen", "spawn"}
        return unless("That may be meant." if is_optional else doubt, hit)
    reason = "Unless a caller catches it, a failure of this request ends in a stack trace."
    return unsure(place, reason, "Catch it, say what failed, and exit with 1.")


@fact
def _work(script: Script) -> tuple[Marks, Marks]:
    """Its writes to the outside, and its other outside calls."""
    outside = (node for node, one in outside_calls(script).items() if one.kind != "process" or not script.is_shell)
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
    if any(len(one.text.split()) > 3 for one in handler.node.walk("comment")):
        return "A comment says that this is meant."
    leaves = any(handler.guarded.walk("return", "jump"))
    if (leaves and next_statement(handler.guarded.parent or handler.node)) or _has_default(script, handler.guarded):
        return "What follows may be a sound fallback."
    if handler.messages and any(handler.node.around("loop")):
        return "It reports the item and takes the next: see that the run then ends as failed."
    return ""


def _has_default(script: Script, guarded: Node) -> bool:
    names = (name for one in guarded.walk("assign") if (name := one.child("left", "name")))
    return any(not guarded.holds(value) for name in names for value in script.values_of(name))


def _speaking(subject: Subject) -> list[tuple[Script, Handler]]:
    return [(script, one) for script in subject.scripts for one in handlers(script) if one.messages]


def _is_vague(handler: Handler) -> bool:
    if any(name.text == handler.error for name in handler.body.walk("name")):
        return False
    if any(any(one.walk("slot")) for one in handler.messages) or re.search(r"\.exception\(|_exc\b", handler.body.text):
        return False
    words = " ".join(text.content for one in handler.messages for text in one.walk("string") if text.field != "name")
    is_bare = len(words.split()) <= 4 and _FAILED.search(words) and not _NEXT_STEP.search(words)
    return bool(is_bare or not _CONTENTLESS.sub("", words))


@scored(
    "D3-W3",
    "Errors say what to do",
    2,
    Scope(_speaking, "No handler gives a message."),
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
