"""D6-E4, D6-E5 and D6-W1 to D6-W3: whether SKILL.md is finished and agrees with the package."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from skillfolio.checks.facts.code.script import Script, assigned
from skillfolio.checks.facts.code.side_effects import outside_calls, writes
from skillfolio.checks.facts.code.syntax_tree import Node
from skillfolio.checks.facts.package.links import BUNDLED_FOLDERS, Reference, absent_files, links
from skillfolio.checks.rule import Hit
from skillfolio.checks.scorecard.dependencies import (
    borrowed_modules,
    distributions_of,
    foreign_imports,
    package_of,
    tools_of,
)
from skillfolio.checks.scorecard.rules import (
    ALWAYS,
    SCRIPTED,
    Applicability,
    Subject,
    python,
    remark,
    scored,
    unless,
    unsure,
)
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Context, Place

_STEP = re.compile(r"\s*(?:\d+[.)] |#+ (?:step )?\d)", re.IGNORECASE)
_SENDS = re.compile(
    r"\b(?:uploads|downloads|e-?mails|sends|posts|publishes|notifies|to (?:upload|download|e-?mail|send))\b"
)
_FLAG = re.compile(r"(?<!\S)--[a-z][a-z0-9-]+")
_REQUIRED = re.compile(
    r"\b(?:must|mandatory|required?|requires|needed|need to|you need|always|essential)\b|必须|必需|务必", re.I
)
_NOT_REQUIRED = re.compile(r"\b(?:if|as|when|where|not|only) (?:\w+ ){0,2}(?:need|requir)|optional", re.IGNORECASE)
_VAGUE = re.compile(
    r"\b(?:as (?:needed|appropriate|necessary)|if (?:needed|necessary|appropriate)|appropriately)\b|酌情|视情况", re.I
)
_ILLUSTRATES = re.compile(r"\b[Ee]xamples?\W{0,3}:|\b[Aa]n? `$")
_FOLDERS = tuple(f"{folder}/" for folder in BUNDLED_FOLDERS)


def prose(skill: Skill) -> Iterator[tuple[Place, str]]:
    entry = skill.entry
    lines = enumerate(entry.lines, 1)
    return ((Place(entry.name, at, Context.PROSE), line) for at, line in lines if entry.context(at) is Context.PROSE)


def vague_wording(skill: Skill) -> Iterator[Hit]:
    """D4-W5, which has no points."""
    for place, line in prose(skill):
        if found := _VAGUE.search(line):
            where = " in a key step" if _STEP.match(line) else ""
            yield Hit(place, f'"{found[0]}"{where} leaves the agent to guess.', "Name the condition.")


def _commands(skill: Skill, script: Script) -> Iterator[tuple[int, str]]:
    """What follows the script's name in each command of SKILL.md."""
    pattern = re.compile(rf"(?<![\w.-]){re.escape(PurePosixPath(script.name).name)}[\"']? ((?:\\\n|[^\n`|;&#)])*)")
    return ((skill.entry.line_at(found.start()), found[1]) for found in pattern.finditer(skill.entry.text))


def _wrong_examples(subject: Subject, script: Script) -> Iterator[Hit]:
    code, name = "\n".join(script.code for script in subject.scripts).replace("_", "-"), PurePosixPath(script.name).name
    if re.search(r'"\$@"|\$\*|parse-known-args|REMAINDER|\.\.\.args', script.code.replace("_", "-")):
        return
    if "argv[1:]" in script.code and "argparse" not in script.code and outside_calls(script):
        return
    commands = {
        call.arguments[0].literal for call in script.calls.values() if call.method == "add_parser" and call.arguments
    }
    for line, rest in _commands(subject.skill, script):
        place, fix = subject.skill.entry.place(line), "Mend the example, or add it to the script."
        for flag in _FLAG.findall(re.sub(r"\"[^\"]*\"|'[^']*'| -- .*", "", rest)):
            bare = flag.removeprefix("--").removeprefix("no-")
            is_known = flag in code or re.search(rf"[\"'.]{bare}\b|\b{bare} ?:", code) or flag == "--help"
            if not is_known:
                yield remark(place, f"{name} has no flag {flag}.", fix)
        word = re.match(r"[a-z][a-z-]+(?= |$)", rest)
        if word and place.context is Context.EXAMPLE and commands and None not in commands and word[0] not in code:
            yield remark(place, f"{name} has no subcommand {word[0]}.", fix)


@scored(
    "D6-E4",
    "The scripts do what is described",
    3,
    SCRIPTED,
    bad=python("print('report')") | {"SKILL.md": "1. scripts/run.py uploads the report to the wiki.\n"},
    good=python("print('report')") | {"SKILL.md": "1. scripts/run.py prints the report.\n"},
)
def unimplemented_step(subject: Subject) -> Iterator[Hit]:
    """SKILL.md gives the scripts a step that none of them takes.

    Why: the agent runs them and reports the step as done.
    Limits: it fails only for sending or fetching by scripts that cannot reach out; other steps take a reader. An
    example with an unknown flag or subcommand only warns.
    """
    skill, fix = subject.skill, "Implement the step, or take it out."
    is_closed = not any(outside_calls(script) or foreign_imports(subject, script) for script in subject.scripts)
    is_closed &= not any(effect.remote for effect in writes(skill))
    is_closed &= not any(re.search(r"smtp|socket|ftp|http|\bnet\b", script.code) for script in subject.scripts)
    names = ["the script", *(PurePosixPath(script.name).name.lower() for script in subject.scripts)]
    for place, line in prose(skill) if is_closed else ():
        for sentence in line.lower().split(". "):
            named = min((at for name in names if (at := sentence.find(name)) >= 0), default=None)
            if (
                named is not None
                and _SENDS.search(sentence, named)
                and not re.search(r"\b(?:no|not|never|nothing|you)\b", sentence)
            ):
                yield Hit(place, "This says that a script sends or fetches, and none can.", fix)
    for script in subject.scripts:
        yield from _wrong_examples(subject, script)
    steps = [place for place, line in prose(skill) if _STEP.match(line)] or [Place(skill.entry_name)]
    yield unsure(steps[0], "Compare the steps from here on with what the scripts do.", fix)


def _absent(skill: Skill) -> Iterator[tuple[Reference, bool]]:
    """With whether the text calls it required."""
    linked = (link for link in links(skill) if link.place.file == skill.entry_name and not link.target.exists)
    for reference in (*absent_files(skill), *(link for link in linked if link.target.path.startswith(_FOLDERS))):
        line = reference.place.line or 1
        # A list or a block takes its force from the line that introduces it.
        above = (text for text in reversed(skill.entry.lines[max(line - 8, 0) : line - 1]) if text.strip())
        lead = next((text for text in above if not re.match(r"\s*(?:[-*|]|```)", text)), "").rstrip("* ")
        sentences = re.split(r"(?<=[.!?]) |。", skill.entry.lines[line - 1])
        sentence = next((sentence for sentence in sentences if reference.written in sentence), "")
        text = f"{sentence} {lead if lead.endswith(':') or lead.startswith('#') else ''}"
        text = text.replace(reference.written, "")
        yield reference, bool(_REQUIRED.search(text)) and not _NOT_REQUIRED.search(text)


def _missing(skill: Skill, *, required: bool) -> Iterator[Hit]:
    found = list(_absent(skill))
    insisted = {reference.target.path for reference, is_required in found if is_required}
    for reference, is_required in found:
        if is_required == required and (required or reference.target.path not in insisted):
            fix = (
                f"Write it as {reference.target.actual}."
                if reference.target.actual
                else "Add the file, or drop the mention."
            )
            is_shown = _ILLUSTRATES.search(
                skill.entry.lines[(reference.place.line or 1) - 1].partition(reference.written)[0]
            )
            hit = Hit(reference.place, f"{reference.target.path} is not in the skill.", fix)
            yield unless("It may be an illustration." if is_shown else "", hit)


@scored(
    "D6-E5",
    "Required files exist",
    3,
    ALWAYS,
    bad="You must read references/rates.md first.",
    good={"SKILL.md": "You must read references/rates.md first.\n", "references/rates.md": "# Rates\n"},
)
def missing_required_file(subject: Subject) -> Iterator[Hit]:
    """SKILL.md calls a file under scripts/, references/ or assets/ required, and it is absent.

    Why: the agent cannot take a step that it was told it must.
    Limits: outputs, illustrations and files of the user's project pass. A Git LFS pointer, a link that was checked
    out as text and a file with conflict markers count as absent, and need review if nothing names them.
    """
    skill = subject.skill
    for name, fault in skill.checkout_faults.items():
        if name != skill.entry_name or not fault.hides_fields:
            users = (skill.entry, *(script.file for script in subject.scripts))
            is_used = name == skill.entry_name or any(PurePosixPath(name).name in file.text for file in users)
            doubt = "" if is_used else "The skill may not need it."
            yield unless(doubt, Hit(Place(name, fault.line), fault.cause, fault.fix))
    yield from _missing(skill, required=True)


@scored(
    "D6-W3",
    "Other named files exist",
    3,
    ALWAYS,
    bad="See references/rates.md.",
    good={"SKILL.md": "See references/rates.md.\n", "references/rates.md": "# Rates\n"},
)
def missing_file(subject: Subject) -> Iterator[Hit]:
    """SKILL.md names a file under scripts/, references/ or assets/ that is absent.

    Why: the agent looks for it, finds nothing and improvises.
    Limits: outputs, illustrations and files of the user's project pass.
    """
    return _missing(subject.skill, required=False)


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
    parts = [
        node for node in body.parts if not (node.type == "expression_statement" and node.children[0].kind == "string")
    ]
    # A method may be abstract, or may silence the one that it overrides.
    holder = next(function.around("class_definition", "class_declaration", "decorated_definition", "handler"), None)
    return holder is None and len(parts) == 1 and bool(_STUB.fullmatch(parts[0].text))


@scored(
    "D6-W1",
    "Nothing is left unfinished",
    2,
    Applicability(lambda _: True),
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
        for assignment in assigned(script):
            is_whole = assignment.node.parent is not None and assignment.node.parent.kind == "assign"
            if (
                is_whole
                and _PLACEHOLDER.fullmatch(assignment.value)
                and assignment.value.lower() not in assignment.name.lower()
            ):
                yield Hit(script.place(assignment.node), "This value is a placeholder.", fix)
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
        for imported in () if is_listed else foreign_imports(subject, script):
            module, distributions = package_of(script, imported), distributions_of(script, imported)
            spellings = (module, module.replace("_", "-"), f"py{module}", *distributions)
            if module not in borrowed and not _has_version(notes + imported.module, *spellings):
                name = distributions[0] if distributions else f"the package that provides the module {module}"
                fix = f"List {name} in {'requirements.txt' if script.is_python else 'package.json'}."
                hits.setdefault(name, Hit(script.place(imported.node), f"No version of {name} is declared.", fix))
        for name, node in tools_of(subject, script).items():
            if not _has_version(notes, name):
                fix = "Give the lowest version that works, in SKILL.md."
                hits.setdefault(name, Hit(script.place(node), f"No version of {name} is declared.", fix))
    yield from hits.values()
