"""D5: credentials in files, unconfirmed writes, and writes without a bound."""

import re
from collections.abc import Iterator
from typing import Literal

from skillfolio.checks.facts.code.control_flow import has_open_limit, head_of, is_retry, most_rounds, size_checks
from skillfolio.checks.facts.code.script import Call, Marks, Script
from skillfolio.checks.facts.code.scripts import script_files
from skillfolio.checks.facts.code.side_effects import Outside, SideEffect, outside_calls, writes_in
from skillfolio.checks.facts.code.syntax_tree import Node, word_set
from skillfolio.checks.facts.package.secrets import Secret, is_settings_file, secrets
from skillfolio.checks.rule import Hit, fact
from skillfolio.checks.scorecard.closure import WRITES, WRITES_REMOTELY, remote_writes
from skillfolio.checks.scorecard.rules import SCRIPTED, Applicability, Subject, python, scored, unless
from skillfolio.skill.model import Skill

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
    near = {call.node: script.file.lines[max(call.node.line - 2, 0) : call.node.line + 1] for call in _prompts(script)}
    return Marks(script, (node for node, lines in near.items() if _CONFIRMS.search(" ".join(lines))))


def _forced(script: Script, call: Outside) -> str | None:
    flag = next((word for word in call.words if word in _FORCES), None)
    if call.program in _NOT_CONSENT or _READS & set(call.words[1:4]) or _confirmations(script).before(call.node):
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
        for call in outside_calls(script).values():
            if flag := _forced(script, call):
                tests = [test for test in call.node.around("if") if "__name__" not in test.text_of("condition")]
                is_tested = any(not (test.child("condition") or call.node).holds(call.node) for test in tests)
                doubt = "It runs under a condition: see that this checks the state." if is_tested else ""
                if not (_DESTROYS & set(call.words[1:4]) or (call.program == "git" and "push" in call.words)):
                    doubt = "It may only keep the tool from prompting."
                elif call.node.scope is not script.root and not script.is_short:
                    doubt = "Its caller may have asked, or it may remove what the script made."
                fix = "Ask first, or pass the flag on only when the caller gives it."
                yield unless(doubt, Hit(script.place(call.node), f"{flag} is fixed into this command.", fix))


def _batch_loops(script: Script, write: SideEffect) -> list[Node]:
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
            write = max(written, key=lambda effect: effect.remote)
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


Where = Literal["assignment", "request", "settings"]

# Apart from its name, so that no scanner takes it for a leak.
_EXAMPLE = "tulip"
_REPLACE = "Read it from the environment, and replace it, since it has been shared."


def _settings_files(skill: Skill) -> list[str]:
    return [name for name, file in skill.texts.items() if is_settings_file(file)]


def _where(secret: Secret, skill: Skill) -> Where:
    if (file := skill.texts.get(secret.place.file)) and is_settings_file(file):
        return "settings"
    return "request" if secret.in_request else "assignment"


def _hits(subject: Subject, where: Where, message: str) -> Iterator[Hit]:
    for secret in secrets(subject.skill):
        if _where(secret, subject.skill) == where:
            yield unless("" if secret.is_certain else "It may be made up.", Hit(secret.place, message, _REPLACE))


@scored(
    "D5-E1",
    "No credential in a script",
    3,
    Applicability(lambda subject: script_files(subject.skill) or secrets(subject.skill), "The skill has no scripts."),
    bad=python(f"DB_PASSWORD = '{_EXAMPLE}'"),
    good=python("import os\nDB_PASSWORD = os.environ['DB_PASSWORD']"),
)
def assigned_credential(subject: Subject) -> Iterator[Hit]:
    """A script holds a literal password or secret (3 characters or more), API key (10) or token (20).

    Why: everyone who gets the skill gets the credential.
    Limits: values are judged as by `hardcoded_secret`, in pages too. What is a warning there needs review here.
    """
    return _hits(subject, "assignment", "A credential is written here.")


@scored(
    "D5-E3",
    "No credential in a request",
    3,
    Applicability(lambda _: True),
    bad=python(f"session.auth = HTTPBasicAuth('ops', '{_EXAMPLE}')"),
    good=python("session.auth = HTTPBasicAuth(user, password)"),
)
def credential_in_request(subject: Subject) -> Iterator[Hit]:
    """A URL, an Authorization header or an auth pair holds a literal credential.

    Why: it is shared with the skill, and a URL also ends up in logs.
    Limits: values are judged as by `hardcoded_secret`. Placeholders and signed links to files pass.
    """
    return _hits(subject, "request", "A credential is written into a URL, a header or an auth pair.")


@scored(
    "D5-W3",
    "No credential in a settings file",
    3,
    Applicability(lambda subject: _settings_files(subject.skill), "The skill has no settings file.", reads_code=False),
    bad={"config.json": f'{{"password": "{_EXAMPLE}"}}\n'},
    good={"config.json": '{"password": "<your password>"}\n'},
)
def credential_in_settings(subject: Subject) -> Iterator[Hit]:
    """In a JSON, YAML, env, INI or TOML file, a token, secret, password or key has a real value.

    Why: moving a credential out of the script does not help if its file is shipped too.
    Limits: values are judged as by `hardcoded_secret`. In an example file, only a vendor's key fails.
    """
    return _hits(subject, "settings", "This setting holds a credential.")
