"""Repairs to the frontmatter: its fences, valid YAML, the name and the description. No text is invented."""

import re
from collections.abc import Iterator, Sequence

from skillfolio.checks.facts.package.frontmatter import is_sound, note, text_of
from skillfolio.checks.fixable import Tier
from skillfolio.checks.static.rules.metadata import is_absent
from skillfolio.fix.working import RepairEdit, RepairedSkill
from skillfolio.secrets.redaction import redact
from skillfolio.skill.editing import SavedText, key_blocks, strict_values, with_value
from skillfolio.skill.frontmatter import FENCE, KEY, read_frontmatter
from skillfolio.skill.model import Skill
from skillfolio.skill.names import is_well_formed
from skillfolio.text.display import listed
from skillfolio.text.purpose import backup_of, slug

_MISPLACED = ("no-frontmatter", "frontmatter-not-first", "frontmatter-unclosed")
_HEADING = re.compile(r"#{1,6} \S")
_ALMOST_A_FENCE = re.compile(r"[ \t]*(?:-{2,}|[—–]+-?|\.\.\.)[ \t]*")


def closed_header(work: RepairedSkill) -> SavedText | None:
    """Return the entry if both fences are where they belong."""
    return None if note(work.skill, *_MISPLACED) or _swallows_the_body(work) else work.text(work.skill.entry_name)


def drop_leading_blanks(work: RepairedSkill) -> Iterator[RepairEdit]:
    name = work.skill.entry_name
    if note(work.skill, "frontmatter-not-first") and (text := work.text(name)):
        first = next(index for index, line in enumerate(text.lines) if line.strip())
        summary = "Delete the blank lines before the frontmatter."
        yield RepairEdit("blank-lines", "safe", name, (1,), summary, text.spliced(0, first, []))


def _is_prose(line: str) -> bool:
    return bool(line.strip()) and not line.startswith((" ", "\t", "#", "- ")) and not KEY.match(line)


def _swallows_the_body(work: RepairedSkill) -> bool:
    """Whether the closing fence is missing, and a rule further down was taken for it."""
    if not note(work.skill, "invalid-yaml"):
        return False
    lines = work.skill.entry.head
    heading = next((index for index, line in enumerate(lines) if _HEADING.match(line)), len(lines))
    below = [line for line in lines[heading:] if line.strip() and not line.startswith("#")]
    return any(map(_is_prose, below)) and (_is_prose(below[0]) or not lines[heading - 1].strip())


def close_fence(work: RepairedSkill) -> Iterator[RepairEdit]:
    name = work.skill.entry_name
    if not (note(work.skill, "frontmatter-unclosed") or _swallows_the_body(work)) or not (text := work.text(name)):
        return
    lines, end = text.lines, 1
    for index, line in enumerate(lines[1:], 1):
        follows_a_gap = index > end and not line.startswith((" ", "\t"))
        if line.strip() and (_is_prose(line) or follows_a_gap or _ALMOST_A_FENCE.fullmatch(line)):
            break
        if line.strip() and not line.startswith("#"):
            end = index + 1
    if end > 1:
        mistyped = end < len(lines) and bool(_ALMOST_A_FENCE.fullmatch(lines[end]))
        closed = text.spliced(end, end + mistyped, [FENCE])
        yield RepairEdit("close-fence", "risky", name, (1,), f"End the frontmatter after line {end}.", closed)


_MUST_BE_TEXT = ("name", "description")
_MEANT_AS_TEXT = (*_MUST_BE_TEXT, "argument-hint", "when_to_use", "compatibility", "license")
_INDENT = re.compile(r"^[ \t]+")
_BLOCK_MARK = re.compile(r"^[>|][+-]?$")
_NESTED = re.compile(r"( +(?:- +)?[\w.-]+: +| *- +)(\S.*)")
_COMMENT = re.compile(r"(?<![ \t])[ \t]++#.*")


def quoted(parts: Sequence[str]) -> list[str]:
    """The lines of one value, in the quotes that need the fewest escapes."""
    text = "\n".join(parts)
    if ('"' in text or "\\" in text) and "'" not in text:
        return f"'{text}'".split("\n")
    return ('"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"').split("\n")


def mend_yaml(work: RepairedSkill) -> Iterator[RepairEdit]:
    """One edit for all faults, since it can be proved only once the whole parses."""
    if not note(work.skill, "invalid-yaml", "field-not-text") or not (text := closed_header(work)):
        return
    if work.skill.frontmatter.past_limit:
        return
    mended, sure = text, True
    done: dict[str, list[str]] = {}
    places: list[int] = []
    is_valid = not note(work.skill, "invalid-yaml")
    for key, span in reversed(key_blocks(work.skill.entry)):
        block = list(text.lines[span.start : span.stop])
        if not (block and KEY.match(block[0])):
            continue
        if (key in _MUST_BE_TEXT or not is_valid) and not _fits(block) and (way := _way_to_mend(block)):
            lines, what, is_sure = way
            mended, sure = mended.spliced(span.start, span.stop, lines), sure and is_sure
            done.setdefault(what, []).insert(0, f"`{key}`")
            places.insert(0, span.start + 1)
    if done and (values := strict_values(mended)) is not None:
        summary = " ".join(what.format(listed(keys)) for what, keys in sorted(done.items()))
        is_safe = sure and values == work.skill.frontmatter.values
        yield RepairEdit("yaml", "safe" if is_safe else "risky", work.skill.entry_name, tuple(places), summary, mended)


def _key_and_rest(block: list[str]) -> tuple[str, str]:
    match = KEY.match(block[0])
    return (match[1], match[2].strip()) if match else ("", "")


def _fits(block: list[str]) -> bool:
    # A byte of another encoding is no fault of the YAML.
    readable = [line.encode(errors="replace").decode() for line in block]
    read = read_frontmatter([FENCE, *readable, FENCE])
    key, rest = _key_and_rest(block)
    # In quotes, a null would pass for a description.
    is_null = read.kinds.get(key) == "null" and (key, rest) != ("name", "null")
    return is_null or not read.has_note("invalid-yaml", "field-not-text")


def _way_to_mend(block: list[str]) -> tuple[list[str], str, bool] | None:
    """The new lines, their summary, and whether the author can have meant nothing else."""
    key, rest = _key_and_rest(block)
    untabbed = [_INDENT.sub(lambda indent: indent[0].expandtabs(2), line) for line in block]
    if _fits(untabbed):
        return untabbed, "Indent {} with spaces.", True
    if _fits(spaced := [f"{key}: {rest}".rstrip(), *untabbed[1:]]):
        return spaced, "Put a colon and a space after {}.", True
    if not rest and key not in _MEANT_AS_TEXT:
        nested = [f"{key}:", *map(_quote_nested, untabbed[1:])]
        return (nested, "Put values under {} in quotes.", False) if _fits(nested) else None
    lines, sure = _quote_value(block)
    return (lines, "Put {} in quotes.", sure) if _fits(lines) else None


def _quote_nested(line: str) -> str:
    match = _NESTED.fullmatch(line)
    return match[1] + quoted([match[2].rstrip()])[0] if match and not _fits([f"key: {match[2]}"]) else line


def _quote_value(block: list[str]) -> tuple[list[str], bool]:
    key, rest = _key_and_rest(block)
    last = max(index for index, line in enumerate(block) if line.strip() and not line.lstrip().startswith("#"))
    more, after = block[1 : last + 1], block[last + 1 :]
    comments = [line for line in more if line.startswith("#")]
    # Where YAML can read the value, it has already said where the comment begins.
    remark = _COMMENT.search(rest) if not more and _fits([f"key: {rest}"]) else None
    first = rest[: remark.start()] if remark else _BLOCK_MARK.sub("", rest)
    parts = [part for part in (first, *(line.strip() for line in more if not line.startswith("#"))) if part]
    head, *tail = quoted(_without_outer_quotes(parts))
    lines = [f"{key}: {head}{remark[0] if remark else ''}", *(f"  {part}" for part in tail), *comments, *after]
    is_structure = not rest and all(part.startswith("- ") or KEY.match(part) for part in parts) and len(parts) > 1
    is_flow = rest.startswith(("[", "{")) and key not in _MEANT_AS_TEXT
    is_alias = bool(re.fullmatch(r"\*[\w-]+", rest))
    has_gaps = bool(comments) or not all(line.strip() for line in more)
    return lines, not (is_structure or is_flow or is_alias or has_gaps or (parts[:1] and parts[0].startswith("- ")))


def _without_outer_quotes(parts: list[str]) -> list[str]:
    """`"say "hi" now"` was meant as one quoted text; `"a" or "b"` was not."""
    text = "\n".join(parts)
    if len(text) < 2 or text[0] != text[-1] or text[0] not in "\"'":
        return parts
    inner = text[1:-1]
    before, mark, after = inner.partition(text[0])
    closes_early = mark == '"' and before[-1:].isalnum() and not after[:1].isalnum() and '"' in after
    return parts if closes_early else inner.split("\n")


def _reads_as(text: SavedText, skill: Skill, changes: dict[str, str], *dropped: str) -> bool:
    kept = {key: value for key, value in skill.frontmatter.values.items() if key not in dropped}
    return strict_values(text) == kept | changes


def _other_case(skill: Skill, key: str) -> str | None:
    texts = (other for other, kind in skill.frontmatter.kinds.items() if kind == "text")
    return next((other for other in texts if other != key and other.lower() == key), None)


def lower_keys(work: RepairedSkill) -> Iterator[RepairEdit]:
    for key in ("name", "description"):
        skill = work.skill
        if is_absent(skill, key) and (other := _other_case(skill, key)) and (text := closed_header(work)):
            line = skill.field_place(other).line or 1
            lowered = text.spliced(line - 1, line, [text.lines[line - 1].replace(other, key, 1)])
            if key not in skill.frontmatter.fields and _reads_as(lowered, skill, {key: skill.value(other)}, other):
                yield RepairEdit(
                    "key-case", "risky", skill.entry_name, (line,), f"Write `{other}` in lower case.", lowered
                )


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" "))


def lift_from_metadata(work: RepairedSkill) -> Iterator[RepairEdit]:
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
                yield RepairEdit("nested-field", "safe", skill.entry_name, (line,), summary, lifted)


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


def mend_name(work: RepairedSkill) -> Iterator[RepairEdit]:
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
            yield RepairEdit(repair, tier, skill.entry_name, (skill.field_place("name").line or 1,), summary, named)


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
