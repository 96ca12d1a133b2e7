"""The scripts that a skill runs, parsed. None is ever run."""

import re
import string

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.script import Script
from skillfolio.checks.facts.syntax import parse
from skillfolio.contracts.limits import in_force, past
from skillfolio.skill.model import Skill
from skillfolio.skill.text_file import TextFile

# Code in these is read or copied by the agent, or belongs to someone else.
_NOT_RUN = re.compile(
    r"(?:references?|assets|docs?|resources)/|(?:.*/)?(?:examples?|samples?|templates?|fixtures|vendor)/"
    r"|.*\.(?:d\.ts|sql|h)$|.*[._-]example\.\w+$",
    re.IGNORECASE,
)
_TEST = re.compile(r"(?:^|/)(?:tests?/|__tests__/|test[_-]|conftest\.py$)|[._-](?:test|spec)\.\w+$")
_MINIFIED_LINE = 5000
_SIGNS = string.punctuation.replace("_", "").encode()


def is_test(name: str) -> bool:
    return bool(_TEST.search(name))


def is_run(name: str) -> bool:
    return not _NOT_RUN.match(name)


@fact
def script_files(skill: Skill) -> tuple[TextFile, ...]:
    """In any language, with their tests. One with a checkout fault is left out, since that is its only fault."""
    faults = skill.checkout_faults
    return tuple(file for name, file in skill.texts.items() if file.is_script and is_run(name) and name not in faults)


@fact
def parsed(skill: Skill) -> dict[str, Script]:
    """By name, with their tests."""
    files = (file for file in script_files(skill) if not _is_minified(file) and file.name not in _past_limit(skill))
    return {file.name: Script(file, tree) for file in files if (tree := parse(file))}


@fact
def _past_limit(skill: Skill) -> frozenset[str]:
    """A tree takes hundreds of bytes for each token. Tests, then the largest files, are the first to be left out."""
    room, left_out = in_force().skill_code_tokens, set()
    for file in sorted(script_files(skill), key=lambda file: (is_test(file.name), len(file.text))):
        if file.language != "other-code" and not _is_minified(file):
            if (tokens := count_tokens(file)) > room:
                left_out.add(file.name)
            else:
                room -= tokens
    return frozenset(left_out)


def count_tokens(file: TextFile) -> int:
    """Count the words and signs of a script."""
    unsigned = file.lowered.translate(None, _SIGNS)
    return len(file.lowered) - len(unsigned) + len(unsigned.split())


def _is_minified(file: TextFile) -> bool:
    return ".min." in file.name or (file.language == "javascript" and max(map(len, file.lines)) > _MINIFIED_LINE)


@fact
def scripts(skill: Skill) -> tuple[Script, ...]:
    """Without their tests."""
    return tuple(script for name, script in parsed(skill).items() if not is_test(name))


@fact
def unparsed(skill: Skill) -> dict[str, str]:
    """By name, why nothing is known of what a script does."""
    found = {
        file.name: "its language is not parsed" if file.language == "other-code" else "it is minified or generated"
        for file in script_files(skill)
        if file.name not in parsed(skill) and not is_test(file.name)
    }
    found |= {name: f"it is {past('skill_code_tokens')}" for name in found if name in _past_limit(skill)}
    return found | {name: why for name, why in skill.unread.items() if is_run(name) and TextFile(name, b"").is_script}
