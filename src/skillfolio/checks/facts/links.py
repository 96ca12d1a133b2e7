"""The local files that a skill points at, by a Markdown link or by naming a path in one of its folders."""

import posixpath
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.fences import block_at, in_code_span, place_at, text_after, text_before
from skillfolio.checks.facts.targets import BUNDLED_FOLDERS, Target, own_paths, resolve
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Context, Place
from skillfolio.skill.text_file import TextFile
from skillfolio.text.words import words

_TITLE = r"""(?:[ \t]++(?:"[^"\n]{0,300}+"|'[^'\n]{0,300}+'))?+"""
_NOT_LOCAL = r"(?!<?(?:#|//|www\.|[A-Za-z][A-Za-z0-9+.-]{0,30}:))"
_INLINE = re.compile(
    rf"\]\( ?{_NOT_LOCAL}(?:<([^<>\n]{{1,300}}+)>|((?:[^\s()]|\([^\s()]{{0,40}}\)){{1,300}}+)){_TITLE} ?\)"
)
_DEFINED = re.compile(rf"\]: ++{_NOT_LOCAL}(?:<([^<>\n]{{1,300}}+)>|(\S{{1,300}}+)){_TITLE} *+$", re.MULTILINE)
_LABEL = re.compile(r" {0,3}\[[^\[\]^]+")
_OWN_FOLDER = (
    r"(?:\$\{?\w*SKILL_(?:DIR|ROOT|PATH)\}?|[{<]{1,2}(?:base|(?:this[-_])?skill)[-_ ]?(?:dir|root|path)\w*[}>]{1,2})"
)
_FROM_OWN_FOLDER = re.compile(rf"{_OWN_FOLDER}/", re.IGNORECASE)
_NAMED_FOLDER = re.compile(r"\$\{?(\w+?)_SKILL_(?:DIR|ROOT|PATH)", re.IGNORECASE)
# Before `_SKILL_DIR` these stand for whichever skill is running.
_ANY_SKILL = frozenset({"claude", "codex", "gemini", "cursor", "copilot", "opencode", "agent", "this", "current", "my"})
_PLACEHOLDER = re.compile(
    r"[{}<>$*|\[\]…\"`\0]|\.\.\.|%[sd]\b|^[~@]|(?:^|/)(?:path/to|your[-_]|my[-_])|(?<![A-Za-z])(?:[Xx]{3,}|N{3,}|YYYY)"
)
_SUFFIX = re.compile(r"\.[A-Za-z][A-Za-z0-9]{0,9}$")
_FILE_WITHOUT_SUFFIX = re.compile(r"^\.\.?/|^/(?:etc|root)/|^(?:LICEN[CS]E|Makefile|Dockerfile)$")
_HOST = re.compile(r"[\w.-]+\.(?:com|org|net|io|dev|ai|co|app|edu|gov)(?:/|$)")
_LINE_NUMBER = re.compile(r":\d+(?:[-:]\d+)?$")
_MENTIONS = [re.compile(rf"{folder}/[\w./-]{{1,200}}+", re.ASCII) for folder in BUNDLED_FOLDERS]
# In another case, these name the file of a project or of any skill.
_PROJECT_FILES = frozenset({"skill.md", "readme.md", "agents.md", "claude.md", "gemini.md", "changelog.md"})
# Further mentions of one path tell nothing new.
_MOST_REPEATS = 20
# Read backwards from a folder's name, to the start of its path.
_PREFIX = re.compile(r"[^\s`\"'(\[=,;|*（：，、]*")


class Reference(NamedTuple):
    place: Place
    # As it stands in the text, from `offset` on.
    written: str
    offset: int
    target: Target
    # Whether it says in so many words that it starts at the skill's folder, as `${CLAUDE_SKILL_DIR}/…` does.
    anchored: bool = False


@fact
def links(skill: Skill) -> list[Reference]:
    """From every Markdown file. Left out: links in code or comments, to the web or an anchor, and placeholders."""
    return [link for file in skill.texts.values() for link in _links_in(skill, file, frozenset())]


@fact
def stray_links(skill: Skill) -> list[Reference]:
    """Those that do not lead to a file of the package. They are few, and so quicker to find."""
    found = (link for file in skill.texts.values() for link in _links_in(skill, file, own_paths(skill)))
    return [link for link in found if link.target.outside or not link.target.exists]


def _links_in(skill: Skill, file: TextFile, passed: frozenset[str]) -> Iterator[Reference]:
    text = file.text
    if "]" not in text or not (file.name.endswith(".md") or file.language == "markdown"):
        return
    defined = (match for match in _DEFINED.finditer(text) if _LABEL.fullmatch(text_before(text, match.start())))
    for match in sorted([*_INLINE.finditer(text), *defined], key=re.Match.start):
        group, at = match.lastindex or 0, match.start()
        if match[group].removeprefix("./") in passed:
            continue
        if block_at(file, at) or in_code_span(text, at) or "[" not in text[max(at - 1000, 0) : at]:
            continue
        anchor = _FROM_OWN_FOLDER.match(written := match[group])
        target = _link_target(skill, written[anchor.end() if anchor else 0 :], "" if anchor else file.name)
        place = place_at(file, at)
        if not target or place.context is not Context.PROSE:
            continue
        if target.exists or not (_is_inert(file, at) or _starts_in_another_skill(skill, written)):
            yield Reference(place, written, match.start(group), target, bool(anchor))


def _starts_in_another_skill(skill: Skill, written: str) -> bool:
    """As `${PDF_SKILL_DIR}/…` does, in any skill but one that is named for PDF."""
    if not (named := _NAMED_FOLDER.match(written)):
        return False
    return _ANY_SKILL.union(words(skill.folder_name)).isdisjoint(words(named[1]))


def _link_target(skill: Skill, written: str, source: str) -> Target | None:
    """None for what is not meant as a file: `url`, `{path}`, a page of some site."""
    path = _LINE_NUMBER.sub("", unquote(written.partition("#")[0].partition("?")[0])).replace("\\_", "_")
    if not path or "\0" in path:
        return None
    base = posixpath.dirname(source)
    target = resolve(skill, path, base)
    # The specification has paths start at the skill's folder, whichever file holds them.
    if base and not target.exists and (from_top := resolve(skill, path)).exists and not from_top.outside:
        return from_top
    if target.exists or target.actual:
        return target
    is_bundled = path.partition("/")[0] in BUNDLED_FOLDERS
    names_a_file = is_bundled or _SUFFIX.search(path) or _FILE_WITHOUT_SUFFIX.search(path)
    return target if names_a_file and not _PLACEHOLDER.search(path) and not _HOST.match(path) else None


def _is_inert(file: TextFile, offset: int) -> bool:
    """In an HTML comment or an indented block, or escaped."""
    before, earlier = text_before(file.text, offset), file.text[max(offset - 3000, 0) : offset]
    if earlier.rfind("<!--") > earlier.rfind("-->") or before.rpartition("[")[0].endswith("\\"):
        return True
    return before.startswith(("    ", "\t")) and file.context(file.line_at(offset)) is Context.EXAMPLE


@fact
def mentions(skill: Skill) -> list[Reference]:
    """Paths under scripts/, references/ and assets/ in the body of SKILL.md, in prose or code, other than links.

    Any other file of the package is among them where the text spells its name only in another case.
    """
    return _mentions(skill, frozenset())


def missing_mentions(skill: Skill) -> list[Reference]:
    return [mention for mention in _mentions(skill, own_paths(skill)) if not mention.target.exists]


def _mentions(skill: Skill, passed: frozenset[str]) -> list[Reference]:
    file, text = skill.entry, skill.entry.text
    found = []
    seen: Counter[str] = Counter()
    for match in sorted((match for pattern in _MENTIONS for match in pattern.finditer(text)), key=re.Match.start):
        seen[match[0]] += 1
        if match[0].rstrip("./") in passed or seen[match[0]] > _MOST_REPEATS:
            continue
        before, after = text_before(text, match.start()), text_after(text, match.end())
        lead = _PREFIX.match(before[::-1])
        prefix = lead[0][::-1] if lead else ""
        anchored = bool(_FROM_OWN_FOLDER.fullmatch(prefix)) or f"/{prefix}".endswith(f"skills/{skill.folder_name}/")
        path = match[0].rstrip(".")
        in_link = before.removesuffix(prefix).endswith(("](", "](<", "]: ")) or after.startswith(("](", "`]("))
        if in_link or "://" in prefix or not (anchored or prefix in {"", "./", "@"}):
            continue
        target = resolve(skill, path)
        is_cut = (after[:1].isalnum() and path.endswith(("/", "-", "_"))) or after.startswith(tuple("{<[*$"))
        is_pattern = (is_cut and not after.startswith("**")) or _PLACEHOLDER.search(match[0])
        if not target.exists and (is_pattern or _starts_in_another_skill(skill, prefix)):
            continue
        place = place_at(file, match.start())
        if place.context is not Context.FRONTMATTER and (target.exists or _SUFFIX.search(path)):
            found.append(Reference(place, path, match.start(), target, anchored))
    return found + list(_miscased(skill))


def _miscased(skill: Skill) -> Iterator[Reference]:
    file, text = skill.entry, skill.entry.text
    for name in skill.paths:
        if name.partition("/")[0] in BUNDLED_FOLDERS or not name.isascii() or not _SUFFIX.search(name):
            continue
        if name.lower() in _PROJECT_FILES or name.lower().encode() not in file.lowered or name in text:
            continue
        pattern = rf"(?<![\w./-])(?:\./)?({re.escape(name)})(?![\w/-]|\.\w)"
        for match in islice(re.finditer(pattern, text, re.IGNORECASE | re.ASCII), _MOST_REPEATS):
            place, target = place_at(file, match.start()), resolve(skill, match[1])
            in_link = text_before(text, match.start()).endswith(("](", "](<", "]: "))
            if target.actual and place.context is not Context.FRONTMATTER and not in_link:
                yield Reference(place, match[1], match.start(1), target)
