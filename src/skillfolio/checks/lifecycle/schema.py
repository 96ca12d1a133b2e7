"""The frontmatter fields of the lifecycle contract, and the forms of their values."""

import re
from datetime import date

STATES = ("draft", "active", "deprecated", "retired")
TRANSITIONS = {"draft": ("active",), "active": ("deprecated",), "deprecated": ("active", "retired")}

REQUIRED = ("name", "description", "lifecycle_state", "owner", "last_reviewed")
CAPABILITY = ("compatibility", "invocation", "gz_command")
TRANSITION = tuple(f"lifecycle_transition_{part}" for part in ("from", "date", "reason", "evidence"))
DEPRECATION = tuple(f"deprecation_{part}" for part in ("replaced_by", "migration", "communication", "announced_on"))
RETIREMENT = (*DEPRECATION, "retired_on")

MAX_REVIEW_AGE_DAYS = 90
WARN_REVIEW_AGE_DAYS = 75
MAX_BODY_LINES = 300
MAX_DESCRIPTION_CHARACTERS = 1024


def read_date(text: str) -> date | None:
    """Only a real day, written YYYY-MM-DD."""
    try:
        return date.fromisoformat(text) if re.fullmatch(r"[0-9]{4}-[0-9]{2}-[0-9]{2}", text) else None
    except ValueError:
        return None
