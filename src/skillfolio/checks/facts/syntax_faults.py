"""Scripts that their interpreter would refuse. They are compiled in memory or read by `bash -n`, and never run."""

import os
import re
import shutil
import sys
import warnings
from typing import NamedTuple

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.script import Script
from skillfolio.checks.facts.scripts import parsed, script_files
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Context, Place
from skillfolio.skill.text_file import TextFile
from skillfolio.workers.programs import run_program

BASH_SECONDS = 10

_NEWER_PYTHON = re.compile(r"\s*(?:type \w+[\[ ]|(?:async def|def|class) \w+\[|lazy )|.*?\b[rR]?[tT][rR]?[\"']")
_BARE_TUPLE = re.compile(r"\s*except\*? [\w.]+, ?(?:\w+\.)*[A-Z][\w., ]*:")
_TEMPLATE = re.compile(r"\{\{ ?[A-Za-z_.]+ ?\}\}|\{% |<%[= ]")
# Valid in recent TypeScript or JavaScript, or in a dialect, and unknown to the grammars.
_NEWER_SCRIPT = re.compile(
    r"\b(?:accessor|using|export type \*|(?:assert|with) ?\{)|import\(|<(?:in|out|const) |\0|^#\w"
)


class Fault(NamedTuple):
    place: Place
    reason: str
    # False where the checker may be at fault, or could not look.
    certain: bool = True


@fact
def syntax_faults(skill: Skill) -> list[Fault]:
    found = []
    for file in script_files(skill):
        check = {"python": _python, "shell": _shell}.get(file.language, _by_grammar)
        if fault := check(file, parsed(skill).get(file.name)):
            line = min(fault.place.line or 1, len(file.lines))
            if _TEMPLATE.search(file.lines[line - 1]):
                fault = _fault(file, line, f"{fault.reason}; it may be a template", certain=False)
            found.append(fault)
    return found


def _fault(file: TextFile, line: int | None, reason: str, *, certain: bool = True) -> Fault:
    return Fault(Place(file.name, line and min(line, len(file.lines)), Context.CODE), reason, certain)


def _python(file: TextFile, script: Script | None) -> Fault | None:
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


def _shell(file: TextFile, _: Script | None) -> Fault | None:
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


def _by_grammar(file: TextFile, script: Script | None) -> Fault | None:
    if script is None or (line := script.tree.error_line) is None:
        return None
    if _NEWER_SCRIPT.search(file.lines[min(line, len(file.lines)) - 1]):
        return _fault(file, line, "it may use syntax that is newer than the parser", certain=False)
    return _fault(file, line, "syntax error")
