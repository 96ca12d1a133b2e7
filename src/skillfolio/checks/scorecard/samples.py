"""Code that lies among a skill's scripts, but is there to be copied into an application."""

import re
from pathlib import PurePosixPath

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.scripts import parsed
from skillfolio.checks.skill import Skill

_NAMED_SO = re.compile(
    r"(?:^|[/_.-])(?:template|boilerplate|scaffold|starter|example|sample|demo)s?[/_.-]|\.[jt]sx$", re.I
)
_RUNS = r"(?:\b(?:python3?|node|bash|sh|bun|tsx|[Rr]un) `?|\./)\S{0,200}"
_FRAMEWORK = re.compile(r"(?:react|next|vue|svelte|express|hono|fastify|fastapi|flask|django|starlette)\b")


@fact
def sample_code(skill: Skill) -> set[str]:
    """By name. A file that SKILL.md tells the agent to run is never among it."""
    found = set()
    for name, script in parsed(skill).items():
        if _NAMED_SO.search(name) or any(_FRAMEWORK.match(one.module) for one in script.imports):
            command = _RUNS + re.escape(PurePosixPath(name).name)
            if not re.search(command, skill.entry.text):
                found.add(name)
    return found
