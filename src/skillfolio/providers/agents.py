"""One description an agent. references/provider-adapters.md names the sources."""

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.providers.description import Agent, PluginRule, RootRule

FACTS_AS_OF = "2026-12-25"
# The owner of the `.agents` folders, a convention that several agents follow.
SHARED = "agents"

_SHARED_USER = RootRule("user", "{home}/.agents/skills", SHARED)
_SHARED_UPWARDS = RootRule("project", ".agents/skills", SHARED, "upwards")
_OWN_USER = RootRule("user", "{config}/skills")
_TRUSTED = "Loaded only in a folder that you have trusted; it is taken as trusted here."
_OLD_LOCATION = "Named by older documentation; whether current builds load it is unconfirmed."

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
    depth=6,
    follows_links=True,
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
    ),
    plugins=(PluginRule("installed", "{config}/plugins", "CLAUDE_CODE_PLUGIN_CACHE_DIR"),),
    depth=1,
    follows_links=True,
)

GEMINI = Agent(
    "gemini",
    "native",
    FACTS_AS_OF,
    config="{home}/.gemini",
    home_variable="GEMINI_CLI_HOME",
    roots=(
        RootRule("project", ".agents/skills", SHARED, note=_TRUSTED),
        RootRule("project", ".gemini/skills", note=_TRUSTED),
        _SHARED_USER,
        _OWN_USER,
    ),
    plugins=(PluginRule("folders", "{config}/extensions/*"),),
    depth=1,
    follows_links=True,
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
        _OWN_USER,
        RootRule("user", "{home}/.gemini/antigravity/skills", note=_OLD_LOCATION),
        RootRule("user", "{home}/.gemini/antigravity-cli/skills", note=_OLD_LOCATION),
        RootRule("bundled", "{home}/.gemini/antigravity/builtin/skills"),
        RootRule("bundled", "{home}/.gemini/antigravity-cli/builtin/skills"),
    ),
    plugins=(PluginRule("folders", "{project}/.agents/plugins/*"), PluginRule("folders", "{config}/plugins/*")),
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
        RootRule("user", "", listed_in="COPILOT_SKILLS_DIRS"),
    ),
    plugins=(PluginRule("folders", "{config}/installed-plugins/*/*"),),
    follows_links=True,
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
    ),
    plugins=(PluginRule("folders", "{config}/extensions/*"),),
    depth=1,
    follows_links=True,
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
    ),
    plugins=(PluginRule("folders", "{config}/plugins/managed/*"),),
    depth=8,
    follows_links=True,
    note="Describes Kimi Code. For the archived Kimi CLI, give ~/.kimi/skills as a root.",
)

ZAI = Agent(
    "zai",
    "native",
    FACTS_AS_OF,
    config="{home}/.zcode",
    roots=(_OWN_USER, _SHARED_USER, RootRule("project", ".zcode/skills", search="upwards"), _SHARED_UPWARDS),
    depth=1,
    follows_links=True,
    note="Describes ZCode. Where it keeps plugins is unconfirmed.",
)

GLM = Agent("glm", "compatible", FACTS_AS_OF, note="A model family with no folders of its own.")

PERPLEXITY = Agent("perplexity", "export-only", FACTS_AS_OF, note="It has no local root; give an exported folder.")

CUSTOM = Agent("custom-filesystem", "custom", FACTS_AS_OF, note="Any folder of skills, given as a root.")

AGENTS = {
    agent.name: agent
    for agent in (CODEX, CLAUDE_CODE, GEMINI, ANTIGRAVITY, COPILOT, QWEN, KIMI, PERPLEXITY, ZAI, GLM, CUSTOM)
}


def agent_named(name: str) -> Agent:
    if agent := AGENTS.get(name.strip().lower()):
        return agent
    raise SkillfolioError(f"There is no provider named {name}.", f"Use one of {', '.join(AGENTS)}.")
