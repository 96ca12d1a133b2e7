"""Signs of maturity that can be seen in a skill's files."""

import re

from skillfolio.contracts.analysis import HOW_OFTEN, Source
from skillfolio.contracts.document import Document
from skillfolio.secrets.redaction import MASK
from skillfolio.stages.boundary.profile import Profile

UNAVAILABLE = (HOW_OFTEN, "whether its evals pass", "how well it works")

_SAYS_WHEN = re.compile(r"\bwhen(?:ever)?\b|\btriggers?\b|\buse (?:it |this )?for\b|时使用|触发", re.IGNORECASE)
_CHECKS = re.compile(r"verif|validat|checklist|criteria|验证|検証", re.IGNORECASE)
_DEPRECATED = re.compile(r"\W*(?:this skill (?:is|has been) )?(?:deprecated|superseded|retired)\b", re.IGNORECASE)


def stated_version(document: Document) -> str:
    return document.value("version", "metadata.version")[:40]


def is_deprecated(profile: Profile) -> bool:
    document = profile.document
    state = document.value("lifecycle_state", "status", "metadata.status", "metadata.lifecycle_state")
    flagged = document.value("deprecated", "metadata.deprecated").lower() in {"true", "yes"}
    return flagged or any(_DEPRECATED.match(text) for text in (state, profile.skill.description))


def describe(profile: Profile) -> Source:
    skill, document = profile.skill, profile.document
    folders = {file.path.partition("/")[0].lower() for file in skill.files if "/" in file.path}
    signs = {
        "clean frontmatter": not skill.notes,
        "no error in its SKILL.md or scripts": skill.check_errors == (),
        "a description that says when to use it": _SAYS_WHEN.search(skill.description),
        "examples": document.code or "examples" in folders,
        "a check of its result": any(_CHECKS.search(heading.text) for heading in document.headings),
        "reference files": any(file.path.endswith(".md") and file.path != skill.entry for file in skill.files),
        "scripts": "scripts" in folders,
        "tests or evals": folders & {"tests", "test", "evals"},
        "a version": stated_version(document),
    }
    return Source(
        hash=skill.hash,
        quotes={},
        maturity=tuple(sign for sign, shown in signs.items() if shown),
        version=stated_version(document),
        listed=document.value("disable-model-invocation").lower() not in {"true", "yes"},
        masked=MASK in document.text,
        deprecated=is_deprecated(profile),
    )
