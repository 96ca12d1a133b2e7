"""Drafts in the workbench: where the owner starts from, and the installing of what they made of it."""

import re
from pathlib import Path

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import to_text
from skillfolio.migration.plan import Handover, PlanMember
from skillfolio.migration.planner.allowed_changes import member
from skillfolio.migration.planner.edits import kinds
from skillfolio.migration.planner.edits.draft_record import drafts_folder, read_record
from skillfolio.migration.planner.edits.merging import merged
from skillfolio.migration.planner.placeholders import Placeholders
from skillfolio.migration.planner.references.in_skills import repointed
from skillfolio.migration.planner.workspace import DraftFile, Workspace
from skillfolio.skill.folders import CLUTTER, ENTRY, entry_among
from skillfolio.text.decoding import GUESSED, decode
from skillfolio.text.display import counted
from skillfolio.text.purpose import slug
from skillfolio.workbench.files import write_atomically

MARK = "<!-- skillfolio:"
_EDITORS_LITTER = re.compile(r"\.sw[a-p]$|~$|^\.?#|^\._")


def install_drafts(work: Workspace, workbench: Path, *, start_missing: bool) -> None:
    """A draft that is not finished is left out of the plan, with the skills that it would replace."""
    keepers = work.keepers or [member(skill) for skill in work.allowed.skills]
    home, finished = drafts_folder(workbench, work.allowed.decision.id), {}
    work.draft_record = read_record(home)
    labels = [slug(keeper.id) for keeper in keepers]
    for at, (keeper, label) in enumerate(zip(keepers, labels, strict=True)):
        if refusal := work.caches.refusal_for_keeper(keeper.folder):
            work.by_hand.append(str(refusal))
            work.notes += ["To keep a plugin's skill as it is, use --kind retire."] * bool(work.moves)
            continue
        path = home / (f"{label}-{at + 1}" if labels.count(label) > 1 else label) / ENTRY
        secrets = Placeholders(work.entry_of(skill).text for skill in (keeper, *map(member, work.allowed.skills)))
        start = secrets.hidden(_starting_text(work, keeper))
        if start_missing and not path.exists():
            write_atomically(path, start.encode())
        work.drafts.append(draft := DraftFile(keeper, path, start, secrets))
        text = decode(path.read_bytes()).text if path.exists() else start
        if text == start and (earlier := _earlier_draft(path)):
            work.notes.append(f"A draft of {keeper.id} from an earlier decision is still in {to_text(earlier)}.")
        elif text != start and MARK in text:
            work.notes.append(f"{to_text(path)} is not finished: it still has a line that begins with “{MARK}”.")
        elif text != start:
            finished[keeper] = draft, secrets.restored(text)
    work.moves = [move for move in work.moves if move.keeper in finished]
    work.redrafted = list(finished)
    if finished and (waiting := len(work.drafts) - len(finished)):
        work.notes.append(
            f"This leaves out {counted(waiting, 'draft')} that you have not finished. "
            "Once it is applied, further changes need a new decision."
        )
    for move in work.moves:
        kinds.retire(work, move)
    for draft, text in finished.values():
        _bring_files(work, draft, text)
    planned = work.planned()
    for keeper, (draft, text) in finished.items():
        if not text.strip():
            raise SkillfolioError(f"The draft {to_text(draft.path)} is empty.", "Delete it to start again.")
        old = work.entry_of(keeper).data
        data = (text.replace("\n", "\r\n") if b"\r" in old else text).encode()
        work.draft.write(keeper.folder / keeper.entry, repointed(work, planned, keeper, data), replacing=old)


def _earlier_draft(path: Path) -> Path | None:
    """Any edit to a skill calls for a new decision, and so a new draft. The work on the old one is not lost."""
    others = (folder / path.parent.name / ENTRY for folder in path.parents[2].glob("*"))
    differing = [
        other for other in others if other.is_file() and path.exists() and other.read_bytes() != path.read_bytes()
    ]
    return max(differing, key=lambda path: path.stat().st_mtime, default=None)


def _starting_text(work: Workspace, keeper: PlanMember) -> str:
    moves = [move for move in work.moves if move.keeper == keeper]
    for skill in (keeper, *(move.skill for move in moves)):
        if work.entry_of(skill).encoding == GUESSED:
            cause = f"The SKILL.md of {skill.id} is not Unicode, so a draft could garble its text."
            raise SkillfolioError(cause, "Save it as UTF-8, audit again, and decide again.")
    entry = work.entry_of(keeper)
    for move in moves:
        entry = merged(entry, work.entry_of(move.skill), move)
    return entry.text + "".join(_remarks(work, move) for move in moves)


def _remarks(work: Workspace, move: Handover) -> str:
    description = work.entry_of(move.skill).frontmatter.values.get("description", "")
    files = work.names_in_keeper(move).values()
    remarks = [
        f"What only {move.skill.id} has is merged in above. Read it, edit it, and delete these comments.",
        f"Its description: {' '.join(description.split())}",
        *[f"Its files come along if the draft names them: {', '.join(map(to_text, files))}"] * bool(files),
    ]
    return "\n" + "".join(f"{MARK} {remark.replace('-->', '->')} -->\n" for remark in remarks)


def _bring_files(work: Workspace, draft: DraftFile, text: str) -> None:
    """Those of a merged skill that the draft names, and those that the owner put beside the draft."""
    keeper, folder = draft.keeper, draft.path.parent
    for path in sorted(folder.rglob("*")):
        within = path.relative_to(folder)
        is_litter = _EDITORS_LITTER.search(path.name) or not CLUTTER.isdisjoint(within.parts)
        if path.is_file() and not is_litter and not entry_among([path.name]):
            data = path.read_bytes()
            if path.suffix == ".md":
                page = draft.secrets.restored(data.decode(errors="surrogateescape"))
                text, data = f"{text}\n{page}", page.encode(errors="surrogateescape")
            work.draft.write(keeper.folder / within, data, path.stat().st_mode & 0o777)
    for move in (move for move in work.moves if move.keeper == keeper):
        for name, new in work.names_in_keeper(move).items():
            if new in text and not (folder / new).exists():
                work.copy(
                    move.skill.folder / name, keeper.folder / new, work.packages[move.skill.folder].files[name].data
                )
