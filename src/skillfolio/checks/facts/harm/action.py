"""One harmful thing that a program does."""

from typing import NamedTuple

from skillfolio.checks.facts.harm.programs import Program
from skillfolio.checks.facts.syntax import Node


class Action(NamedTuple):
    program: Program
    node: Node
    # What it does, to follow "The script ...".
    description: str
    # Whether honest skills do this too, so that it is only worth a warning.
    is_doubtful: bool = False
