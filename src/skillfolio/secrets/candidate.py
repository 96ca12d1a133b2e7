"""What each search reports: a value that may be a secret, and the evidence for it."""

from enum import Enum, StrEnum, auto
from typing import NamedTuple


class Kind(StrEnum):
    """What gives a secret away, the strongest evidence first."""

    PRIVATE_KEY = "private-key"
    VENDOR_KEY = "vendor-key"
    URL = "url"
    HEADER = "header"
    ASSIGNMENT = "assignment"


class Label(Enum):
    """What the words before a value call it."""

    # The value's own format is the evidence.
    NONE = auto()
    PASSWORD = auto()
    API_KEY = auto()
    TOKEN = auto()
    # A name that identifiers have too, such as `key` or a vendor's name.
    AMBIGUOUS = auto()


class Candidate(NamedTuple):
    start: int
    end: int
    kind: Kind
    label: Label = Label.NONE
    vendor: str = ""
    # In a program, a value without quotes is the name of a variable.
    quoted: bool = True
    # It is masked and never reported: its rule is too broad, or allows this value.
    mask_only: bool = False
