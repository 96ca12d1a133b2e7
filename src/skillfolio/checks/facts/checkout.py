"""The files of a skill that a checkout or a merge left unfinished."""

from skillfolio.checks.fact import fact
from skillfolio.checks.skill import Skill
from skillfolio.skill.checkout import CheckoutFault, find_fault


@fact
def checkout_faults(skill: Skill) -> dict[str, CheckoutFault]:
    """Return the faults by file name."""
    return {name: fault for name, file in skill.texts.items() if (fault := find_fault(skill.folder, name, file.text))}


def header_fault(skill: Skill) -> CheckoutFault | None:
    """Return the fault that keeps the frontmatter from being read."""
    fault = checkout_faults(skill).get(skill.entry_name)
    return fault if fault and fault.hides_fields else None
