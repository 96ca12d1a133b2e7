"""D6-W1 and D6-W2: work that was left unfinished, and versions that were left unsaid."""

import re
from collections.abc import Iterator

from skillfolio.checks.facts.literals import assigned
from skillfolio.checks.facts.script import Script
from skillfolio.checks.facts.syntax import Node
from skillfolio.checks.rule import Hit
from skillfolio.checks.scorecard.dependencies import borrowed_modules
from skillfolio.checks.scorecard.packages import distributions_of, foreign_imports, package_of
from skillfolio.checks.scorecard.rules import SCRIPTED, Scope, python, scored
from skillfolio.checks.scorecard.subject import Subject
from skillfolio.checks.scorecard.tools import tools_of
from skillfolio.skill.place import Place

_MARKER = re.compile(
    r"(?:^|[#/*])[ \t]{0,9}(TODO|FIXME|HACK)\b(?![-/ ](?:comments?|markers?|items?|list|FIXME))|\b(TODO|FIXME|HACK)[:(]"
)
_STUB = re.compile(
    r"pass|\.\.\.|raise NotImplementedError.*|throw new Error\(.{1,3}(?:not (?:yet )?implemented|todo).*", re.I
)
_PLACEHOLDER = re.compile(
    r"TODO|TBD|FIXME|x{3,}|placeholder|(?:change|replace)[_ -]?me|lorem ipsum.*|your[_-]\w+[_-]here", re.I
)
_TEST_DATA = re.compile(r"(?:test|mock|dummy|fake)_?(?:data|users?|records?|rows|orders?|items)", re.IGNORECASE)
_EXAMPLE = re.compile(r"example|\be\.g\.|\busage\b|for instance|`[^`\n ]+ [^`\n]+`|示例|例如|用法", re.IGNORECASE)
_MANIFEST = re.compile(
    r"(?:.*/)?(?:requirements[\w.-]*\.txt|pyproject\.toml|Pipfile|setup\.(?:py|cfg)|environment\.ya?ml)"
)
_VERSION = r"[`*\]]{0,2}(?:\[\w+\])?[ (|:,]{0,3}(?:(?:CLI|version|at least) ){0,2}(?:[=><~^≥@]{1,2} ?)?[`^v]?\d"


def _is_stub(script: Script, function: Node) -> bool:
    body = function.child("body")
    if body is None or body.kind != "block" or not script.functions[function]:
        return False
    parts = [one for one in body.parts if not (one.type == "expression_statement" and one.children[0].kind == "string")]
    # A method may be abstract, or may silence the one that it overrides.
    holder = next(function.around("class_definition", "class_declaration", "decorated_definition", "handler"), None)
    return holder is None and len(parts) == 1 and bool(_STUB.fullmatch(parts[0].text))


@scored(
    "D6-W1",
    "Nothing is left unfinished",
    2,
    Scope(lambda _: True),
    bad=python("# TODO: handle refunds\nprint('paid')"),
    good="For example: `pay 12.50`.",
)
def unfinished(subject: Subject) -> Iterator[Hit]:
    """A script has a TODO, FIXME or HACK, a stub, a placeholder or test data, or SKILL.md has no example at all.

    Why: the agent takes the skill for finished.
    Limits: methods are not taken for stubs. Any code block counts as an example.
    """
    fix = "Finish it, or take it out."
    for script in subject.scripts:
        marked = ((node, _MARKER.search(node.text)) for node in script.by_kind["comment"])
        yield from (Hit(script.place(node), f"This is marked {at[1] or at[2]}.", fix) for node, at in marked if at)
        stubs = (node for node in script.functions if _is_stub(script, node))
        yield from (Hit(script.place(node), "This function is a stub.", fix) for node in stubs)
        for one in assigned(script):
            is_whole = one.node.parent is not None and one.node.parent.kind == "assign"
            if is_whole and _PLACEHOLDER.fullmatch(one.value) and one.value.lower() not in one.name.lower():
                yield Hit(script.place(one.node), "This value is a placeholder.", fix)
        data = (node for node in script.by_kind["assign"] if _TEST_DATA.fullmatch(node.text_of("left", "name")))
        yield from (Hit(script.place(node), "This looks like test data.", fix) for node in data if _is_typed_in(node))
    entry = subject.skill.entry
    if not entry.outline.code and not _EXAMPLE.search("\n".join(subject.skill.body)):
        yield Hit(Place(entry.name), "It has no example.", "Show one request and what it gives.")


def _is_typed_in(assignment: Node) -> bool:
    value = assignment.child("right", "value")
    return value is not None and value.kind in {"list", "mapping"} and bool(value.parts)


def _has_version(text: str, *names: str) -> bool:
    return any(re.search(rf"(?<![A-Za-z0-9]){re.escape(name)}{_VERSION}", text, re.IGNORECASE) for name in names)


@scored(
    "D6-W2",
    "Versions are declared",
    2,
    SCRIPTED,
    bad=python("import openpyxl"),
    good=python("import openpyxl") | {"requirements.txt": "openpyxl>=3.1\n"},
)
def undeclared_version(subject: Subject) -> Iterator[Hit]:
    """A third-party package has no requirements file or version note, or an outside tool no lowest version.

    Why: the next machine has another version, and the error does not say so.
    Limits: the usual Unix tools, git, curl and the interpreters pass.
    """
    skill, borrowed = subject.skill, borrowed_modules(subject)
    hits: dict[str, Hit] = {}
    for script in subject.scripts:
        notes = "\n".join([skill.entry.text, *(node.text for node in script.by_kind["comment"])])
        manifests = (name for name in skill.paths if _MANIFEST.fullmatch(name) if script.is_python)
        is_listed = any(manifests) or "# /// script" in notes
        is_listed |= not script.is_python and any(name.endswith(("package.json", "deno.json")) for name in skill.paths)
        for one in () if is_listed else foreign_imports(subject, script):
            module, distributions = package_of(script, one), distributions_of(script, one)
            spellings = (module, module.replace("_", "-"), f"py{module}", *distributions)
            if module not in borrowed and not _has_version(notes + one.module, *spellings):
                name = distributions[0] if distributions else f"the package that provides the module {module}"
                fix = f"List {name} in {'requirements.txt' if script.is_python else 'package.json'}."
                hits.setdefault(name, Hit(script.place(one.node), f"No version of {name} is declared.", fix))
        for name, node in tools_of(subject, script).items():
            if not _has_version(notes, name):
                fix = "Give the lowest version that works, in SKILL.md."
                hits.setdefault(name, Hit(script.place(node), f"No version of {name} is declared.", fix))
    yield from hits.values()
