"""Whether a plan stays within its decision, matches the disk, and leaves its keepers whole."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from skillfolio.contracts.decoding import decode
from skillfolio.contracts.paths import to_text
from skillfolio.migration.review.case import Case, Json, folder_of, is_litter, is_on_disk, own_files, unescaped

_EDIT_THE_KEEPER = {"update", "absorb", "draft"}


def beyond_the_decision(case: Case) -> Iterator[str]:
    decision, record = case.decision, case.decision["record"]
    if (record["id"], record["decision"], decision["standing"]) != (case.plan["decision"], "accept", "current"):
        yield "It does not rest on an accepted, current decision."
    for member in (*(move["skill"] for move in case.moves), *case.keepers.values()):
        if case.folders.get(member["id"]) != member["path"]:
            yield f"{member['id']} is no skill of the decision."
    may_replace = record["action"] in {"merge-evaluate", None}
    may_replace |= record["kind"] == "mirror-drift" and case.kind in {"sync", "link"}
    for move in case.moves:
        skill, keeper = move["skill"]["id"], move["keeper"]["id"]
        if not (may_replace and _is_decided(case, skill, keeper)) or folder_of(move["keeper"]) in case.going:
            yield f"The decision does not replace {skill} with {keeper}."
    if case.plan["redrafted"] and case.kind not in {"draft", "update"}:
        yield "Only a draft or an update may replace the text of a skill that stays."


def _is_decided(case: Case, skill: str, keeper: str) -> bool:
    decision = case.decision
    if decision["replacements"]:
        return bool(decision["replacements"].get(skill) == keeper)
    if decision["keeper"]:
        return bool(decision["keeper"] == keeper)
    # With no keeper named, only a choice that costs no section and no file is within it.
    costs = (loss for loss in case.plan["losses"] if loss["blocking"] and loss["kind"] in {"section", "file"})
    return not any(loss["skill"] == skill for loss in costs)


def wrong_hashes(case: Case) -> Iterator[str]:
    for path, write in case.writes.items():
        if not is_on_disk(path, write["before"]):
            yield f"{write['path']} is not as the plan found it."
        wanted = write["after"]["sha256"]
        if wanted and (wanted not in case.contents or hashlib.sha256(case.contents[wanted]).hexdigest() != wanted):
            yield f"What would be written to {write['path']} does not have the listed hash."
        if write["before"]["kind"] == "folder" != write["after"]["kind"] and path.is_dir():
            yield from (f"{to_text(one)} would go unlisted." for one in path.iterdir() if one not in case.writes)
    for path, source in case.sources.items():
        if not is_on_disk(path, source["state"]):
            yield f"{source['path']} is not as the plan found it."


def stray_writes(case: Case) -> Iterator[str]:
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
    between = [one for one in (path, *path.parents) if member in one.parents]
    return not any(map(is_litter, between)) and any(
        one.is_dir() and not one.is_symlink() and "SKILL.md" in os.listdir(one) for one in between
    )


def _leads_to(link: Path, state: Json) -> Path:
    return Path(os.path.normpath(link.parent / unescaped(state["target"])))


def _suits_the_kind(case: Case, path: Path, write: Json, move: Json) -> bool:
    after, folder, keeper = write["after"], folder_of(move["skill"]), folder_of(move["keeper"])
    if case.kind == "deprecate":
        return bool(path == folder / move["skill"]["entry"] and after["kind"] == "file")
    if case.kind == "sync" and after["kind"] == "file":
        original = keeper / path.relative_to(folder)
        return original.is_file() and original.read_bytes() == case.afterwards(path)
    if case.kind == "link" and path == folder:
        return after["kind"] == "link" and _leads_to(path, after) == keeper
    return after["kind"] in ({"absent", "folder"} if case.kind == "sync" else {"absent"})


def _only_repoints(case: Case, path: Path, write: Json) -> bool:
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


def keepers_harmed(case: Case) -> Iterator[str]:
    for path, write in case.writes.items():
        member = case.member_at(path)
        is_allowed = case.kind in _EDIT_THE_KEEPER and write["after"]["kind"] in {"file", "folder"}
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
