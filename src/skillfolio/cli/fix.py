"""skillfolio fix"""


def fix() -> None:
    """Repair skills, shown as a diff first."""
