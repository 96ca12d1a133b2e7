"""What the agents' logs say of the owner's skills. Only ids, counts and days have a place here."""

from typing import Annotated

from pydantic import StringConstraints

from skillfolio.contracts.base import Contract, Payload

# In UTC.
Day = Annotated[str, StringConstraints(pattern=r"^\d{4}-\d{2}-\d{2}$")]


class Window(Contract):
    """The first and the last day of which an agent's logs hold any record."""

    first: Day
    last: Day


class Uses(Contract):
    count: int
    last: Day | None = None
    # Some were logged under a name that another skill has too, and count for both.
    ambiguous: bool = False


class Usage(Payload):
    """Null is "no data" throughout, and never zero."""

    kind = "usage"
    producer = "orchestrator"
    made_from = ("manifest",)

    # By agent.
    windows: dict[str, Window | None]
    # By skill, then by each agent that loads it. A skill with no data at all is left out.
    skills: dict[str, dict[str, Uses | None]]

    def total(self, skill: str) -> Uses | None:
        known = [uses for uses in self.skills.get(skill, {}).values() if uses]
        if not known:
            return None
        return Uses(
            count=sum(uses.count for uses in known),
            last=max((uses.last for uses in known if uses.last), default=None),
            ambiguous=any(uses.ambiguous for uses in known),
        )

    def unobserved(self, skill: str) -> frozenset[str]:
        """The agents that load it and have no logs to show."""
        return frozenset(agent for agent, uses in self.skills.get(skill, {}).items() if uses is None)
