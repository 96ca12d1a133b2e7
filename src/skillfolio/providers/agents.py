"""One description an agent. references/provider-adapters.md names the sources."""

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.providers.description import (
    Agent,
    Limit,
    ListRule,
    LoadFault,
    NameRule,
    Parsing,
    PluginRule,
    RootRule,
    Search,
    Switch,
)

FACTS_AS_OF = "2026-12-25"
# The owner of the `.agents` folders, a convention that several agents follow.
SHARED = "agents"

_SHARED_USER = RootRule("user", "{home}/.agents/skills", SHARED)
_SHARED_UPWARDS = RootRule("project", ".agents/skills", SHARED, "upwards")
_OWN_USER = RootRule("user", "{config}/skills")
TRUSTED = "Loaded only in a folder that you have trusted; it is taken as trusted here."
_OLD_LOCATION = "Named by older documentation; whether current builds load it is unconfirmed."
_NO_BUDGET = "it has none"

_NEEDS_FIELDS = LoadFault.NO_FRONTMATTER | LoadFault.NO_NAME | LoadFault.NO_DESCRIPTION
_BAD_YAML = LoadFault.UNQUOTED_COLON | LoadFault.INVALID_YAML
_ODD_TEXT = LoadFault.LEGACY_ENCODING | LoadFault.NOT_TEXT
_ANY_DOUBT = LoadFault.FILE_NAME | LoadFault.BOM | _NEEDS_FIELDS | _BAD_YAML | _ODD_TEXT

CODEX = Agent(
    "codex",
    "native",
    FACTS_AS_OF,
    config="{home}/.codex",
    config_variable="CODEX_HOME",
    roots=(
        RootRule("bundled", "{config}/skills/.system"),
        RootRule("admin", "/etc/codex/skills"),
        RootRule("project", ".codex/skills", search="upwards"),
        _SHARED_UPWARDS,
        RootRule("user", "{config}/skills", note="Deprecated by Codex, but still read."),
        _SHARED_USER,
    ),
    plugins=(PluginRule("versioned", "{config}/plugins/cache"),),
    settings=("{config}/config.toml",),
    search=Search(6, follows_links=True, no_links_in=("bundled",), linked_entry=False, dot_folders="skipped"),
    parsing=Parsing(
        skips=LoadFault.FILE_CASE
        | LoadFault.BOM
        | LoadFault.NO_FRONTMATTER
        | LoadFault.NO_DESCRIPTION
        | LoadFault.LONG_NAME,
        unconfirmed=LoadFault.INVALID_YAML | _ODD_TEXT,
    ),
    naming=NameRule("both", "Each is listed, and typing the name selects none of them.", plugins="prefixed"),
    switches=(
        Switch("plugin-entries", "plugins"),
        Switch("flag", "skills.bundled.enabled", scope="bundled"),
        Switch("entries", "skills.config"),
        Switch("list-flag", "skills.include_instructions"),
    ),
    listing=ListRule(
        8000,
        "its fallback where the context window is unknown; else 2% of the window",
        (Limit("skills.max_context_tokens", 4, most=40_000), Limit("model_context_window", 0.08)),
        "Descriptions are shortened evenly, then dropped; skills that still do not fit are left out.",
        markup=13,
        with_path=True,
        in_bytes=True,
        cut_at=1024,
        opt_out="policy",
    ),
    unconfirmed=("a cached plugin with no entry in config.toml",),
)

CLAUDE_CODE = Agent(
    "claude-code",
    "native",
    FACTS_AS_OF,
    config="{home}/.claude",
    config_variable="CLAUDE_CONFIG_DIR",
    roots=(
        RootRule("admin", "{managed}/.claude/skills"),
        _OWN_USER,
        RootRule("project", ".claude/skills", search="upwards"),
        RootRule("synced", "{config}/skills/synced", any_depth=True, note="Copies from claude.ai."),
    ),
    plugins=(
        PluginRule("installed", "{config}/plugins", "CLAUDE_CODE_PLUGIN_CACHE_DIR"),
        PluginRule("marked", "{config}/skills/*"),
        PluginRule("marked", "{project}/.claude/skills/*"),
    ),
    commands=(RootRule("user", "{config}/commands"), RootRule("project", ".claude/commands", search="upwards")),
    settings=(
        "{config}/settings.json",
        ".claude/settings.json",
        ".claude/settings.local.json",
        "{managed}/managed-settings.json",
    ),
    search=Search(1, follows_links=True, dot_folders="searched", root_itself=False),
    parsing=Parsing(skips=LoadFault.FILE_NAME | LoadFault.TOO_LARGE, describes_from_body=True, closes_anywhere=True),
    naming=NameRule("first", by_folder=True, plugins="prefixed"),
    switches=(Switch("plugin-table", "enabledPlugins"), Switch("modes", "skillOverrides")),
    listing=ListRule(
        8000,
        "1% of a context of 200,000 tokens; 6,000 for models after the 4.6 generation",
        (Limit("SLASH_COMMAND_TOOL_CHAR_BUDGET", is_variable=True), Limit("skillListingBudgetFraction", 800_000)),
        "Every name stays, and the least used skills lose their whole description.",
        markup=5,
        with_when_to_use=True,
        cut_at=1536,
        cut_setting="skillListingMaxDescChars",
        opt_out="field",
    ),
)

GEMINI = Agent(
    "gemini",
    "native",
    FACTS_AS_OF,
    config="{home}/.gemini",
    home_variable="GEMINI_CLI_HOME",
    roots=(
        RootRule("project", ".agents/skills", SHARED, note=TRUSTED),
        RootRule("project", ".gemini/skills", note=TRUSTED),
        _SHARED_USER,
        _OWN_USER,
    ),
    plugins=(PluginRule("folders", "{config}/extensions/*"),),
    settings=("{config}/settings.json", ".gemini/settings.json"),
    search=Search(1, follows_links=True, dot_folders="skipped"),
    parsing=Parsing(skips=LoadFault.FILE_NAME | LoadFault.BOM | _NEEDS_FIELDS, unconfirmed=_ODD_TEXT),
    naming=NameRule("first", replaces=':\\/<>*?"|'),
    switches=(
        Switch("flag", "admin.skills.enabled"),
        Switch("flag", "skills.enabled"),
        Switch("plugin-folders", "{config}/extensions/extension-enablement.json"),
        Switch("names", "skills.disabled", any_case=True),
    ),
    listing=ListRule(basis=_NO_BUDGET, markup=90, with_path=True),
)

ANTIGRAVITY = Agent(
    "antigravity",
    "native",
    FACTS_AS_OF,
    config="{home}/.gemini/config",
    roots=(
        _SHARED_UPWARDS,
        RootRule("project", ".agent/skills", search="upwards"),
        RootRule("project", "_agents/skills", search="upwards"),
        RootRule("project", "_agent/skills", search="upwards"),
        RootRule("project", "", setting="entries"),
        _OWN_USER,
        RootRule("user", "{home}/.gemini/antigravity/skills", unconfirmed=True, note=_OLD_LOCATION),
        RootRule("user", "{home}/.gemini/antigravity-cli/skills", unconfirmed=True, note=_OLD_LOCATION),
        RootRule("bundled", "{home}/.gemini/antigravity/builtin/skills"),
        RootRule("bundled", "{home}/.gemini/antigravity-cli/builtin/skills"),
        RootRule("user", "", setting="entries"),
    ),
    plugins=(PluginRule("folders", "{project}/.agents/plugins/*"), PluginRule("folders", "{config}/plugins/*")),
    settings=("{config}/skills.json", ".agents/skills.json"),
    parsing=Parsing(unconfirmed=_ANY_DOUBT & ~LoadFault.NO_NAME),
    naming=NameRule("first"),
    unconfirmed=("depth", "links", "YAML leniency", "disabling", "budget", "the form of skills.json"),
    note="Closed source: most facts are second-hand.",
)

COPILOT = Agent(
    "github-copilot",
    "native",
    FACTS_AS_OF,
    config="{home}/.copilot",
    config_variable="COPILOT_HOME",
    roots=(
        RootRule("project", ".github/skills", search="upwards"),
        _SHARED_UPWARDS,
        RootRule("project", ".claude/skills", "claude-code", "upwards"),
        _OWN_USER,
        RootRule("user", "{home}/.agents/skills", SHARED, unless=("COPILOT_HOME",)),
        RootRule("user", "", listed_in="COPILOT_SKILLS_DIRS", after_plugins=True),
        RootRule("user", "", setting="skillDirectories", after_plugins=True),
    ),
    plugins=(PluginRule("folders", "{config}/installed-plugins/*/*"),),
    settings=("{config}/config.json", "{config}/settings.json", ".github/copilot/settings.json"),
    search=Search(any_depth_confirmed=True, follows_links=True),
    parsing=Parsing(
        skips=LoadFault.LONG_NAME | LoadFault.NAME_CHARACTERS | LoadFault.LONG_DESCRIPTION,
        unconfirmed=LoadFault.FILE_NAME | LoadFault.NO_FRONTMATTER | _BAD_YAML | _ODD_TEXT,
        name_pattern=r"[A-Za-z0-9_. -]+",
        describes_from_body=True,
    ),
    naming=NameRule("first", plugins="coexist"),
    switches=(Switch("plugin-table", "enabledPlugins"), Switch("names", "disabledSkills")),
    listing=ListRule(
        15_000,
        "its default",
        (Limit("SKILL_CHAR_BUDGET", is_variable=True),),
        "Entries past it shrink to a capped list of names, which can still be called.",
        markup=90,
        opt_out="field",
    ),
    unconfirmed=("the limit on depth", "dot folders", "YAML leniency"),
    note="Describes the command line. VS Code also reads ~/.claude/skills.",
)

QWEN = Agent(
    "qwen",
    "native",
    FACTS_AS_OF,
    config="{home}/.qwen",
    config_variable="QWEN_HOME",
    roots=(
        RootRule("project", ".qwen/skills"),
        RootRule("project", ".agents/skills", SHARED),
        _OWN_USER,
        _SHARED_USER,
        RootRule("project", "", setting="skills.directories"),
        RootRule("user", "", setting="skills.directories"),
    ),
    plugins=(PluginRule("folders", "{config}/extensions/*"),),
    settings=("{config}/settings.json", ".qwen/settings.json"),
    search=Search(
        1, follows_links=True, dot_folders="searched", root_itself=False, ignores=r"\.(backup|installing)-\d+-\d+$"
    ),
    parsing=Parsing(
        skips=LoadFault.FILE_NAME | _NEEDS_FIELDS | LoadFault.NAME_CHARACTERS,
        unconfirmed=LoadFault.INVALID_YAML | _ODD_TEXT,
        name_pattern=r"[\w:.-]+",
    ),
    naming=NameRule("first", plugins="prefixed"),
    switches=(
        Switch("levels", "skills.disabledLevels"),
        Switch("plugin-folders", "{config}/extensions/extension-enablement.json"),
        Switch("names", "skills.disabled", any_case=True),
        Switch("names", "skills.defaultDisabled", unless="skills.enabled", any_case=True),
    ),
    listing=ListRule(
        8000,
        "a soft limit",
        past_budget="Each skill keeps only the first line of its description, and loses when_to_use.",
        markup=90,
        with_when_to_use=True,
        opt_out="field",
    ),
)

KIMI = Agent(
    "kimi",
    "native",
    FACTS_AS_OF,
    config="{home}/.kimi-code",
    config_variable="KIMI_CODE_HOME",
    roots=(
        RootRule("project", ".kimi-code/skills", search="top"),
        RootRule("project", ".agents/skills", SHARED, "top"),
        _OWN_USER,
        _SHARED_USER,
        RootRule("user", "", setting="extra_skill_dirs"),
    ),
    plugins=(PluginRule("folders", "{config}/plugins/managed/*"),),
    settings=("{config}/config.toml",),
    search=Search(8, follows_links=True, dot_folders="own", nesting_field="has-sub-skill", loose_files=True),
    parsing=Parsing(
        skips=LoadFault.FILE_NAME | _NEEDS_FIELDS | _BAD_YAML | LoadFault.UNKNOWN_TYPE,
        unconfirmed=_ODD_TEXT,
        types=("prompt", "inline", "flow", "reference"),
    ),
    naming=NameRule("first", any_case=True),
    switches=(Switch("plugin-records", "{config}/plugins/installed.json"),),
    listing=ListRule(basis=_NO_BUDGET, with_path=True, with_when_to_use=True, cut_at=250, opt_out="field"),
    note="Describes Kimi Code. For the archived Kimi CLI, give ~/.kimi/skills as a root.",
)

ZAI = Agent(
    "zai",
    "native",
    FACTS_AS_OF,
    config="{home}/.zcode",
    roots=(
        RootRule("project", "", setting="skills.roots"),
        RootRule("user", "", setting="skills.roots"),
        _OWN_USER,
        _SHARED_USER,
        RootRule("project", ".zcode/skills", search="upwards"),
        _SHARED_UPWARDS,
    ),
    settings=("{config}/config.json", "{config}/cli/config.json", ".zcode/config.json"),
    search=Search(1, follows_links=True),
    parsing=Parsing(
        skips=LoadFault.FILE_NAME | LoadFault.NO_NAME | LoadFault.NO_DESCRIPTION | LoadFault.LONG_DESCRIPTION,
        reads_by_line=True,
    ),
    naming=NameRule("both", "Each is listed, and a call by name takes the first.", plugins="prefixed"),
    switches=(Switch("paths", "skill"),),
    listing=ListRule(
        20_000,
        "its default",
        past_budget="Every entry shrinks to its name and path.",
        with_path=True,
        with_when_to_use=True,
        cut_at=250,
    ),
    unconfirmed=("plugins",),
    note="Describes ZCode.",
)

GLM = Agent("glm", "compatible", FACTS_AS_OF, note="A model family with no folders of its own.")

PERPLEXITY = Agent(
    "perplexity",
    "export-only",
    FACTS_AS_OF,
    parsing=Parsing(unconfirmed=_ANY_DOUBT),
    unconfirmed=("the layout of an export", "size limits", "precedence", "budget"),
    note="It has no local root; give an exported folder or zip.",
)

CUSTOM = Agent(
    "custom-filesystem",
    "custom",
    FACTS_AS_OF,
    search=Search(any_depth_confirmed=True, dot_folders="searched"),
    parsing=Parsing(
        skips=_NEEDS_FIELDS | _BAD_YAML | LoadFault.LONG_NAME | LoadFault.LONG_DESCRIPTION,
        unconfirmed=LoadFault.FILE_NAME
        | LoadFault.BOM
        | _ODD_TEXT
        | LoadFault.NAME_CHARACTERS
        | LoadFault.NAME_NOT_FOLDER,
        name_pattern=r"[^\W_A-Z]+(-[^\W_A-Z]+)*",
    ),
    listing=ListRule(basis=_NO_BUDGET),
    note="Any folder of skills, given as a root, and read by the Agent Skills specification.",
)

CURSOR = Agent(
    "cursor",
    "native",
    FACTS_AS_OF,
    config="{home}/.cursor",
    roots=(
        _SHARED_UPWARDS,
        RootRule("project", ".cursor/skills", search="upwards"),
        RootRule("project", ".claude/skills", "claude-code", "upwards"),
        RootRule("project", ".codex/skills", "codex", "upwards"),
        _SHARED_USER,
        _OWN_USER,
        RootRule("user", "{home}/.claude/skills", "claude-code"),
        RootRule("user", "{home}/.codex/skills", "codex"),
    ),
    search=Search(any_depth_confirmed=True),
    parsing=Parsing(unconfirmed=_ANY_DOUBT | LoadFault.NAME_NOT_FOLDER),
    listing=ListRule(opt_out="field"),
    unconfirmed=("precedence", "links", "plugins", "disabling", "YAML leniency", "budget"),
    note="Closed source: the facts are second-hand.",
)

_OPENCODE_FOLDERS = ("{config}", "{home}/.opencode", "$OPENCODE_CONFIG_DIR")

OPENCODE = Agent(
    "opencode",
    "native",
    FACTS_AS_OF,
    config="{xdg}/opencode",
    roots=(
        RootRule("user", "{home}/.claude/skills", "claude-code"),
        _SHARED_USER,
        RootRule("project", ".claude/skills", "claude-code", "upwards"),
        _SHARED_UPWARDS,
        *(RootRule("user", f"{folder}/{name}") for folder in _OPENCODE_FOLDERS for name in ("skills", "skill")),
        *(RootRule("project", f".opencode/{name}", search="upwards") for name in ("skills", "skill")),
        RootRule("project", "", setting="skills.paths"),
        RootRule("user", "", setting="skills.paths"),
    ),
    settings=tuple(
        f"{folder}/opencode.{suffix}"
        for folder in ("{config}", ".", ".opencode", *_OPENCODE_FOLDERS[1:])
        for suffix in ("json", "jsonc")
    ),
    search=Search(any_depth_confirmed=True, follows_links=True, dot_folders="searched"),
    parsing=Parsing(
        skips=LoadFault.FILE_NAME | LoadFault.NO_FRONTMATTER | LoadFault.NO_NAME,
        unconfirmed=LoadFault.BOM | LoadFault.INVALID_YAML | _ODD_TEXT,
    ),
    naming=NameRule("either", "One survives, and which one can change from start to start."),
    switches=(
        Switch("variable", "OPENCODE_DISABLE_EXTERNAL_SKILLS", owners=("claude-code", SHARED)),
        Switch("variable", "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS", owners=("claude-code",)),
        Switch("variable", "OPENCODE_DISABLE_CLAUDE_CODE", owners=("claude-code",)),
        Switch("permission", "permission.skill"),
    ),
    listing=ListRule(basis="none was seen", markup=90, with_path=True, needs_description=True),
    note="Skills that skills.urls names are not fetched.",
)

_ALL = (CODEX, CLAUDE_CODE, GEMINI, ANTIGRAVITY, COPILOT, QWEN, KIMI, PERPLEXITY, ZAI, GLM, CUSTOM, CURSOR, OPENCODE)
AGENTS = {agent.name: agent for agent in _ALL}


def agent_named(name: str) -> Agent:
    if agent := AGENTS.get(name.strip().lower()):
        return agent
    raise SkillfolioError(f"There is no provider named {name}.", f"Use one of {', '.join(AGENTS)}.")
