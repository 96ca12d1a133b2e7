"""D4: whether an agent can find the skill, start it and follow it."""

import re
from collections.abc import Iterator

from skillfolio.checks.facts.code.control_flow import is_retry, most_rounds
from skillfolio.checks.facts.code.result_usage import is_caught, prints_in
from skillfolio.checks.facts.code.script import Call, Script
from skillfolio.checks.facts.code.side_effects import outside_calls, writes
from skillfolio.checks.facts.code.syntax_tree import Node
from skillfolio.checks.facts.package.frontmatter import breakage, names_no_task
from skillfolio.checks.rule import Hit
from skillfolio.checks.scorecard.closure import WRITES
from skillfolio.checks.scorecard.rules import ALWAYS, SCRIPTED, Subject, python, remark, scored, unless, unsure
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Place

SHORTEST_DESCRIPTION = 30
LONGEST_SILENCE_SECONDS = 30
LARGE_BATCH = 100

_TRIGGER = re.compile(
    r"\b(?:when(?:ever)?|use[ds]?|using|for|if|before|after|during|trigger\w*|invoked?|activates?|asks?)\b"
    r"|当|用于|使用|适用|触发|时|とき|場合|때|사용",
    re.IGNORECASE,
)
_PREREQUISITE_HEADING = re.compile(r"pre-?req|requirement|dependenc|set ?up|install|before you|getting started", re.I)
_PREREQUISITE_WORDS = re.compile(
    r"pre-?requisite|dependenc(?:y|ies)|depends on|\brequires?\b|\brequirements?:|\binstall(?:ed)?\b|self-contained"
    r"|\b(?:no|nothing|needs? no) (?:\w+ ){0,3}(?:needed|required|set-?up|tools)"
    r"|\bneeds (?:nothing|only|python|node|an? |`)"
    r"|\byou(?:'ll| will)? need\b|前置|前提|依赖|安装|无需|環境",
    re.IGNORECASE,
)
_GUARDRAIL = re.compile(
    r"\b(?:never|must|forbidden|prohibited|do not|don['’]t|not allowed|only (?:after|if|when|with)"
    r"|confirm\w*|guardrails?)\b|禁止|不得|必须|不要|严禁",
    re.IGNORECASE,
)
_ARGV = re.compile(r"(?:sys\.|process\.)?argv")
_COUNTS_ARGUMENTS = re.compile(r"len\((?:sys\.)?argv|argv\.length|\$#|\$\{#\}|getopts|(?:if|not) sys\.argv\[1:\]")
_STOPS_ON_UNSET = re.compile(r"^(?:#!.*|\s*set(?: [-+\w]+)*) (?:-[a-z]*u|-o nounset)", re.MULTILINE)
_SLEEP = re.compile(r"(?:(?:time|asyncio|Bun)\.)?sleep|setTimeout|delay")


def _front(*fields: str) -> dict[str, str]:
    return {"SKILL.md": "\n".join(["---", *fields, "---", "", "# Demo", ""])}


_DESCRIBED = "description: Sorts receipts by month. Use when asked to file receipts."


@scored(
    "D4-E1",
    "The frontmatter is whole",
    3,
    ALWAYS,
    bad=_front(_DESCRIBED),
    good=_front("name: demo", _DESCRIBED, "version: 1.0.0"),
)
def incomplete_frontmatter(subject: Subject) -> Iterator[Hit]:
    """SKILL.md has no sound frontmatter, no `name` or no `description`.

    Why: agents list a skill by these two, and many skip it without them.
    Limits: a missing `version` only warns.
    """
    skill = subject.skill
    if fault := skill.header_fault:
        yield Hit(Place(skill.entry_name, fault.line), fault.cause, fault.fix)
        return
    if broken := breakage(skill):
        problem, _, fix = broken.message.partition(". ")
        yield Hit(Place(skill.entry_name, broken.line), f"{problem}.", fix)
        return
    for key in ("name", "description"):
        if not _text(skill, key):
            yield Hit(skill.field_place(key), f"The frontmatter has no {key}.", f"Add a {key} field.")
    if not any(map(skill.value, ("version", "metadata.version"))):
        yield remark(skill.field_place("version"), "The frontmatter has no version.", "Add a version field.")


def _text(skill: Skill, key: str) -> str:
    return "" if skill.frontmatter.kinds.get(key) == "null" else skill.value(key).strip()


@scored(
    "D4-E2",
    "The description says when",
    3,
    ALWAYS,
    bad=_front("name: demo", "description: Helps with things."),
    good=_front("name: demo", _DESCRIBED),
)
def no_trigger(subject: Subject) -> Iterator[Hit]:
    """The description is under 30 characters, or has no word such as when, use or for.

    Why: the agent chooses a skill by its description alone.
    Limits: it fails for a placeholder, and for words that name no task. Any other description needs review, since
    saying what a skill does often shows when to use it.
    """
    skill, fix = subject.skill, 'Say what it does, then "Use when…".'
    description, place = _text(skill, "description"), skill.field_place("description")
    if skill.header_fault or not description:
        yield unsure(place, "There is no description to read.", "Mend the frontmatter first.")
    elif names_no_task(description):
        yield Hit(place, "The description names no task.", fix)
    elif len(description) < SHORTEST_DESCRIPTION:
        yield unsure(place, f"The description has {len(description)} characters: see that they are enough.", fix)
    elif not (_TRIGGER.search(description) or skill.value("when_to_use")):
        yield unsure(place, "See whether the description shows when to use the skill.", fix)


@scored(
    "D4-E3",
    "Prerequisites are stated",
    3,
    ALWAYS,
    bad="Convert the video with ffmpeg.",
    good="## Prerequisites\n\nffmpeg 6 or later.",
)
def no_prerequisites(subject: Subject) -> Iterator[Hit]:
    """SKILL.md says neither what the skill needs, nor that it needs nothing.

    Why: a missing tool or key is then found halfway through the task.
    Limits: it never fails, since many skills need nothing. Any wording about requirements or installing passes, as
    does a `compatibility` field.
    """
    skill = subject.skill
    is_declared = any(re.search("compatib|requir|depend", key) for key in skill.frontmatter.fields)
    has_heading = any(_PREREQUISITE_HEADING.search(heading[2]) for heading in skill.entry.outline.headings)
    if not (is_declared or has_heading or _PREREQUISITE_WORDS.search("\n".join(skill.body))):
        reason = "It states no prerequisites: see whether it needs a tool, a package or a key."
        yield unsure(Place(skill.entry_name), reason, 'If it does, add a "Prerequisites" section.')


def _unguarded_arguments(script: Script) -> Iterator[Node]:
    if _COUNTS_ARGUMENTS.search(script.code):
        return
    if script.is_shell:
        reads = [
            node for node in script.by_kind["slot"] if re.match(r"\$\{?[1-9]", node.text) and node.scope is script.root
        ]
        guarded = {re.sub(r"\D", "", node.text)[:1] for node in reads if _is_guarded(script, node)}
        yield from (node for node in reads if re.sub(r"\D", "", node.text)[:1] not in guarded)
        return
    reads = [node for node in script.by_kind["index"] if _ARGV.fullmatch(node.text_of("value", "object"))]
    tested = set() if script.is_python else {node.text for node in reads if _is_guarded(script, node)}
    for node in reads:
        number = (node.child("subscript", "index") or node).number or 0
        is_argument = number >= (1 if script.is_python else 2)
        if is_argument and not (is_caught(script, node) if script.is_python else node.text in tested):
            yield node
    yield from (node for node in script.by_kind["assign"] if _unpacks_arguments(node) and not is_caught(script, node))


def _unpacks_arguments(node: Node) -> bool:
    return node.children[0].type == "pattern_list" and node.text_of("right").startswith("sys.argv")


def _is_guarded(script: Script, node: Node) -> bool:
    """Whether it has a default, or it or its variable is tested."""
    assignment = next(node.around("assign"), None)
    for entry in (node, *(script.uses(assignment.children[0]) if assignment else ())):
        holder = entry.outer.parent
        if re.search(
            r"\$\{\w+:?[-=?+]|\|\||\?\?", holder.text[:200] if holder and entry is not node else _own_text(entry)
        ):
            return True
        if any(above.field == "condition" or above.type == "test_command" for above in (entry, *entry.ancestors())):
            return True
        if any(case.children[0].holds(entry) for case in entry.around("case_statement", "switch_statement")):
            return True
    return False


def _own_text(node: Node) -> str:
    return node.parent.text[:200] if node.parent and node.parent.kind == "binary" else node.text


@scored(
    "D4-E4",
    "A missing argument is explained",
    3,
    SCRIPTED,
    bad={"scripts/clear.sh": 'rm -rf "$1"/*\n'},
    good={"scripts/clear.sh": 'rm -rf "${1:?Usage: clear.sh FOLDER}"/*\n'},
)
def unguarded_argument(subject: Subject) -> Iterator[Hit]:
    """A script takes an argument by position without testing that it was given.

    Why: the agent gets an index error, or an empty value, where it needs a line of usage.
    Limits: it fails where a shell script would then remove files from the root folder. A script that only stops with
    an error needs review. Any test of the number of arguments passes the whole script.
    """
    fix = "Test for it, and exit with a line of usage."
    for script in subject.scripts:
        arguments = list(_unguarded_arguments(script))
        if harmful := next((node for node in arguments if _starts_removed_path(script, node)), None):
            yield Hit(script.place(harmful), "Without this argument, rm is given a path from the root folder.", fix)
        elif arguments:
            yield unsure(script.place(arguments[0]), "No line of usage is shown when this argument is left out.", fix)


def _starts_removed_path(script: Script, argument: Node) -> bool:
    """Return whether a shell argument, or the variable that holds it, is the first folder of a path given to rm."""
    if not script.is_shell or _STOPS_ON_UNSET.search(script.file.text):
        return False
    assignment = next(argument.around("assign"), None)
    is_copied = assignment is not None and assignment.text_of("value").strip('"') == argument.text
    name = assignment.children[0].text if assignment and is_copied else argument.text.strip("${}")
    path = re.compile(rf'"?\$\{{?{re.escape(name)}\}}?"?/"?(?:\*|$)')
    removals = (call for call in script.calls.values() if call.name == "rm" and call.node.scope is script.root)
    return any(path.match(given.text) for call in removals for given in call.arguments)


@scored(
    "D4-W2",
    "Writes have guardrails",
    3,
    WRITES,
    bad=python("import shutil\nshutil.rmtree(folder)") | {"SKILL.md": "Run scripts/run.py.\n"},
    good=python("import shutil\nshutil.rmtree(folder)") | {"SKILL.md": "Never pass the home folder.\n"},
)
def no_guardrail(subject: Subject) -> Iterator[Hit]:
    """A script writes, yet SKILL.md has no word such as never, must or forbidden.

    Why: an agent keeps only the limits that it is told.
    Limits: it looks for the words, not for what they forbid.
    """
    if not _GUARDRAIL.search(subject.skill.entry.text):
        write = max(writes(subject.skill), key=lambda effect: effect.remote)
        message = f"It sets no limits, though {write.place.file} writes on line {write.place.line}."
        yield Hit(Place(subject.skill.entry_name), message, "Say what must never be changed, and when to ask first.")


def _seconds(script: Script, call: Call) -> float:
    given = script.value(call.arguments[-1]).text.replace("_", "") if call.arguments else ""
    spelled = re.fullmatch(r"(\d{1,9}(?:\.\d+)?)(?: ?\* ?(\d{1,9}))?([smh]?)", given)
    if spelled is None:
        return 0
    unit = {"m": 60, "h": 3600}.get(spelled[3], 1) if script.is_shell or script.is_python else 0.001
    return float(spelled[1]) * int(spelled[2] or 1) * unit


@scored(
    "D4-W3",
    "Long steps show progress",
    1,
    SCRIPTED,
    bad=python("import time\ntime.sleep(120)"),
    good=python("import time\nprint('Waiting two minutes for the build')\ntime.sleep(120)"),
)
def silent_wait(subject: Subject) -> Iterator[Hit]:
    """A sleep of over 30 seconds, a polling loop or a batch of 100 calls prints nothing.

    Why: an agent cannot tell a silent script from a stuck one, and may end it.
    Limits: retries, and polls that come more often than once a second, pass.
    """
    fix = "Print what it is waiting for, or how far it has come."
    for script in subject.scripts:
        for call in (call for call in script.calls.values() if _SLEEP.fullmatch(call.name)):
            loop, seconds = next(call.node.around("loop"), None), _seconds(script, call)
            if loop and loop.child("condition") and seconds >= 1 and not is_retry(loop) and not prints_in(script, loop):
                is_told = any(0 < loop.line - call.node.line <= 5 for call in prints_in(script, loop.scope))
                hit = Hit(script.place(loop), "This loop polls in silence.", fix)
                yield unless("A message before it may be enough." if is_told else "", hit)
            elif seconds > LONGEST_SILENCE_SECONDS and not _is_announced(script, call, loop):
                yield Hit(script.place(call.node), f"This waits {seconds:g} seconds in silence.", fix)
        for loop in dict.fromkeys(loop for node in outside_calls(script) for loop in node.around("loop")):
            is_large = (most_rounds(script, loop) or 0) >= LARGE_BATCH and not loop.child("condition")
            if is_large and not prints_in(script, loop):
                yield Hit(script.place(loop), "This large batch runs in silence.", fix)


def _is_announced(script: Script, call: Call, loop: Node | None) -> bool:
    is_deadline = call.name == "setTimeout" and re.search(r"abort|reject|kill|Error|exit", call.node.text)
    near = (
        other
        for other in prints_in(script, loop or call.node.scope)
        if loop or 0 <= call.node.line - other.node.line <= 5
    )
    return bool(is_deadline) or any(near)
