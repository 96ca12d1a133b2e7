"""D5: writes that nobody confirmed, and writes without a bound."""

import re
from collections.abc import Iterator

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.loops import has_open_limit, head_of, is_retry, most_rounds, size_checks
from skillfolio.checks.facts.order import Marks
from skillfolio.checks.facts.outside import Outside, outside_calls
from skillfolio.checks.facts.script import Call, Script
from skillfolio.checks.facts.syntax import Node, word_set
from skillfolio.checks.facts.writes import Write, writes_in
from skillfolio.checks.rule import Hit
from skillfolio.checks.scorecard.closure import WRITES, WRITES_REMOTELY, remote_writes
from skillfolio.checks.scorecard.rules import SCRIPTED, python, scored, unless
from skillfolio.checks.scorecard.subject import Subject

MOST_WRITES = 30

_FORCES = word_set("--yes --force -y --assume-yes --auto-approve -auto-approve")
_READS = word_set("list ls get show status describe view query search read info diff log fetch check --dry-run --help")
# Here the flag is an axis, a format, or consent to fetch the tool itself.
_NOT_CONSENT = word_set("npx bunx uvx pnpx diff grep ssh-keygen sort date gnuplot xxd cal")
_DESTROYS = word_set("delete destroy drop purge terminate")
_PROMPTS = re.compile(
    r"input|(?:click|typer|inquirer)\.(?:confirm|prompt)|.*\.question|(?:Confirm|Prompt)\.ask|confirm|prompt"
)
_CONFIRMS = re.compile(r"confirm|sure|proceed|continue|overwrite|y/n|yes|\bok\b|确认", re.IGNORECASE)
_UNATTENDED = re.compile(
    r"unattended|non-?interactive|fully automat|no (?:tty|terminal)|\bcron\b|\bin CI\b|无人值守", re.I
)
_SAFEGUARD = re.compile(r"dry.?run|back.?up|allow.?list|white.?list|roll.?back|at most|limit", re.IGNORECASE)
_STATED_CAP = re.compile(
    r"(?:at most|no more than|up to|max(?:imum)?(?: of)?"
    r"|(?:limit|cap)(?:p?ed)?(?: of| to| at| is)?|more than|最多|上限):? ?\d"
    r"|throttl|rate.limit",
    re.IGNORECASE,
)
_BULK = re.compile(r"bulk|batch|many", re.IGNORECASE)
_IN_PIECES = r"(?i)chunk|batch(?:es|ed|_?size)"


def _prompts(script: Script) -> list[Call]:
    if script.is_shell:
        reads = (call for call in script.calls.values() if call.name == "read")
        return [call for call in reads if re.search(r" -\w*p", call.node.text) or _is_bare(call.node)]
    return [call for call in script.calls.values() if _PROMPTS.fullmatch(call.name)]


def _is_bare(read: Node) -> bool:
    """A `read` that nothing is piped into waits for a person."""
    return (
        read.field != "condition"
        and not any(read.around("pipeline", "redirected_statement", "chain"))
        and "<" not in read.text
    )


@fact
def _confirmations(script: Script) -> Marks:
    """The questions that can be answered with no."""
    near = {one.node: script.file.lines[max(one.node.line - 2, 0) : one.node.line + 1] for one in _prompts(script)}
    return Marks(script, (node for node, lines in near.items() if _CONFIRMS.search(" ".join(lines))))


def _forced(script: Script, one: Outside) -> str | None:
    flag = next((word for word in one.words if word in _FORCES), None)
    if one.program in _NOT_CONSENT or _READS & set(one.words[1:4]) or _confirmations(script).before(one.node):
        return None
    return flag


@scored(
    "D5-E2",
    "No fixed --yes or --force",
    3,
    SCRIPTED,
    bad={"scripts/ship.sh": "git push --force origin main\n"},
    good={"scripts/ship.sh": "git push origin main\n"},
)
def fixed_consent(subject: Subject) -> Iterator[Hit]:
    """A command that writes always gets --yes, --force or -y.

    Why: the tool's own question was the last chance to stop a mistake.
    Limits: it fails for a forced git push, and for a command that deletes or destroys, on every run. Other commands
    need review, since an agent cannot answer a prompt. It passes after a confirmation, or where SKILL.md declares
    unattended use and a safeguard exists.
    """
    text = subject.skill.entry.text
    for script in subject.scripts:
        if _UNATTENDED.search(text) and _SAFEGUARD.search(text + script.code):
            continue
        for one in outside_calls(script).values():
            if flag := _forced(script, one):
                tests = [test for test in one.node.around("if") if "__name__" not in test.text_of("condition")]
                is_tested = any(not (test.child("condition") or one.node).holds(one.node) for test in tests)
                doubt = "It runs under a condition: see that this checks the state." if is_tested else ""
                if not (_DESTROYS & set(one.words[1:4]) or (one.program == "git" and "push" in one.words)):
                    doubt = "It may only keep the tool from prompting."
                elif one.node.scope is not script.root and not script.is_short:
                    doubt = "Its caller may have asked, or it may remove what the script made."
                fix = "Ask first, or pass the flag on only when the caller gives it."
                yield unless(doubt, Hit(script.place(one.node), f"{flag} is fixed into this command.", fix))


def _batch_loops(script: Script, write: Write) -> list[Node]:
    return [loop for loop in script.loops_around(write.node) if not is_retry(loop)]


@scored(
    "D5-W1",
    "Writes in a loop have a cap",
    3,
    WRITES_REMOTELY,
    bad=python("for key in keys:\n    db.execute('DELETE FROM notes WHERE key = ?', key)"),
    good=python("for key in keys[:20]:\n    db.execute('DELETE FROM notes WHERE key = ?', key)"),
)
def uncapped_writes(subject: Subject) -> Iterator[Hit]:
    """A loop writes to a server or a database with no limit of 30 or less.

    Why: one wrong filter, and the agent changes every record.
    Limits: a cap or a throttle that SKILL.md states passes. A limit that is set at run time takes a reader.
    """
    for script, write in () if _STATED_CAP.search(subject.skill.entry.text) else remote_writes(subject):
        loops = _batch_loops(script, write)
        rounds = {loop: most_rounds(script, loop) for loop in loops}
        open_loops = [
            loop
            for loop, most in rounds.items()
            if most is None or (most > MOST_WRITES and "page" not in head_of(loop))
        ]
        bounds = size_checks(script, write.node) if open_loops else []
        if not open_loops or any(bound and bound <= MOST_WRITES for bound in bounds):
            continue
        is_chosen = None in bounds or any(rounds[loop] is None and has_open_limit(script, loop) for loop in open_loops)
        message, fix = f"This loop's {write.what} has no cap of {MOST_WRITES} or less.", "Stop at a limit, and say so."
        doubt = "Its limit is set at run time." if is_chosen else ""
        yield unless(doubt, Hit(script.place(open_loops[0]), message, fix))


@scored(
    "D5-W2",
    "An interactive script asks first",
    3,
    WRITES,
    bad=python("import shutil\nfolder = input('Folder: ')\nshutil.rmtree(folder)"),
    good=python("import shutil\nif input('Delete it? [y/N] ') == 'y':\n    shutil.rmtree(folder)"),
)
def unconfirmed_write(subject: Subject) -> Iterator[Hit]:
    """A script that asks questions writes without asking whether it should.

    Why: whoever answers expects a last look before anything changes.
    Limits: a script that never prompts passes, and so does one that confirms any of its writes.
    """
    for script in subject.scripts:
        written = writes_in(script) if _prompts(script) else []
        if written and not any(_confirmations(script).before(write.node) for write in written):
            write = max(written, key=lambda one: one.remote)
            hit = Hit(
                write.place, "The script prompts, but does not ask before it writes.", "Show the change, and ask."
            )
            yield unless("" if write.remote or script.is_short else "The file may be just what was asked for.", hit)


@scored(
    "D5-W4",
    "Bulk writes check their size",
    3,
    WRITES_REMOTELY,
    bad=python("import requests\nfor note in notes:\n    requests.put(url, json=note)"),
    good=python("import requests\nassert len(notes) <= 20\nfor note in notes:\n    requests.put(url, json=note)"),
)
def unsized_bulk(subject: Subject) -> Iterator[Hit]:
    """A POST, PUT or PATCH in a loop, or a bulk call, runs with no test of how much there is.

    Why: the server gets all that the input happens to hold.
    Limits: any bound, or sending in chunks, passes.
    """
    for script, write in remote_writes(subject):
        loops = _batch_loops(script, write) if write.what in {"POST", "PUT", "PATCH"} else []
        is_bulk = _BULK.search(script.calls[write.node].method) and write.kind != "command"
        is_open = any(most_rounds(script, loop) is None and not has_open_limit(script, loop) for loop in loops)
        if (
            (is_bulk or is_open)
            and not size_checks(script, write.node)
            and not script.mentions(_IN_PIECES, write.node.scope)
        ):
            yield Hit(write.place, "Nothing tests how much this sends.", "Refuse, or ask, above a set number of items.")
