"""Usage in words."""

from skillfolio.contracts.usage import Usage, Uses
from skillfolio.text.display import counted, listed


def describe_uses(uses: Uses | None) -> str:
    if uses is None:
        return "no data"
    last = f", last on {uses.last}" if uses.last else ""
    shared = " (under a name that another skill has too)" if uses.ambiguous else ""
    return f"{counted(uses.count, 'use')}{last}{shared}"


def describe_windows(usage: Usage) -> str:
    return "; ".join(
        f"{agent} {window.first} to {window.last}" for agent, window in sorted(usage.windows.items()) if window
    )


def summarize_usage(usage: Usage, skills: int) -> str:
    if not usage.windows:
        return "Usage: no data, since no agent that loads these skills has logs that skillfolio reads."
    if not any(usage.windows.values()):
        return f"Usage: no data, since there are no logs of {listed(sorted(usage.windows), 5)}."
    used = sum(any(uses and uses.count for uses in agents.values()) for agents in usage.skills.values())
    counts = {"used": used, "with no use logged": len(usage.skills) - used, "with no data": skills - len(usage.skills)}
    parts = ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)
    return f"Usage: {parts} ({describe_windows(usage)})."
