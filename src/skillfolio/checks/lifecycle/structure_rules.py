"""The canonical root, and whether each folder in it is a skill."""

from collections.abc import Iterator

from skillfolio.checks.lifecycle.examples import BODY, SOURCE, entry, skill
from skillfolio.checks.lifecycle.project import Project
from skillfolio.checks.lifecycle.rules import FOLDER, ROOT, Audited
from skillfolio.checks.rule import Hit, Severity
from skillfolio.skill.names import is_kebab
from skillfolio.skill.place import Place


@ROOT.rule("SKA-CANONICAL-ROOT-EMPTY", "structure", Severity.ERROR, bad={"skills/demo/SKILL.md": entry()}, good=skill())
def root_empty(project: Project) -> Iterator[Hit]:
    """The canonical root is absent, or holds no folder.

    Why: an audit that looked at nothing must not pass.
    """
    if not project.members:
        state = "holds no skill" if project.canonical.is_dir() else "is not there"
        fix = "If the skills are kept elsewhere, name that folder with --canonical."
        yield Hit(Place(project.shown(project.canonical)), f"The canonical root {state}.", fix)


@FOLDER.rule(
    "SKA-CANONICAL-DIR-NOT-KEBAB",
    "structure",
    Severity.ERROR,
    bad={f"{SOURCE}_2/SKILL.md": entry(name="demo_2")},
    good=skill(),
)
def folder_not_kebab(one: Audited) -> Iterator[Hit]:
    """A skill's folder is not named in lower-case letters and digits joined by single hyphens.

    Why: the folder's name is the skill's name, and agents refuse other forms.
    """
    if not is_kebab(one.member.name):
        yield one.hit("The folder's name is not kebab-case.", "Rename it and its mirrors.", at=one.member.folder)


@FOLDER.rule(
    "SKA-CANONICAL-SKILL-FILE-MISSING", "structure", Severity.ERROR, bad={f"{SOURCE}/README.md": BODY}, good=skill()
)
def file_missing(one: Audited) -> Iterator[Hit]:
    """A folder of the canonical root has no SKILL.md.

    Why: no agent loads it, and none of its fields can be checked.
    Limits: only folders directly in the root are skills, so a folder of categories is reported too.
    """
    if not one.member.has_file:
        misnamed = one.member.entry_name
        fix = f"Rename {misnamed}." if misnamed else "Add one, or move the folder out of the root."
        yield one.hit("The folder has no SKILL.md.", fix, at=one.member.folder)


@FOLDER.rule(
    "SKA-CANONICAL-FRONTMATTER-MISSING", "structure", Severity.ERROR, bad={f"{SOURCE}/SKILL.md": BODY}, good=skill()
)
def frontmatter_missing(one: Audited) -> Iterator[Hit]:
    """The frontmatter is absent, unclosed or empty, or the file cannot be read.

    Why: every lifecycle fact is declared there.
    Limits: the skill's fields and body are not checked until this is mended.
    """
    if one.member.has_file and one.member.frontmatter_fault and not one.member.checkout_fault:
        yield one.hit(one.member.frontmatter_fault, "It must open with its fields, between two lines of ---.")


@FOLDER.rule(
    "SKA-CANONICAL-CHECKOUT-BROKEN",
    "structure",
    Severity.ERROR,
    bad={f"{SOURCE}/SKILL.md": "../../shared/demo/SKILL.md"},
    good=skill(),
)
def checkout_broken(audited: Audited) -> Iterator[Hit]:
    """SKILL.md is a Git LFS pointer or a link that was checked out as text, or holds conflict markers.

    Why: it is not the text that its authors meant, and a mirror would inherit the fault.
    Limits: its mirrors are not compared until this is mended. `skillfolio check` covers the skill's other files.
    """
    if fault := audited.member.checkout_fault:
        yield audited.hit(
            fault.cause if fault.is_placeholder else f"{fault.cause[:-1]}, from line {fault.line}.", fault.fix
        )
