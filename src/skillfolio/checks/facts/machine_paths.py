"""Paths that hold on one machine, or one system, alone."""

import re
from typing import NamedTuple

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.fences import place_at
from skillfolio.checks.facts.targets import BUNDLED_FOLDERS
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Place
from skillfolio.skill.text_file import TextFile

_REST = r"[^\s\"'`<>|)\],;]{0,200}+"
# Each starts with a literal, which keeps it fast.
_HOMES = {
    "/home/": re.compile(rf"/home/(?<![\w.~}})\]*]/home/)([A-Za-z][\w.-]*+)/{_REST}"),
    "Users": re.compile(rf"Users(?:(?<=/Users)(?<![\w.~}})\]*]/Users)/|(?<=\\Users)\\++)([^\W\d][\w.-]*+)[/\\]{_REST}"),
}
_DRIVE = re.compile(rf":\\(?<=[A-Za-z]:\\)(?<![\w%\\'-][A-Za-z]:\\){_REST}")
# In `"Q:\n"` the backslash starts an escape, not a path.
_ESCAPE = re.compile(r":(?:\\+[nrtsdwSDW\"'/.(\[{*ux](?![a-z]{2,}\\)|\\*$)")
_OWN_FOLDERS = re.compile(
    r"\\(?:(?<=\bscripts\\)|(?<=\breferences\\)|(?<=\bassets\\))\\?[A-Za-z][\w\\-]*+\.[a-z]\w{0,4}\b"
)
# A listing of a disk is one fault, not ten thousand.
_MOST_IN_A_FILE = 200
_DRIVE_BEFORE = re.compile(r"(?:\b[A-Za-z]:)?[\\/]*$")
# Stand-ins, and accounts that are the same in every container or on every runner.
_NOBODY = re.compile(
    r"(?:your|my|some|example|test|demo|app)[\w.-]*|(?:user|name|dev|x+|foo|bar|me|you|john|jane|alice|bob|j?doe)\d*"
    r"|(?:john|jane)[._-]?(?:doe|smith)|user[-_]?name|developer|admin|administrator|shared|public|default|all|runner"
    r"|node|ubuntu|vscode|linuxbrew|claude|agent|sandbox|oai|jovyan|ec2-user|deploy|nonroot|pi|site|www|git|coder"
    r"|circleci|jenkins|vagrant|pwuser|airflow|gitpod|codespace|docker|nextjs|azureuser|workspace|project|victim",
    re.IGNORECASE,
)


class MachinePath(NamedTuple):
    place: Place
    written: str
    offset: int


def _at(file: TextFile, start: int, end: int) -> MachinePath:
    return MachinePath(place_at(file, start), file.text[start:end].rstrip(".:"), start)


@fact
def home_paths(skill: Skill) -> list[MachinePath]:
    """Within a named user's home. `/Users/you` and the accounts of containers are nobody's."""
    found = []
    for file in skill.texts.values():
        matches = (
            match for anchor, home in _HOMES.items() if anchor in file.text for match in home.finditer(file.text)
        )
        named = (match for match in matches if not _NOBODY.fullmatch(match[1]))
        for match in sorted(named, key=re.Match.start)[:_MOST_IN_A_FILE]:
            drive = _DRIVE_BEFORE.search(file.text, max(match.start() - 4, 0), match.start())
            found.append(_at(file, (drive or match).start(), match.end()))
    return found


@fact
def windows_paths(skill: Skill) -> list[MachinePath]:
    """From a drive letter, or into one of the skill's folders by a backslash."""
    found = []
    for file in skill.texts.values():
        if "\\" not in file.text:
            continue
        text = file.text
        spans = [(match.start() - 1, match.end()) for match in _DRIVE.finditer(text) if not _ESCAPE.match(match[0])]
        for match in _OWN_FOLDERS.finditer(text):
            folder = next(name for name in BUNDLED_FOLDERS if text.endswith(name, 0, match.start()))
            if text[(start := match.start() - len(folder)) - 1] != "\\" or text[start - 2] == ".":
                spans.append((start, match.end()))
        found += [_at(file, *span) for span in sorted(spans)[:_MOST_IN_A_FILE]]
    return found
