"""Files that a checkout or a merge left unfinished."""

from collections.abc import Iterator

from skillfolio.checks.rule import Hit, Severity
from skillfolio.checks.static.rules import STATIC, Checked
from skillfolio.skill.checkout import CONFLICT_MARKERS, LFS_POINTER, LINK_AS_TEXT
from skillfolio.skill.place import Place

_CONFLICT = "<<<<<<< HEAD\nExport it as CSV.\n=======\nExport it as JSON.\n>>>>>>> json\n"
_PAGE = "references/columns.md"


def _hits(checked: Checked, code: str) -> Iterator[Hit]:
    for name, fault in checked.skill.checkout_faults.items():
        if fault.code == code:
            yield Hit(Place(name, fault.line), fault.cause, fault.fix)


@STATIC.rule("conflict_markers", "structure", Severity.ERROR, bad=_CONFLICT, good=f"```\n{_CONFLICT}```\n")
def conflict_markers(checked: Checked) -> Iterator[Hit]:
    """A file holds the markers of a merge conflict.

    Why: the agent reads both sides as instructions, and a script does not run.
    Limits: said once for a file, at its first marker. Markers in a code fence, a test or an example pass.
    """
    return _hits(checked, CONFLICT_MARKERS)


@STATIC.rule(
    "lfs_pointer",
    "structure",
    Severity.ERROR,
    bad={_PAGE: f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 11\n"},
    good={_PAGE: "Date, sum.\n"},
)
def lfs_pointer(checked: Checked) -> Iterator[Hit]:
    """A file is a Git LFS pointer, whose content was never fetched.

    Why: the agent gets three lines about a hash in place of the page, script or picture.
    """
    return _hits(checked, LFS_POINTER)


@STATIC.rule(
    "link_as_text", "structure", Severity.ERROR, bad={_PAGE: "../../shared/columns.md"}, good={_PAGE: "Date, sum.\n"}
)
def link_as_text(checked: Checked) -> Iterator[Hit]:
    """A symbolic link was checked out as a text file that holds its target, as git does by default on Windows.

    Why: the agent reads a path in place of the file, and finds nothing under a linked folder.
    Limits: the target must exist or start with ../, and have the file's own suffix.
    """
    return _hits(checked, LINK_AS_TEXT)
