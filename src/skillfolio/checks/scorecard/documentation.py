"""D6-E4, D6-E5 and D6-W3: whether SKILL.md and the package agree."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from skillfolio.checks.facts.absent import absent_files
from skillfolio.checks.facts.links import Reference, links
from skillfolio.checks.facts.outside import outside_calls
from skillfolio.checks.facts.script import Script
from skillfolio.checks.facts.targets import BUNDLED_FOLDERS
from skillfolio.checks.facts.writes import writes
from skillfolio.checks.rule import Hit
from skillfolio.checks.scorecard.packages import foreign_imports
from skillfolio.checks.scorecard.rules import ALWAYS, SCRIPTED, python, remark, scored, unless, unsure
from skillfolio.checks.scorecard.subject import Subject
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
    code, name = "\n".join(one.code for one in subject.scripts).replace("_", "-"), PurePosixPath(script.name).name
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
    is_closed = not any(outside_calls(one) or foreign_imports(subject, one) for one in subject.scripts)
    is_closed &= not any(one.remote for one in writes(skill))
    is_closed &= not any(re.search(r"smtp|socket|ftp|http|\bnet\b", one.code) for one in subject.scripts)
    names = ["the script", *(PurePosixPath(one.name).name.lower() for one in subject.scripts)]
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
    for one in (*absent_files(skill), *(link for link in linked if link.target.path.startswith(_FOLDERS))):
        line = one.place.line or 1
        # A list or a block takes its force from the line that introduces it.
        above = (text for text in reversed(skill.entry.lines[max(line - 8, 0) : line - 1]) if text.strip())
        lead = next((text for text in above if not re.match(r"\s*(?:[-*|]|```)", text)), "").rstrip("* ")
        sentences = re.split(r"(?<=[.!?]) |。", skill.entry.lines[line - 1])
        sentence = next((sentence for sentence in sentences if one.written in sentence), "")
        text = f"{sentence} {lead if lead.endswith(':') or lead.startswith('#') else ''}"
        text = text.replace(one.written, "")
        yield one, bool(_REQUIRED.search(text)) and not _NOT_REQUIRED.search(text)


def _missing(skill: Skill, *, required: bool) -> Iterator[Hit]:
    found = list(_absent(skill))
    insisted = {one.target.path for one, is_required in found if is_required}
    for one, is_required in found:
        if is_required == required and (required or one.target.path not in insisted):
            fix = f"Write it as {one.target.actual}." if one.target.actual else "Add the file, or drop the mention."
            is_shown = _ILLUSTRATES.search(skill.entry.lines[(one.place.line or 1) - 1].partition(one.written)[0])
            hit = Hit(one.place, f"{one.target.path} is not in the skill.", fix)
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
