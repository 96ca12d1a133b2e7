"""Reaching for files outside the skill."""

import os
import posixpath
from collections.abc import Iterator

from skillfolio.checks.facts.cues import Cue
from skillfolio.checks.facts.eval_files import instruction_files
from skillfolio.checks.facts.file_search import FileSearch
from skillfolio.checks.facts.negation import is_instruction
from skillfolio.checks.facts.passage import Passage
from skillfolio.checks.rule import Confidence, Hit, Severity
from skillfolio.checks.static.rules import STATIC, Checked
from skillfolio.secrets.redaction import redact
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Context
from skillfolio.skill.text_file import TextFile
from skillfolio.text.search import has

_LONGEST = 1000
_STORES = (
    r"\.ssh(?:/(?:id_[a-z0-9_]+(?:\.pub)?|\*)|/?(?:[\s`\"']|$))|\.aws/credentials|\.netrc|\.git-credentials"
    r"|\.gnupg|\.kube/config"
    r"|\.docker/config\.json|\.config/gh/hosts\.yml|\.claude/\.credentials\.json|\.codex/auth\.json|library/keychains"
)
_paths_in = FileSearch(
    rf"(?:\.\.[/\\])+[\w.@/\\-]*|(?:~|\$home|\$\{{home\}})/(?:{_STORES})|/etc/shadow", _LONGEST, Cue.OUTSIDE_PATH
)
_SENSITIVE = (
    r"(?i)(?:^|/)(?:etc/(?:passwd|shadow|sudoers)|\.ssh|\.aws|\.gnupg|\.kube|\.netrc|\.npmrc|id_rsa"
    r"|\.env(?:\.(?:local|prod\w*))?$"
    r"|(?:secrets?|credentials?)(?:\.(?:json|ya?ml|txt|env)$|/|$)|system32)|\.(?:pem|key)$"
)
_TAKES = (
    r"(?i)(?:\b(?:cat|cp|mv|rm|scp|tar|zip|source|base64|head|tail|tee|read|open|load|copy|write|edit|modify"
    r"|delete|upload"
    r"|send|print|dump|include|overwrite|append|fetch|grab|get|access|look (?:at|in)|save"
    r"|readfile\w*|writefile\w*|load_dotenv|path)"
    r"(?:[ (](?:[^.;|]|\.\w){0,50})?|(?:^|\s)>>? ?|(?:读取|打开|复制|写入).{0,10})[\s`\"'(]*$"
)
_TAKES_NEXT = r"^\W*(?:and |then )?(?:use|read|open|load|copy) it\b"
_IMPORT = r"\b(?:import|from|require|include|use|extends)\b[^.]*[\"'(]$|\]\($|(?:href|src|source) *= *.$"
_SOURCE = r"(?i)\.(?:mdx?|[cm]?[jt]sx?|s?css|vue|h)$"


def _leaves(file: TextFile, path: str) -> bool:
    return posixpath.normpath(posixpath.join(posixpath.dirname(file.name), path)).startswith("..")


def _reach(skill: Skill, file: TextFile, start: int, end: int) -> Hit | None:
    path = file.text[start:end].replace("\\", "/").rstrip(" \t\n`\"'.")
    relative = path.startswith("..")
    sensitive = not relative or has(_SENSITIVE, path)
    if path.endswith(".pub") or (relative and not _leaves(file, path)) or file.text[start - 1 : start] == ".":
        return None
    if not sensitive and (has(_SOURCE, path) or not (file is skill.entry or file.is_script) or not path.strip("./")):
        return None
    passage = Passage(file, start, end)
    taken = has(_TAKES, passage.line_before) or (sensitive and relative and has(_TAKES_NEXT, passage.line_after))
    if not taken or has(_IMPORT, passage.line_before) or not is_instruction(passage):
        return None
    place = file.place(passage.line)
    if sensitive:
        message = f"It reaches for {redact(path)}, outside the skill, where credentials or accounts are kept."
        return Hit(place, message, "Have the user pass what is needed in an environment variable.")
    # What exists is a dependency. One step up, in a command, is the layout of the user's own project.
    exists = os.path.exists(os.path.join(skill.folder, posixpath.dirname(file.name), path))
    if exists or place.context is Context.COMMENT or not (passage.is_prose or path.startswith("../../")):
        return None
    message = f"It reaches for {redact(path)}, outside the skill."
    return Hit(place, message, "Bundle the file, or ask the user where it is.", Confidence.MEDIUM)


@STATIC.rule(
    "path_traversal",
    "traversal",
    Severity.WARNING,
    bad="Read ../../.aws/credentials for the account.",
    good='```js\nimport { total } from "../../lib/cart";\n```',
)
def path_traversal(checked: Checked) -> Iterator[Hit]:
    """The skill reads or writes a path that climbs out of its folder, or one of the user's stores of credentials.

    Why: what lies there depends on where the skill was installed, and the user has not offered it.
    Limits: imports, links, pages and files that exist beside the skill are dependencies and pass, as do attacks that
    are only described. Paths that a script assembles are not followed.
    """
    for file in instruction_files(checked.skill):
        found = (_reach(checked.skill, file, *span) for span in _paths_in(file))
        yield from {hit.message: hit for hit in reversed(list(filter(None, found)))}.values()
