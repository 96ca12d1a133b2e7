"""Making the frontmatter valid YAML: quotes around a value, and spaces for tabs."""

import re
from collections.abc import Iterator, Sequence

from skillfolio.checks.facts.header import note
from skillfolio.migration.repairs.header import closed_header
from skillfolio.migration.repairs.working import Edit, Working
from skillfolio.skill.editing import key_blocks, strict_values
from skillfolio.skill.frontmatter import FENCE, KEY, read_frontmatter
from skillfolio.text.display import listed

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


def mend_yaml(work: Working) -> Iterator[Edit]:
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
        yield Edit("yaml", "safe" if is_safe else "risky", work.skill.entry_name, tuple(places), summary, mended)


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
