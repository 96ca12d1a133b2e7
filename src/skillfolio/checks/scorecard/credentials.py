"""D5-E1, D5-E3 and D5-W3: the credentials that `check` reports, by where they are written."""

from collections.abc import Iterator
from typing import Literal

from skillfolio.checks.facts.scripts import script_files
from skillfolio.checks.facts.secrets import Secret, is_settings_file, secrets
from skillfolio.checks.rule import Hit
from skillfolio.checks.scorecard.rules import Scope, python, scored, unless
from skillfolio.checks.scorecard.subject import Subject
from skillfolio.skill.model import Skill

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
    Scope(lambda subject: script_files(subject.skill) or secrets(subject.skill), "The skill has no scripts."),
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
    Scope(lambda _: True),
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
    Scope(lambda subject: _settings_files(subject.skill), "The skill has no settings file.", reads_code=False),
    bad={"config.json": f'{{"password": "{_EXAMPLE}"}}\n'},
    good={"config.json": '{"password": "<your password>"}\n'},
)
def credential_in_settings(subject: Subject) -> Iterator[Hit]:
    """In a JSON, YAML, env, INI or TOML file, a token, secret, password or key has a real value.

    Why: moving a credential out of the script does not help if its file is shipped too.
    Limits: values are judged as by `hardcoded_secret`. In an example file, only a vendor's key fails.
    """
    return _hits(subject, "settings", "This setting holds a credential.")
