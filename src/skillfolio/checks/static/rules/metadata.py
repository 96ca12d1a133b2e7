"""The name and the other fields of the frontmatter. The description has a module of its own."""

import re
import unicodedata
from collections.abc import Iterator

from skillfolio.checks.facts.package.frontmatter import is_sound, text_of
from skillfolio.checks.rule import Hit, Severity
from skillfolio.checks.static.rule_set import (
    DESCRIPTION,
    STATIC,
    CheckedSkill,
    Surface,
    example,
    on_claude_code,
    quoted,
)
from skillfolio.secrets.redaction import redact
from skillfolio.skill.model import Skill
from skillfolio.skill.names import MAX_NAME, RESERVED, is_well_formed
from skillfolio.text.display import listed
from skillfolio.text.purpose import backup_of, slug

TAG = re.compile(r"</?[^\W\d][^<>\n]{0,200}+>")

MAX_COMPATIBILITY = 500

_SPECIFIED = frozenset({"name", "description", "license", "compatibility", "metadata", "allowed-tools"})
# Fields that change what an agent does, by their letters alone.
_SWITCHES = {
    re.sub("[-_]", "", key): key
    for key in ("allowed-tools", "disallowed-tools", "disable-model-invocation", "user-invocable", "argument-hint")
} | {"userinvokable": "user-invocable", "whentouse": "when_to_use"}


def is_absent(skill: Skill, key: str) -> bool:
    kind = skill.frontmatter.kinds.get(key, "text")
    return is_sound(skill) and kind == "text" and not skill.value(key)


def how_to_add(skill: Skill, key: str, value: str) -> str:
    for other in skill.frontmatter.fields:
        if other == f"metadata.{key}":
            return f"Move `{key}` from under `metadata` to the top level."
        if other != key and other.lower() == key:
            return f"Write `{other}` in lower case."
    return f"Put `{key}: {value}` in the frontmatter."


def wrong_type(skill: Skill, key: str) -> Iterator[Hit]:
    if is_sound(skill) and (kind := skill.frontmatter.kinds.get(key, "text")) != "text":
        message = f"YAML reads the {key}, {quoted(skill.value(key), 60)}, as a {kind} and not as text."
        yield Hit(skill.field_place(key), message, "Put the value in quotes, on one line.")


def _normalized(name: str) -> str:
    return unicodedata.normalize("NFKC", name)


def _has_name_characters(name: str) -> bool:
    """Return whether a name holds only what the specification's validator allows, which includes any script."""
    return name == name.lower() and all(character.isalnum() or character == "-" for character in name)


def _good_name(skill: Skill) -> str:
    if is_well_formed(skill.folder_name):
        return skill.folder_name
    return name if is_well_formed(name := slug(redact(skill.name))[:MAX_NAME].strip("-")) else "…"


@STATIC.rule(
    "missing_name",
    "metadata",
    Severity.ERROR,
    bad={"SKILL.md": f"---\ndescription: {DESCRIPTION}\n---\n\nExport it.\n"},
    good=example(),
)
def missing_name(checked: CheckedSkill) -> Iterator[Hit]:
    """The frontmatter has no name.

    Why: the specification requires one, and the API and several agents refuse a skill without it.
    Limits: on agent-api alone, since Claude Code takes the folder's name.
    """
    skill = checked.skill
    if checked.surface is Surface.AGENT_API and is_absent(skill, "name"):
        yield Hit(skill.field_place("name"), "It has no name.", how_to_add(skill, "name", _good_name(skill)))


@STATIC.rule("invalid_name_type", "metadata", Severity.ERROR, bad=example("2048"), good=example('"2048"'))
def invalid_name_type(checked: CheckedSkill) -> Iterator[Hit]:
    """YAML reads the name as a number, a date, a yes or no, or a list.

    Why: a loader that expects text skips the skill, or calls it `false`.
    """
    return wrong_type(checked.skill, "name")


@STATIC.rule("name_contains_xml", "metadata", Severity.ERROR, bad=example("<skill-name>"), good=example())
def name_contains_xml(checked: CheckedSkill) -> Iterator[Hit]:
    """The name holds a tag in angle brackets.

    Why: the API refuses it, and it is usually a template's placeholder that nobody filled in.
    """
    skill = checked.skill
    if tag := TAG.search(text_of(skill, "name")):
        yield Hit(skill.field_place("name"), f"The name holds {quoted(tag[0])}.", f"Write `name: {_good_name(skill)}`.")


@STATIC.rule("invalid_name_format", "metadata", Severity.ERROR, bad=example("Invoice Export"), good=example())
def invalid_name_format(checked: CheckedSkill) -> Iterator[Hit]:
    """The name is not 1 to 64 lower-case letters and digits, with single hyphens between them.

    Why: the API refuses any other, and some agents skip the skill without a word.
    Limits: a misplaced hyphen is a warning on claude-code. Lower-case letters beyond a-z are a warning, since the
    specification's validator accepts them.
    """
    skill = checked.skill
    name = text_of(skill, "name")
    if not name or is_well_formed(name) or TAG.search(name):
        return
    fault, severity = "other characters than a-z, 0-9 and hyphens", None
    if len(normal := _normalized(name)) > MAX_NAME:
        fault = f"{len(normal):,} characters, over the limit of {MAX_NAME}"
    elif _has_name_characters(normal) and "" in normal.split("-"):
        fault, severity = "a hyphen at its start or end, or two in a row", on_claude_code(checked, Severity.WARNING)
    elif _has_name_characters(normal):
        severity = Severity.WARNING
    good = _good_name(skill)
    fix = f"Write `name: {good}`{'' if good == skill.folder_name else ', and give the folder that name'}."
    yield Hit(skill.field_place("name"), f"The name {quoted(name)} has {fault}.", fix, severity=severity)


@STATIC.rule("reserved_name_term", "metadata", Severity.ERROR, bad=example("claude-invoices"), good=example())
def reserved_name_term(checked: CheckedSkill) -> Iterator[Hit]:
    """The name contains "claude" or "anthropic".

    Why: the API and claude.ai reserve both words and refuse the upload.
    Limits: Claude Code loads such a skill, so on that surface it is a warning.
    """
    skill = checked.skill
    if word := RESERVED.search(text_of(skill, "name").lower()):
        yield Hit(
            skill.field_place("name"),
            f'The name contains "{word[0]}", which the API and claude.ai refuse in an upload.',
            f'Rename the skill and its folder without "{word[0]}".',
            severity=on_claude_code(checked, Severity.WARNING),
        )


@STATIC.rule("name_differs_from_folder", "metadata", Severity.ERROR, bad=example("invoices"), good=example())
def name_differs_from_folder(checked: CheckedSkill) -> Iterator[Hit]:
    """The name is not that of the skill's folder.

    Why: the specification requires them to agree. Some agents call the skill by one, and some by the other.
    Limits: Claude Code goes by the folder and shows the name as a label, so on that surface it costs nothing.
    """
    skill = checked.skill
    name, folder = text_of(skill, "name"), skill.folder_name
    accepted = {_normalized(folder), backup_of(folder) if checked.surface is Surface.CLAUDE_CODE else ""}
    is_valid = 0 < len(name) <= MAX_NAME and _has_name_characters(_normalized(name)) and "" not in name.split("-")
    if is_valid and _normalized(name) not in accepted:
        rename = f"the folder to {quoted(name)}."
        yield Hit(
            skill.field_place("name"),
            f"The name is {quoted(name)}, but the folder is {quoted(folder)}.",
            f"Write `name: {folder}`, or rename {rename}" if is_well_formed(folder) else f"Rename {rename}",
            severity=on_claude_code(checked, Severity.INFO),
        )


@STATIC.rule(
    "misspelled_field",
    "metadata",
    Severity.WARNING,
    bad=example(more="disable_model_invocation: true\n"),
    good=example(more="disable-model-invocation: true\n"),
)
def misspelled_field(checked: CheckedSkill) -> Iterator[Hit]:
    """A field that changes what the agent does is spelled almost, but not quite, as the agent reads it.

    Why: an unknown field is ignored without a word, so the limit or switch has no effect.
    Limits: an error on agent-api, where an unknown field is rejected.
    """
    skill = checked.skill
    for key in skill.frontmatter.fields if is_sound(skill) else ():
        if (meant := _meant(key)) not in skill.frontmatter.kinds:
            severity = Severity.ERROR if checked.surface is Surface.AGENT_API else None
            yield Hit(skill.field_place(key), f"Agents ignore {quoted(key)}.", f"Write `{meant}`.", severity=severity)


def _meant(key: str) -> str:
    return _SWITCHES.get(key.lower().replace("-", "").replace("_", ""), key)


@STATIC.rule(
    "unsupported_field",
    "metadata",
    Severity.ERROR,
    bad=example(more="author: Finance\n"),
    good=example(more="metadata:\n  author: Finance\n"),
)
def unsupported_field(checked: CheckedSkill) -> Iterator[Hit]:
    """The frontmatter has a field beyond the specification's six.

    Why: the reference validator and uploads to claude.ai reject it.
    Limits: on agent-api alone, since Claude Code has fields of its own and ignores the rest.
    """
    skill = checked.skill
    if checked.surface is not Surface.AGENT_API or not is_sound(skill):
        return
    kinds = skill.frontmatter.kinds
    unknown = [key for key in kinds if key not in _SPECIFIED and not ("." in key and key.partition(".")[0] in kinds)]
    # A misspelling of a field that is absent has a finding of its own.
    absent = {"name", "description"} - kinds.keys()
    misspelled = {key for key in skill.frontmatter.fields if _meant(key) not in kinds or key.lower() in absent}
    if extra := [key for key in unknown if key not in misspelled]:
        first = next((key for key in skill.frontmatter.fields if key.partition(".")[0] == extra[0]), extra[0])
        message = f"The specification has no {listed([quoted(key, 40) for key in extra])}."
        yield Hit(skill.field_place(first), message, f"Move {'them' if extra[1:] else 'it'} under `metadata`.")


@STATIC.rule(
    "invalid_compatibility",
    "metadata",
    Severity.ERROR,
    bad=example(more="compatibility:\n  - git\n"),
    good=example(more="compatibility: Needs git.\n"),
)
def invalid_compatibility(checked: CheckedSkill) -> Iterator[Hit]:
    """`compatibility` is a list or a mapping, or has more than 500 characters.

    Why: the specification's validator rejects it.
    Limits: on agent-api alone, since Claude Code does not read the field.
    """
    skill = checked.skill
    if checked.surface is not Surface.AGENT_API or not is_sound(skill):
        return
    place = skill.field_place("compatibility")
    if (kind := skill.frontmatter.kinds.get("compatibility")) in {"list", "mapping"}:
        yield Hit(place, f"`compatibility` is a {kind}, and must be text.", "Write it as a sentence.")
    elif (length := len(skill.value("compatibility"))) > MAX_COMPATIBILITY:
        message = f"`compatibility` has {length:,} characters, over the limit of {MAX_COMPATIBILITY}."
        yield Hit(place, message, "Keep what the skill needs in order to run, and move the rest to the body.")
