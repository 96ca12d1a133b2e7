"""The record that a reviewer wrote a decision's drafts. While it is there, every plan checks them as a model's."""

from pathlib import Path

from pydantic import ValidationError

from skillfolio.contracts.base import Contract
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import to_text
from skillfolio.routing.requests import Request
from skillfolio.workbench.files import write_atomically

DRAFTS = "drafts"
_FILE = "reviewer.json"


class DraftRecord(Contract):
    reviewer: str
    # By the word for each skill: its last answer.
    answers: dict[str, str] = {}
    # Of the drafts as it left them, which tells whether the owner has edited them since.
    sha256: str = ""
    # By skill id: requests that another call wrote, and that the writer never sees.
    requests: dict[str, tuple[str, ...]] = {}

    @property
    def unseen_requests(self) -> list[Request]:
        return [Request(prompt, (skill,)) for skill, prompts in self.requests.items() for prompt in prompts]


def drafts_folder(workbench: Path, decision: str) -> Path:
    return workbench / DRAFTS / decision


def read_record(folder: Path) -> DraftRecord | None:
    try:
        return DraftRecord.model_validate_json((folder / _FILE).read_bytes())
    except FileNotFoundError:
        return None
    except ValidationError:
        remedy = f"Delete {to_text(folder)} to start the drafts again."
        raise SkillfolioError(f"{to_text(folder / _FILE)} is damaged.", remedy) from None


def write_record(folder: Path, record: DraftRecord) -> None:
    write_atomically(folder / _FILE, record.model_dump_json(indent=1).encode(), private=True)
