"""What only looks like a skill's own code or credentials: samples to copy, and test data."""

import re
from pathlib import PurePosixPath

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.scripts import parsed
from skillfolio.checks.facts.secrets import secrets
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Place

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
        if _NAMED_SO.search(name) or any(_FRAMEWORK.match(one.module) for one in script.imports):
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
