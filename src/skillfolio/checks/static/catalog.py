"""Every rule of the static check. Importing a module of rules is what registers them."""

from typing import Any

from skillfolio.checks.rule import Rule
from skillfolio.checks.static import (  # noqa: F401
    adversarial,
    body,
    checkout,
    description,
    discovery,
    efficiency,
    harm,
    isolation,
    links,
    metadata,
    network,
    portability,
    privilege,
    secrets,
    structure,
    traversal,
    wording,
)
from skillfolio.checks.static.neighbours import NEIGHBOUR_RULES
from skillfolio.checks.static.rules import STATIC as STATIC

# By module, since the order of registration depends on who imported what first.
CHECK: dict[str, Rule[Any]] = {
    rule.code: rule for rule in (*sorted(STATIC, key=lambda rule: rule.detect.__module__), *NEIGHBOUR_RULES)
}
