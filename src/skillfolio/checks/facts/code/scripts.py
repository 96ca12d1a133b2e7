"""The scripts of a skill, parsed, and those that their interpreter would refuse. None is ever run."""

import os
import re
import shutil
import string
import sys
import warnings
from typing import NamedTuple

from skillfolio.checks.facts.code.script import Script
from skillfolio.checks.facts.code.syntax_tree import parse
from skillfolio.checks.rule import fact
from skillfolio.contracts.limits import in_force, past
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Context, Place
from skillfolio.skill.text_file import TextFile
from skillfolio.workers.programs import run_program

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


BASH_SECONDS = 10

_NEWER_PYTHON = re.compile(r"\s*(?:type \w+[\[ ]|(?:async def|def|class) \w+\[|lazy )|.*?\b[rR]?[tT][rR]?[\"']")
_BARE_TUPLE = re.compile(r"\s*except\*? [\w.]+, ?(?:\w+\.)*[A-Z][\w., ]*:")
_TEMPLATE = re.compile(r"\{\{ ?[A-Za-z_.]+ ?\}\}|\{% |<%[= ]")
# Valid in recent TypeScript or JavaScript, or in a dialect, and unknown to the grammars.
_NEWER_SCRIPT = re.compile(
    r"\b(?:accessor|using|export type \*|(?:assert|with) ?\{)|import\(|<(?:in|out|const) |\0|^#\w"
)


class SyntaxFault(NamedTuple):
    place: Place
    reason: str
    # False where the checker may be at fault, or could not look.
    certain: bool = True


@fact
def syntax_faults(skill: Skill) -> list[SyntaxFault]:
    found = []
    for file in script_files(skill):
        check = {"python": _python, "shell": _shell}.get(file.language, _by_grammar)
        if fault := check(file, parsed(skill).get(file.name)):
            line = min(fault.place.line or 1, len(file.lines))
            if _TEMPLATE.search(file.lines[line - 1]):
                fault = _fault(file, line, f"{fault.reason}; it may be a template", certain=False)
            found.append(fault)
    return found


def _fault(file: TextFile, line: int | None, reason: str, *, certain: bool = True) -> SyntaxFault:
    return SyntaxFault(Place(file.name, line and min(line, len(file.lines)), Context.CODE), reason, certain)


def _python(file: TextFile, script: Script | None) -> SyntaxFault | None:
    try:
        with warnings.catch_warnings(action="ignore"):
            compile(file.text, "<script>", "exec", dont_inherit=True)
    except SyntaxError as error:
        line = min(error.lineno or 1, len(file.lines))
        if script and _is_newer_python(script, line, error.msg):
            version = "{}.{}".format(*sys.version_info)
            return _fault(file, line, f"it seems to need a newer Python than {version}", certain=False)
        return _fault(file, line, error.msg)
    except ValueError as error:
        return _fault(file, None, str(error))
    except (RecursionError, MemoryError):
        return _fault(file, None, "it is nested too deep to be compiled here", certain=False)
    return None


def _is_newer_python(script: Script, line: int, message: str) -> bool:
    """The grammar knows newer Pythons, but also Python 2 and bad indentation, so its word alone is not enough."""
    text = script.file.lines[line - 1]
    if _NEWER_PYTHON.match(text) and not text.lstrip().startswith("print "):
        return script.tree.error_line in {None, line} and (
            script.tree.error_line is None or "=" in text or "lazy" in text
        )
    in_f_string = "f-string" in message or re.search(r"\b[rR]?[fF][rR]?[\"'][^{\n]{0,200}\{", text)
    is_newer = _BARE_TUPLE.match(text) or (in_f_string and sys.version_info < (3, 12) and "indent" not in message)
    return script.tree.error_line is None and bool(is_newer)


def _shell(file: TextFile, _: Script | None) -> SyntaxFault | None:
    # A relative entry of PATH could lead into the skill.
    bash = shutil.which("bash", path=os.pathsep.join(filter(os.path.isabs, os.get_exec_path())))
    if bash is None:
        return _fault(file, None, "bash is not installed, so it was not checked", certain=False)
    command = [bash, "--noprofile", "--norc", "-O", "extglob", "-n"]
    done = run_program(command, timeout=BASH_SECONDS, stdin=file.text, env={"LC_ALL": "C"})
    if done.ok:
        return None
    said = re.search(r"line (\d+): (?!warning)(.*)", done.stderr)
    if said is None:
        return _fault(file, None, f"bash {done.fault or 'gave no reason'}", certain=False)
    is_zsh = file.name.endswith(".zsh") or "zsh" in file.lines[0]
    # A quoted token could be part of a secret.
    reason = re.sub(r" `[^']{7,}'", "", said[2]) + "; bash was asked, and it is for zsh" * is_zsh
    return _fault(file, int(said[1]), reason, certain=not is_zsh)


def _by_grammar(file: TextFile, script: Script | None) -> SyntaxFault | None:
    if script is None or (line := script.tree.error_line) is None:
        return None
    if _NEWER_SCRIPT.search(file.lines[min(line, len(file.lines)) - 1]):
        return _fault(file, line, "it may use syntax that is newer than the parser", certain=False)
    return _fault(file, line, "syntax error")
