"""D3-W2: a dry run on paper. Nothing is executed."""

import posixpath
import re
from collections.abc import Iterator

from skillfolio.checks.facts.fates import is_caught, is_output
from skillfolio.checks.facts.script import Script
from skillfolio.checks.facts.syntax import Node
from skillfolio.checks.facts.targets import resolve
from skillfolio.checks.facts.writes import writes_in
from skillfolio.checks.rule import Hit
from skillfolio.checks.scorecard.rules import SCRIPTED, python, scored, unless, unsure
from skillfolio.checks.scorecard.subject import Depth, Subject

_FILE = re.compile(
    r"(?:\./)?[\w-][\w./-]{0,200}\.(?:py|sh|[cm]?js|ts|json|ya?ml|toml|ini|conf|env|txt|md|csv|html|sql)"
)
_OWN_FOLDER = re.compile(r"(?:\./)?(?:scripts|references|assets|configs?|templates)/")
_ASKS_FIRST = r"(?i)exists|is_?file|access\(|\[ +!? ?-[efrsx] "
_ENVIRONMENT = re.compile(r"dev|development|test|qa|uat|sit|beta|stag(?:e|ing)|prod|production")


def _branches(script: Script) -> list[Node]:
    return [node for node in script.by_kind["if"] if "__name__" not in node.text_of("condition")]


@scored(
    "D3-W2",
    "Every branch can run",
    2,
    SCRIPTED,
    bad=python("if legacy:\n    rules = open('assets/legacy.json')"),
    good=python("rules = open('assets/rules.json')") | {"assets/rules.json": "{}\n"},
    depth=Depth.L2,
)
def dead_branch(subject: Subject) -> Iterator[Hit]:
    """A script opens a file of the skill that is absent, with no fallback, or offers an environment with no entry.

    Why: the branch that nobody tried fails on the day that it is needed.
    Limits: only literal paths and tables are followed. Other branches take a reader.
    """
    for script in subject.scripts:
        yield from _absent_files(subject, script)
        yield from _bare_environments(script)
        if branches := _branches(script):
            reason = "See that each branch has the files and settings that it needs."
            yield unsure(script.place(branches[0]), reason, "Ship them, or add a fallback.")


def _absent_files(subject: Subject, script: Script) -> Iterator[Hit]:
    written = "\n".join(script.traced(write.node) for write in writes_in(script))
    shipped = {posixpath.basename(name) for name in subject.skill.paths}
    for node in script.strings:
        path, call = node.literal or "", next(node.around("call"), None)
        if not _FILE.fullmatch(path) or path in written or (call and is_output(script.calls[call])):
            continue
        is_there = any(resolve(subject.skill, path, base).exists for base in ("", posixpath.dirname(script.name)))
        if is_there or path in shipped or is_caught(script, node) or script.mentions(_ASKS_FIRST, node.scope):
            continue
        in_branch = any("__name__" not in branch.text_of("condition") for branch in node.around("if"))
        is_opened = call is not None and re.search(r"open|read|load|source|cat", script.calls[call].name)
        if _OWN_FOLDER.match(path) or (in_branch and is_opened):
            doubt = "" if in_branch or is_opened else "It may belong to the user's project."
            hit = Hit(script.place(node), f"{path} is not in the skill.", "Ship it, or test for it first.")
            yield unless(doubt, hit)


def _bare_environments(script: Script) -> Iterator[Hit]:
    offered = [
        (one.literal, one) for call in script.calls.values() for one in call.options.get("choices", call.node).parts
    ]
    offered += [
        (one.literal, one)
        for branch in _branches(script)
        for one in (branch.child("condition") or branch).walk("string")
    ]
    for table in script.by_kind["mapping"]:
        entries = {one.children[0].content: one.text_of("value") for one in table.parts if one.kind == "pair"}
        if not entries or not all(map(_ENVIRONMENT.fullmatch, entries)):
            continue
        names = {name: node for name, node in offered if name and _ENVIRONMENT.fullmatch(name)}
        for name in {**dict.fromkeys(entries), **names}:
            if entries.get(name, "") in {"", '""', "''", "None", "null"}:
                yield Hit(script.place(table), f"The environment {name} has no entry.", "Add it, or stop offering it.")
