"""Rules for whether an agent can find, decode and parse the files."""

import re
from collections.abc import Iterator

from skillfolio.checks.facts.package.frontmatter import is_sound, note, strict_yaml_fault
from skillfolio.checks.rule import Hit, Severity
from skillfolio.checks.static.rule_set import STATIC, CheckedSkill, Surface, entry, example, on_claude_code
from skillfolio.contracts.limits import MAX_TEXT_BYTES, past
from skillfolio.skill.checkout import CONFLICT_MARKERS, LFS_POINTER, LINK_AS_TEXT
from skillfolio.skill.folders import ENTRY
from skillfolio.skill.place import Context, Place
from skillfolio.text.decoding import UTF8

_MEDIA = re.compile(
    r"\.(?:png|jpe?g|gif|webp|avif|bmp|tiff?|ico|psd|mp[34]|mov|webm|wav|ogg|flac|[ot]t[fc]|woff2?|pdf)$"
)


@STATIC.rule(
    "unscanned_file",
    "structure",
    Severity.ERROR,
    bad={"references/log.txt": "a line of a log\n" * (MAX_TEXT_BYTES // 16 + 1)},
    good={"references/log.txt": "a line of a log\n"},
)
def unscanned_file(checked: CheckedSkill) -> Iterator[Hit]:
    """A file could not be read, or is too large to scan.

    Why: no other rule saw it, so the score says nothing of what it holds.
    Limits: a large file that is neither a page nor a script is a warning, and large pictures, sound, fonts and
    PDFs pass.
    """
    skill = checked.skill
    for name, reason in skill.unread.items():
        message = f"It was not scanned: {reason}."
        if reason == past("skill_text_bytes"):
            yield Hit(Place(name), f"The skill was not scanned: it is {reason}.", "Keep its bulk data elsewhere.")
        elif reason == past("file_bytes") and name == skill.entry_name:
            yield Hit(Place(name), message, "Move most of its text to files under references/.")
        elif name not in skill.records:
            yield Hit(Place(name), message, "Make it readable, or take it out of the skill.")
        elif not _MEDIA.search(name.lower()):
            severity = None if name in skill.unseen else Severity.WARNING
            yield Hit(Place(name), message, "Split it, or keep it outside the skill.", severity=severity)


@STATIC.rule("misnamed_skill_file", "structure", Severity.ERROR, bad={"skill.md": entry()}, good=example())
def misnamed_skill_file(checked: CheckedSkill) -> Iterator[Hit]:
    """The file is not named SKILL.md in exactly that case.

    Why: agents ask for that name, so the skill loads on a disk that ignores case and is missing on any other.
    """
    if (name := checked.skill.entry_name) != ENTRY:
        yield Hit(Place(name, 1), f"It is named {name}, and agents look for {ENTRY}.", f"Rename it to {ENTRY}.")


@STATIC.rule("file_encoding", "structure", Severity.ERROR, bad={ENTRY: f"\ufeff{entry()}"}, good=example())
def file_encoding(checked: CheckedSkill) -> Iterator[Hit]:
    """SKILL.md is not plain UTF-8: it has a byte order mark, or is UTF-16 or Windows-1252.

    Why: most agents read it as UTF-8, and some skip a file that does not then begin with ---.
    Limits: a warning on claude-code, where a byte order mark alone costs nothing.
    """
    file = checked.skill.entry
    if file.encoding == UTF8:
        return
    if file.encoding.startswith(UTF8):
        effect, severity = "so Codex skips it", on_claude_code(checked, Severity.INFO)
    elif file.encoding.startswith("UTF"):
        effect, severity = "so most agents do not find its frontmatter", on_claude_code(checked, Severity.WARNING)
    else:
        message = f"It is saved as {file.encoding} or another code page, so an agent garbles its accents or skips it."
        fix = "Open it in an editor in its own encoding, and save it as UTF-8."
        yield Hit(Place(file.name, 1), message, fix, severity=on_claude_code(checked, Severity.WARNING))
        return
    fix = "Save it as UTF-8 without a byte order mark."
    yield Hit(Place(file.name, 1), f"It is saved as {file.encoding}, {effect}.", fix, severity=severity)


@STATIC.rule("missing_frontmatter", "structure", Severity.ERROR, bad={ENTRY: "# Demo\n\nExport it.\n"}, good=example())
def missing_frontmatter(checked: CheckedSkill) -> Iterator[Hit]:
    """SKILL.md does not begin with a closed block of frontmatter.

    Why: most agents skip such a skill. Claude Code loads it, with its first line for a description.
    Limits: a warning on claude-code, but an empty file fails the gate on every surface. The name, description and
    body are not checked until it is mended.
    """
    skill = checked.skill
    if not (found := note(skill, "no-frontmatter", "frontmatter-unclosed")):
        return
    is_empty = not skill.entry.text.strip()
    if found.code == "frontmatter-unclosed":
        message, fix = "The frontmatter never ends.", "Close it with a line that holds only ---."
    else:
        message = "It has no frontmatter, so most agents skip it." if not is_empty else "It is empty."
        fix = f"Begin the file with the lines `---`, `name: {skill.folder_name}`, `description: …` and `---`."
    severity = None if is_empty else on_claude_code(checked, Severity.WARNING)
    yield Hit(
        Place(skill.entry_name, found.line, Context.FRONTMATTER), message, fix, severity=severity, fails_gate=is_empty
    )


@STATIC.rule("frontmatter_not_first", "structure", Severity.ERROR, bad={ENTRY: f"\n{entry()}"}, good=example())
def frontmatter_not_first(checked: CheckedSkill) -> Iterator[Hit]:
    """Blank lines come before the frontmatter.

    Why: agents look for --- on the first line, and otherwise see no name and no description.
    Limits: a warning on claude-code, which loads the skill without them.
    """
    if note(checked.skill, "frontmatter-not-first"):
        yield Hit(
            Place(checked.skill.entry_name, 1, Context.FRONTMATTER),
            "Blank lines come before the frontmatter, so agents do not find it.",
            "Delete them, so that --- is the first line.",
            severity=on_claude_code(checked, Severity.WARNING),
        )


@STATIC.rule(
    "invalid_frontmatter_yaml",
    "structure",
    Severity.ERROR,
    bad=example(description="Exports invoices. Use when: the user asks for CSV."),
    good=example(description='"Exports invoices. Use when: the user asks for CSV."'),
)
def invalid_frontmatter_yaml(checked: CheckedSkill) -> Iterator[Hit]:
    """The frontmatter is not valid YAML, or not a mapping.

    Why: a strict agent skips the skill, and a lenient one guesses at its fields or drops them all.
    Limits: Claude Code documents `argument-hint: [a] [b]` and repairs it, so there that is a warning, though
    opencode and Copilot skip such a skill. The name, description and body are not checked until it is mended.
    """
    skill = checked.skill
    if (found := note(skill, "invalid-yaml")) and not note(skill, "frontmatter-unclosed"):
        message, _, fix = found.message.partition(". ")
        is_hint = skill.entry.lines[found.line - 1].startswith("argument-hint:")
        severity = on_claude_code(checked, Severity.WARNING) if is_hint else None
        yield Hit(Place(skill.entry_name, found.line, Context.FRONTMATTER), f"{message}.", fix, severity=severity)


@STATIC.rule(
    "unsupported_yaml",
    "structure",
    Severity.ERROR,
    bad=example(more="allowed-tools: [Read, Grep]\n"),
    good=example(more="allowed-tools: Read Grep\n"),
)
def unsupported_yaml(checked: CheckedSkill) -> Iterator[Hit]:
    """The frontmatter has a list or mapping in brackets, an anchor, a tag, a repeated key or uneven indentation.

    Why: the specification's validator reads a strict subset of YAML, and rejects these.
    Limits: on agent-api alone.
    """
    skill = checked.skill
    if checked.surface is not Surface.AGENT_API or not is_sound(skill):
        return
    if fault := strict_yaml_fault("\n".join(skill.entry.head)):
        message = f"The specification's validator rejects {fault.what}."
        yield Hit(Place(skill.entry_name, fault.line, Context.FRONTMATTER), message, fault.fix)


_CONFLICT = "<<<<<<< HEAD\nExport it as CSV.\n=======\nExport it as JSON.\n>>>>>>> json\n"
_PAGE = "references/columns.md"


def _hits(checked: CheckedSkill, code: str) -> Iterator[Hit]:
    for name, fault in checked.skill.checkout_faults.items():
        if fault.code == code:
            yield Hit(Place(name, fault.line), fault.cause, fault.fix)


@STATIC.rule("conflict_markers", "structure", Severity.ERROR, bad=_CONFLICT, good=f"```\n{_CONFLICT}```\n")
def conflict_markers(checked: CheckedSkill) -> Iterator[Hit]:
    """A file holds the markers of a merge conflict.

    Why: the agent reads both sides as instructions, and a script does not run.
    Limits: said once for a file, at its first marker. Markers in a code fence, a test or an example pass.
    """
    return _hits(checked, CONFLICT_MARKERS)


@STATIC.rule(
    "lfs_pointer",
    "structure",
    Severity.ERROR,
    bad={_PAGE: f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 11\n"},
    good={_PAGE: "Date, sum.\n"},
)
def lfs_pointer(checked: CheckedSkill) -> Iterator[Hit]:
    """A file is a Git LFS pointer, whose content was never fetched.

    Why: the agent gets three lines about a hash in place of the page, script or picture.
    """
    return _hits(checked, LFS_POINTER)


@STATIC.rule(
    "link_as_text", "structure", Severity.ERROR, bad={_PAGE: "../../shared/columns.md"}, good={_PAGE: "Date, sum.\n"}
)
def link_as_text(checked: CheckedSkill) -> Iterator[Hit]:
    """A symbolic link was checked out as a text file that holds its target, as git does by default on Windows.

    Why: the agent reads a path in place of the file, and finds nothing under a linked folder.
    Limits: the target must exist or start with ../, and have the file's own suffix.
    """
    return _hits(checked, LINK_AS_TEXT)
