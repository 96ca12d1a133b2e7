"""Flags that several commands take."""

from pathlib import Path
from typing import Annotated

from typer import Option

from skillfolio.contracts.run import Mode


def _agents() -> list[str]:
    from skillfolio.providers.agents import AGENTS

    return list(AGENTS)


AsJson = Annotated[bool, Option("--json", help="Print one JSON document.")]
WorkbenchFlag = Annotated[
    Path | None,
    Option("--workbench", metavar="DIR", readable=False, help="Where runs and baselines are kept, outside every root."),
]
RunFlag = Annotated[
    str | None, Option("--run", metavar="RUN", help="The run to use. The default is the last accepted run.")
]
Owner = Annotated[
    str | None, Option("--owner", metavar="NAME", help="Who decides. By default, your git name or your login.")
]
Providers = Annotated[
    list[str] | None,
    Option(
        "--provider",
        metavar="NAME",
        autocompletion=_agents,
        help="An agent, such as codex or claude-code. May be repeated.",
    ),
]
LinkRoots = Annotated[
    list[Path] | None,
    Option("--allow-link-root", metavar="DIR", readable=False, help="Follow links into this folder. May be repeated."),
]
ModeFlag = Annotated[
    Mode,
    Option(
        "--mode",
        case_sensitive=False,
        help="daily analyses what changed, and weekly everything. manual also compares more pairs"
        " and puts the full evidence in the JSON.",
    ),
]
PairBudget = Annotated[
    int | None, Option("--pair-budget", min=0, metavar="N", help="Compare at most N pairs of skills.")
]
Previous = Annotated[
    str | None, Option("--previous", metavar="RUN|FILE", help="Show changes since this run or manifest.")
]
Wiki = Annotated[Path | None, Option("--wiki", metavar="DIR", readable=False, help="Stage wiki pages in DIR/_staging.")]
AllSkills = Annotated[
    bool, Option("--all-skills", help="In a wiki inside a repository, also show skills from outside that repository.")
]
UsageFlag = Annotated[
    bool, Option("--usage", help="Count each skill's uses in the agents' local logs. Only counts and dates are kept.")
]
AcceptRemovals = Annotated[
    bool, Option("--accept-removals", help="Treat a missing or empty root as removed on purpose.")
]
