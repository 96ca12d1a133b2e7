"""Pointing a link, or the path of a bundled file, at the file that it means."""

import os
import posixpath
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple
from urllib.parse import quote, unquote

from rapidfuzz import process
from rapidfuzz.distance import OSA

from skillfolio.checks.facts.fences import block_at, text_after
from skillfolio.checks.facts.package.links import Reference, Target, links, mentions, resolve
from skillfolio.checks.facts.package.requirements import windows_paths
from skillfolio.checks.fixable import Tier
from skillfolio.checks.rule import fact
from skillfolio.fix.working import RepairEdit, RepairedSkill
from skillfolio.skill.editing import SavedText
from skillfolio.skill.folders import ENTRY
from skillfolio.skill.model import Skill
from skillfolio.text.display import listed

_PATH = re.compile(r"(.*?)((?::\d+(?:[-:]\d+)?)?(?:[#?].*)?)")
_BACKSLASHES = re.compile(r"\\+")
_ON_PURPOSE = re.compile(r"windows|powershell|pwsh|backslash|```(?:bat|cmd|ps1)|\.(?:bat|cmd|ps1|exe)\b|[❌✗]", re.I)
# Many folders have one, so another of that name is no sign that it was meant.
_COMMON_NAMES = frozenset({"skill.md", "readme.md", "index.md", "license", "license.md", "license.txt", "agents.md"})
_SHORTEST_TYPO = 8
# Each guess is compared with every file, and shown with a diff of its own.
_MOST_GUESSES = 200


class _Kind(NamedTuple):
    file: str
    repair: str
    tier: Tier
    # Each guess is asked about by itself.
    written: str = ""


class _Swap(NamedTuple):
    offset: int
    old: str
    new: str


def mend_links(work: RepairedSkill) -> Iterator[RepairEdit]:
    for kind in _swaps(work.skill):
        # Asked again, since an edit that was taken moves the offsets.
        yield from _edit(work, kind, _swaps(work.skill).get(kind, []))
    for old, new in list(work.renamed.items()):
        for name in list(work.skill.texts):
            to_it = (link for link in links(work.skill) if (link.place.file, link.target.path) == (name, old))
            swaps = [_Swap(link.offset, link.written, link.written.replace(old, new)) for link in to_it]
            yield from _edit(work, _Kind(name, "link-case", "safe"), swaps)


def _edit(work: RepairedSkill, kind: _Kind, swaps: list[_Swap]) -> Iterator[RepairEdit]:
    if swaps and (text := work.text(kind.file)):
        mended, places = _swapped(work.skill, kind.file, text, swaps)
        if places:
            pairs = list(dict.fromkeys(f"`{swap.new}` for `{swap.old}`" for swap in swaps))
            yield RepairEdit(kind.repair, kind.tier, kind.file, places, f"Write {listed(pairs, 3)}.", mended)


def _swapped(skill: Skill, name: str, text: SavedText, swaps: list[_Swap]) -> tuple[SavedText, tuple[int, ...]]:
    file, lines, places = skill.texts[name], list(text.lines), set()
    for offset, old, new in sorted(swaps, reverse=True):
        index = file.line_at(offset) - 1
        line, column = lines[index], offset - file.text.rfind("\n", 0, offset) - 1
        if text.lines[index] != file.lines[index]:
            # Its accents are saved decomposed, so the columns differ: count the path's occurrences instead.
            column = len(old.join(line.split(old)[: file.lines[index].count(old, 0, column) + 1]))
        if line.startswith(old, column):
            lines[index] = line[:column] + new + line[column + len(old) :]
            places.add(index + 1)
    return replace(text, lines=tuple(lines)), tuple(sorted(places))


@fact
def _swaps(skill: Skill) -> dict[_Kind, list[_Swap]]:
    found: dict[_Kind, list[_Swap]] = {}
    guesses = 0
    for link in (link for link in links(skill) if not link.target.exists):
        name, (path, tail) = link.place.file, _split(link.written)
        if "\\" in path and (new := _with_slashes(skill, path, "" if link.anchored else posixpath.dirname(name))):
            kind = _Kind(name, "backslashes", "safe")
        elif link.target.actual:
            kind, new = _Kind(name, "link-case", "safe"), _recased(skill, path, link.target)
        else:
            guesses += 1
            kind, new = _Kind(name, "link-target", "risky", link.written), ""
            new = _likely(skill, link, path) if guesses <= _MOST_GUESSES else ""
        if new and new != path:
            found.setdefault(kind, []).append(_Swap(link.offset, link.written, new + tail))
    for kind, swap in _bundled_paths(skill):
        found.setdefault(kind, []).append(swap)
    return dict(sorted(found.items(), key=lambda item: (item[0].tier == "risky", item[0])))


def _bundled_paths(skill: Skill) -> Iterator[tuple[_Kind, _Swap]]:
    for path in windows_paths(skill):
        file = skill.texts[path.place.file]
        if file.language != "markdown" or path.place.line is None or path.place.line < file.body_line:
            continue
        block = block_at(file, path.offset)
        before = file.text[max(path.offset - 200, 0) : path.offset].rpartition("\n---\n")[2]
        near = f"```{block.language if block else ''} {before}{text_after(file.text, path.offset)}"
        if _ON_PURPOSE.search(near) or before.endswith(("](", "](<", "]: ", "](.\\", "]: .\\")):
            continue
        dot = ".\\" if before.endswith(".\\") else ""
        if not before.endswith("..\\") and (new := _with_slashes(skill, dot + path.written, "")):
            yield _Kind(file.name, "backslashes", "safe"), _Swap(path.offset - len(dot), dot + path.written, new)
    for mention in mentions(skill):
        if mention.target.actual and (new := _recased(skill, mention.written, mention.target)):
            # Unlike a link, it may name a file that is yet to be made.
            kind = _Kind(mention.place.file, "link-case", "risky", mention.written)
            yield kind, _Swap(mention.offset, mention.written, new)


def _split(written: str) -> tuple[str, str]:
    """The path, and any line number, query or anchor."""
    match = _PATH.fullmatch(written)
    return (match[1], match[2]) if match else (written, "")


def _with_slashes(skill: Skill, path: str, base: str) -> str:
    # In Markdown, `\_` is an underscore.
    for new in (_BACKSLASHES.sub("/", path), _BACKSLASHES.sub("/", path.replace("\\_", "_"))):
        for target in (resolve(skill, unquote(new), base), resolve(skill, unquote(new))):
            if target.exists or target.actual:
                return new if target.exists else _recased(skill, new, target)
    return ""


def _recased(skill: Skill, path: str, target: Target) -> str:
    """As it was written but for its case. Empty if the disk has two spellings, or the file is the misnamed one."""
    actual, folder = (target.actual or "").split("/"), skill.folder
    for part, wanted in zip(actual, target.path.split("/"), strict=True):
        if part != wanted and sum(name.lower() == part.lower() for name in os.listdir(folder)) != 1:
            return ""
        folder = os.path.join(folder, part)
    if actual[-1] != ENTRY and actual[-1].lower() == ENTRY.lower() and posixpath.basename(target.path) == ENTRY:
        return ""
    parts = path.split("/")
    for index in reversed(range(len(parts))):
        if actual and unquote(parts[index]).lower() == actual[-1].lower():
            spelled = actual.pop()
            if spelled != unquote(parts[index]):
                parts[index] = quote(spelled) if "%" in parts[index] else spelled
    return "/".join(parts)


def _likely(skill: Skill, link: Reference, path: str) -> str:
    """The one file with that name; or else with that stem; or else one slip of the keys away."""
    wanted = posixpath.basename(link.target.path.replace("\\", "/")).lower()
    if wanted in _COMMON_NAMES or link.target.other_skill or (path.startswith("/") and path.count("/") > 2):
        return ""
    names = {name: posixpath.basename(name).lower() for name in skill.paths if name != link.place.file}
    alike = [name for name, base in names.items() if base == wanted]
    if not link.target.outside:
        stem, folder = posixpath.splitext(wanted)[0], posixpath.dirname(link.target.path)
        beside = {name: base for name, base in names.items() if posixpath.dirname(name) == folder}
        alike = alike or [name for name, base in beside.items() if posixpath.splitext(base)[0] == stem]
        if not alike and len(wanted) >= _SHORTEST_TYPO:
            near = process.extract(wanted, beside, scorer=OSA.distance, score_cutoff=1, limit=None)
            # part-2.md is no slip for part-3.md.
            alike = [name for base, _, name in near if re.findall(r"\d+", base) == re.findall(r"\d+", wanted)]
    if len(alike) != 1:
        return ""
    new = alike[0] if link.anchored else posixpath.relpath(alike[0], posixpath.dirname(link.place.file) or ".")
    lead = path.partition("/")[0] + "/" if link.anchored or (path.startswith("./") and new[:3] != "../") else ""
    return lead + re.sub(r"[\s()<>#?%\udc80-\udcff]", lambda match: quote(os.fsencode(match[0])), new)
