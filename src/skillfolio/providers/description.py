"""The terms in which an agent is described. Descriptions hold facts and no behaviour."""

from dataclasses import dataclass, field
from enum import Flag, auto
from typing import Literal

from skillfolio.contracts.inventory import Tier

ScopeName = Literal["admin", "user", "project", "bundled", "synced", "plugin", "path"]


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
    # A setting that lists folders, in place of `path`. Only settings files of the rule's scope count.
    setting: str = ""
    after_plugins: bool = False
    # Whether the agent's limit on depth is not known to hold here.
    any_depth: bool = False
    # Whether the agent is not known to read it.
    unconfirmed: bool = False
    note: str = ""


@dataclass(frozen=True)
class PluginRule:
    # `installed`: an install manifest names the live version. `versioned`: the highest one is live.
    # `folders`: each folder that `path` matches is a plugin. `marked`: each that holds a manifest is.
    layout: Literal["installed", "versioned", "folders", "marked"]
    path: str
    # An environment variable that replaces `path`.
    variable: str = ""


@dataclass(frozen=True)
class Search:
    """How far an agent looks under a root. None stands for unconfirmed."""

    # Folder levels below a root; None for no known limit.
    depth: int | None = None
    any_depth_confirmed: bool = False
    follows_links: bool | None = None
    no_links_in: tuple[ScopeName, ...] = ()
    linked_entry: bool = True
    # `own`: a dot folder can be a skill, but is not searched.
    dot_folders: Literal["searched", "own", "skipped"] | None = None
    root_itself: bool = True
    # A frontmatter field without which a skill is not searched for others.
    nesting_field: str = ""
    # A regular expression for the folder names that it passes over.
    ignores: str = ""
    # Whether a loose `name.md` in a root is a skill.
    loose_files: bool = False


class LoadFault(Flag):
    """What can be wrong with a SKILL.md."""

    NONE = 0
    # Spelled otherwise, on a disk that tells the spellings apart; or on any disk.
    FILE_NAME = auto()
    FILE_CASE = auto()
    TOO_LARGE = auto()
    BOM = auto()
    LEGACY_ENCODING = auto()
    NO_FRONTMATTER = auto()
    UNQUOTED_COLON = auto()
    INVALID_YAML = auto()
    NO_NAME = auto()
    NO_DESCRIPTION = auto()
    NOT_TEXT = auto()
    LONG_NAME = auto()
    NAME_CHARACTERS = auto()
    NAME_NOT_FOLDER = auto()
    LONG_DESCRIPTION = auto()
    UNKNOWN_TYPE = auto()


@dataclass(frozen=True)
class Parsing:
    """The faults for which an agent skips a skill, and those for which it may. It loads one with any other."""

    skips: LoadFault = LoadFault.NONE
    unconfirmed: LoadFault = LoadFault.NONE
    name_pattern: str = ""
    # The values that the `type` field may have.
    types: tuple[str, ...] = ()
    describes_from_body: bool = False
    # Whether `---` ends the frontmatter even inside a value.
    closes_anywhere: bool = False
    # Whether an unquoted value that wraps keeps only its first line.
    reads_by_line: bool = False


@dataclass(frozen=True)
class NameRule:
    # Of two skills with one name: the `first` root's wins, `both` are listed, or `either` survives.
    clash: Literal["first", "both", "either"] | None = None
    # What follows from a name that stays shared.
    consequence: str = ""
    by_folder: bool = False
    any_case: bool = False
    # Characters that become hyphens.
    replaces: str = ""
    # `prefixed`: named `plugin:skill`. `coexist`: those of different plugins do not shadow each other.
    plugins: Literal["prefixed", "coexist", "plain"] = "plain"


@dataclass(frozen=True)
class Switch:
    """A setting that turns skills off, or keeps them off the list. switches.py has a reader for each kind."""

    kind: Literal[
        "flag", "list-flag", "names", "levels", "modes", "entries", "paths", "permission", "variable",
        "plugin-table", "plugin-entries", "plugin-records", "plugin-folders",
    ]  # fmt: skip
    # A setting, with dots between its keys; a variable; or the file that holds the plugins' records.
    key: str
    # A list of names that overrules this switch.
    unless: str = ""
    any_case: bool = False
    # Limits it to the roots of one scope, or of these owners.
    scope: ScopeName | None = None
    owners: tuple[str, ...] = ()


@dataclass(frozen=True)
class Limit:
    """A setting or variable that changes the budget to so many characters for each of its units."""

    key: str
    characters: float = 1
    most: float = float("inf")
    is_variable: bool = False


@dataclass(frozen=True)
class ListRule:
    """The list of skills that an agent puts in each prompt."""

    # In characters; None where it has none, or none is known.
    budget: int | None = None
    basis: str = "unconfirmed"
    # The first that is set wins.
    overrides: tuple[Limit, ...] = ()
    past_budget: str = ""
    # The characters of markup around an entry.
    markup: int = 24
    with_path: bool = False
    with_when_to_use: bool = False
    in_bytes: bool = False
    needs_description: bool = False
    cut_at: int | None = None
    cut_setting: str = ""
    # What in a skill keeps it off the list: a frontmatter field, or the policy in agents/openai.yaml.
    opt_out: Literal["field", "policy"] | None = None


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
    # Folders of single Markdown files that act as skills, and lose to one of the same name.
    commands: tuple[RootRule, ...] = ()
    # Weakest first. A relative path lies in the project.
    settings: tuple[str, ...] = ()
    search: Search = field(default_factory=Search)
    parsing: Parsing = field(default_factory=Parsing)
    naming: NameRule = field(default_factory=NameRule)
    switches: tuple[Switch, ...] = ()
    listing: ListRule = field(default_factory=ListRule)
    # The topics on which no first-party source speaks.
    unconfirmed: tuple[str, ...] = ()
    note: str = ""
