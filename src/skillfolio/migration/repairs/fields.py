"""Repairs to the name and the description. Their text comes from the skill or its folder, and is never made up."""

import re
from collections.abc import Iterator

from skillfolio.checks.facts.header import is_sound, text_of
from skillfolio.checks.fixable import Tier
from skillfolio.checks.static.metadata import is_absent
from skillfolio.migration.repairs.header import closed_header
from skillfolio.migration.repairs.quoting import quoted
from skillfolio.migration.repairs.working import Edit, Working
from skillfolio.secrets.redaction import redact
from skillfolio.skill.editing import SavedText, key_blocks, strict_values, with_value
from skillfolio.skill.frontmatter import FENCE, read_frontmatter
from skillfolio.skill.model import Skill
from skillfolio.skill.names import is_well_formed
from skillfolio.text.purpose import backup_of, slug


def _reads_as(text: SavedText, skill: Skill, changes: dict[str, str], *dropped: str) -> bool:
    kept = {key: value for key, value in skill.frontmatter.values.items() if key not in dropped}
    return strict_values(text) == kept | changes


def _other_case(skill: Skill, key: str) -> str | None:
    texts = (other for other, kind in skill.frontmatter.kinds.items() if kind == "text")
    return next((other for other in texts if other != key and other.lower() == key), None)


def lower_keys(work: Working) -> Iterator[Edit]:
    for key in ("name", "description"):
        skill = work.skill
        if is_absent(skill, key) and (other := _other_case(skill, key)) and (text := closed_header(work)):
            line = skill.field_place(other).line or 1
            lowered = text.spliced(line - 1, line, [text.lines[line - 1].replace(other, key, 1)])
            if key not in skill.frontmatter.fields and _reads_as(lowered, skill, {key: skill.value(other)}, other):
                yield Edit("key-case", "risky", skill.entry_name, (line,), f"Write `{other}` in lower case.", lowered)


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def lift_from_metadata(work: Working) -> Iterator[Edit]:
    for key in ("name", "description"):
        skill, nested = work.skill, f"metadata.{key}"
        value = skill.value(nested)
        if not value or key in skill.frontmatter.kinds or (key == "name" and value != skill.folder_name):
            continue
        if is_sound(skill) and (text := closed_header(work)):
            line = skill.field_place(nested).line or 1
            lifted = _lifted(text, skill, line - 1)
            if lifted and _reads_as(lifted, skill, {key: value}, nested):
                summary = f"Move `{key}` from under `metadata` to the top level."
                yield Edit("nested-field", "safe", skill.entry_name, (line,), summary, lifted)


def _lifted(text: SavedText, skill: Skill, start: int) -> SavedText | None:
    """It goes just above `metadata`, which goes too if nothing is left under it."""
    lines, depth, end = text.lines, _indent(text.lines[start]), len(skill.entry.head)
    span = next((span for _, span in key_blocks(skill.entry) if start in span[1:]), None)
    if span is None:
        return None
    stop = next((at for at in range(start + 1, end) if lines[at].strip() and _indent(lines[at]) <= depth), end)
    while not lines[stop - 1].strip():
        stop -= 1
    moved = [line[min(depth, _indent(line)) :] for line in lines[start:stop]]
    opening, *rest = (*lines[span.start : start], *lines[stop : span.stop])
    if any(line.strip() and not line.lstrip().startswith("#") for line in rest):
        return text.spliced(span.start, span.stop, [*moved, opening, *rest])
    remark = [opening[opening.index("#") :]] if "#" in opening else []
    return text.spliced(span.start, span.stop, [*remark, *moved, *rest])


def mend_name(work: Working) -> Iterator[Edit]:
    skill, folder = work.skill, work.skill.folder_name
    name = text_of(skill, "name")
    # A backup that took its folder's name would pass for a skill of its own.
    fitting = folder if is_well_formed(folder) and not backup_of(folder) else ""
    if is_absent(skill, "name") and not _other_case(skill, "name"):
        repair, new = "missing-name", fitting or _as_name(backup_of(folder) or folder)
    elif name and not is_well_formed(name):
        repair, new = "name-format", fitting or _as_name(name)
    elif name and fitting and name != folder:
        repair, new = "name-mismatch", fitting
    else:
        return
    if new and (text := closed_header(work)):
        named = _with_name(text, skill, new)
        if named and _reads_as(named, skill, {"name": new}):
            summary = f"Change the name from `{name}` to `{new}`" if name else f"Name it `{new}`"
            summary += ", as its folder is named." if new == folder else "."
            tier: Tier = "safe" if not name and new == folder else "risky"
            yield Edit(repair, tier, skill.entry_name, (skill.field_place("name").line or 1,), summary, named)


def _as_name(words: str) -> str:
    """Empty if that would drop letters, or if it is a template's placeholder or holds a secret."""
    name = slug(words)
    is_plain = words.isascii() and not re.search("[<{]", words) and redact(words) == words
    return name if is_plain and is_well_formed(name) else ""


def _with_name(text: SavedText, skill: Skill, name: str) -> SavedText | None:
    is_text = read_frontmatter([FENCE, f"name: {name}", FENCE]).kinds["name"] == "text"
    written = name if is_text else quoted([name])[0]
    if "name" not in skill.frontmatter.fields:
        return text.spliced(1, 1, [f"name: {written}"])
    index = skill.frontmatter.fields["name"].line - 1
    line = with_value(text.lines[index], written)
    return text.spliced(index, index + 1, [line]) if line else None
