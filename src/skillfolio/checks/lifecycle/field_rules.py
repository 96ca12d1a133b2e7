"""A skill's identity, required fields and known metadata."""

import re
from collections.abc import Iterator

from skillfolio.checks.lifecycle import schema
from skillfolio.checks.lifecycle.rules import DECLARED, SOURCE, Audited, entry, metadata, quoted, skill
from skillfolio.checks.rule import Hit, Severity
from skillfolio.skill.names import is_kebab

_VERSION = "skill-version"
_FRAMEWORK = "govzero-framework-version"
_AUTHOR = "govzero-author"
_LAYER = "govzero_layer"
_LAYERS = ("Layer 1 — Evidence Gathering", "Layer 2 — Ledger Consumption", "Layer 3 — File Sync")


def _empty(audited: Audited, *keys: str) -> Iterator[Hit]:
    for key in keys:
        if audited.member.fields.get(key) == "":
            yield audited.hit(f"{key} is declared but empty.", "Give it a value, or delete the key.")


def _malformed(audited: Audited, key: str, pattern: str, form: str) -> Iterator[Hit]:
    if (value := audited.member.value(key)) and not re.fullmatch(pattern, value):
        yield audited.hit(f"{key} is {quoted(value)}.", f"Write it as {form}.")


@DECLARED.rule("SKA-NAME-MISSING", "metadata", Severity.ERROR, bad=skill(name=None), good=skill())
def name_missing(audited: Audited) -> Iterator[Hit]:
    """`name` is absent or empty.

    Why: agents and other skills call a skill by it.
    Limits: SKA-REQUIRED-FIELD-MISSING reports the same absence.
    """
    if not audited.member.value("name"):
        yield audited.hit(
            "The skill has no name.", f"Set name to {quoted(audited.member.name)}, as its folder is called."
        )


@DECLARED.rule("SKA-NAME-MISMATCH", "metadata", Severity.ERROR, bad=skill(name="row-counter"), good=skill())
def name_mismatch(audited: Audited) -> Iterator[Hit]:
    """`name` differs from the folder's name.

    Why: some agents go by one and some by the other, so the skill would have two names.
    """
    if (name := audited.member.value("name")) and name != audited.member.name:
        yield audited.hit(
            f"The name is {quoted(name)}, but the folder is {quoted(audited.member.name)}.", "Make them equal."
        )


@DECLARED.rule(
    "SKA-NAME-NOT-KEBAB", "metadata", Severity.ERROR, bad={f"{SOURCE}--2/SKILL.md": entry(name="demo--2")}, good=skill()
)
def name_not_kebab(audited: Audited) -> Iterator[Hit]:
    """`name` equals the folder's name, but is not kebab-case.

    Why: agents refuse capitals, underscores and doubled hyphens in a name.
    """
    if (name := audited.member.value("name")) == audited.member.name and not is_kebab(name):
        yield audited.hit(f"The name {quoted(name)} is not kebab-case.", "Use a-z and 0-9, joined by single hyphens.")


@DECLARED.rule("SKA-REQUIRED-FIELD-MISSING", "metadata", Severity.ERROR, bad=skill(owner=None), good=skill())
def required_missing(audited: Audited) -> Iterator[Hit]:
    """One of `name`, `description`, `lifecycle_state`, `owner` and `last_reviewed` is absent or empty.

    Why: without them nobody can tell whether a skill is in use, whom to ask, or when it was last looked at.
    """
    for key in schema.REQUIRED:
        if not audited.member.value(key):
            nested = audited.member.value(f"metadata.{key}")
            fix = "Move it out of metadata, to the top level." if nested else "Set it in the frontmatter."
            yield audited.hit(f"The required field {key} has no value.", fix)


@DECLARED.rule(
    "SKA-DESCRIPTION-TOO-LONG", "metadata", Severity.ERROR, bad=skill(description="Counts rows. " * 80), good=skill()
)
def description_too_long(audited: Audited) -> Iterator[Hit]:
    """The description is over 1,024 characters.

    Why: the strictest agents refuse or cut a longer one.
    """
    length, limit = len(audited.member.value("description")), schema.MAX_DESCRIPTION_CHARACTERS
    if length > limit:
        yield audited.hit(
            f"The description has {length} characters, and the limit is {limit}.", "Move detail to the body."
        )


@DECLARED.rule(
    "SKA-CAPABILITY-FIELD-EMPTY",
    "metadata",
    Severity.ERROR,
    bad=skill(compatibility=""),
    good=skill(compatibility="Python 3.11"),
)
def capability_empty(audited: Audited) -> Iterator[Hit]:
    """`compatibility`, `invocation` or `gz_command` is declared but empty.

    Why: a reader cannot tell whether it was forgotten or does not apply.
    """
    return _empty(audited, *schema.CAPABILITY)


@DECLARED.rule("SKA-METADATA-SKILL-VERSION-EMPTY", "metadata", Severity.ERROR, bad=metadata(_VERSION, ""), good=skill())
def version_empty(audited: Audited) -> Iterator[Hit]:
    """`metadata.skill-version` is declared but empty.

    Why: tools that compare two copies by version have nothing to go on.
    Limits: a skill need not declare a version.
    """
    return _empty(audited, f"metadata.{_VERSION}")


@DECLARED.rule(
    "SKA-METADATA-SKILL-VERSION-INVALID",
    "metadata",
    Severity.ERROR,
    bad=metadata(_VERSION, "1.2"),
    good=metadata(_VERSION, "1.2.0"),
)
def version_invalid(audited: Audited) -> Iterator[Hit]:
    """`metadata.skill-version` is not three numbers joined by dots.

    Why: versions in other forms cannot be put in order.
    """
    return _malformed(audited, f"metadata.{_VERSION}", r"[0-9]+\.[0-9]+\.[0-9]+", "X.Y.Z")


@DECLARED.rule(
    "SKA-METADATA-FRAMEWORK-VERSION-EMPTY", "metadata", Severity.ERROR, bad=metadata(_FRAMEWORK, ""), good=skill()
)
def framework_empty(audited: Audited) -> Iterator[Hit]:
    """`metadata.govzero-framework-version` is declared but empty.

    Why: the skill claims a framework without saying which release.
    """
    return _empty(audited, f"metadata.{_FRAMEWORK}")


@DECLARED.rule(
    "SKA-METADATA-FRAMEWORK-VERSION-INVALID",
    "metadata",
    Severity.ERROR,
    bad=metadata(_FRAMEWORK, "v6.1"),
    good=metadata(_FRAMEWORK, "v6"),
)
def framework_invalid(audited: Audited) -> Iterator[Hit]:
    """`metadata.govzero-framework-version` is neither vN nor vN.N.N.

    Why: it should name a major line or one exact release.
    """
    return _malformed(audited, f"metadata.{_FRAMEWORK}", r"v[0-9]+(?:\.[0-9]+\.[0-9]+)?", "vN or vN.N.N")


@DECLARED.rule(
    "SKA-METADATA-AUTHOR-EMPTY",
    "metadata",
    Severity.ERROR,
    bad=metadata(_AUTHOR, ""),
    good=metadata(_AUTHOR, "data-team"),
)
def author_empty(audited: Audited) -> Iterator[Hit]:
    """`metadata.govzero-author` is declared but empty.

    Why: the key is there to say whom to ask.
    """
    return _empty(audited, f"metadata.{_AUTHOR}")


@DECLARED.rule(
    "SKA-METADATA-LAYER-INVALID",
    "metadata",
    Severity.ERROR,
    bad=metadata(_LAYER, "Layer 4"),
    good=metadata(_LAYER, _LAYERS[0]),
)
def layer_invalid(audited: Audited) -> Iterator[Hit]:
    """`metadata.govzero_layer` is none of the three layer names.

    Why: skills are grouped by that exact text.
    Limits: a hyphen may stand for the dash, and an empty value counts as none.
    """
    pattern = "|".join(_LAYERS).replace("—", "[—-]")
    return _malformed(audited, f"metadata.{_LAYER}", pattern, " or ".join(map(repr, _LAYERS)))
