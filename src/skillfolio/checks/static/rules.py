"""The rule set that the modules beside this one fill."""

from dataclasses import dataclass
from enum import StrEnum

from skillfolio.checks.rule import RuleSet
from skillfolio.skill.model import Skill


class Surface(StrEnum):
    CLAUDE_CODE = "claude-code"
    AGENT_API = "agent-api"


@dataclass(frozen=True)
class Checked:
    skill: Skill
    surface: Surface


STATIC: RuleSet[Checked] = RuleSet("check")
