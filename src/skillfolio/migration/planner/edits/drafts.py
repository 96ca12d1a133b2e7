"""Drafts in the workbench: where the owner starts from, and the installing of what they made of it."""

import re
from pathlib import Path

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import to_text
from skillfolio.migration.plan import Handover, PlanMember
from skillfolio.migration.planner.allowed_changes import member
from skillfolio.migration.planner.edits import kinds
from skillfolio.migration.planner.references.in_skills import repointed
from skillfolio.migration.planner.workspace import Workspace
from skillfolio.secrets.detector import secret_spans
from skillfolio.skill.folders import CLUTTER, ENTRY, entry_among
from skillfolio.skill.losses import PageComparison, Renames
from skillfolio.text.decoding import GUESSED, decode
from skillfolio.text.display import counted
from skillfolio.text.purpose import slug
from skillfolio.workbench.files import write_atomically

DRAFTS = "drafts"
MARK = "<!-- skillfolio:"
_PLACEHOLDER = re.compile(r"\[redacted-(\d{1,6})\]")
_EDITORS_LITTER = re.compile(r"\.sw[a-p]$|~$|^\.?#|^\._")


class _Secrets:
    """A draft holds a number for each secret, and the secret is taken from the skill again when it is installed."""

    def __init__(self) -> None:
        self._values: list[str] = []

    def hidden(self, text: str) -> str:
        pieces, done = [], 0
        for start, end in secret_spans(text):
            self._values.append(text[start:end])
            pieces += [text[done:start], f"[redacted-{len(self._values)}]"]
            done = end
        return "".join(pieces) + text[done:]

    def restored(self, text: str) -> str:
        known = {str(number): value for number, value in enumerate(self._values, 1)}
        return _PLACEHOLDER.sub(lambda match: known.get(match[1], match[0]), text)


def install_drafts(work: Workspace, workbench: Path, *, start_missing: bool) -> None:
    """A draft that is not finished is left out of the plan, with the skills that it would replace."""
    keepers = work.keepers or [member(skill) for skill in work.allowed.skills]
    home, finished = workbench / DRAFTS / work.allowed.decision.id, {}
    labels = [slug(keeper.id) for keeper in keepers]
    for at, (keeper, label) in enumerate(zip(keepers, labels, strict=True)):
        if refusal := work.caches.refusal_for_keeper(keeper.folder):
            work.by_hand.append(str(refusal))
            work.notes += ["To keep a plugin's skill as it is, use --kind retire."] * bool(work.moves)
            continue
        path, secrets = home / (f"{label}-{at + 1}" if labels.count(label) > 1 else label) / ENTRY, _Secrets()
        start = _starting_text(work, keeper, secrets)
        if start_missing and not path.exists():
            write_atomically(path, start.encode())
        work.drafts.append(path)
        text = decode(path.read_bytes()).text if path.exists() else start
        if text == start and (earlier := _earlier_draft(path)):
            work.notes.append(f"A draft of {keeper.id} from an earlier decision is still in {to_text(earlier)}.")
        elif text != start and MARK in text:
            work.notes.append(f"{to_text(path)} is not finished: it still has a line that begins with “{MARK}”.")
        elif text != start:
            finished[keeper] = path, secrets.restored(text)
    work.moves = [move for move in work.moves if move.keeper in finished]
    work.redrafted = list(finished)
    if finished and (waiting := len(work.drafts) - len(finished)):
        work.notes.append(
            f"This leaves out {counted(waiting, 'draft')} that you have not finished. "
            "Once it is applied, further changes need a new decision."
        )
    for move in work.moves:
        kinds.retire(work, move)
    for keeper, (path, text) in finished.items():
        _bring_files(work, keeper, path, text)
    planned = work.planned()
    for keeper, (path, text) in finished.items():
        if not text.strip():
            raise SkillfolioError(f"The draft {to_text(path)} is empty.", "Delete it to start again.")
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


def _starting_text(work: Workspace, keeper: PlanMember, secrets: _Secrets) -> str:
    for skill in (keeper, *(move.skill for move in work.moves if move.keeper == keeper)):
        if work.entry_of(skill).encoding == GUESSED:
            cause = f"The SKILL.md of {skill.id} is not Unicode, so a draft could garble its text."
            raise SkillfolioError(cause, "Save it as UTF-8, audit again, and decide again.")
    own = work.entry_of(keeper).text
    pieces = [secrets.hidden(own)]
    pieces += (secrets.hidden(_set_apart(work, move)) for move in work.moves if move.keeper == keeper)
    return "".join(pieces)


def _set_apart(work: Workspace, move: Handover) -> str:
    entry = work.entry_of(move.skill)
    files = sorted(work.packages[move.skill.folder].files.keys() - work.packages[move.keeper.folder].files.keys())
    remarks = [
        f"Below is what only {move.skill.id} has. Merge what you want to keep, and delete these comments.",
        f"Its description: {' '.join(entry.frontmatter.values.get('description', '').split())}",
        *[f"Its files come along if the draft names them: {', '.join(map(to_text, files))}"] * bool(files),
    ]
    renames, lines = Renames({move.skill.name: move.keeper.name}), entry.lines
    losses = PageComparison(entry.sections, work.entry_of(move.keeper).sections, renames, explain=True).losses()
    own = (loss.section for loss in losses if set(loss.changes.values()) - {"moved"})
    numbers = (number for section in own for number in sorted(filter(None, [section.heading, *section.text])))
    text = "\n".join(lines[number - 1] for number in numbers).strip("\n")
    comments = "\n".join(f"{MARK} {remark.replace('-->', '->')} -->" for remark in remarks)
    return f"\n\n{comments}\n\n{text}\n\n{MARK} End of {move.skill.id}. -->\n"


def _bring_files(work: Workspace, keeper: PlanMember, draft: Path, text: str) -> None:
    """Those of a merged skill that the draft names, and those that the owner put beside the draft."""
    present = work.packages[keeper.folder].files
    for move in (move for move in work.moves if move.keeper == keeper):
        for name, file in work.packages[move.skill.folder].files.items():
            if name not in present and name != move.skill.entry and name in text:
                work.copy(move.skill.folder / name, keeper.folder / name, file.data)
    for path in sorted(draft.parent.rglob("*")):
        within = path.relative_to(draft.parent)
        is_litter = _EDITORS_LITTER.search(path.name) or not CLUTTER.isdisjoint(within.parts)
        if path.is_file() and not is_litter and not entry_among([path.name]):
            work.draft.write(keeper.folder / within, path.read_bytes(), path.stat().st_mode & 0o777)
