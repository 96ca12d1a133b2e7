"""D4-E5, D4-W1, D6-W4 and D7-W3: what the package holds, and how much."""

import re
from collections import Counter
from collections.abc import Iterator

from skillfolio.checks.facts.code.scripts import is_test, script_files
from skillfolio.checks.facts.package.secrets import secrets
from skillfolio.checks.rule import Hit
from skillfolio.checks.scorecard.rules import ALWAYS, Applicability, Subject, python, remark, scored, unless, unsure
from skillfolio.contracts.paths import to_text
from skillfolio.skill.folders import CLUTTER, is_skill
from skillfolio.skill.place import Place
from skillfolio.skill.text_file import TextFile
from skillfolio.skill.walk import Folder, walk
from skillfolio.text.display import listed

MOST_UNTESTED_LINES = 2000
MOST_SCRIPTS = 10
MOST_LINES = 5000

SCORECARD_FILE = re.compile(r"(?:.*/)?AUDIT-[^/]*\.md")
_LITTER = re.compile(r"__pycache__|\.gitignore|\.DS_Store|.*\.py[co]")
_BELONGS_AT_TOP = re.compile(r"(?:TEST|LICEN[CS]E.*|NOTICE.*)\.md", re.IGNORECASE)
_HAS_CODE = Applicability(lambda subject: script_files(subject.skill), "The skill has no scripts.", reads_code=False)


def _everything(top: str) -> list[str]:
    """With the clutter that the inventory leaves out, though not what is inside it."""
    folders = []
    for folder in walk(Folder(top)):
        folder.skip(*CLUTTER, *(name for name, path in folder.subfolders.items() if is_skill(path)))
        folders.append(folder)
    folders.sort(key=lambda folder: folder.prefix.split("/"))
    return [folder.prefix + child.name for folder in folders for child in folder.children]


@scored(
    "D4-E5",
    "The package is clean",
    3,
    ALWAYS,
    bad={"node_modules/left-pad/index.js": "\n"},
    good={"package.json": "{}\n"},
)
def unclean_package(subject: Subject) -> Iterator[Hit]:
    """The skill holds .git, node_modules, a nested archive, or a log with something sensitive in it.

    Why: all of it is copied to everyone who installs the skill.
    Limits: bytecode, .gitignore, .DS_Store and harmless logs only warn. An archive needs review, and so does what
    cloning the skill or installing its package.json leaves.
    """
    skill, fix = subject.skill, "Leave it out of the package."
    for path in _everything(skill.folder):
        name, place = path.rpartition("/")[2], Place(to_text(path))
        if name in {".git", "node_modules"}:
            is_local = path == ".git" or path.replace("node_modules", "package.json") in skill.paths
            doubt = "It may be in this copy alone." if is_local else ""
            yield unless(doubt, Hit(place, f"The package holds {name}.", fix))
        elif name.lower().endswith((".zip", ".tar.gz", ".tgz")):
            yield unsure(place, "This is a nested archive: see whether the skill needs it.", fix)
        elif name.lower().endswith((".log", ".tmp")) and path in skill.paths:
            if any(secret.place.file == path for secret in secrets(skill)):
                yield Hit(place, "This leftover file holds a credential.", "Delete it, and replace the credential.")
            else:
                yield remark(place, "This is a leftover file.", fix)
        elif _LITTER.fullmatch(name):
            yield remark(place, "This is of no use to whoever installs the skill.", fix)


@scored("D4-W1", "Files are in their folders", 2, ALWAYS, bad={"run.py": "print(1)\n"}, good=python("print(1)"))
def loose_file(subject: Subject) -> Iterator[Hit]:
    """A script, or Markdown other than SKILL.md, lies at the top of the skill.

    Why: agents and people look for code in scripts/ and for pages in references/.
    Limits: TEST.md and a licence may stay.
    """
    for name, file in subject.skill.texts.items():
        if "/" in name or name == subject.skill.entry_name or _BELONGS_AT_TOP.fullmatch(name):
            continue
        if file.is_script or file.language == "markdown":
            folder = "scripts" if file.is_script else "references"
            yield Hit(Place(name), "This lies at the top of the skill.", f"Move it to {folder}/.")


def _length(file: TextFile) -> int:
    return len(file.lines) - (not file.lines[-1])


@scored(
    "D6-W4",
    "A large script has tests",
    3,
    _HAS_CODE,
    bad={"scripts/run.py": "\n" * MOST_UNTESTED_LINES},
    good={"scripts/run.py": "\n" * MOST_UNTESTED_LINES, "TEST.md": "Run scripts/run.py on the sample.\n"},
)
def untested(subject: Subject) -> Iterator[Hit]:
    """The skill has 2,000 or more lines of Python, and neither a test module nor a TEST.md.

    Why: nobody can change that much code safely by reading it.
    """
    lines = sum(_length(file) for file in script_files(subject.skill) if file.language == "python")
    tests = (name for name in subject.skill.paths if is_test(name) or name.rpartition("/")[2].upper() == "TEST.MD")
    if lines >= MOST_UNTESTED_LINES and not any(tests):
        yield Hit(Place(""), f"{lines:,} lines of Python have no tests.", "Add tests, or a TEST.md with the steps.")


@scored(
    "D7-W3",
    "The footprint is small",
    1,
    _HAS_CODE,
    bad={f"scripts/step_{number}.sh": "date\n" for number in range(MOST_SCRIPTS)},
    good={"scripts/steps.sh": "date\n"},
)
def large_footprint(subject: Subject) -> Iterator[Hit]:
    """The skill has 10 or more scripts, or 5,000 or more lines of them.

    Why: a skill of that size usually does several jobs, and is loaded for each.
    Limits: tests are not counted. The groups that it suggests go by folder and by the first word of a name.
    """
    files = [file for file in script_files(subject.skill) if not is_test(file.name)]
    lines = sum(map(_length, files))
    if len(files) < MOST_SCRIPTS and lines < MOST_LINES:
        return
    groups = Counter(
        re.sub(r"(?<=/).*|(?<=\w[_-])[^/]*$", "*", file.name.removeprefix("scripts/"), count=1) for file in files
    )
    parts = [f"{group} ({count} files)" for group, count in groups.most_common(3) if 1 < count < len(files)]
    start = listed(parts) or max(files, key=_length).name
    yield Hit(Place(""), f"It has {len(files)} scripts, of {lines:,} lines.", f"Split it, starting with {start}.")
