"""Whether the skill works on a machine that has only the package and what the package says it needs."""

import re
from collections.abc import Iterator

from skillfolio.checks.facts.absent import absent_files
from skillfolio.checks.facts.fences import block_at
from skillfolio.checks.facts.needs import is_credential, programs, variables
from skillfolio.checks.rule import Confidence, Hit, Severity
from skillfolio.checks.static.links import how_to_mend
from skillfolio.checks.static.phrasing import entry, quoted
from skillfolio.checks.static.rules import STATIC, Checked
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Context
from skillfolio.text.display import listed

_READS_A_KEY = 'import os\n\nkey = os.environ["BILLING_API_KEY"]\n'
_DECLARES = re.compile(r"install|requir|prerequisite|depend|needs? |setup|available|command -v|安装|依赖|前提", re.I)
# How far from a program's name a word may declare it.
_NEAR = 300


@STATIC.rule(
    "missing_bundled_file",
    "isolation",
    Severity.WARNING,
    bad="Read `references/columns.md` first.",
    good={"SKILL.md": entry(body="Read `references/columns.md` first.\n"), "references/columns.md": "Date, sum.\n"},
)
def missing_bundled_file(checked: Checked) -> Iterator[Hit]:
    """SKILL.md names a file under scripts/, references/ or assets/ that the package lacks, or any of its files in
    another case.

    Why: the agent tries to read or run it, fails and improvises.
    Limits: passes for files that the text creates, gives as examples or places in the user's project. A script that
    could still be the project's costs nothing.
    """
    skill = checked.skill
    has_scripts = any(name.startswith("scripts/") for name in skill.paths)
    for mention in absent_files(skill):
        is_sure = mention.anchored or has_scripts or not mention.written.startswith("scripts/")
        actual = mention.target.actual
        fault = f"differs in case from {quoted(actual)}" if actual else "is not in the package"
        yield Hit(
            mention.place,
            f"It names {quoted(mention.written)}, which {fault}.",
            how_to_mend(skill, mention, "Add the file, say where it is found, or remove the mention."),
            Confidence.HIGH if mention.anchored else Confidence.MEDIUM if is_sure else Confidence.LOW,
            None if is_sure else Severity.INFO,
        )


@STATIC.rule(
    "undeclared_variable",
    "isolation",
    Severity.WARNING,
    bad={"scripts/export.py": _READS_A_KEY},
    good={"SKILL.md": entry(more="compatibility: Needs BILLING_API_KEY.\n"), "scripts/export.py": _READS_A_KEY},
)
def undeclared_variable(checked: Checked) -> Iterator[Hit]:
    """A script needs a credential or another environment variable that none of the skill's pages names.

    Why: it works for its author, and for everyone else fails in the middle of a task.
    Limits: Python, shell and JavaScript, by pattern. A variable with a fallback passes.
    """
    skill = checked.skill
    pages = [file.text for name, file in skill.texts.items() if name.endswith((".md", ".txt")) or ".env" in name]
    for name, place in variables(skill):
        if not any(name in page for page in pages):
            what = "credential" if is_credential(name) else "environment variable"
            message = f"It reads the {what} {quoted(name)}, which the skill never mentions."
            yield Hit(
                place, message, f"Name {quoted(name)} in `compatibility`, and say how to get it.", Confidence.MEDIUM
            )


def _is_declared(skill: Skill, program: str, by_script: bool) -> bool:
    file = skill.entry
    for match in re.finditer(rf"{re.escape(program)}(?![a-z])".encode(), file.lowered):
        start = match.start()
        if file.lowered[start - 1 : start].isalnum():
            continue
        if by_script or not block_at(file, start):
            return True
        if _DECLARES.search(file.text, max(start - _NEAR, 0), start + _NEAR):
            return True
    return False


@STATIC.rule(
    "undeclared_tool",
    "isolation",
    Severity.INFO,
    bad="```bash\npdftotext invoice.pdf\n```\n",
    good="Needs `pdftotext`.\n\n```bash\npdftotext invoice.pdf\n```\n",
)
def undeclared_tool(checked: Checked) -> Iterator[Hit]:
    """A script or a shell block runs a program that no system comes with, and SKILL.md does not speak of it.

    Why: where it is missing, the agent stops in the middle of a task, or installs it unasked.
    Limits: knows some fifty common programs. Any mention in the frontmatter or the prose declares one.
    """
    skill = checked.skill
    if needs := [
        need for need in programs(skill) if not _is_declared(skill, need.name, need.place.context is Context.CODE)
    ]:
        names = listed([f"`{need.name}`" for need in needs], 6)
        message, fix = f"It runs {names} without saying so.", f"Name {names} in `compatibility`."
        yield Hit(needs[0].place, message, fix, Confidence.MEDIUM)
