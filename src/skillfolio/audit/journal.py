"""The journal of a run: who brought which artifact into which state."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from skillfolio.contracts.run import ACTORS, JournalEntry, State
from skillfolio.workbench.files import make_private_folder, open_privately

FILE = "journal.jsonl"


class Journal:
    def __init__(self, run_folder: Path) -> None:
        self.run_id = run_folder.name
        self.path = run_folder / FILE

    def reached(self, stage: str, state: State, **facts: Any) -> None:
        if state is State.DECIDED:
            raise ValueError("Only the owner decides; a run cannot.")
        self._append(stage=stage, event=state, actor=ACTORS[state], **facts)

    def note(self, stage: str, event: str, **facts: Any) -> None:
        self._append(stage=stage, event=event, actor="orchestrator", **facts)

    def _append(self, **facts: Any) -> None:
        entry = JournalEntry(at=datetime.now(UTC).isoformat(timespec="milliseconds"), **facts)
        make_private_folder(self.path.parent)
        with open(self.path, "a", encoding="utf-8", opener=open_privately) as file:
            file.write(entry.model_dump_json(exclude_defaults=True) + "\n")
