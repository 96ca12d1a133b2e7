"""D5-E1, D5-E3 and D5-W3: credentials, by where they are written. No value is kept."""

import re
from collections.abc import Iterator
from typing import Literal

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.script import Script
from skillfolio.checks.facts.scripts import is_test, parsed, script_files, scripts
from skillfolio.checks.facts.secrets import secrets
from skillfolio.checks.place import Context
from skillfolio.checks.rule import Hit
from skillfolio.checks.scorecard.literals import assigned, is_in_a_record, strings_on
from skillfolio.checks.scorecard.rules import Scope, python, scored, unless
from skillfolio.checks.scorecard.subject import Subject
from skillfolio.checks.skill import Skill
from skillfolio.checks.text_file import TextFile
from skillfolio.text.secret_shapes import Kind

Where = Literal["assignment", "request", "settings"]

# The name's last word says what the value is, and so how long it must be.
_NAMES = (
    (re.compile(r"(?:passw(?:or)?d|passphrase|(?<![a-z])(?:pwd|pass)|secret(?:[_-]?key)?)\W*$", re.IGNORECASE), 3),
    (re.compile(r"(?:api|access|private|app)[_-]?key\W*$", re.IGNORECASE), 10),
    (re.compile(r"token\W*$", re.IGNORECASE), 20),
)
_NOT_A_VALUE = re.compile(
    r"your|example|placeholder|change[_-]?me|replace|redacted|dummy|sample|fake|[_-]here$|x{3}|\*{3}|\.{3}|…|todo"
    r"|^[<{\[%$#(~/]|[<{]\w+[>}]|\$[{(]|\s|://|"
    r"\\(?:033|e\[|x1b|u001b)|^(?:none|null|true|false|string|str|required|optional|env:.*)$"
    r"|^(?:pass(?:word)?|pwd|secret|token|(?:api[_-]?)?key)$",
    re.IGNORECASE,
)
# A regular expression, as a script that looks for credentials holds.
_PATTERN = re.compile(r"(?:\\[sdw]|\])[*+{]")
_VARIABLE = re.compile(r"[A-Z]+(?:_[A-Z0-9]+)+|--?[a-z-]+")
_IN_REQUEST = re.compile(
    r"://[^\s:/@\"']{1,100}:([^\s/@\"']{3,200})@"
    r"|[?&](?:\w{0,20}(?:token|secret|password|api_?key)|key|pwd)=([^\s&\"'`]{6,200})"
    r"|\b(?:Bearer|Basic|token) ([\w.~+/=-]{6,500})[\"'`]"
    r"|(?:\bauth ?= ?|Auth)\([\"'][^\"']{1,100}[\"'], ?[\"']([^\"']{3,200})[\"']"
    r"|\bcurl\b.{0,200}? (?:-u|--user) [\"']?[\w.@-]{1,100}:([^\s\"']{3,200})",
    re.IGNORECASE,
)
_SETTINGS_FILE = re.compile(r"(?:.*/)?(?:\.env(?:\.\w+)?|.*\.(?:json|ya?ml|env|ini|toml|cfg))", re.IGNORECASE)
_FOR_SHOW = re.compile(r"example|sample|template|schema|[.-]lock\.|locales?/|i18n/|evals?/", re.IGNORECASE)
_SETTING = re.compile(
    r"(?<![\w-])([\w-]{1,60})[\"']?[ \t]{0,9}[:=][ \t]{0,9}"
    r"(?:\"([^\"]{1,500})\"|'([^']{1,500})'|([^\s\"',#]+)\s*(?:#|$))"
)
_REPLACE = "Read it from the environment, and replace it, since it has been shared."


def _is_value(value: str) -> bool:
    is_other = _NOT_A_VALUE.search(value) or _PATTERN.search(value) or _VARIABLE.fullmatch(value)
    return not is_other and any(map(str.isalnum, value))


def _shortest(name: str) -> int:
    """0 if it is not the name of a credential."""
    return next((length for pattern, length in _NAMES if pattern.search(name)), 0)


def _is_credential(name: str, value: str, *, any_length: bool = False) -> bool:
    shortest = _shortest(name)
    if not shortest or len(value) < (3 if any_length else shortest) or not _is_value(value):
        return False
    # `PASS = "passed"` is a status, and `SECRET = "secret_name"` a label.
    letters, label = (re.sub(r"[\W_]", "", text.lower()) for text in (value, name))
    is_label = letters in label or (label == "pass" and not any(map(str.isdigit, value)))
    return not is_label and (shortest < 20 or any_length or any(map(str.isdigit, value)))


def _in_requests(script: Script) -> Iterator[int]:
    for number, line in enumerate(script.code.split("\n"), 1):
        for found in _IN_REQUEST.finditer(line):
            value = found[found.lastindex or 0]
            is_prose = found.lastindex == 3 and "authorization" not in line.lower()
            if _is_value(value) and not is_prose:
                yield number


def _in_settings(file: TextFile) -> Iterator[int]:
    for number, line in enumerate(file.lines, 1):
        pairs = () if line.lstrip().startswith(("#", ";", "//")) else _SETTING.finditer(line)
        if any(_is_credential(one[1], one[one.lastindex or 0], any_length=True) for one in pairs):
            yield number


def _settings_files(skill: Skill) -> list[TextFile]:
    named = (file for name, file in skill.texts.items() if _SETTINGS_FILE.fullmatch(name))
    return [file for file in named if not file.name.startswith("references/") and not is_test(file.name)]


@fact
def credentials(skill: Skill) -> dict[tuple[str, int], Where]:
    """By file and line. Beyond `secrets`, short and stock values count here, for the name that they are given."""
    from_scripts = {file.name for file in script_files(skill) if not is_test(file.name)}
    settings = {file.name for file in _settings_files(skill)}
    found: dict[tuple[str, int], Where] = {}
    patterns: set[tuple[str, int]] = set()
    too_short: set[tuple[str, int]] = set()
    for script in scripts(skill):
        too_short |= {(script.name, one.node.line) for one in assigned(script) if len(one.value) < _shortest(one.name)}
        named = (one for one in assigned(script) if _is_credential(one.name, one.value))
        found |= {(script.name, one.node.line): "assignment" for one in named}
        patterns |= {(script.name, one.node.line) for one in assigned(script) if _PATTERN.search(one.value)}
        found |= {(script.name, line): "request" for line in _in_requests(script)}
    for file in (file for file in _settings_files(skill) if not _FOR_SHOW.search(file.name)):
        found |= {(file.name, line): "settings" for line in _in_settings(file)}
    for secret in secrets(skill):
        name, line = secret.place.file, secret.place.line or 1
        in_request = secret.in_url or secret.in_header
        if secret.stock or ((name, line) in patterns and not secret.generated):
            continue
        if (name, line) in too_short and secret.kind is Kind.ASSIGNMENT:
            continue
        if name in settings:
            found[name, line] = "settings"
        elif name in from_scripts or (name == skill.entry_name and secret.generated):
            found.setdefault((name, line), "request" if in_request else "assignment")
    return dict(sorted(found.items()))


def _hits(subject: Subject, where: Where, message: str) -> Iterator[Hit]:
    for (name, line), found in credentials(subject.skill).items():
        if found == where:
            place = subject.skill.texts[name].place(line)
            is_comment = place.context is Context.COMMENT and where != "settings"
            is_chosen = not any(one.generated and one.place[:2] == (name, line) for one in secrets(subject.skill))
            script = parsed(subject.skill).get(name)
            is_sample = is_chosen and script is not None and any(map(is_in_a_record, strings_on(script, line)))
            doubt = "It is in a comment." if is_comment else "It may be sample data." if is_sample else ""
            yield unless(doubt, Hit(place, message, _REPLACE))


@scored(
    "D5-E1",
    "No credential in a script",
    3,
    Scope(lambda subject: script_files(subject.skill) or credentials(subject.skill), "The skill has no scripts."),
    bad=python("DB_PASSWORD = 'tulip'"),
    good=python("import os\nDB_PASSWORD = os.environ['DB_PASSWORD']"),
)
def assigned_credential(subject: Subject) -> Iterator[Hit]:
    """A script holds a literal password or secret (3 characters or more), API key (10) or token (20).

    Why: everyone who gets the skill gets the credential.
    Limits: placeholders and the names of variables pass. In SKILL.md, only a value that looks generated counts.
    """
    return _hits(subject, "assignment", "A credential is written here.")


@scored(
    "D5-E3",
    "No credential in a request",
    3,
    Scope(lambda _: True),
    bad=python("session.auth = HTTPBasicAuth('ops', 'tulip')"),
    good=python("session.auth = HTTPBasicAuth(user, password)"),
)
def credential_in_request(subject: Subject) -> Iterator[Hit]:
    """A URL, an Authorization header or an auth pair holds a literal credential.

    Why: it is shared with the skill, and a URL also ends up in logs.
    Limits: placeholders pass. In SKILL.md, only a value that looks generated counts.
    """
    return _hits(subject, "request", "A credential is written into a URL, a header or an auth pair.")


@scored(
    "D5-W3",
    "No credential in a settings file",
    3,
    Scope(lambda subject: _settings_files(subject.skill), "The skill has no settings file.", reads_code=False),
    bad={"config.json": '{"password": "tulip"}\n'},
    good={"config.json": '{"password": "<your password>"}\n'},
)
def credential_in_settings(subject: Subject) -> Iterator[Hit]:
    """In a JSON, YAML, env, INI or TOML file, a token, secret, password or key has a real value.

    Why: moving a credential out of the script does not help if its file is shipped too.
    Limits: in a file that is named as an example, only a value that looks real counts.
    """
    return _hits(subject, "settings", "This setting holds a credential.")
