"""Check a plan against its decision and the disk, with a reader that shares no code with the planner."""

import base64
import hashlib
import json
import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from skillfolio.contracts.paths import from_text, to_text
from skillfolio.text.decoding import decode

Json = dict[str, Any]

# Folders and files that are no part of a skill.
_LITTER = re.compile(
    r"\.(?:git|hg|svn|venv|tox|clawd?hub|DS_Store|\w+_cache)|\._.*"
    r"|node_modules|__pycache__|__MACOSX|Thumbs\.db|desktop\.ini"
)
_ESCAPE = re.compile(rb"\\x(5c|[89a-f][0-9a-f])")


def unescaped(text: str) -> Path:
    return Path(os.fsdecode(_ESCAPE.sub(lambda match: bytes.fromhex(match[1].decode()), text.encode())))


def folder_of(member: Json) -> Path:
    return Path(from_text(member["path"]))


def _is_registry_record(path: Path) -> bool:
    try:
        record = json.loads(path.read_bytes()) if path.is_file() and not path.is_symlink() else None
    except (OSError, ValueError, RecursionError):
        return False
    others = (
        record.keys() - {"version", "owner", "displayName", "latest", "history"} if isinstance(record, dict) else ()
    )
    return bool(others) and set(others) <= {"ownerId", "slug", "publishedAt"}


def is_litter(path: Path) -> bool:
    if path.name == "_meta.json":
        return _is_registry_record(path)
    return bool(_LITTER.fullmatch(path.name)) or (path.name in {"venv", "env"} and (path / "pyvenv.cfg").exists())


def is_on_disk(path: Path, state: Json) -> bool:
    if not os.path.lexists(path) or os.path.realpath(path.parent) != str(path.parent):
        return bool(state["kind"] == "absent")
    mode = path.lstat().st_mode
    if stat.S_ISLNK(mode):
        return state["kind"] == "link" and unescaped(state["target"]) == Path(os.readlink(path))
    if stat.S_ISREG(mode) and hashlib.sha256(path.read_bytes()).hexdigest() != state["sha256"]:
        # On a disk that ignores case, another spelling answers for a name that is not there.
        return state["kind"] == "absent" and path.name not in os.listdir(path.parent)
    kind = "file" if stat.S_ISREG(mode) else "folder" if stat.S_ISDIR(mode) else "special"
    return state["kind"] == kind and state["mode"] in {None, stat.S_IMODE(mode)}


def _is_another_skill(folder: Path) -> bool:
    return folder.is_dir() and "SKILL.md" in os.listdir(folder)


def own_files(folder: Path, inside: frozenset[Path] = frozenset()) -> Iterator[Path]:
    """As an agent would reach them, through links too."""
    inside |= {folder.resolve()}
    for path in sorted(folder.iterdir()):
        if is_litter(path):
            continue
        if path.is_file():
            yield path
        elif path.is_dir() and path.resolve() not in inside and not _is_another_skill(path):
            yield from own_files(path, inside)


class PlanCase:
    def __init__(self, job: Json) -> None:
        self.plan: Json = job["plan"]
        self.decisions: list[Json] = job["decisions"]
        self.kind: str = self.plan["kind"]
        self.folders: dict[str, str] = job["folders"]
        self.roots = [Path(from_text(root)) for root in job["roots"]]
        self.contents = {name: base64.b64decode(data) for name, data in job["contents"].items()}
        self.writes: dict[Path, Json] = {unescaped(write["path"]): write for write in self.plan["change"]["writes"]}
        self.sources: dict[Path, Json] = {
            unescaped(source["path"]): source for source in self.plan["change"]["sources"]
        }
        self.moves: list[Json] = self.plan["moves"]
        self.going = {folder_of(move["skill"]): move for move in self.moves}
        self.keepers = {
            folder_of(entry): entry for entry in (*(move["keeper"] for move in self.moves), *self.plan["redrafted"])
        }

    def member_at(self, path: Path) -> Path | None:
        """The folder of the innermost skill of the plan that holds a path."""
        return next((other for other in (path, *path.parents) if other in self.going or other in self.keepers), None)

    def afterwards(self, path: Path) -> bytes | None:
        if path not in self.writes:
            return path.read_bytes()
        return self.contents.get(self.writes[path]["after"]["sha256"])


_WORD = re.compile(r"[^\W_]+")
_PATH = re.compile(r"/|\]\(|\.md\b")
# A step's number, or a code fence with its language.
_MARKUP = re.compile(r"\s*(?:\d+[.)]\s|(?:`{3,}|~{3,})\w*\s*$)")


def _words(line: str) -> set[str]:
    """Paths are left out, since a plan may point them anew."""
    markup = _MARKUP.match(line)
    pieces = line[markup.end() if markup else 0 :].split()
    return {word for piece in pieces if not _PATH.search(piece) for word in _WORD.findall(piece)}


class _Keeper:
    """Its files as the plan would leave them."""

    def __init__(self, case: PlanCase, folder: Path, written: list[Path]) -> None:
        entry = decode(case.afterwards(folder / case.keepers[folder]["entry"]) or b"").text
        # A draft may move text into a page of another skill, and link to it.
        linked = (path for path in case.writes if case.kind == "draft" and os.path.relpath(path, folder) in entry)
        paths = {*own_files(folder), *written, *linked}
        self.files = {data for path in paths if (data := case.afterwards(path)) is not None}

    @cached_property
    def words(self) -> set[str]:
        return {word for data in self.files for word in _WORD.findall(decode(data).text)}


def unlisted_losses(case: PlanCase) -> Iterator[str]:
    written = defaultdict(list)
    for path in case.writes:
        written[case.member_at(path)].append(path)
    keepers = {folder: _Keeper(case, folder, written[folder]) for folder in case.keepers}
    for folder in (*case.going, *case.keepers):
        move = case.going.get(folder) or dict.fromkeys(("skill", "keeper"), case.keepers[folder])
        for path in own_files(folder):
            if path in case.writes and case.kind == "deprecate":
                yield from _dropped_by_deprecating(case, path)
            elif path in case.writes:
                yield from _unlisted_in(case, path, move, keepers[folder_of(move["keeper"])])


def _dropped_by_deprecating(case: PlanCase, path: Path) -> Iterator[str]:
    old, new = (decode(data).text.split("\n") for data in (path.read_bytes(), case.afterwards(path) or b""))
    if not set(old[_body_start(old) :]) <= set(new):
        yield f"Deprecating would drop lines of {to_text(path)}."


def _body_start(lines: list[str]) -> int:
    filled = [at for at, line in enumerate(lines) if line.strip()]
    fences = [at for at in filled if lines[at].rstrip() == "---"]
    if not fences or fences[0] != filled[0]:
        return 0
    blank = (at for at in range(fences[0], len(lines)) if not lines[at].strip())
    return fences[1] + 1 if fences[1:] else next(blank, len(lines))


def _unlisted_in(case: PlanCase, path: Path, move: Json, keeper: _Keeper) -> Iterator[str]:
    skill, data = move["skill"], path.read_bytes()
    name = to_text(path.relative_to(folder_of(skill)).as_posix())
    losses = [loss for loss in case.plan["losses"] if loss["skill"] == skill["id"]]
    if data in keeper.files or any(loss["kind"] == "file" and loss["what"] == name for loss in losses):
        return
    # The name of a skill that gives way is replaced, not lost.
    names = " ".join(f"{folder.name} {entry['skill']['name']}" for folder, entry in case.going.items())
    lines, known = decode(data).text.split("\n"), keeper.words.union(_WORD.findall(names))
    is_entry = name == skill["entry"]
    listed = {line for loss in losses for line in loss["lines"]} if is_entry else set()
    start = _body_start(lines) if is_entry else 0
    missing = [at for at, line in enumerate(lines[start:], start + 1) if at not in listed and not _words(line) <= known]
    if not is_entry and not _has_a_counterpart(case, path, move):
        yield f"{name} of {skill['id']} would be gone, and is not listed as a loss."
    elif missing:
        yield f"Line {missing[0]} of {name} in {skill['id']} would be gone, and is not listed as a loss."


def _has_a_counterpart(case: PlanCase, path: Path, move: Json) -> bool:
    """An absorbed page has another place, and its words show whether it got there."""
    namesake = folder_of(move["keeper"]) / path.relative_to(folder_of(move["skill"]))
    return namesake.is_file() or namesake in case.writes or (case.kind == "absorb" and path.suffix.lower() == ".md")


_EDIT_THE_KEEPER = {"update", "absorb", "draft"}


def beyond_the_decision(case: PlanCase) -> Iterator[str]:
    given = [(entry["record"]["id"], entry["record"]["decision"], entry["standing"]) for entry in case.decisions]
    if given != [(name, "accept", "current") for name in case.plan.get("decisions", [case.plan["decision"]])]:
        yield "It does not rest on an accepted, current decision."
    for member in (*(move["skill"] for move in case.moves), *case.keepers.values()):
        if case.folders.get(member["id"]) != member["path"]:
            yield f"{member['id']} is no skill of the decision."
    for move in case.moves:
        skill, keeper = move["skill"]["id"], move["keeper"]["id"]
        is_decided = any(_is_decided(case, decision, skill, keeper) for decision in case.decisions)
        if not is_decided or folder_of(move["keeper"]) in case.going:
            yield f"The decision does not replace {skill} with {keeper}."
    if case.plan["redrafted"] and case.kind not in {"draft", "update"}:
        yield "Only a draft or an update may replace the text of a skill that stays."


def _is_decided(case: PlanCase, decision: Json, skill: str, keeper: str) -> bool:
    record = decision["record"]
    may_replace = record["action"] in {"merge-evaluate", None} or record["kind"] == "possible-overlap"
    may_replace |= record["kind"] == "mirror-drift" and case.kind in {"sync", "link"}
    if not (may_replace and {skill, keeper} <= {*decision["members"].values()}):
        return False
    if decision["replacements"]:
        return bool(decision["replacements"].get(skill) == keeper)
    if decision["keeper"]:
        return bool(decision["keeper"] == keeper)
    # With no keeper named, only a choice that costs no section and no file is within it.
    costs = (loss for loss in case.plan["losses"] if loss["blocking"] and loss["kind"] in {"section", "file"})
    return not any(loss["skill"] == skill for loss in costs)


def wrong_hashes(case: PlanCase) -> Iterator[str]:
    for path, write in case.writes.items():
        if not is_on_disk(path, write["before"]):
            yield f"{write['path']} is not as the plan found it."
        wanted = write["after"]["sha256"]
        if wanted and (wanted not in case.contents or hashlib.sha256(case.contents[wanted]).hexdigest() != wanted):
            yield f"What would be written to {write['path']} does not have the listed hash."
        if write["before"]["kind"] == "folder" != write["after"]["kind"] and path.is_dir():
            yield from (f"{to_text(other)} would go unlisted." for other in path.iterdir() if other not in case.writes)
    for path, source in case.sources.items():
        if not is_on_disk(path, source["state"]):
            yield f"{source['path']} is not as the plan found it."


def stray_writes(case: PlanCase) -> Iterator[str]:
    edited = {edit["path"] for edit in case.plan["edits"]}
    for path, write in case.writes.items():
        member = case.member_at(path)
        if ".." in path.parts or not any(map(path.is_relative_to, case.roots)):
            yield f"{write['path']} lies outside the audited roots."
        elif member is None or _is_in_a_child(path, member):
            if to_text(path) not in edited or not _only_repoints(case, path, write):
                yield f"{write['path']} is no part of the decision, and the write does more than update a reference."
        elif member in case.going and not _suits_the_kind(case, path, write, case.going[member]):
            yield f"A plan to {case.kind} does not write {write['path']} so."


def _is_in_a_child(path: Path, member: Path) -> bool:
    between = [other for other in (path, *path.parents) if member in other.parents]
    return not any(map(is_litter, between)) and any(
        path.is_dir() and not path.is_symlink() and "SKILL.md" in os.listdir(path) for path in between
    )


def _leads_to(link: Path, state: Json) -> Path:
    return Path(os.path.normpath(link.parent / unescaped(state["target"])))


def _suits_the_kind(case: PlanCase, path: Path, write: Json, move: Json) -> bool:
    after, folder, keeper = write["after"], folder_of(move["skill"]), folder_of(move["keeper"])
    if case.kind == "deprecate":
        return bool(path == folder / move["skill"]["entry"] and after["kind"] == "file")
    if case.kind == "sync" and after["kind"] == "file":
        original = keeper / path.relative_to(folder)
        return original.is_file() and original.read_bytes() == case.afterwards(path)
    if case.kind == "link" and path == folder:
        return after["kind"] == "link" and _leads_to(path, after) == keeper
    return after["kind"] in ({"absent", "folder"} if case.kind == "sync" else {"absent"})


def _only_repoints(case: PlanCase, path: Path, write: Json) -> bool:
    before, after = write["before"], write["after"]
    if before["kind"] == "link":
        leads_to_keeper = after["kind"] == "link" and case.member_at(_leads_to(path, after)) in case.keepers
        return case.member_at(path.resolve()) in case.going and (leads_to_keeper or after["kind"] == "absent")
    if (before["kind"], after["kind"], before["mode"]) != ("file", "file", after["mode"]):
        return False
    old, new = (decode(data).text.split("\n") for data in (path.read_bytes(), case.afterwards(path) or b""))
    names = {name for folder, move in case.going.items() for name in (folder.name, move["skill"]["name"])}
    # Through an alias, a path to an absorbed skill need not name it.
    return len(old) == len(new) and all(
        was == now or any(name in unquote(was) for name in names) or (case.kind == "absorb" and "references/" in now)
        for was, now in zip(old, new, strict=True)
    )


def keepers_harmed(case: PlanCase) -> Iterator[str]:
    for path, write in case.writes.items():
        member = case.member_at(path)
        is_allowed = case.kind in _EDIT_THE_KEEPER and write["after"]["kind"] in {"file", "folder"}
        # Another decision's reference may be repointed in a keeper.
        is_allowed |= len(case.decisions) > 1 and member in case.keepers and _only_repoints(case, path, write)
        if member and member in case.keepers and not (is_allowed or _is_in_a_child(path, member)):
            yield f"{write['path']} is part of a keeper, and would be changed or removed."
    for folder, keeper in case.keepers.items():
        entry = folder / keeper["entry"]
        if not entry.is_file() or not case.afterwards(entry):
            yield f"{keeper['id']} would have no {keeper['entry']}."
            continue
        if entry not in case.sources and entry not in case.writes:
            yield f"Nothing would check that {keeper['id']} is still there when the plan is applied."
        for real in {path.resolve() for path in own_files(folder)}:
            if case.member_at(real) in case.going and real in case.writes:
                yield f"{keeper['id']} links to {to_text(real)}, which would be changed or removed."
