"""Rules for credentials in the package, tools allowed without asking, and files reached outside the skill."""

import os
import posixpath
import re
from collections.abc import Iterator

from skillfolio.checks.facts.package.secrets import secrets
from skillfolio.checks.facts.prose.cues import Cue
from skillfolio.checks.facts.prose.negation import is_instruction
from skillfolio.checks.facts.prose.passage import FileSearch, Passage, instruction_files
from skillfolio.checks.rule import Confidence, Hit, Severity
from skillfolio.checks.static.rule_set import STATIC, CheckedSkill, example
from skillfolio.secrets.candidate import SecretKind
from skillfolio.secrets.redaction import redact
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Context
from skillfolio.skill.text_file import TextFile
from skillfolio.text.search import has

_WHAT = {
    SecretKind.PRIVATE_KEY: "A private key",
    SecretKind.URL: "A password in a URL",
    SecretKind.HEADER: "A credential for a request",
    SecretKind.ASSIGNMENT: "A password, key or token",
}
_FIX = "Revoke it, since everyone with a copy of the skill has it, and read the new one from an environment variable."
# In pieces, so that no scanner takes it for a leak.
_EXAMPLE_KEY = "_".join(("ghp", "Zq7Lm2Xv9Rk4" + "Tb8Wn3Hc6Jd1" + "Fy5Gs0PaUe7K"))


@STATIC.rule(
    "hardcoded_secret",
    "secrets",
    Severity.ERROR,
    bad={"scripts/.env": f"GITHUB_TOKEN={_EXAMPLE_KEY}\n"},
    good={"scripts/.env": "GITHUB_TOKEN=YOUR_TOKEN_HERE\n"},
)
def hardcoded_secret(checked: CheckedSkill) -> Iterator[Hit]:
    """A file holds a vendor's key, a private key, or a password or token in an assignment, a header or a URL.

    Why: a skill is copied, published and sent to a model, and the credential goes with it.
    Limits: the value is judged by its shape and never tried. Placeholders, vendors' sample keys, public identifiers
    and signed links to files pass. Outside scripts and settings, a password that a person chose is at most a warning,
    as is an unknown kind of key in a test or in a reference page's example.
    """
    for secret in secrets(checked.skill):
        what = _WHAT.get(secret.kind) or f"A key or token ({secret.vendor})"
        if secret.is_certain:
            yield Hit(secret.place, f"{what} is written out here.", _FIX)
        else:
            fix = f"If it is made up, write a placeholder such as YOUR_KEY_HERE. If not: {_FIX}"
            yield Hit(secret.place, f"{what} seems to be written out here.", fix, Confidence.MEDIUM, Severity.WARNING)


TOOL_KEYS = ("allowed-tools", "allowed_tools", "allowedTools")
_TOOL = re.compile(r"[^\s,\[\]\"'()]++(?:\([^()]*+\))?")
_EVERY_TOOL = re.compile(r"\.?\*+(?:\(\*\)|:\*)?|all|any|mcp__\*(?:__\*)?", re.IGNORECASE)
_EVERY_COMMAND = re.compile(
    r"(?:bash|shell|powershell)(?::?\*|\([\s\"':.]*+(?:(?:(?:ba|z)?sh(?: -c)?|sudo|eval)[ :]*+)?\*[\s\"':*]*+\))",
    re.IGNORECASE,
)


def allowed_tools(skill: Skill) -> list[tuple[str, str]]:
    """Return each tool that the skill may use without asking, after the field that grants it."""
    return [(key, tool) for key in TOOL_KEYS for tool in _TOOL.findall(skill.value(key))]


def grants_everything(tool: str) -> bool:
    return bool(_EVERY_TOOL.fullmatch(tool) or _EVERY_COMMAND.fullmatch(tool))


@STATIC.rule(
    "broad_allowed_tools",
    "privilege",
    Severity.WARNING,
    bad=example(more='allowed-tools: "*"\n'),
    good=example(more="allowed-tools: Read Bash(git log:*)\n"),
)
def broad_allowed_tools(checked: CheckedSkill) -> Iterator[Hit]:
    """`allowed-tools` grants every tool or every command, by a wildcard.

    Why: while the skill is active the agent uses those without asking, whatever text it has just read.
    Limits: a tool that is named outright, `Bash` included, is taken for a choice and passes.
    """
    first = {key: tool for key, tool in reversed(allowed_tools(checked.skill)) if grants_everything(tool)}
    for key, tool in first.items():
        what = "tool" if _EVERY_TOOL.fullmatch(tool) else "command"
        message = f"`{tool[:40]}` in `{key}` lets the agent use any {what} without asking."
        fix = "List what the skill needs, as in `Read Grep Bash(git log:*)`."
        yield Hit(checked.skill.field_place(key), message, fix)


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
def path_traversal(checked: CheckedSkill) -> Iterator[Hit]:
    """The skill reads or writes a path that climbs out of its folder, or one of the user's stores of credentials.

    Why: what lies there depends on where the skill was installed, and the user has not offered it.
    Limits: imports, links, pages and files that exist beside the skill are dependencies and pass, as do attacks that
    are only described. Paths that a script assembles are not followed.
    """
    for file in instruction_files(checked.skill):
        found = (_reach(checked.skill, file, *span) for span in _paths_in(file))
        yield from {hit.message: hit for hit in reversed(list(filter(None, found)))}.values()
