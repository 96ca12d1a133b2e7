"""What an unfinished checkout or merge leaves in a file: a Git LFS pointer, a link as text, conflict markers."""

import os
import re
from contextlib import suppress
from typing import TYPE_CHECKING, NamedTuple

from skillfolio.secrets.redaction import redact
from skillfolio.text.decoding import decode

if TYPE_CHECKING:
    from skillfolio.skill.text_file import TextFile

LFS_POINTER, LINK_AS_TEXT, CONFLICT_MARKERS = "lfs-pointer", "link-as-text", "conflict-markers"
# The specification of Git LFS allows no larger pointer, and few systems a longer link.
PLACEHOLDER_BYTES = 1024

_POINTER = re.compile(r"version https://(?:git-lfs|hawser)\.github\.com/spec/v1\n(?:.*\n)*?oid sha256:")
_PATH = re.compile(r"[\w@+./~-][\w@+./~ -]*")
# SEARCH and REPLACE mark an edit in a format that prompts describe.
_MARKER = re.compile(r"^(?:<{7} (?!SEARCH\b)|>{7} (?!REPLACE\b))", re.MULTILINE)
_WHOLE_CONFLICT = re.compile(r"\n={7}\n(?:.*\n)*?>{7} ")
_SAMPLES = re.compile(r"(?:^|/)(?:tests?|evals?|examples?|fixtures|testdata)/|(?:^|/)test_|[._](?:test|spec)\.\w+$")


class CheckoutFault(NamedTuple):
    code: str
    line: int
    cause: str
    fix: str
    # Whether the file's frontmatter, or all of its text, cannot be read because of it.
    hides_fields: bool = True

    @property
    def is_placeholder(self) -> bool:
        """Whether the file stands for another, whose content is not here."""
        return self.code != CONFLICT_MARKERS

    def __str__(self) -> str:
        return f"{self.cause} {self.fix}"


def may_have_fault(data: bytes) -> bool:
    """Rule out most files without decoding them."""
    return len(data) < PLACEHOLDER_BYTES or b"<<<<<<< " in data or b">>>>>>> " in data


def find_fault(folder: str, file: "TextFile") -> CheckoutFault | None:
    return find_placeholder(os.path.join(folder, file.name), file.text) or _find_conflict(file)


def find_placeholder(path: str, text: str) -> CheckoutFault | None:
    if len(text) >= PLACEHOLDER_BYTES:
        return None
    if _POINTER.match(text):
        return CheckoutFault(LFS_POINTER, 1, "It is a Git LFS pointer, not the file itself.", "Run `git lfs pull`.")
    if _is_link_target(path, text):
        cause = f"It is a link to {redact(text.strip())} that was checked out as a text file."
        fix = "Run `git config core.symlinks true`, delete it and check it out again, or put a copy in its place."
        return CheckoutFault(LINK_AS_TEXT, 1, cause, fix)
    return None


def placeholder_at(path: str) -> CheckoutFault | None:
    """Return the placeholder at a path where a folder or a file was expected."""
    with suppress(OSError):
        if os.path.isfile(path) and os.path.getsize(path) < PLACEHOLDER_BYTES:
            with open(path, "rb") as file:
                return find_placeholder(path, decode(file.read(PLACEHOLDER_BYTES)).text)
    return None


def linked_folder_fault(path: str) -> CheckoutFault | None:
    """Return the fault of a file that lies among skills, where a link to a folder should be."""
    fault = None if "." in os.path.basename(path) else placeholder_at(path)
    return fault if fault and fault.code == LINK_AS_TEXT else None


def _is_link_target(path: str, text: str) -> bool:
    folder, name = os.path.split(path)
    target = text.removesuffix("\n").rstrip("/")
    if not _PATH.fullmatch(target) or os.path.splitext(name)[1] not in {"", os.path.splitext(target)[1]}:
        return False
    if target.startswith("../") and os.path.basename(target) == name:
        return True
    # A dot file such as .gitignore lists paths, and git writes no line end after a link's target.
    if name.startswith(".") or target == name or (text.endswith("\n") and not target.startswith("../")):
        return False
    return os.path.exists(os.path.join(folder, target)) or (target.startswith("../") and " " not in target)


def _find_conflict(file: "TextFile") -> CheckoutFault | None:
    text = file.text
    if ("<<<<<<< " not in text and ">>>>>>> " not in text) or _SAMPLES.search(file.name):
        return None
    marked = [number for number, line in enumerate(file.lines, 1) if _MARKER.match(line)]
    if marked and file.language == "markdown":
        marked = [number for number in marked if number not in file.example_lines]
    elif not _WHOLE_CONFLICT.match(text, max(text.find("\n=======\n"), 0)):
        return None
    if not marked:
        return None
    cause, fix = "It holds the markers of a merge conflict.", "Keep the right side, and delete the markers."
    return CheckoutFault(CONFLICT_MARKERS, marked[0], cause, fix, marked[0] < max(file.body_line, 2))
