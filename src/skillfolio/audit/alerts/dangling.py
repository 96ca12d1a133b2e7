"""Skills that still name a skill which was removed or renamed."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from skillfolio.audit.alerts.evidence import Detected, cause_at
from skillfolio.audit.history.changes import Changes
from skillfolio.audit.history.contents import content_of, on_disk
from skillfolio.contracts.alerts import Alert, AlertKind, Cause
from skillfolio.contracts.inventory import Manifest, SkillRecord
from skillfolio.skill.naming import Sureness, is_plain_word, namings_in
from skillfolio.skill.text_file import TextFile, is_followed_or_run
from skillfolio.workbench.workbench import Workbench

# A record of the past may name what is gone.
_HISTORY_FILE = re.compile(r"(?i)(?:^|/)(?:change|history|release|migrat)[^/]*$|(?:^|/)(?:evals?|tests?|fixtures)/")
_OF_THE_PAST = re.compile(
    r"(?i)\b(?:formerly|previously|former|renamed|replaces|supersedes|retired|absorbed|merged from)\b"
)


class _GoneName(NamedTuple):
    is_plain_word: bool
    is_folder: bool = True
    stays_in_pack: bool = True


def _answering(manifest: Manifest) -> dict[str, list[SkillRecord]]:
    """A skill is called by its `name` in some agents, and by its folder's in others."""
    found = defaultdict(list)
    for skill in manifest.skills:
        for name in {skill.name, skill.folder}:
            found[name].append(skill)
    return found


def dangling_names(changes: Changes, workbench: Workbench) -> Iterator[Detected]:
    answering, gone = _answering(changes.manifest), defaultdict(list)
    for was, now, _ in changes.skills:
        if was:
            for name in {was.name, was.folder} - ({now.name, now.folder} if now else set()):
                gone[name].append((was, now))
    if not gone:
        return
    names = {
        name: _GoneName(is_plain_word(name, _entry_text(owners[0][0], workbench))) for name, owners in gone.items()
    }
    for skill in changes.manifest.skills:
        earlier = changes.predecessors.get(skill.id, skill)
        sought = {
            name: names[name]
            for name, owners in gone.items()
            if any(was.is_loaded_with(earlier) and was is not earlier for was, _ in owners)
            and not any(map(skill.is_loaded_with, answering.get(name, ())))
        }
        causes = []
        for name, file, line in _namings(skill, sought):
            was, now = gone[name][0]
            text = f"{name}, which is now {now.name if name == was.name else now.folder}" if now else name
            causes.append(cause_at(name, text, file, line)._replace(other="" if now else was.id))
        if causes:
            yield Detected(AlertKind.DANGLING, skill, causes)


def still_dangling(alert: Alert, now: SkillRecord, manifest: Manifest) -> list[Cause]:
    answering = _answering(manifest)
    causes = {cause.key: cause for cause in alert.causes if not any(map(now.is_loaded_with, answering[cause.key]))}
    found = _namings(now, {name: _GoneName(is_plain_word(name, "")) for name in causes})
    return [
        cause_at(name, causes[name].text, file, line)._replace(other=causes[name].other) for name, file, line in found
    ]


def _entry_text(skill: SkillRecord, workbench: Workbench) -> str:
    contents = (content_of(skill, file, workbench) for file in skill.files if file.path == skill.entry)
    return "".join(TextFile(skill.entry, content.data).text for content in contents if content)


def _namings(skill: SkillRecord, names: Mapping[str, _GoneName]) -> Iterable[tuple[str, TextFile, int]]:
    """Return the first place of each name, looking in SKILL.md first."""
    found: dict[str, tuple[str, TextFile, int]] = {}
    for record in sorted(skill.files, key=lambda record: record.path != skill.entry) if names else ():
        is_read = is_followed_or_run(record.path) and not _HISTORY_FILE.search(record.path)
        data = (on_disk(skill.path, record) if is_read else None) or b""
        if present := {name: gone for name, gone in names.items() if name not in found and name.encode() in data}:
            file = TextFile(record.path, data)
            for line, name in sorted(_places(file, present)):
                if not _OF_THE_PAST.search(file.lines[line - 1]):
                    found.setdefault(name, (name, file, line))
    return found.values()


def _places(file: TextFile, names: Mapping[str, _GoneName]) -> Iterator[tuple[int, str]]:
    for line, uses in namings_in(file, names).items():
        for use in uses:
            # An ordinary word after a slash may as well be a URL's path.
            is_clear = not names[use.name].is_plain_word or ":" in use.name
            if use.sureness is Sureness.CERTAIN or (use.sureness is Sureness.LIKELY and is_clear):
                yield line, use.name
    for name in names:
        path = rf"(?<![\w-])(?:\.\./{re.escape(name)}/|{re.escape(name)}/SKILL\.md)"
        for match in re.finditer(path, file.text):
            line = file.line_at(match.start())
            if "://" not in file.text[file.offset_of(line) : match.start()].rpartition(" ")[2]:
                yield line, name
