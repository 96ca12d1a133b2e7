"""An owner's lines or files that an update has replaced."""

import os
from collections import Counter
from collections.abc import Collection, Sequence
from datetime import UTC, datetime

from rapidfuzz import fuzz, process

from skillfolio.audit.alerts.evidence import Detected, short_hash, shown
from skillfolio.audit.history.edits import Line, VersionLines, possible_bases
from skillfolio.contracts.alerts import Alert, AlertKind, Cause
from skillfolio.contracts.analysis import QUOTE_LENGTH
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.paths import from_text
from skillfolio.secrets.redaction import redact
from skillfolio.text.display import counted
from skillfolio.workbench.history import Version

_MOST_CAUSES = 200
# Without a lock file, this share of an edit must be gone, and not just reworded.
_LOST_SHARE = 0.9
_REWORDED_SCORE = 70
# A line that still begins with this many of its characters was extended or cut.
_START = 40
# Marks the key of a line that the owner had deleted, and that is back.
_DELETED = "-"


def lost_edit(
    was: SkillRecord,
    now: SkillRecord,
    since: str,
    versions: Sequence[Version],
    lines: VersionLines,
    unwanted: Collection[Cause],
) -> Detected | None:
    """`unwanted` are causes of the skill's alerts. Taking those away is a repair, and no loss."""
    bases = possible_bases(was, since, versions)
    is_locked = bool(was.edited_since_install) and (now.edited_since_install is False or now.origin != was.origin)
    if not is_locked and (not bases or was.edited_since_install is False or _is_in_git(was, now)):
        return None
    base = lines.base_of(was, bases, now)
    if base and base.hash == now.hash and not (is_locked and _was_reinstalled(was, now, since)):
        return None
    mine, theirs = lines.of(was), lines.of(now)
    original = lines.of(base) if base else {}
    texts, quotes = {line.text for line in theirs}, {cause.quote for cause in unwanted}
    files = {cause.file for cause in unwanted} - {line.file for line in original} - {was.entry}
    edit = [line for line in mine if line not in original and any(map(str.isalnum, line.text))]
    lost = [line for line in edit if line.text not in texts and line.text not in quotes and line.file not in files]
    back = [line for line in original if line not in mine and line in theirs] if is_locked and not edit else []
    if not (lost or back):
        return None
    if not is_locked and (len(lost) < _LOST_SHARE * len(edit) or not _is_made_from(original, theirs, mine, lost)):
        return None
    texts_by_file = _summaries(lost, now)
    # The first lines of each file come first, so that the limit leaves no file out.
    seen = Counter[str]()
    order = {line: seen.update([line.file]) or seen[line.file] for line in lost}
    causes = [
        Cause(
            _key(line),
            texts_by_file[line.file],
            redact(line.file),
            mine[line],
            line.text[:QUOTE_LENGTH] * bool(mine[line]),
        )
        for line in sorted(lost, key=order.__getitem__)
    ]
    causes += [Cause(_DELETED + _key(line), f"{shown(line.file)} has lines again that were deleted") for line in back]
    return Detected(AlertKind.LOST_EDIT, now, causes[:_MOST_CAUSES])


def _key(line: Line) -> str:
    return short_hash(line.text)


def _summaries(lost: Sequence[Line], now: SkillRecord) -> dict[str, str]:
    present, counts = {file.path for file in now.files}, Counter(line.file for line in lost)
    return {
        line.file: f"{shown(line.file)} lost {counted(counts[line.file], 'line')}, from “{shown(line.text, 80)}”"
        if line.file in present
        else f"{shown(line.file)} is gone"
        for line in reversed(lost)
    }


def _is_in_git(was: SkillRecord, now: SkillRecord) -> bool:
    """Return whether the replaced version was committed. Then its authors changed it, and git still has it."""
    history = was.history
    return bool(history and (history.committed or (now.history and history.blob in now.history.earlier)))


def _was_reinstalled(was: SkillRecord, now: SkillRecord, since: str) -> bool:
    """Tell a second install of the same version from the owner's own undo: it writes the folder and every file."""
    audited = datetime.strptime(since[:22], "%Y%m%dT%H%M%S-%f").replace(tzinfo=UTC).timestamp()
    paths = [now.path, *(os.path.join(now.path, file.path) for file in now.files)]
    try:
        return now.origin != was.origin or all(os.stat(from_text(path)).st_ctime > audited for path in paths)
    except OSError:
        return False


def _is_made_from(
    base: Collection[Line], update: Collection[Line], edited: Collection[Line], lost: Sequence[Line]
) -> bool:
    """Return whether an update builds on the version before the edit, and is no rewrite of the edited one."""
    files, present = {line.file for line in lost}, {line.file for line in update}
    around = [line for line in base if line.file in files and line.file in present]
    replaced = [line for line in around if line not in edited]
    if any(2 * sum(line in update for line in some) < len(some) for some in (around, replaced)):
        return False
    arrived = [line.text for line in update if line not in edited and line not in base]
    return len({*base} ^ {*update}) < len({*edited} ^ {*update}) and not _is_reworded(lost, arrived)


def _is_reworded(lost: Sequence[Line], arrived: Sequence[str]) -> bool:
    sample, starts = lost[:_MOST_CAUSES], {text[:_START] for text in arrived}
    reworded = (
        line.text[:_START] in starts
        or process.extractOne(line.text, arrived, scorer=fuzz.token_sort_ratio, score_cutoff=_REWORDED_SCORE)
        for line in sample
    )
    return 2 * sum(map(bool, reworded)) >= len(sample)


def still_lost(alert: Alert, now: SkillRecord, lines: VersionLines) -> list[Cause]:
    """Return no cause once most of the edit is back, since a merge by hand may reword the rest."""
    present = set(map(_key, lines.of(now)))
    left = [
        cause
        for cause in alert.causes
        if (cause.key.removeprefix(_DELETED) in present) == cause.key.startswith(_DELETED)
    ]
    whole_files = {cause.file for cause in alert.causes if cause.file} - {redact(file.path) for file in now.files}
    return left if 2 * len(left) > len(alert.causes) else [cause for cause in left if cause.file in whole_files]
