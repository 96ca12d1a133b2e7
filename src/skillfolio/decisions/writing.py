"""The one place where a record is created. Only the owner's commands may import it."""

import os
import re
from pathlib import Path

import yaml

from skillfolio.contracts.decisions import Record, StoredRecord
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import to_text
from skillfolio.contracts.skill_ids import place_of
from skillfolio.workbench.files import write_atomically

# A member or a pair takes one line.
_COMPACT = ("members", "belongs_to", "relations", "bystanders", "accepted_losses")
_NEVER_FOLD = 1_000_000


def new_id() -> str:
    """Random, since two teammates on two branches cannot count together."""
    return f"d-{os.urandom(5).hex()}"


def _text(record: Record) -> str:
    fields = record.model_dump(mode="json", exclude_defaults=True, exclude={"rationale"})
    fields |= {key: getattr(record, key) for key in ("date", "until") if key in fields}
    parts = [{key: value} for key, value in fields.items()]
    frontmatter = "".join(
        yaml.safe_dump(
            part,
            sort_keys=False,
            allow_unicode=True,
            width=_NEVER_FOLD,
            default_flow_style=None if part.keys() & _COMPACT else False,
        )
        for part in parts
    )
    return f"---\n{frontmatter}---\n\n{record.rationale}\n"


def file_record(record: Record, folder: Path) -> StoredRecord:
    """Always a new file, which is on the disk whole when this returns."""
    subject = place_of(record.keeper or record.keeper_pack or min(record.source_hashes)).rpartition("/")[2]
    words = "-".join(re.findall(r"[a-z0-9]+", subject.lower()))[:40].rstrip("-")
    path = folder / f"{'-'.join(filter(None, [record.id, words]))}.md"
    try:
        write_atomically(path, _text(record).encode(errors="backslashreplace"), durable=True)
    except OSError as error:
        remedy = "Make it a folder that you can write in, or set another `decisions_dir`."
        raise SkillfolioError(f"The decision could not be saved in {folder} ({error.strerror}).", remedy) from None
    return StoredRecord(record, to_text(path))
