"""How each mirror departs from the canonical root, as data: the rules word it, and `fix` repairs it."""

import codecs
import os
import re
from collections.abc import Iterator
from enum import StrEnum
from itertools import zip_longest
from pathlib import Path
from typing import NamedTuple

from skillfolio.checks.lifecycle import schema
from skillfolio.checks.lifecycle.project import WHOLE, Asset, Project, ProjectSkill, assets_of, members_of
from skillfolio.contracts.inventory import FileRecord
from skillfolio.skill.checkout import placeholder_at
from skillfolio.skill.folders import ENTRY
from skillfolio.skill.names import is_kebab

_WHEN_DECLARED = {*schema.CAPABILITY, *schema.TRANSITION, *schema.RETIREMENT}
_LINE_END = re.compile(rb"\r\r\n|\r\n|\r|\n")
_ONLY_LINE_ENDINGS = "only in line endings"


class DriftKind(StrEnum):
    DIR_MISSING = "dir-missing"
    DIR_UNEXPECTED = "dir-unexpected"
    DIR_NOT_KEBAB = "dir-not-kebab"
    SKILL_FILE_MISSING = "skill-file-missing"
    FRONTMATTER_MISSING = "frontmatter-missing"
    NAME_MISSING = "name-missing"
    NAME_MISMATCH = "name-mismatch"
    FIELD = "field"
    BODY = "body"
    ASSET_MISSING = "asset-missing"
    ASSET = "asset"
    ASSET_UNEXPECTED = "asset-unexpected"
    RUN_BIT = "run-bit"


class Copy(NamedTuple):
    canonical: Path
    mirror: Path


class Drift(NamedTuple):
    kind: DriftKind
    # Either may not exist. Both are folders for the DIR kinds and for SKILL_FILE_MISSING.
    canonical: Path
    mirror: Path
    # A field's key, the mirror's name, or how the two differ. Not redacted.
    detail: str = ""
    # The files to copy to end it. Empty where copying cannot: the owner has to choose, or the source is at fault.
    copies: tuple[Copy, ...] = ()


def mirror_drift(project: Project) -> list[Drift]:
    """A mirror that is a link to the canonical root, skill or file cannot drift."""
    sources = {name: _Source(member, project) for name, member in project.members.items()}
    found: list[Drift] = []
    for root in project.mirrors:
        if sources and placeholder_at(str(root)):
            found.append(Drift(DriftKind.DIR_MISSING, project.canonical, root, _obstacle(root, "")))
            continue
        mirrored = members_of(root)
        for name in sorted({*sources, *mirrored}):
            source, mirror = sources.get(name), mirrored.get(name)
            if source and mirror and source.member.real == mirror.real:
                continue
            folders = project.canonical / name, root / name
            if mirror and not is_kebab(name):
                found.append(Drift(DriftKind.DIR_NOT_KEBAB, *folders))
            if not source:
                found.append(Drift(DriftKind.DIR_UNEXPECTED, *folders))
            elif not mirror:
                found.append(
                    Drift(DriftKind.DIR_MISSING, *folders, _obstacle(root, name), source.copies_into(root / name))
                )
            elif not source.member.checkout_fault:
                found += source.compare(mirror)
    return found


def _obstacle(root: Path, name: str) -> str:
    """Git checks a link out as a small file where links are switched off."""
    for path, what in ((root, "The mirror root"), (root / name, "That path")):
        if fault := placeholder_at(str(path)):
            return f"{what}{fault.cause.removeprefix('It')}"
        if os.path.lexists(path) and not os.path.isdir(path):
            return f"{what} is a {'link that leads to no folder' if os.path.islink(path) else 'file'}."
    return ""


class _Source:
    """A canonical skill, read once for all its mirrors."""

    def __init__(self, member: ProjectSkill, project: Project) -> None:
        self.member = member
        self._project = project
        self._assets = assets_of(member, project) if member.has_file and project.mirrors else {}

    def copies_into(self, folder: Path) -> tuple[Copy, ...]:
        if not self.member.fields or WHOLE in self._assets or _obstacle(folder.parent, folder.name):
            return ()
        names = [ENTRY, *(name for name, asset in self._assets.items() if asset.record)]
        return tuple(Copy(self.member.folder / name, folder / name) for name in names)

    def compare(self, mirror: ProjectSkill) -> Iterator[Drift]:
        ours = self.member
        if not mirror.has_file:
            yield Drift(
                DriftKind.SKILL_FILE_MISSING, ours.folder, mirror.folder, copies=self.copies_into(mirror.folder)
            )
        elif mirror.frontmatter_fault:
            copies = self.copies_into(mirror.folder)
            yield Drift(DriftKind.FRONTMATTER_MISSING, ours.file, mirror.file, mirror.frontmatter_fault, copies)
        else:
            for kind, detail in _entry_differences(ours, mirror):
                inherited = (
                    kind in {DriftKind.NAME_MISSING, DriftKind.NAME_MISMATCH} and ours.value("name") != ours.name
                )
                copies = (Copy(ours.file, mirror.file),) if ours.fields and not inherited else ()
                yield Drift(kind, ours.file, mirror.file, detail, copies)
            if ours.has_file:
                yield from self._compare_assets(mirror)

    def _compare_assets(self, mirror: ProjectSkill) -> Iterator[Drift]:
        theirs = assets_of(mirror, self._project)
        if refused := self._assets.get(WHOLE) or theirs.get(WHOLE):
            detail = f"perhaps: one of the two was not read ({refused.unread})"
            yield Drift(DriftKind.ASSET, self.member.folder, mirror.folder, detail)
            return
        placeholders = {
            name: fault
            for name, asset in theirs.items()
            if asset.record and asset.record != self._assets.get(name, Asset(asset.path)).record
            if (fault := placeholder_at(str(asset.path)))
        }
        for name, fault in placeholders.items():
            detail = f"because it{fault.cause.removeprefix('It').removesuffix('.')}"
            yield Drift(DriftKind.ASSET, self.member.folder / name, mirror.folder / name, detail)
        behind = tuple(f"{name}/" for name in placeholders)
        for name, asset in self._assets.items():
            if f"{name}/".startswith(behind):
                continue
            paths = Copy(asset.path, mirror.folder / name)
            copies = (paths,) if asset.record else ()
            if name not in theirs:
                yield Drift(DriftKind.ASSET_MISSING, *paths, asset.unread, copies)
            elif difference := _asset_difference(asset, theirs[name]):
                yield Drift(difference[0], *paths, difference[1], copies if theirs[name].record else ())
        for name, asset in theirs.items():
            if name not in self._assets and name not in placeholders:
                yield Drift(DriftKind.ASSET_UNEXPECTED, self.member.folder / name, asset.path)


def _entry_differences(ours: ProjectSkill, mirror: ProjectSkill) -> Iterator[tuple[DriftKind, str]]:
    if not mirror.value("name"):
        yield DriftKind.NAME_MISSING, ""
    elif mirror.value("name") != mirror.name:
        yield DriftKind.NAME_MISMATCH, mirror.value("name")
    if ours.skill.hash == mirror.skill.hash:
        return
    declared = [key for key in ours.fields if key in _WHEN_DECLARED or key.startswith("metadata.")]
    for key in (*schema.REQUIRED, *declared):
        if ours.fields.get(key) != mirror.fields.get(key):
            yield DriftKind.FIELD, key
    if _body_bytes(ours) != _body_bytes(mirror):
        yield DriftKind.BODY, _body_difference(ours, mirror)


def _body_bytes(member: ProjectSkill) -> bytes:
    if ENTRY not in member.skill.texts:
        return b""
    data, encoding, mark = member.skill.entry.data, member.skill.entry.encoding, b""
    if encoding in {"UTF-16", "UTF-32"}:
        # Narrowed so that its lines can be found, and marked so that it equals no narrow file.
        data, mark = data.decode(encoding, "replace").encode(), encoding.encode()
    skipped = member.skill.frontmatter.body_line - 1
    parts = _LINE_END.split(data, maxsplit=skipped) if skipped else [data.removeprefix(codecs.BOM_UTF8)]
    return mark + b"".join(parts[skipped:]).rstrip()


def _body_difference(ours: ProjectSkill, mirror: ProjectSkill) -> str:
    a, b = ("\n".join(member.skill.body).rstrip() for member in (ours, mirror))
    if a == b:
        same_but_for_ends = _LINE_END.split(_body_bytes(ours)) == _LINE_END.split(_body_bytes(mirror))
        return _ONLY_LINE_ENDINGS if same_but_for_ends else "only in its encoding"
    if a.lstrip() == b.lstrip():
        return "only in the blank space at its start"
    pairs = enumerate(zip_longest(a.split("\n"), b.split("\n")), mirror.skill.frontmatter.body_line)
    line = next(number for number, (left, right) in pairs if left != right)
    return f"from line {line}"


def _asset_difference(ours: Asset, theirs: Asset) -> tuple[DriftKind, str] | None:
    if not ours.record or not theirs.record:
        if os.path.realpath(ours.path) == os.path.realpath(theirs.path):
            return None
        return DriftKind.ASSET, f"perhaps: one of the two was not read ({ours.unread or theirs.unread})"
    if ours.record.sha256 != theirs.record.sha256:
        return DriftKind.ASSET, _ONLY_LINE_ENDINGS if _with_lf(ours.record) == _with_lf(theirs.record) else ""
    if ours.record.executable != theirs.record.executable:
        return DriftKind.RUN_BIT, "executable" if ours.record.executable else "not executable"
    return None


def _with_lf(record: FileRecord) -> str:
    return record.lf_sha256 or record.sha256
