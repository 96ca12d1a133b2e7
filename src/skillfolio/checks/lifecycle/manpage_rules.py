"""Each active skill's page in the project's manual, where the project keeps one."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from skillfolio.checks.lifecycle.examples import skill
from skillfolio.checks.lifecycle.rules import DECLARED, Audited
from skillfolio.checks.rule import Hit, Severity
from skillfolio.contracts.decoding import decode
from skillfolio.skill.files import read_text_file

_INDEX = "docs/user/skills/index.md"
_PAGE = "docs/user/skills/demo.md"
_DOCUMENTED = skill() | {_INDEX: "- [demo](demo.md)\n", _PAGE: "# /demo\n"}


def _page(one: Audited) -> Path | None:
    """Where its page belongs, if it needs one."""
    index = one.project.folder / _INDEX
    needed = one.member.state == "active" and os.path.isfile(index)
    return index.with_name(f"{one.member.folder.name}.md") if needed else None


def _text(path: Path) -> str:
    return decode(read_text_file(path)).text


@DECLARED.rule(
    "SKA-MANPAGE-MISSING", "manpage", Severity.WARNING, bad=skill() | {_INDEX: "# Skills\n"}, good=_DOCUMENTED
)
def page_missing(one: Audited) -> Iterator[Hit]:
    """An active skill has no page in docs/user/skills.

    Why: people who read the manual do not learn of it.
    Limits: only where that folder has an index.md.
    """
    if (page := _page(one)) and not os.path.isfile(page):
        yield one.hit("The skill is active, but has no page.", "Write one, and list it in index.md.", at=page)


@DECLARED.rule(
    "SKA-MANPAGE-HEADING", "manpage", Severity.WARNING, bad=_DOCUMENTED | {_PAGE: "# Counting\n"}, good=_DOCUMENTED
)
def page_heading(one: Audited) -> Iterator[Hit]:
    """A skill's page does not open with its name as a top-level heading.

    Why: such a page was often copied from another skill's, or missed a rename.
    Limits: a slash may come before the name, and more words after it.
    """
    heading = rf"\s*# /?{re.escape(one.member.name)}(?![\w-])"
    if (page := _page(one)) and os.path.isfile(page) and not re.match(heading, _text(page)):
        yield one.hit("The page does not open with the skill's name.", f"Begin with `# /{one.member.name}`.", at=page)


@DECLARED.rule(
    "SKA-MANPAGE-INDEX-MISSING", "manpage", Severity.WARNING, bad=_DOCUMENTED | {_INDEX: "# Skills\n"}, good=_DOCUMENTED
)
def page_not_listed(one: Audited) -> Iterator[Hit]:
    """The manual's index never mentions the file of a skill's page.

    Why: nothing leads a reader to the page.
    """
    index, name = one.project.folder / _INDEX, f"{one.member.name}.md"
    if (page := _page(one)) and os.path.isfile(page) and not re.search(rf"(?<![\w-]){re.escape(name)}", _text(index)):
        yield one.hit(f"The index does not mention {name}.", "Add a link to it.", at=index)
