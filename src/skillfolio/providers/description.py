"""The terms in which an agent is described. Descriptions hold facts and no behaviour."""

from dataclasses import dataclass
from typing import Literal

from skillfolio.contracts.inventory import Tier

ScopeName = Literal["admin", "user", "project", "bundled", "plugin"]


@dataclass(frozen=True)
class RootRule:
    scope: ScopeName
    # Relative for a project. Otherwise it may begin with {home}, or with {config}, the agent's own folder.
    path: str
    # Whose folder this is by name, if not this agent's. It gives the root the same label whoever reads it.
    owner: str = ""
    # Where a project root is looked for: in the working directory, at the repository's top, or on the way between.
    search: Literal["here", "top", "upwards"] = "here"
    # An environment variable that turns this root off.
    unless: tuple[str, ...] = ()
    # An environment variable that lists folders, in place of `path`.
    listed_in: str = ""
    note: str = ""


@dataclass(frozen=True)
class PluginRule:
    # `installed`: an install manifest names the live version. `versioned`: the highest one is live.
    # `folders`: each folder that `path` matches is a plugin.
    layout: Literal["installed", "versioned", "folders"]
    path: str
    # An environment variable that replaces `path`.
    variable: str = ""


@dataclass(frozen=True)
class Agent:
    name: str
    tier: Tier
    facts_as_of: str
    # The agent's own folder, which also shows that it is installed, and the variable that moves it.
    config: str = ""
    config_variable: str = ""
    home_variable: str = ""
    # Strongest first.
    roots: tuple[RootRule, ...] = ()
    plugins: tuple[PluginRule, ...] = ()
    # Folder levels below a root that it searches; None for no limit.
    depth: int | None = None
    # None where no first-party source says.
    follows_links: bool | None = None
    note: str = ""
