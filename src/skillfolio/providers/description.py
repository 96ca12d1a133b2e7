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
    # Whether it is turned off once a variable moves the agent's own folder elsewhere.
    unless_moved: bool = False
    skips_dot_folders: bool = False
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
    # The setting that names marketplaces, and a file in `path` that does. The plugins of one that is a local folder
    # are loaded from there.
    marketplaces: str = ""
    marketplaces_file: str = ""
    # The folder in `path` with a copy of each other marketplace, for an agent that takes skills from their entries.
    marketplace_copies: str = ""
    # A file in a plugin's folder that can point to the folder where it really lies.
    link_file: str = ""


@dataclass(frozen=True)
class CommandRule:
    """Single Markdown files that act as skills, and lose to one of the same name."""

    roots: tuple[RootRule, ...] = ()
    in_plugins: bool = False
    # Whether `folder/name.md` is the command `folder:name`.
    nested: bool = False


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
    node_modules: bool = False
    inside_skills: bool = True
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
    WIDE_ENCODING = auto()
    NO_FRONTMATTER = auto()
    UNQUOTED_COLON = auto()
    # An unquoted value that begins with a bracket or another sign that YAML reserves.
    UNQUOTED_SIGN = auto()
    TAB_INDENT = auto()
    # In a way that neither quotes nor spaces mend.
    INVALID_YAML = auto()
    REPEATED_KEY = auto()
    REPEATED_NAME_OR_DESCRIPTION = auto()
    NO_NAME = auto()
    NO_DESCRIPTION = auto()
    EMPTY_DESCRIPTION = auto()
    # The name or description is a number, a date or the like; or a list or a mapping.
    NOT_TEXT = auto()
    COLLECTION = auto()
    HINT_NOT_TEXT = auto()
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
    # Those with which it loads a skill, but gets no description from the frontmatter.
    misreads: LoadFault = LoadFault.NONE
    most_bytes: int | None = None
    name_pattern: str = ""
    # The values that the `type` field may have.
    types: tuple[str, ...] = ()
    # What stands in for a missing description: the body's first line, or its first that is no heading.
    describes_from_body: Literal["line", "prose"] | None = None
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
    # Whether, of two in one root, the first by folder wins.
    first_in_root: bool = False
    # Whether the folder names a skill. A `name` that differs is then shown beside it.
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
        "flag", "off-flag", "list-flag", "names-flag", "names", "levels", "modes", "entries", "paths", "permission",
        "variable", "plugin-table", "plugin-entries", "plugin-records", "plugin-folders", "plugin-skills",
    ]  # fmt: skip
    # A setting, with dots between its keys; a variable; or the file that holds the plugins' records.
    key: str
    # A list of names that overrules this switch.
    unless: str = ""
    any_case: bool = False
    # Whether a project's settings are ignored.
    user_only: bool = False
    # Whether a marketplace's plugin is off until the setting names it.
    needs_entry: bool = False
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
    # Whether `characters` is instead a multiple of the budget that would hold otherwise.
    is_relative: bool = False


@dataclass(frozen=True)
class OtherDefault:
    """The budget while a variable, or else a setting, matches a regular expression."""

    variable: str
    key: str
    pattern: str
    budget: int


@dataclass(frozen=True)
class BuiltIn:
    """A skill that comes with the agent's program."""

    name: str
    description_length: int
    # Whether its description stays when the list is too long.
    is_kept: bool = False
    scope: ScopeName = "bundled"


@dataclass(frozen=True)
class ListRule:
    """The list of skills that an agent puts in each prompt."""

    # In characters; None where it has none, or none is known.
    budget: int | None = None
    basis: str = "unconfirmed"
    # The first that is set wins.
    overrides: tuple[Limit, ...] = ()
    past_budget: str = ""
    # The same for the estimate. `least-used`: those lose their description. `evenly`: every description is shortened,
    # then the last skills are left out. `last`: the skills that come last lose their description.
    overflow: Literal["least-used", "evenly", "last"] | None = None
    # The first that matches wins.
    other_defaults: tuple[OtherDefault, ...] = ()
    built_ins: tuple[BuiltIn, ...] = ()
    # The characters of markup around an entry, and those of them that go with its description.
    markup: int = 24
    description_markup: int = 0
    # The characters that it writes as XML entities.
    escapes: str = ""
    # `aliased`: from its root, which has a short name.
    path: Literal["absolute", "aliased"] | None = None
    with_when_to_use: bool = False
    # `tokens`: bytes, and each entry is rounded up to whole tokens. `columns`: a wide character counts twice.
    unit: Literal["characters", "columns", "tokens"] = "characters"
    # The skills that are listed only if their frontmatter has a description.
    needs_description: Literal["all", "plugins"] | None = None
    cut_at: int | None = None
    cut_setting: str = ""
    # What in a skill keeps it off the list: a frontmatter field, or the policy in agents/openai.yaml.
    opt_out: Literal["field", "policy"] | None = None
    # A frontmatter field of file patterns. A skill that has it is listed only once a matching file is touched.
    patterns_field: str = ""


@dataclass(frozen=True)
class Program:
    """The agent's command-line program."""

    command: str
    # Its npm package, and the version that the description was compared with.
    package: str
    version: str
    # The arguments with which it prints its skills without a model, and variables that keep it from updating itself.
    list_arguments: tuple[str, ...] = ()
    list_variables: tuple[tuple[str, str], ...] = ()
    # The form of what it prints. asking.py has a reader for each.
    list_format: Literal["prompt", "lines", "enabled-json", "found-json"] | None = None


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
    commands: CommandRule = field(default_factory=CommandRule)
    # Weakest first. A relative path lies in the project.
    settings: tuple[str, ...] = ()
    # A setting that gives environment variables their values.
    variables_key: str = ""
    program: Program | None = None
    search: Search = field(default_factory=Search)
    parsing: Parsing = field(default_factory=Parsing)
    naming: NameRule = field(default_factory=NameRule)
    switches: tuple[Switch, ...] = ()
    listing: ListRule = field(default_factory=ListRule)
    # The topics on which no first-party source speaks.
    unconfirmed: tuple[str, ...] = ()
    note: str = ""
