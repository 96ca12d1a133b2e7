"""What the scorecard's rules share: their rule set and points, the skill under review, and the hub command."""

import os
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from pathlib import PurePosixPath
from typing import NamedTuple

from skillfolio.checks.facts.code.script import Script
from skillfolio.checks.facts.code.scripts import parsed, scripts
from skillfolio.checks.facts.package.secrets import secrets
from skillfolio.checks.rule import Confidence, Example, Hit, Rule, RuleSet, Severity, fact
from skillfolio.output.sharing import sanitized
from skillfolio.skill.folders import CLUTTER, is_skill
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Place
from skillfolio.skill.walk import Folder, is_folder, walk
from skillfolio.text.display import shorten
from skillfolio.workers.programs import run_program

TIMEOUT_SECONDS = 15.0
PLACEHOLDER = "{name}"

# Neither an option, a path nor a file of arguments can have this shape.
_NAME = re.compile(r"[^\W_][\w.-]{0,127}")
# Tools also exit with 1 when they break.
_BROKE = re.compile(
    r"traceback|timed? ?out\b|network|connect|ENOTFOUND|EAI_AGAIN|ECONN|fetch failed|unauthori[sz]ed|logged in"
    r"|forbidden|rate limit|unreachable|unavailable|offline|could not resolve|unknown (?:command|option)|\b50[0-4]\b",
    re.IGNORECASE,
)


class HubAnswer(NamedTuple):
    # None where the hub could not say.
    published: bool | None
    reason: str = ""


class Hub:
    def __init__(self, argv: Sequence[str] = (), timeout: float = TIMEOUT_SECONDS) -> None:
        self._argv, self._timeout = argv, timeout
        self._answers: dict[str, HubAnswer] = {}
        # A command that hung or is absent is not tried again for each dependency.
        self._fault = "" if argv else "no hub command is set"

    def ask(self, name: str) -> HubAnswer:
        if name not in self._answers:
            self._answers[name] = HubAnswer(None, self._fault) if self._fault else self._run(name)
        return self._answers[name]

    def _run(self, name: str) -> HubAnswer:
        if not _NAME.fullmatch(name):
            return HubAnswer(None, "the name is not one that can be passed safely to a command")
        program, *rest = self._argv
        arguments = [name if word == PLACEHOLDER else word for word in rest] if PLACEHOLDER in rest else [*rest, name]
        done = run_program([program, *arguments], timeout=self._timeout)
        if done.fault:
            self._fault = f"the hub command {done.fault}"
            return HubAnswer(None, self._fault)
        if done.ok or (done.status == 1 and not _BROKE.search((done.stderr + done.stdout).replace(name, ""))):
            return HubAnswer(done.ok)
        said = shorten(sanitized(done.stderr.strip().rpartition("\n")[2]), 120)
        return HubAnswer(None, f"the hub command ended with status {done.status}" + f" ({said})" * bool(said))


class Depth(StrEnum):
    L1 = "l1"
    L2 = "l2"


def skills_in(folder: str) -> dict[str, str]:
    """The folders of the skills directly in it, by name."""
    return {child.name: child.path for child in Folder(folder).children if is_skill(child.path)}


def _script_names(top: str) -> set[str]:
    """Only names are listed: at the top, and anywhere under scripts/."""
    names = set()
    for folder in walk(Folder(top)):
        folder.skip(*CLUTTER if folder.prefix else folder.subfolders.keys() - {"scripts"})
        names |= {folder.prefix + child.name for child in folder.children if not is_folder(child)}
    return names


@dataclass
class Subject:
    skill: Skill
    depth: Depth = Depth.L1
    controlled_domains: tuple[str, ...] = ()
    hub: Hub = field(default_factory=Hub)
    # The folders of the owner's other skills, by name. Asked only for a dependency that is no sibling.
    elsewhere: Callable[[], Mapping[str, str]] = dict

    @property
    def scripts(self) -> tuple[Script, ...]:
        return scripts(self.skill)

    @cached_property
    def siblings(self) -> dict[str, str]:
        """Links to one folder count once."""
        seen = {self.skill.folder}
        found = {}
        for name, path in skills_in(os.path.dirname(self.skill.folder)).items():
            if (real := os.path.realpath(path)) not in seen:
                seen.add(real)
                found[name] = path
        return found

    @cached_property
    def sibling_files(self) -> dict[str, set[str]]:
        return {name: _script_names(folder) for name, folder in self.siblings.items()}

    def is_installed(self, name: str) -> bool:
        return is_skill(os.path.join(os.path.dirname(self.skill.folder), name)) or name in self.elsewhere()


DIMENSIONS = {
    "D1": "Process closure & idempotency",
    "D2": "Tool & command conventions",
    "D3": "Portability & defense",
    "D4": "Skill usability conventions",
    "D5": "Security & op risk",
    "D6": "Code & doc quality",
    "D7": "Dependency & footprint health",
}

Detect = Callable[[Subject], Iterable[Hit]]


class Applicability(NamedTuple):
    """When a rule applies."""

    holds: Callable[[Subject], object]
    # Why it does not.
    otherwise: str = ""
    # Whether a script that was not parsed leaves the rule open.
    reads_code: bool = True


ALWAYS = Applicability(lambda _: True, reads_code=False)
SCRIPTED = Applicability(lambda subject: subject.scripts, "The skill has no scripts.")


class Terms(NamedTuple):
    title: str
    points: int
    depth: Depth
    scope: Applicability


SCORECARD: RuleSet[Subject] = RuleSet("scorecard")
TERMS: dict[str, Terms] = {}


def scored(
    code: str, title: str, points: int, scope: Applicability, *, bad: Example, good: Example, depth: Depth = Depth.L1
) -> Callable[[Detect], Rule[Subject]]:
    TERMS[code] = Terms(title, points, depth, scope)
    # D6-E7 is a warning, despite its id.
    severity = Severity.ERROR if code[3] == "E" and code != "D6-E7" else Severity.WARNING
    return SCORECARD.rule(code, DIMENSIONS[code[:2]], severity, bad=bad, good=good)


def unsure(place: Place, reason: str, fix: str) -> Hit:
    """It needs a reader, and costs nothing."""
    return Hit(place, reason, fix, Confidence.LOW)


def unless(doubt: str, hit: Hit) -> Hit:
    """The hit as it is, or for a reader if there is a doubt."""
    return unsure(hit.place, f"{hit.message} {doubt}", hit.fix) if doubt else hit


def remark(place: Place, message: str, fix: str) -> Hit:
    """A warning under an ERR rule, which has no points of its own."""
    return Hit(place, message, fix, severity=Severity.WARNING)


def python(code: str) -> dict[str, str]:
    """An example that is one script."""
    return {"scripts/run.py": code + "\n"}


_NAMED_SO = re.compile(
    r"(?:^|[/_.-])(?:template|boilerplate|scaffold|starter|example|sample|demo)s?[/_.-]|\.[jt]sx$", re.I
)
_RUNS = r"(?:\b(?:python3?|node|bash|sh|bun|tsx|[Rr]un) `?|\./)\S{0,200}"
_TEST_DATA = re.compile(r"(?<![a-z])(?:test|sample|demo|example|mock|fake)", re.IGNORECASE)
_FRAMEWORK = re.compile(r"(?:react|next|vue|svelte|express|hono|fastify|fastapi|flask|django|starlette)\b")


@fact
def sample_code(skill: Skill) -> set[str]:
    """By name. A file that SKILL.md tells the agent to run is never among it."""
    found = set()
    for name, script in parsed(skill).items():
        if _NAMED_SO.search(name) or any(_FRAMEWORK.match(imported.module) for imported in script.imports):
            command = _RUNS + re.escape(PurePosixPath(name).name)
            if not re.search(command, skill.entry.text):
                found.add(name)
    return found


def is_sample_credential(skill: Skill, place: Place) -> bool:
    """Return whether a credential, other than a vendor's key, stands in a web page, quoted text or test data."""
    if any(secret.vendor for secret in secrets(skill) if secret.place[:2] == place[:2]):
        return False
    script, line = parsed(skill).get(place.file), place.line or 0
    if script is None or script.is_shell:
        return place.file.endswith((".html", ".htm"))
    holders = [node for node in script.strings if node.line <= line <= node.line + node.text.count("\n")]
    names = [script.functions.get(node.scope, "") for node in holders]
    names += [
        assignment.text_of("left", "name")
        for node in holders
        for mapping in node.around("mapping")
        for assignment in mapping.around("assign")
    ]
    return any("\n" in node.text for node in holders) or any(map(_TEST_DATA.search, names))
