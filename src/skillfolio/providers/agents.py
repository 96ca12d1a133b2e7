"""One description an agent. references/provider-adapters.md names the sources."""

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.providers.description import (
    Agent,
    BuiltIn,
    CommandRule,
    Limit,
    ListRule,
    LoadFault,
    NameRule,
    OtherDefault,
    Parsing,
    PluginRule,
    Program,
    RootRule,
    Search,
    Switch,
)

FACTS_AS_OF = "2026-12-25"
# For the agents that tests/test_conformance.py runs.
OBSERVED_ON = "2027-01-01"
# The owner of the `.agents` folders, a convention that several agents follow.
SHARED = "agents"

_SHARED_USER = RootRule("user", "{home}/.agents/skills", SHARED)
_SHARED_UPWARDS = RootRule("project", ".agents/skills", SHARED, "upwards")
_OWN_USER = RootRule("user", "{config}/skills")
TRUSTED = "Loaded only in a folder that you have trusted; it is taken as trusted here."
_OLD_LOCATION = "Named by older documentation; whether current builds load it is unconfirmed."
_NO_BUDGET = "it has none"

_NO_FENCE = LoadFault.NO_FRONTMATTER | LoadFault.WIDE_ENCODING
_NO_DESCRIPTION = LoadFault.NO_DESCRIPTION | LoadFault.EMPTY_DESCRIPTION
_NEEDS_FIELDS = _NO_FENCE | LoadFault.NO_NAME | _NO_DESCRIPTION
_INVALID_YAML = LoadFault.UNQUOTED_SIGN | LoadFault.TAB_INDENT | LoadFault.INVALID_YAML
_BAD_YAML = LoadFault.UNQUOTED_COLON | _INVALID_YAML
_NOT_TEXT = LoadFault.NOT_TEXT | LoadFault.COLLECTION
_ODD_TEXT = LoadFault.LEGACY_ENCODING | _NOT_TEXT
_ANY_DOUBT = LoadFault.FILE_NAME | LoadFault.BOM | _NEEDS_FIELDS | _BAD_YAML | _ODD_TEXT

CODEX = Agent(
    "codex",
    "native",
    OBSERVED_ON,
    program=Program(
        "codex",
        "@openai/codex",
        "0.177.3",
        ("-c", "analytics.enabled=false", "-c", "check_for_update_on_startup=false", "debug", "prompt-input", "hi"),
        list_format="prompt",
    ),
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
    search=Search(
        6, follows_links=True, no_links_in=("bundled",), linked_entry=False, dot_folders="skipped", node_modules=True
    ),
    parsing=Parsing(
        skips=LoadFault.FILE_CASE
        | LoadFault.BOM
        | LoadFault.LEGACY_ENCODING
        | _NO_FENCE
        | LoadFault.TAB_INDENT
        | LoadFault.INVALID_YAML
        | LoadFault.REPEATED_NAME_OR_DESCRIPTION
        | LoadFault.COLLECTION
        | _NO_DESCRIPTION
        | LoadFault.LONG_NAME
    ),
    naming=NameRule("both", "Each is listed, and typing the name selects none of them.", plugins="prefixed"),
    switches=(
        Switch("plugin-entries", "plugins"),
        Switch("flag", "skills.bundled.enabled", scope="bundled"),
        Switch("entries", "skills.config"),
        Switch("list-flag", "skills.include_instructions"),
        Switch("names-flag", "features.omit_skill_descriptions"),
    ),
    listing=ListRule(
        21_760,
        "2% of the default model's context of 272,000 tokens",
        (Limit("skills.max_context_tokens", 4, most=40_000), Limit("model_context_window", 0.08)),
        "Any descriptions are shortened evenly; skills that still do not fit are left out.",
        "evenly",
        built_ins=(
            BuiltIn("imagegen", 570),
            BuiltIn("openai-docs", 624),
            BuiltIn("skill-creator", 106),
            BuiltIn("skill-installer", 225),
        ),
        markup=14,
        description_markup=1,
        path="aliased",
        unit="tokens",
        cut_at=1024,
        opt_out="policy",
    ),
)

CLAUDE_CODE = Agent(
    "claude-code",
    "native",
    OBSERVED_ON,
    program=Program("claude", "@anthropic-ai/claude-code", "2.1.358"),
    config="{home}/.claude",
    config_variable="CLAUDE_CONFIG_DIR",
    roots=(
        RootRule("admin", "{managed}/.claude/skills"),
        _OWN_USER,
        RootRule("project", ".claude/skills", search="upwards"),
        RootRule("synced", "{config}/skills/synced", any_depth=True, note="Copies from claude.ai."),
    ),
    plugins=(
        PluginRule(
            "installed",
            "{config}/plugins",
            "CLAUDE_CODE_PLUGIN_CACHE_DIR",
            marketplaces="extraKnownMarketplaces",
            marketplaces_file="known_marketplaces.json",
            marketplace_copies="marketplaces",
        ),
        PluginRule("marked", "{config}/skills/*"),
        PluginRule("marked", "{project}/.claude/skills/*"),
    ),
    commands=CommandRule(
        (RootRule("user", "{config}/commands"), RootRule("project", ".claude/commands", search="upwards")),
        in_plugins=True,
        nested=True,
    ),
    settings=(
        "{config}/settings.json",
        ".claude/settings.json",
        ".claude/settings.local.json",
        "{managed}/managed-settings.json",
    ),
    variables_key="env",
    search=Search(1, follows_links=True, dot_folders="searched", root_itself=False),
    parsing=Parsing(
        skips=LoadFault.FILE_NAME | LoadFault.TOO_LARGE,
        misreads=_NO_FENCE | LoadFault.INVALID_YAML | LoadFault.COLLECTION,
        most_bytes=1_000_000,
        describes_from_body="line",
        closes_anywhere=True,
    ),
    naming=NameRule("first", by_folder=True, plugins="prefixed"),
    switches=(
        Switch("plugin-table", "enabledPlugins", needs_entry=True),
        Switch("plugin-skills", "skills"),
        Switch("modes", "skillOverrides"),
        Switch("off-flag", "disableBundledSkills", scope="bundled"),
    ),
    listing=ListRule(
        30_000,
        "1% of the default model's context of 1,000,000 tokens",
        (
            Limit("SLASH_COMMAND_TOOL_CHAR_BUDGET", is_variable=True),
            Limit("skillListingBudgetFraction", 100, is_relative=True),
        ),
        "Every name stays, and the least used skills lose their whole description.",
        "least-used",
        other_defaults=(
            # The models up to the 4.6 generation, with a context of 200,000 tokens.
            OtherDefault("ANTHROPIC_MODEL", "model", r"claude-(3|[a-z]+-4(-[0-6])?(?!-?\d\b))\b(?!.*\[1m])", 8000),
            OtherDefault("CLAUDE_CODE_DISABLE_1M_CONTEXT", "", r"^(1|true)$", 6000),
        ),
        built_ins=(
            BuiltIn("dataviz", 1436, is_kept=True),
            BuiltIn("update-config", 690, is_kept=True),
            BuiltIn("keybindings-help", 228, is_kept=True),
            BuiltIn("code-review", 1060, is_kept=True),
            BuiltIn("simplify", 176, is_kept=True),
            BuiltIn("fewer-permission-prompts", 163, is_kept=True),
            BuiltIn("loop", 336, is_kept=True),
            BuiltIn("claude-api", 1172, is_kept=True),
            BuiltIn("workflow-authoring", 230, is_kept=True),
            BuiltIn("run", 361, is_kept=True),
            BuiltIn("plugin-authoring", 255, is_kept=True, scope="plugin"),
            BuiltIn("init", 59),
            BuiltIn("security-review", 71),
        ),
        markup=5,
        description_markup=2,
        with_when_to_use=True,
        unit="columns",
        needs_description="plugins",
        cut_at=1536,
        cut_setting="skillListingMaxDescChars",
        opt_out="field",
        patterns_field="paths",
    ),
)

GEMINI = Agent(
    "gemini",
    "native",
    OBSERVED_ON,
    program=Program("gemini", "@google/gemini-cli", "0.72.0", ("skills", "list"), list_format="lines"),
    config="{home}/.gemini",
    home_variable="GEMINI_CLI_HOME",
    roots=(
        RootRule("project", ".agents/skills", SHARED, note=TRUSTED),
        RootRule("project", ".gemini/skills", note=TRUSTED),
        _SHARED_USER,
        _OWN_USER,
    ),
    plugins=(PluginRule("folders", "{config}/extensions/*", link_file=".gemini-extension-install.json"),),
    settings=("{config}/settings.json", ".gemini/settings.json"),
    search=Search(1, follows_links=True, dot_folders="skipped"),
    parsing=Parsing(
        skips=LoadFault.FILE_NAME | LoadFault.NO_FRONTMATTER | LoadFault.NO_NAME | LoadFault.NO_DESCRIPTION
    ),
    naming=NameRule("first", first_in_root=True, replaces=':\\/<>*?"|'),
    switches=(
        Switch("flag", "admin.skills.enabled"),
        Switch("flag", "skills.enabled"),
        Switch("plugin-folders", "{config}/extensions/extension-enablement.json"),
        Switch("names", "skills.disabled", any_case=True),
    ),
    listing=ListRule(
        basis=_NO_BUDGET,
        built_ins=(BuiltIn("antigravity-support", 273), BuiltIn("skill-creator", 230)),
        markup=97,
        path="absolute",
    ),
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
    OBSERVED_ON,
    program=Program(
        "copilot",
        "@github/copilot",
        "1.0.102",
        ("skill", "list", "--json"),
        (("COPILOT_AUTO_UPDATE", "false"),),
        "enabled-json",
    ),
    config="{home}/.copilot",
    config_variable="COPILOT_HOME",
    roots=(
        RootRule("project", ".github/skills", search="upwards"),
        _SHARED_UPWARDS,
        RootRule("project", ".claude/skills", "claude-code", "upwards"),
        _OWN_USER,
        RootRule("user", "{home}/.agents/skills", SHARED, unless_moved=True),
        RootRule("user", "", listed_in="COPILOT_SKILLS_DIRS", after_plugins=True),
        RootRule("user", "", setting="skillDirectories", after_plugins=True),
    ),
    plugins=(PluginRule("folders", "{config}/installed-plugins/*/*", marketplaces="extraKnownMarketplaces"),),
    commands=CommandRule((RootRule("project", ".claude/commands", "claude-code", "upwards"),), in_plugins=True),
    settings=("{config}/config.json", "{config}/settings.json", ".github/copilot/settings.json"),
    search=Search(
        any_depth_confirmed=True, follows_links=True, dot_folders="skipped", node_modules=True, inside_skills=False
    ),
    parsing=Parsing(
        skips=LoadFault.FILE_NAME
        | LoadFault.TOO_LARGE
        | _NO_FENCE
        | _BAD_YAML
        | LoadFault.REPEATED_KEY
        | _NOT_TEXT
        | LoadFault.HINT_NOT_TEXT
        | LoadFault.LONG_NAME
        | LoadFault.NAME_CHARACTERS
        | LoadFault.LONG_DESCRIPTION,
        most_bytes=1_048_576,
        name_pattern=r"[A-Za-z0-9_.: -]+",
        describes_from_body="prose",
    ),
    naming=NameRule("first", first_in_root=True, replaces=" ", plugins="coexist"),
    switches=(Switch("plugin-table", "enabledPlugins"), Switch("names", "disabledSkills", user_only=True)),
    listing=ListRule(
        15_000,
        "its default",
        (Limit("SKILL_CHAR_BUDGET", is_variable=True),),
        "Entries past it shrink to a capped list of names, which can still be called.",
        "last",
        built_ins=(BuiltIn("customize-cloud-agent", 329), BuiltIn("github-pr-media", 216)),
        markup=92,
        escapes="<>&\"'",
        opt_out="field",
    ),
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
        unconfirmed=_INVALID_YAML | _ODD_TEXT,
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
    listing=ListRule(basis=_NO_BUDGET, path="absolute", with_when_to_use=True, cut_at=250, opt_out="field"),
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
        skips=LoadFault.FILE_NAME | LoadFault.NO_NAME | _NO_DESCRIPTION | LoadFault.LONG_DESCRIPTION,
        reads_by_line=True,
    ),
    naming=NameRule("both", "Each is listed, and a call by name takes the first.", plugins="prefixed"),
    switches=(Switch("paths", "skill"),),
    listing=ListRule(
        20_000,
        "its default",
        past_budget="Every entry shrinks to its name and path.",
        path="absolute",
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
    OBSERVED_ON,
    program=Program(
        "opencode",
        "opencode-ai",
        "1.19.5",
        ("debug", "skill", "--pure"),
        (
            ("OPENCODE_DISABLE_AUTOUPDATE", "1"),
            ("OPENCODE_DISABLE_MODELS_FETCH", "1"),
            ("OPENCODE_DISABLE_DEFAULT_PLUGINS", "1"),
        ),
        "found-json",
    ),
    config="{xdg}/opencode",
    roots=(
        RootRule("user", "{home}/.claude/skills", "claude-code"),
        _SHARED_USER,
        RootRule("project", ".claude/skills", "claude-code", "upwards"),
        _SHARED_UPWARDS,
        *(
            RootRule("user", f"{folder}/{name}", skips_dot_folders=True)
            for folder in _OPENCODE_FOLDERS
            for name in ("skills", "skill")
        ),
        *(
            RootRule("project", f".opencode/{name}", search="upwards", skips_dot_folders=True)
            for name in ("skills", "skill")
        ),
        RootRule("project", "", setting="skills.paths"),
        RootRule("user", "", setting="skills.paths"),
    ),
    settings=tuple(
        f"{folder}/opencode.{suffix}"
        for folder in ("{config}", ".", ".opencode", *_OPENCODE_FOLDERS[1:])
        for suffix in ("json", "jsonc")
    ),
    search=Search(any_depth_confirmed=True, follows_links=True, dot_folders="searched", node_modules=True),
    parsing=Parsing(
        skips=LoadFault.FILE_NAME
        | _NO_FENCE
        | LoadFault.UNQUOTED_SIGN
        | LoadFault.INVALID_YAML
        | LoadFault.REPEATED_KEY
        | _NOT_TEXT
        | LoadFault.NO_NAME,
    ),
    naming=NameRule("either", "One survives, and which one can change from start to start."),
    switches=(
        Switch("variable", "OPENCODE_DISABLE_EXTERNAL_SKILLS", owners=("claude-code", SHARED)),
        Switch("variable", "OPENCODE_DISABLE_CLAUDE_CODE_SKILLS", owners=("claude-code",)),
        Switch("variable", "OPENCODE_DISABLE_CLAUDE_CODE", owners=("claude-code",)),
        Switch("permission", "permission.skill"),
    ),
    listing=ListRule(
        basis=_NO_BUDGET,
        built_ins=(BuiltIn("customize-opencode", 386),),
        markup=97,
        path="absolute",
        needs_description="all",
    ),
    note="Skills that skills.urls names are not fetched.",
)

_ALL = (CODEX, CLAUDE_CODE, GEMINI, ANTIGRAVITY, COPILOT, QWEN, KIMI, PERPLEXITY, ZAI, GLM, CUSTOM, CURSOR, OPENCODE)
AGENTS = {agent.name: agent for agent in _ALL}


def agent_named(name: str) -> Agent:
    if agent := AGENTS.get(name.strip().lower()):
        return agent
    raise SkillfolioError(f"There is no provider named {name}.", f"Use one of {', '.join(AGENTS)}.")
