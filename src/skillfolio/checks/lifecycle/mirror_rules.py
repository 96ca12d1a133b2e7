"""Whether each mirror holds what the canonical root holds."""

from collections.abc import Iterator

from skillfolio.checks.lifecycle.drift import DriftKind
from skillfolio.checks.lifecycle.rules import (
    BODY,
    EXECUTABLE,
    MIRROR,
    PARITY,
    SOURCE,
    Mirrors,
    entry,
    mirrored,
    quoted,
    skill,
)
from skillfolio.checks.rule import Hit, Severity

_OURS, _THEIRS = f"{SOURCE}/notes.md", f"{MIRROR}/notes.md"
_WITH_ASSET = mirrored() | {_OURS: "Skip the header.\n", _THEIRS: "Skip the header.\n"}
_SCRIPT = "#!/bin/sh\nwc -l\n"
_WITH_RUN_BIT = mirrored() | {f"{SOURCE}/count.sh{EXECUTABLE}": _SCRIPT}


@PARITY.rule(
    "SKA-MIRROR-DIR-MISSING",
    "mirror",
    Severity.ERROR,
    bad=mirrored() | {f"{SOURCE}-2/SKILL.md": entry(name="demo-2")},
    good=mirrored(),
)
def folder_missing(mirrors: Mirrors) -> Iterator[Hit]:
    """A canonical skill has no folder in a mirror.

    Why: the agent that reads that mirror does not have the skill.
    Limits: retired skills are mirrored too. Name the mirrors that you keep with --mirror.
    """
    for drift in mirrors.of(DriftKind.DIR_MISSING):
        if drift.detail:
            yield mirrors.hit(
                drift, f"This mirror lacks the skill. {drift.detail}", "Replace it with a folder or a sound link."
            )
        else:
            yield mirrors.hit(drift, "This mirror lacks the skill.")


@PARITY.rule(
    "SKA-MIRROR-DIR-UNEXPECTED",
    "mirror",
    Severity.WARNING,
    bad=mirrored() | {f"{MIRROR}-2/SKILL.md": entry(name="demo-2")},
    good=mirrored(),
)
def folder_unexpected(mirrors: Mirrors) -> Iterator[Hit]:
    """A mirror has a folder that the canonical root has not.

    Why: one agent loads a skill that nobody audits, often one that was renamed or removed.
    """
    for drift in mirrors.of(DriftKind.DIR_UNEXPECTED):
        yield mirrors.hit(drift, "No canonical skill has this name.", "Move it to the canonical root, or delete it.")


@PARITY.rule(
    "SKA-MIRROR-DIR-NOT-KEBAB",
    "mirror",
    Severity.ERROR,
    bad=mirrored() | {f"{MIRROR}_old/SKILL.md": entry()},
    good=mirrored(),
)
def folder_not_kebab(mirrors: Mirrors) -> Iterator[Hit]:
    """A folder in a mirror is not named in kebab-case.

    Why: agents refuse other forms of name.
    """
    for drift in mirrors.of(DriftKind.DIR_NOT_KEBAB):
        yield mirrors.hit(drift, "The folder's name is not kebab-case.", "Rename it, or move it out of the mirror.")


@PARITY.rule("SKA-MIRROR-SKILL-FILE-MISSING", "mirror", Severity.ERROR, bad=skill() | {_THEIRS: BODY}, good=mirrored())
def file_missing(mirrors: Mirrors) -> Iterator[Hit]:
    """A mirror's folder has no SKILL.md.

    Why: the folder looks mirrored, but the agent does not load it.
    Limits: nothing else in that folder is compared.
    """
    for drift in mirrors.of(DriftKind.SKILL_FILE_MISSING):
        yield mirrors.hit(drift, "The mirror's folder has no SKILL.md.")


@PARITY.rule(
    "SKA-MIRROR-FRONTMATTER-MISSING",
    "mirror",
    Severity.ERROR,
    bad=skill() | {f"{MIRROR}/SKILL.md": BODY},
    good=mirrored(),
)
def frontmatter_missing(mirrors: Mirrors) -> Iterator[Hit]:
    """A mirror's frontmatter is absent, unclosed or empty, or its SKILL.md cannot be read.

    Why: the agent that reads that mirror skips the skill.
    Limits: nothing else in that folder is compared.
    """
    for drift in mirrors.of(DriftKind.FRONTMATTER_MISSING):
        yield mirrors.hit(drift, drift.detail)


@PARITY.rule("SKA-MIRROR-NAME-MISSING", "mirror", Severity.ERROR, bad=mirrored(name=None), good=mirrored())
def name_missing(mirrors: Mirrors) -> Iterator[Hit]:
    """A mirror's SKILL.md has no `name`.

    Why: some agents skip a skill without one.
    """
    for drift in mirrors.of(DriftKind.NAME_MISSING):
        yield mirrors.hit(drift, "The mirror has no name.")


@PARITY.rule("SKA-MIRROR-NAME-MISMATCH", "mirror", Severity.ERROR, bad=mirrored(name="row-counter"), good=mirrored())
def name_mismatch(mirrors: Mirrors) -> Iterator[Hit]:
    """A mirror's `name` differs from its folder's.

    Why: the skill answers to another name on that agent, or is refused.
    """
    for drift in mirrors.of(DriftKind.NAME_MISMATCH):
        yield mirrors.hit(drift, f"The mirror's name is {quoted(drift.detail)}, unlike its folder's.")


@PARITY.rule("SKA-MIRROR-FIELD-DRIFT", "mirror", Severity.ERROR, bad=mirrored(owner="web-team"), good=mirrored())
def field_drift(mirrors: Mirrors) -> Iterator[Hit]:
    """A required field differs, or a capability, metadata, transition or deprecation field that canonical declares.

    Why: agents would pick the skill on different descriptions, or disagree on its state.
    Limits: values are compared as YAML reads them. Other fields, such as one agent's `model`, may differ.
    """
    for drift in mirrors.of(DriftKind.FIELD):
        yield mirrors.hit(drift, f"The field {quoted(drift.detail)} differs from the canonical skill's.")


@PARITY.rule(
    "SKA-MIRROR-BODY-DRIFT",
    "mirror",
    Severity.ERROR,
    bad=mirrored("1. Count the columns.\n"),
    good=mirrored(BODY + "\n"),
)
def body_drift(mirrors: Mirrors) -> Iterator[Hit]:
    """The bytes after the frontmatter differ.

    Why: agents follow different instructions under one name.
    Limits: only blank space at the very end is ignored. A difference in line endings counts, and is called that.
    """
    for drift in mirrors.of(DriftKind.BODY):
        yield mirrors.hit(drift, f"The body differs from the canonical skill's {drift.detail}.")


@PARITY.rule("SKA-MIRROR-ASSET-MISSING", "mirror", Severity.ERROR, bad=mirrored() | {_OURS: BODY}, good=_WITH_ASSET)
def asset_missing(mirrors: Mirrors) -> Iterator[Hit]:
    """A file of the canonical skill is absent from a mirror.

    Why: the mirrored instructions point at a file that is not there.
    Limits: every file counts, caches included, but for an installer's own records.
    """
    for drift in mirrors.of(DriftKind.ASSET_MISSING):
        unread = f" The canonical one was not read: {drift.detail}." if drift.detail else ""
        yield mirrors.hit(drift, f"The mirror lacks this file.{unread}")


@PARITY.rule(
    "SKA-MIRROR-ASSET-DRIFT",
    "mirror",
    Severity.ERROR,
    bad=_WITH_ASSET | {_THEIRS: "Count the header.\n"},
    good=_WITH_ASSET,
)
def asset_drift(mirrors: Mirrors) -> Iterator[Hit]:
    """A file's bytes differ between the canonical skill and a mirror.

    Why: one agent runs an older script, or reads an older reference.
    Limits: a file that cannot be read is reported too, since it cannot be shown to match.
    """
    for drift in mirrors.of(DriftKind.ASSET):
        message = f"The file differs from the canonical one {drift.detail}".rstrip() + "."
        yield mirrors.hit(drift, message, "Make both plain, readable files.")


@PARITY.rule(
    "SKA-MIRROR-ASSET-UNEXPECTED", "mirror", Severity.WARNING, bad=mirrored() | {_THEIRS: BODY}, good=_WITH_ASSET
)
def asset_unexpected(mirrors: Mirrors) -> Iterator[Hit]:
    """A mirror has a file that the canonical skill has not.

    Why: it is either work that the other agents lack, or a leftover.
    """
    for drift in mirrors.of(DriftKind.ASSET_UNEXPECTED):
        yield mirrors.hit(drift, "Only this mirror has the file.", "Move it to the canonical skill, or delete it.")


@PARITY.rule(
    "SKA-MIRROR-RUN-BIT-DRIFT",
    "mirror",
    Severity.WARNING,
    bad=_WITH_RUN_BIT | {f"{MIRROR}/count.sh": _SCRIPT},
    good=_WITH_RUN_BIT | {f"{MIRROR}/count.sh{EXECUTABLE}": _SCRIPT},
)
def run_bit_drift(mirrors: Mirrors) -> Iterator[Hit]:
    """A file has the same bytes in a mirror, but only one of the two is executable.

    Why: a script that one agent can start fails for another.
    """
    for drift in mirrors.of(DriftKind.RUN_BIT):
        yield mirrors.hit(drift, f"The run bit differs: the canonical file is {drift.detail}.")
