"""Every lifecycle rule. Importing a module of rules is what registers them."""

from typing import Any

from skillfolio.checks.lifecycle import (  # noqa: F401
    body_rules,
    field_rules,
    manpage_rules,
    mirror_rules,
    review_rules,
    state_rules,
    structure_rules,
)
from skillfolio.checks.lifecycle.rules import DECLARED, FOLDER, PARITY, ROOT
from skillfolio.checks.rule import Rule

__all__ = ["DECLARED", "FOLDER", "LIFECYCLE", "PARITY", "ROOT"]

LIFECYCLE: tuple[Rule[Any], ...] = (*ROOT, *FOLDER, *DECLARED, *PARITY)
