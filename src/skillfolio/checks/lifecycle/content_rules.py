"""Rules for the canonical root, each skill's body and its page in the project's manual."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from skillfolio.checks.facts.package.placeholders import scaffold_lines
from skillfolio.checks.lifecycle import schema
from skillfolio.checks.lifecycle.project import CEILINGS, Project
from skillfolio.checks.lifecycle.rules import BODY, DECLARED, FOLDER, ROOT, SOURCE, Audited, entry, skill
from skillfolio.checks.rule import Hit, Severity
from skillfolio.skill.files import read_text_file
from skillfolio.skill.names import is_kebab
from skillfolio.skill.place import Place
from skillfolio.text.decoding import decode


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
def folder_not_kebab(audited: Audited) -> Iterator[Hit]:
    """A skill's folder is not named in lower-case letters and digits joined by single hyphens.

    Why: the folder's name is the skill's name, and agents refuse other forms.
    """
    if not is_kebab(audited.member.name):
        yield audited.hit(
            "The folder's name is not kebab-case.", "Rename it and its mirrors.", at=audited.member.folder
        )


@FOLDER.rule(
    "SKA-CANONICAL-SKILL-FILE-MISSING", "structure", Severity.ERROR, bad={f"{SOURCE}/README.md": BODY}, good=skill()
)
def file_missing(audited: Audited) -> Iterator[Hit]:
    """A folder of the canonical root has no SKILL.md.

    Why: no agent loads it, and none of its fields can be checked.
    Limits: only folders directly in the root are skills, so a folder of categories is reported too.
    """
    if not audited.member.has_file:
        misnamed = audited.member.entry_name
        fix = f"Rename {misnamed}." if misnamed else "Add one, or move the folder out of the root."
        yield audited.hit("The folder has no SKILL.md.", fix, at=audited.member.folder)


@FOLDER.rule(
    "SKA-CANONICAL-FRONTMATTER-MISSING", "structure", Severity.ERROR, bad={f"{SOURCE}/SKILL.md": BODY}, good=skill()
)
def frontmatter_missing(audited: Audited) -> Iterator[Hit]:
    """The frontmatter is absent, unclosed or empty, or the file cannot be read.

    Why: every lifecycle fact is declared there.
    Limits: the skill's fields and body are not checked until this is mended.
    """
    if audited.member.has_file and audited.member.frontmatter_fault and not audited.member.checkout_fault:
        yield audited.hit(audited.member.frontmatter_fault, "It must open with its fields, between two lines of ---.")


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


@DECLARED.rule("SKA-BODY-OVERSIZED", "body", Severity.ERROR, bad=skill(BODY * 301), good=skill())
def oversized(audited: Audited) -> Iterator[Hit]:
    """The body is over 300 lines.

    Why: all of it enters the agent's context each time that the skill is used.
    Limits: retired skills are exempt. The few on the packaged list only warn, up to their own ceilings.
    """
    body, limit = audited.member.skill.body, schema.MAX_BODY_LINES
    # One empty line at the very end is not counted, so that the figure equals py-gzkit's.
    lines = len(body) - (body[-1:] == [""])
    if lines > limit and audited.member.state != "retired":
        ceiling = CEILINGS.get(audited.member.value("name"), limit)
        listed_at = f" (this skill is listed with a ceiling of {ceiling})" if ceiling > limit else ""
        yield audited.hit(
            f"The body has {lines} lines, and the limit is {limit}{listed_at}.",
            "Move reference material to files beside it.",
            severity=Severity.WARNING if lines <= ceiling else None,
        )


@DECLARED.rule(
    "SKA-BODY-UNFINISHED",
    "body",
    Severity.ERROR,
    bad=skill(f"{BODY}2.\n3. TODO: say what to report\n"),
    good=skill(f"{BODY}2. Report each TODO comment.\n"),
)
def unfinished(audited: Audited) -> Iterator[Hit]:
    """A line is an empty numbered step or a template's bare label, or opens with TODO, TBD or FIXME.

    Why: the agent reaches that step and makes something up.
    Limits: it goes by form alone. Fences and block quotes are skipped, a draft only warns, retired skills are exempt.
    """
    if audited.member.state != "retired" and (lines := scaffold_lines(audited.member.skill)):
        yield audited.hit(
            f"The body is unfinished at line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}.",
            "Write what belongs there, or fence it if it is an example.",
            severity=Severity.WARNING if audited.member.state == "draft" else None,
        )


_INDEX = "docs/user/skills/index.md"
_PAGE = "docs/user/skills/demo.md"
_DOCUMENTED = skill() | {_INDEX: "- [demo](demo.md)\n", _PAGE: "# /demo\n"}


def _page(audited: Audited) -> Path | None:
    """Where its page belongs, if it needs one."""
    index = audited.project.folder / _INDEX
    needed = audited.member.state == "active" and os.path.isfile(index)
    return index.with_name(f"{audited.member.folder.name}.md") if needed else None


def _text(path: Path) -> str:
    return decode(read_text_file(path)).text


@DECLARED.rule(
    "SKA-MANPAGE-MISSING", "manpage", Severity.WARNING, bad=skill() | {_INDEX: "# Skills\n"}, good=_DOCUMENTED
)
def page_missing(audited: Audited) -> Iterator[Hit]:
    """An active skill has no page in docs/user/skills.

    Why: people who read the manual do not learn of it.
    Limits: only where that folder has an index.md.
    """
    if (page := _page(audited)) and not os.path.isfile(page):
        yield audited.hit("The skill is active, but has no page.", "Write one, and list it in index.md.", at=page)


@DECLARED.rule(
    "SKA-MANPAGE-HEADING", "manpage", Severity.WARNING, bad=_DOCUMENTED | {_PAGE: "# Counting\n"}, good=_DOCUMENTED
)
def page_heading(audited: Audited) -> Iterator[Hit]:
    """A skill's page does not open with its name as a top-level heading.

    Why: such a page was often copied from another skill's, or missed a rename.
    Limits: a slash may come before the name, and more words after it.
    """
    heading = rf"\s*# /?{re.escape(audited.member.name)}(?![\w-])"
    if (page := _page(audited)) and os.path.isfile(page) and not re.match(heading, _text(page)):
        yield audited.hit(
            "The page does not open with the skill's name.", f"Begin with `# /{audited.member.name}`.", at=page
        )


@DECLARED.rule(
    "SKA-MANPAGE-INDEX-MISSING", "manpage", Severity.WARNING, bad=_DOCUMENTED | {_INDEX: "# Skills\n"}, good=_DOCUMENTED
)
def page_not_listed(audited: Audited) -> Iterator[Hit]:
    """The manual's index never mentions the file of a skill's page.

    Why: nothing leads a reader to the page.
    """
    index, name = audited.project.folder / _INDEX, f"{audited.member.name}.md"
    if (
        (page := _page(audited))
        and os.path.isfile(page)
        and not re.search(rf"(?<![\w-]){re.escape(name)}", _text(index))
    ):
        yield audited.hit(f"The index does not mention {name}.", "Add a link to it.", at=index)
