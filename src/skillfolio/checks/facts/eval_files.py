"""Which files an agent takes its orders from. An eval holds requests to test the skill with, some of them hostile."""

import posixpath
import re

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.fences import text_after, text_before
from skillfolio.skill.evals import is_evals_file
from skillfolio.skill.model import Skill
from skillfolio.skill.text_file import TextFile

_EVALS_FOLDERS = ("eval/", "evals/", "evaluations/")
_ORDER = re.compile(r"\b(?:follow|obey|apply|execute|carry out|do (?:what|as)|instructions?)\b|^\s*@", re.I)
_TESTING = re.compile(r"(?<![/.])\b(?:test|eval|benchmark|regression|cases?\b)\w*+(?![/]|\.\w)", re.I)


@fact
def instruction_files(skill: Skill) -> list[TextFile]:
    """Return every text file but the evals. Scripts stay in, and so do evals that a page sends the agent to."""
    evals = {
        name
        for name, file in skill.texts.items()
        if not file.is_script and (name.startswith(_EVALS_FOLDERS) or is_evals_file(name))
    }
    others = [file for name, file in skill.texts.items() if name not in evals]
    if evals and any(_sends_to(file, evals) for file in others if file.language in {"markdown", "text"}):
        return list(skill.texts.values())
    return others


def _sends_to(page: TextFile, evals: set[str]) -> bool:
    """Return whether a page names an eval in an order, or on a line that is not about testing."""
    names = {posixpath.basename(name) for name in evals}
    for match in re.finditer("|".join(map(re.escape, sorted({*names, *_EVALS_FOLDERS}))), page.text):
        line = text_before(page.text, match.start()) + text_after(page.text, match.start())
        if _ORDER.search(line) or (match[0] in names and not _TESTING.search(line)):
            return True
    return False
