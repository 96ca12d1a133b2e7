"""The credentials in a skill's files, as the detector grades them. No value is kept."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from skillfolio.checks.rule import fact
from skillfolio.secrets.candidate import SecretKind
from skillfolio.secrets.detector import SecretConfidence, TextKind, find_secrets
from skillfolio.secrets.gitleaks import is_key_store
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Context, Place
from skillfolio.skill.text_file import TextFile
from skillfolio.text.search import has

_EXAMPLE_FILE = (
    r"(?i)(?:^|[/_.-])(?:tests?|specs?|examples?|samples?|fixtures?|mocks?|templates?|evals?|schemas?|locales?|i18n)[/_.-]"
    r"|\.(?:example|sample|template|test|dist)$"
)
_SETTINGS_FILE = (
    r"(?i)(?:^|/)(?:\.[\w.-]+|[^/.]+)$"
    r"|\.(?:json|ya?ml|env|ini|toml|cfg|conf|config|properties|xml|plist|tf|tfvars|hcl)$"
)


class Secret(NamedTuple):
    place: Place
    kind: SecretKind
    # Empty unless it is a vendor's key.
    vendor: str
    is_certain: bool
    in_request: bool


def is_settings_file(file: TextFile) -> bool:
    return file.language == "data" and has(_SETTINGS_FILE, file.name)


def _is_in_a_record(skill: Skill, file: TextFile, line: int) -> bool:
    # These load the parsers, which a skill without a credential is spared.
    from skillfolio.checks.facts.code.script import is_in_a_record, strings_on
    from skillfolio.checks.facts.code.scripts import parsed

    script = parsed(skill).get(file.name)
    return script is not None and any(map(is_in_a_record, strings_on(script, line)))


def _usage(skill: Skill, file: TextFile, offset: int) -> TextKind:
    line = file.line_at(offset)
    context = file.context(line)
    if file.name == skill.entry_name:
        return TextKind.NOTES if context is Context.EXAMPLE else TextKind.INSTRUCTIONS
    if context is Context.EXAMPLE or has(_EXAMPLE_FILE, file.name):
        return TextKind.EXAMPLE
    if context is Context.DATA and is_settings_file(file):
        return TextKind.SETTINGS
    if context is not Context.CODE:
        return TextKind.NOTES
    if file.language == "shell":
        return TextKind.SETTINGS
    return TextKind.INSTRUCTIONS if _is_in_a_record(skill, file, line) else TextKind.PROGRAM


def _in_file(skill: Skill, file: TextFile) -> Iterator[Secret]:
    matches = find_secrets(file.text, file.name, partial(_usage, skill, file))
    # Of those on one line, the surest comes last and stays.
    by_line = {file.line_at(match.start): match for match in sorted(matches, key=lambda match: match.confidence)}
    for line, match in by_line.items():
        if match.confidence >= SecretConfidence.LIKELY:
            is_certain = match.confidence is SecretConfidence.CERTAIN
            yield Secret(file.place(line), match.kind, match.vendor, is_certain, match.in_request)


@fact
def secrets(skill: Skill) -> list[Secret]:
    """Return the likely and the certain credentials, at most one a line."""
    found = [secret for file in skill.texts.values() for secret in _in_file(skill, file)]
    # A key store is binary, and may hold public certificates alone.
    stores = (name for name in skill.paths if name not in skill.texts and is_key_store(name))
    found += [Secret(Place(name), SecretKind.PRIVATE_KEY, "", is_certain=False, in_request=False) for name in stores]
    return sorted(found, key=lambda secret: (secret.place.file, secret.place.line or 0))
