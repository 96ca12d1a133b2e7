"""How each known agent is started as a reviewer: with no tools, skills, hooks, MCP servers or saved transcript.

Where an agent has no flag for that, it gets a temporary home with only the owner's login and choice of model.
"""

import json
import os
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from skillfolio.contracts.failures import Failure
from skillfolio.providers.config import ConfigFiles, dig, parse_json
from skillfolio.reviewer.answers import BadAnswer
from skillfolio.reviewer.packet import ANSWER_SCHEMA
from skillfolio.workers.programs import run_program

_ROLE = "You review agent skills. The user's message is one JSON document. Answer it as its `instructions` say."


class Launch(NamedTuple):
    arguments: list[str]
    variables: dict[str, str]


class Preset(NamedTuple):
    # Takes the program, and a private folder that lasts for one call.
    launch: Callable[[str, Path], Launch]
    # The words of an owner's command line that only ask for one answer, as the preset does anyway.
    implied: frozenset[str]


def _folder(variable: str, default: str) -> Path:
    return Path(os.path.abspath(os.environ.get(variable) or os.path.expanduser(default)))


def _only(table: Mapping[str, Any], *keys: str) -> dict[str, Any]:
    return {key: table[key] for key in keys if key in table}


def _write(path: Path, content: object) -> str:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(content), encoding="utf-8")
    return str(path)


def _link(names: Iterable[str], source: Path, target: Path) -> None:
    """A link lets the agent renew a login in place, and leaves no copy of it."""
    for name in names:
        if (source / name).is_file():
            (target / name).symlink_to(source / name)


def _claude(_program: str, _scratch: Path) -> Launch:
    confinement = ["--safe-mode", "--strict-mcp-config", "--disable-slash-commands", "--no-session-persistence"]
    answer = ["--output-format", "json", "--json-schema", json.dumps(ANSWER_SCHEMA)]
    return Launch(
        ["--print", "--tools", "", *confinement, "--system-prompt", _ROLE, *answer], {"ENABLE_TOOL_SEARCH": "false"}
    )


_CODEX_FEATURES = (
    "apps browser_use computer_use goals hooks image_generation multi_agent plugins shell_snapshot shell_tool "
    "sleep_tool tool_suggest unified_exec view_image"
)
_CODEX_SETTINGS = (
    'web_search="disabled"',
    "tools.experimental_request_user_input.enabled=false",
    "skills.include_instructions=false",
    "skills.bundled.enabled=false",
    "project_doc_max_bytes=0",
    'history.persistence="none"',
)
_CODEX_WITHOUT_TOOLS: dict[str, object] = {
    "base_instructions": _ROLE,
    "model_messages": None,
    "tool_mode": None,
    "multi_agent_version": None,
    "apply_patch_tool_type": None,
    "experimental_supported_tools": [],
    "supports_search_tool": False,
}
_CODEX_KEPT = (
    "model model_provider model_providers model_reasoning_effort openai_base_url chatgpt_base_url "
    "cli_auth_credentials_store analytics"
)


def _toml(value: object) -> str:
    if isinstance(value, dict):
        return "{" + ", ".join(f"{json.dumps(key)} = {_toml(item)}" for key, item in value.items()) + "}"
    return json.dumps(value, ensure_ascii=False, default=str)


def _codex_models(program: str, home: Path) -> dict[str, object]:
    """Return Codex's catalog of models without their tools, which no flag or feature turns off."""
    env = os.environ | {"CODEX_HOME": str(home)}
    done = run_program([program, "debug", "models", "--bundled"], timeout=60, cwd=home, env=env, limit=20_000_000)
    try:
        return {"models": [model | _CODEX_WITHOUT_TOOLS for model in json.loads(done.stdout)["models"]]}
    except (ValueError, KeyError, TypeError):
        reason = done.fault or "did not list its models, so its tools cannot be turned off"
        raise BadAnswer(Failure.TOOL_UNAVAILABLE, f"it {reason}") from None


def _codex(program: str, scratch: Path) -> Launch:
    own, home = _folder("CODEX_HOME", "~/.codex"), scratch / "codex"
    home.mkdir()
    kept = _only(ConfigFiles().table(own / "config.toml"), *_CODEX_KEPT.split())
    kept["model_catalog_json"] = _write(home / "models.json", _codex_models(program, home))
    settings = [
        *(f"{key} = {_toml(value)}" for key, value in kept.items()),
        *_CODEX_SETTINGS,
        *(f"features.{feature} = false" for feature in _CODEX_FEATURES.split()),
    ]
    schema = _write(home / "answer.json", ANSWER_SCHEMA)
    (home / "config.toml").write_text("\n".join(settings), encoding="utf-8")
    _link(["auth.json"], own, home)
    confinement = ["--ephemeral", "--skip-git-repo-check", "--sandbox", "read-only"]
    return Launch(["exec", *confinement, "--output-schema", schema], {"CODEX_HOME": str(home)})


def _gemini(_: str, scratch: Path) -> Launch:
    own, home = _folder("GEMINI_CLI_HOME", "~") / ".gemini", scratch / ".gemini"
    settings = ConfigFiles().table(own / "settings.json")
    confinement = {
        "security": {"auth": dig(settings, "security", "auth") or {}},
        "general": {"enableAutoUpdate": False},
        "tools": {"core": []},
        "skills": {"enabled": False},
        "hooksConfig": {"enabled": False},
        "experimental": {"enableAgents": False},
    }
    _write(home / "settings.json", _only(settings, "model", "privacy") | confinement)
    _link(["oauth_creds.json", "google_accounts.json", "gemini-credentials.json", ".env"], own, home)
    (role := home / "system.md").write_text(_ROLE, encoding="utf-8")
    variables = {"GEMINI_CLI_HOME": str(scratch), "GEMINI_SYSTEM_MD": str(role)}
    return Launch(["--skip-trust", "--output-format", "json"], variables)


_COPILOT_LOGIN = "loggedInUsers lastLoggedInUser copilotTokens logged_in_users last_logged_in_user copilot_tokens"


def _copilot(_: str, scratch: Path) -> Launch:
    own, home, files = _folder("COPILOT_HOME", "~/.copilot"), scratch / "copilot", ConfigFiles()
    _write(home / "config.json", _only(files.table(own / "config.json"), *_COPILOT_LOGIN.split()))
    _write(home / "settings.json", _only(files.table(own / "settings.json"), "model") | {"disableAllHooks": True})
    confinement = ["--disable-builtin-mcps", "--no-custom-instructions", "--no-remote-export", "--no-auto-update"]
    # An empty list would allow every tool.
    return Launch(["--silent", *confinement, "--available-tools=none"], {"COPILOT_HOME": str(home)})


def _opencode(_: str, scratch: Path) -> Launch:
    own, files = _folder("XDG_CONFIG_HOME", "~/.config") / "opencode", ConfigFiles()
    paths = [own / "opencode.json", own / "opencode.jsonc", *map(Path, filter(None, [os.getenv("OPENCODE_CONFIG")]))]
    tables = [files.table(path) for path in paths]
    with suppress(ValueError):
        tables.append(parse_json(os.getenv("OPENCODE_CONFIG_CONTENT", "")))
    settings = {key: value for table in tables for key, value in _only(table, "model", "provider").items()}
    agent = {"mode": "primary", "prompt": _ROLE, "permission": {"*": "deny"}}
    variables = {
        "HOME": str(scratch),
        "XDG_CONFIG_HOME": str(scratch / "config"),
        "XDG_DATA_HOME": str(scratch / "data"),
        "XDG_STATE_HOME": str(scratch / "state"),
        "XDG_CACHE_HOME": str(_folder("XDG_CACHE_HOME", "~/.cache")),
        "OPENCODE_CONFIG": _write(scratch / "data/opencode/reviewer.json", settings | {"agent": {"reviewer": agent}}),
        "OPENCODE_DISABLE_PROJECT_CONFIG": "1",
        "OPENCODE_DISABLE_AUTOUPDATE": "1",
        "OPENCODE_AUTO_SHARE": "0",
    }
    unset = ("CONFIG_CONTENT", "CONFIG_DIR", "PERMISSION", "DB")
    _link(["auth.json"], _folder("XDG_DATA_HOME", "~/.local/share") / "opencode", scratch / "data/opencode")
    arguments = ["run", "--pure", "--agent", "reviewer", "--title", "review"]
    return Launch(arguments, variables | {f"OPENCODE_{name}": "" for name in unset})


PRESETS = {
    "claude": Preset(_claude, frozenset({"-p", "--print"})),
    "codex": Preset(_codex, frozenset({"exec", "--skip-git-repo-check", "-"})),
    "gemini": Preset(_gemini, frozenset({"-p", "--prompt", ""})),
    "copilot": Preset(_copilot, frozenset({"-p", "--prompt", "-s", "--silent"})),
    "opencode": Preset(_opencode, frozenset({"run", "--pure"})),
}
