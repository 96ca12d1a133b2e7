"""`providers --ask`: running an agent's own listing command, and comparing what it prints with the prediction."""

import json
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

from skillfolio.providers.config import Machine
from skillfolio.providers.description import Program
from skillfolio.providers.discovered_skill import shown
from skillfolio.providers.loaded import AgentView
from skillfolio.providers.versions import find_program
from skillfolio.text.display import shorten
from skillfolio.workers.programs import run_program

_TIMEOUT_SECONDS = 120
# One of the commands prints the whole text of every skill.
_MOST_BYTES = 200_000_000
_MOST_ERROR = 200
_PROMPT_ENTRY = re.compile(r"^- (.+?): .*\(file: .*\)$", re.MULTILINE)
_ENABLED_LINE = re.compile(r"^(\S.*?) \[Enabled\]", re.MULTILINE)
_COLOUR = re.compile(r"\x1b\[[0-9;]*m")

Outcome = Literal["agrees", "differs", "failed", "not-asked"]


class Difference(NamedTuple):
    name: str
    # How many skills of this name the agent has, and how many were predicted.
    agent: int
    predicted: int
    path: Path | None
    # Why it was predicted to be missing.
    reason: str


@dataclass(frozen=True)
class Answer:
    outcome: Outcome
    command: str = ""
    # Why it failed, or was not asked.
    reason: str = ""
    # How many skills it printed, apart from those built in.
    skills: int | None = None
    differences: tuple[Difference, ...] = ()


def ask(view: AgentView, machine: Machine) -> Answer:
    program = view.agent.program
    if program is None or program.list_format is None:
        return Answer("not-asked", reason="It has no known command that lists skills without a model.")
    if (path := find_program(program, machine)) is None:
        return Answer("not-asked", reason=f"`{program.command}` is not on the PATH.")
    command = " ".join((program.command, *program.list_arguments))
    done = run_program(
        [str(path), *program.list_arguments],
        timeout=_TIMEOUT_SECONDS,
        cwd=machine.cwd,
        env={**machine.environment, **dict(program.list_variables)},
        limit=_MOST_BYTES,
    )
    if not done.ok:
        error = shorten(shown(done.stderr.strip().rpartition("\n")[2]), _MOST_ERROR)
        return Answer("failed", command, f"It {done.fault or f'exited with {done.status}'}. {error}".strip())
    try:
        names = [shown(name) for name in _READERS[program.list_format](done.stdout)]
    except (ValueError, TypeError, KeyError, RecursionError):
        return Answer("failed", command, f"Its output is not in the form that version {program.version} prints.")
    return _compare(view, program, command, names)


def _compare(view: AgentView, program: Program, command: str, names: list[str]) -> Answer:
    ignored = {built_in.name for built_in in view.agent.listing.built_ins}
    if program.list_format == "prompt":
        predicted = Counter(entry.name for entry in view.budget.entries)
        predicted -= Counter(entry.name for entry in view.budget.cuts().dropped)
    else:
        predicted = Counter(skill.name for skill in view.skills if skill.state == "live")
    if program.list_format == "found-json":
        # It prints skills that are turned off too, and one of each name.
        ignored |= {skill.name for skill in view.skills if skill.state == "disabled"}
        predicted = Counter(predicted.keys())
    seen = Counter(name for name in names if name not in ignored)
    skills = {skill.name: skill for skill in view.skills}
    differences = tuple(
        Difference(name, seen[name], predicted[name], skill.path if skill else None, skill.reason if skill else "")
        for name in sorted((seen.keys() | predicted.keys()) - ignored)
        if seen[name] != predicted[name]
        for skill in [skills.get(name)]
    )
    return Answer("differs" if differences else "agrees", command, skills=seen.total(), differences=differences)


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from _texts(item)


def _in_prompt(output: str) -> list[str]:
    lists = (text.partition("### Available skills")[2] for text in _texts(json.loads(output)))
    return [name for text in lists for name in _PROMPT_ENTRY.findall(text)]


_READERS: dict[str, Callable[[str], list[str]]] = {
    "prompt": _in_prompt,
    "lines": lambda output: _ENABLED_LINE.findall(_COLOUR.sub("", output)),
    "enabled-json": lambda output: [str(skill["name"]) for skill in json.loads(output) if skill["enabled"]],
    "found-json": lambda output: [str(skill["name"]) for skill in json.loads(output)],
}
