"""The local files that a skill points at, where each path leads, and which are missing.

Most paths under scripts/ in a skill's text belong to the user's project, or to a lesson, so absence alone says little.
"""

import os
import posixpath
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple
from urllib.parse import unquote

from skillfolio.checks.facts.fences import SHELL_LANGUAGES, block_at, in_code_span, place_at, text_after, text_before
from skillfolio.checks.rule import fact
from skillfolio.skill.folders import is_skill
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Context, Place
from skillfolio.skill.text_file import TextFile
from skillfolio.text.words import words

# Where the specification has a skill keep its files.
BUNDLED_FOLDERS = ("scripts", "references", "assets")


class Target(NamedTuple):
    # By its posix path from the skill's folder; it starts with `..` or `/` where it is outside.
    path: str
    exists: bool
    # The path as the disk spells it, where that differs in case alone. `exists` is then false.
    actual: str | None = None
    outside: bool = False
    # The absolute folder of the skill that it lands in, if that is another.
    other_skill: str | None = None


@fact
def own_paths(skill: Skill) -> frozenset[str]:
    """Files, and the folders that hold them."""
    paths = {"."}
    for name in skill.paths:
        path = unicodedata.normalize("NFC", name)
        while path and path not in paths:
            paths.add(path)
            path = path.rpartition("/")[0]
    return frozenset(paths)


def resolve(skill: Skill, written: str, base: str = "") -> Target:
    """`base` is the folder within the skill that `written` is relative to."""
    path = posixpath.normpath(posixpath.join(base, written))
    if path in own_paths(skill):
        return Target(path, True)
    if path.startswith("/"):
        # What an absolute path holds depends on the machine, so it is not looked at.
        return Target(path, False, outside=True)
    own = f"../{skill.folder_name}/"
    if f"{path}/".startswith(own):
        return resolve(skill, path[len(own) :] or ".")
    outside = path.partition("/")[0] == ".."
    spelled = _as_on_disk(skill.folder, path)
    if spelled is None:
        # What lies behind a link that was checked out as text is unknown, and that link has its own finding.
        return Target(path, any(path.startswith(f"{name}/") for name in skill.checkout_faults), outside=outside)
    other = _holder(skill.folder, spelled)
    return Target(path, spelled == path, None if spelled == path else spelled, outside, other)


def _as_on_disk(folder: str, path: str) -> str | None:
    parts = []
    for part in path.split("/"):
        if (name := part if part == ".." else _child(folder, part)) is None:
            return None
        folder = os.path.join(folder, name)
        parts.append(unicodedata.normalize("NFC", name))
    return "/".join(parts) if os.path.exists(folder) else None


def _child(folder: str, name: str) -> str | None:
    # Where another case is not found, the disk tells cases apart, and a large folder need not be listed.
    if os.path.lexists(os.path.join(folder, name)) and not os.path.lexists(os.path.join(folder, name.swapcase())):
        return name
    try:
        names = os.listdir(folder)
    except (OSError, ValueError):
        return None
    if name in names:
        return name
    lowered = name.lower()
    return min((name for name in names if unicodedata.normalize("NFC", name).lower() == lowered), default=None)


def _holder(folder: str, path: str) -> str | None:
    while path and posixpath.basename(path) != "..":
        if is_skill(candidate := os.path.normpath(os.path.join(folder, path))):
            return None if candidate == folder else candidate
        path = posixpath.dirname(path)
    return None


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
    # Whether it says in this many words that it starts at the skill's folder, as `${CLAUDE_SKILL_DIR}/…` does.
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


_ILLUSTRATES = re.compile(r"\bexamples?\W*$|\bexamples?\W*:|\b(?:e\.g\.|for example|such as|say)\W|例", re.IGNORECASE)
_IS_MADE = re.compile(
    r"\b(?:creat|writ|sav|generat|output|add|stor|put|export|cop[yi]|mov|append|produc)\w{0,3}"
    r"(?:[^.:|—–]{0,60}\b(?:to|as|in|into|at|called|named))?(?: an?| the| file| new)*[ :`*]+(?:\./)?$"
    r"|(?:>|-o|--out\w*) $",
    re.IGNORECASE,
)
_IS_OPTIONAL = re.compile(r"\bif (?:\S+ ){0,3}(?:exists?|present|available)\b|\(optional\)", re.IGNORECASE)
_IS_ELSEWHERE = re.compile(
    r"\b(?:your|user's|target|the|this) (?:project|repo|repository|plugin|app)\b|\brepo(?:sitory)? root"
    r"|`['’]s\s|\bits\s+`(?:scripts|references|assets)/|`[\w-]+` (?:skill|技能)",
    re.IGNORECASE,
)
_RUNS = re.compile(r"(?:^\s*(?:\$ )?|\b(?:python3?|node|bash|sh|run|tsx|bun|ruby|source) +)`?(?:\./)?$", re.IGNORECASE)
_CHANGES_FOLDER = re.compile(r"\bcd |git clone")
_SAMPLE_NAME = re.compile(r"/(?:foo|bar|x|example|name|(?:file|script|topic)(?:[-_]?name)?)\.\w+$")


@fact
def absent_files(skill: Skill) -> list[Reference]:
    """The first mention of each. A path that a link also names is left to the link."""
    missing = missing_mentions(skill)
    if not missing:
        return []
    passed = {link.target.path for link in stray_links(skill) if link.place.file == skill.entry_name}
    passed |= {mention.target.path for mention in missing if _is_excused(skill, mention)}
    found: dict[str, Reference] = {}
    for mention in missing:
        if mention.target.path not in passed and _is_meant_as_bundled(skill, mention):
            found.setdefault(mention.target.path, mention)
    return list(found.values())


def _is_excused(skill: Skill, mention: Reference) -> bool:
    before, after = text_before(skill.entry.text, mention.offset), text_after(skill.entry.text, mention.offset)
    if _IS_MADE.search(before[-100:]) or _IS_OPTIONAL.search(before + after) or _SAMPLE_NAME.search(mention.written):
        return True
    # The sentence may have begun on the line above.
    lead = before if before.strip(" `\t") else skill.entry.text[max(mention.offset - 60, 0) : mention.offset]
    return not mention.anchored and bool(
        _ILLUSTRATES.search(before.rpartition(". ")[2]) or _IS_ELSEWHERE.search(lead + after[:120])
    )


def _is_meant_as_bundled(skill: Skill, mention: Reference) -> bool:
    if mention.anchored or mention.target.actual:
        return True
    text, folder = skill.entry.text, mention.target.path.partition("/")[0]
    if mention.place.context is Context.PROSE:
        return True
    block = block_at(skill.entry, mention.offset)
    if block is None or block.language not in {"", *SHELL_LANGUAGES} or folder != "scripts":
        return False
    before = text_before(text, mention.offset)
    changed_folder = _CHANGES_FOLDER.search(text, max(block.start, mention.offset - 2000), mention.offset)
    if changed_folder or not _RUNS.search(before):
        return False
    # In a skill without scripts, `./scripts/deploy.sh` is how people write their project's.
    return not before.endswith("./") or resolve(skill, folder).exists
