"""A home folder in which several agents are installed, with one of each thing that can go wrong."""

import json

from inventories import link
from support import write_skill

SECRET = "ghp_" + "a1B2c3D4e5F6g7H8i9J0k1L2m3N4o5P6q7R8"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    if not isinstance(content, str | bytes):
        content = json.dumps(content)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def furnish(owner):
    (owner.cwd / ".git").mkdir()
    for part in (_shared, _claude, _codex, _others):
        part(owner.home, owner.cwd)
    write_skill(owner.home.parent / "system/etc/claude-code/.claude/skills/policy")


def _shared(home, project):
    shared = home / ".agents/skills"
    for name in ("plain", "twice", "muted", "topic/deep", ".hidden", "plain/inner", "old.backup-1-2"):
        write_skill(shared / name)
    write_skill(project / ".agents/skills/twice")
    write_skill(shared / "wordy", description="word " * 400)
    write_skill(shared / "spaced", name="two words")
    write_skill(shared / "typed", fields="type: agent\n")
    write_skill(shared / "manual", fields="disable-model-invocation: true\n")
    write_skill(shared / "leaky", name=f"leaky-{SECRET}", description=f"Use {SECRET}")
    write(shared / "colon/SKILL.md", "---\nname: colon\ndescription: Use when: asked\n---\nText\n")
    write(shared / "bom/SKILL.md", "\ufeff---\nname: bom\ndescription: Marked\n---\nText\n")
    write(shared / "wide/SKILL.md", "---\nname: wide\ndescription: Wide\n---\nText\n".encode("utf-16"))
    write(shared / "bare/SKILL.md", "# Only a body\n")
    write(shared / "nameless/SKILL.md", "---\ndescription: No name\n---\nText\n")
    write(shared / "mute/SKILL.md", "---\nname: mute\n---\nText\n")
    link(shared / "pointer/SKILL.md", write_skill(home / "source/pointer") / "SKILL.md")
    link(shared / "loop", shared)
    write(shared / "loose.md", "---\ndescription: One file\n---\nText\n")
    lock = {"plain": {"source": f"https://me:{SECRET}@example.org/pack.git", "ref": "v2"}, "twice": 7}
    write(home / ".agents/.skill-lock.json", {"version": 3, "skills": lock})


def _claude(home, project):
    config = home / ".claude"
    for name in ("review", "policy", "off", "terse", "synced/review", "synced/cloud"):
        write_skill(config / "skills" / name)
    write_skill(project / ".claude/skills/review", name="another-label")
    link(config / "skills/plain", home / ".agents/skills/plain")
    link(config / "skills/gone", home / "nowhere")
    write(config / "skills/bare/SKILL.md", "# Only a body\n")
    write(config / "skills/kit/.claude-plugin/plugin.json", {"name": "kit"})
    write_skill(config / "skills/kit/skills/part")
    write(config / "commands/review.md", "Review it.\n")
    write(config / "commands/ship.md", "Ship it.\n")
    write_skill(config / "skills/synced/ship")
    cache = config / "plugins/cache/market"
    write_skill(cache / "tool/2/skills/review", description="long " * 400)
    write_skill(cache / "tool/2/skills/area/named")
    write(cache / "tool/2/.claude-plugin/plugin.json", {"skills": ["./skills/area/named"]})
    for folder in ("tool/1/skills/review", "idle/1/skills/nap", "shy/1/skills/hide"):
        write_skill(cache / folder)
    write(cache / "shy/1/.claude-plugin/plugin.json", {"defaultEnabled": False})
    versions = {"tool": "2", "idle": "1", "shy": "1", "lost": "1"}
    records = {f"{name}@market": [{"installPath": str(cache / name / version)}] for name, version in versions.items()}
    write(config / "plugins/installed_plugins.json", {"version": 2, "plugins": records})
    settings = {
        "enabledPlugins": {"tool@market": False, "idle@market": False},
        "skillOverrides": {"off": "off", "terse": "name-only", "tool:review": "off"},
        "skillListingBudgetFraction": 0.001,
    }
    write(config / "settings.json", settings)
    write(project / ".claude/settings.json", {"enabledPlugins": {"tool@market": True}})
    write(project / ".claude/settings.local.json", '{"env": "' + SECRET)


def _codex(home, _):
    config = home / ".codex"
    write_skill(config / "skills/.system/built-in")
    write_skill(config / "skills/by-path")
    write_skill(config / "skills/explicit", files={"agents/openai.yaml": "policy:\n  allow_implicit_invocation: false"})
    for folder in ("tool/1.9.0", "tool/1.10.0", "idle/1.0.0", "new/1.0.0"):
        write_skill(config / "plugins/cache/market" / folder / "skills/act")
    write(
        config / "config.toml",
        f"""
        [plugins."tool@market"]
        enabled = true
        [plugins."idle@market"]
        enabled = false
        [skills]
        max_context_tokens = 50000
        config = [
            {{ name = "muted", enabled = false }},
            {{ name = "plain", enabled = false }},
            {{ path = "~/.agents/skills/plain/SKILL.md", enabled = true }},
            {{ path = "{config}/skills/by-path/SKILL.md", enabled = false }},
            {{ name = "twice", path = "both", enabled = false }},
        ]
        """,
    )


def _others(home, project):
    write(home / ".gemini/settings.json", {"skills": {"disabled": ["MUTED"]}})
    write_skill(home / ".gemini/extensions/idle/skills/nap")
    write(home / ".gemini/extensions/extension-enablement.json", {"idle": {"overrides": [f"!{project}/*"]}})
    write_skill(project / "vendor/listed")
    write(project / ".agents/skills.json", {"entries": [{"path": "vendor"}]})

    write_skill(home / "extra/added")
    write_skill(home / "private/diary")
    write(home / ".copilot/settings.json", '{ // mine\n"skillDirectories": ["~/extra"], "disabledSkills": 5 }')
    write(project / ".github/copilot/settings.json", {"disabledSkills": ["muted"]})
    for plugin in ("one", "two"):
        write_skill(home / ".copilot/installed-plugins/market" / plugin / "skills/same")

    qwen = {"directories": ["~/extra"], "defaultDisabled": ["muted", "plain"], "enabled": ["Plain"]}
    write(home / ".qwen/settings.json", {"skills": qwen})
    write(project / ".qwen/settings.json", {"skills": {"directories": ["vendor", "~/private"]}})

    write(home / ".kimi-code/config.toml", "extra_skill_dirs = ['~/extra']")
    write_skill(home / ".kimi-code/skills/upper", name="MUTED")
    write_skill(home / ".kimi-code/plugins/managed/idle/skills/nap")
    write(home / ".kimi-code/plugins/installed.json", {"plugins": [{"id": "idle", "enabled": False}]})

    off = {str(home / ".agents/skills/muted/SKILL.md"): {"enable": False}}
    write(home / ".zcode/cli/config.json", {"skill": off, "skills": {"roots": ["~/extra"]}})

    write_skill(home / ".cursor/skills/folder", name="other")
    permission = {"skill": {"mut*": "deny", "mute": "allow"}}
    write(home / ".config/opencode/opencode.jsonc", {"permission": permission, "skills": {"paths": ["~/extra"]}})
