"""The makers' own programs, run in an Owner's made-up home, with only loopback and a mock model to talk to."""

import hashlib
import html
import json
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

import mock_model
import pytest
from filelock import FileLock
from homes import write
from support import PROJECT, git

AGENTS = ("codex", "claude-code", "gemini", "opencode", "github-copilot")
PINS = PROJECT / "scripts/agent-programs.json"
_CPU = {"x86_64": "x64", "aarch64": "arm64"}.get(platform.machine())
# Installed without their scripts, the packages link no native program, so each is named by its path.
_PROGRAMS = {
    "node": f"node-linux-{_CPU}/bin/node",
    "codex": "@openai/codex/bin/codex.js",
    "claude": f"@anthropic-ai/claude-code-linux-{_CPU}/claude",
    "gemini": ".bin/gemini",
    "opencode": f"opencode-linux-{_CPU}/bin/opencode",
    "copilot": f"@github/copilot-linux-{_CPU}/copilot",
}
# Ending the first process of its process namespace ends whatever an agent left running.
_ISOLATED = ["unshare", "--map-root-user", "--net", "--pid", "--mount-proc", "--kill-child"]
_OPENCODE = {
    "model": "mock/mock",
    "provider": {
        "mock": {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{mock_model.URL}/v1", "apiKey": "unused"},
            "models": {"mock": {}},
        }
    },
}
_VARIABLES = {
    "ANTHROPIC_API_KEY": "unused",
    "ANTHROPIC_BASE_URL": mock_model.URL,
    "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
    "DISABLE_AUTOUPDATER": "1",
    "GEMINI_API_KEY": "unused",
    "GOOGLE_GEMINI_BASE_URL": mock_model.URL,
    "GEMINI_CLI_TRUST_WORKSPACE": "true",
    "OPENCODE_CONFIG_CONTENT": json.dumps(_OPENCODE),
    "OPENCODE_DISABLE_AUTOUPDATE": "1",
    "OPENCODE_DISABLE_MODELS_FETCH": "1",
    "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
    "COPILOT_OFFLINE": "true",
    "COPILOT_AUTO_UPDATE": "false",
    "COPILOT_PROVIDER_BASE_URL": f"{mock_model.URL}/v1",
    "COPILOT_MODEL": "mock",
}
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False},
}
# Codex takes these on its command line, or as the lines of a config.toml.
CODEX_SETTINGS = (
    "analytics.enabled=false",
    "check_for_update_on_startup=false",
    'model_provider="mock"',
    f'model_providers.mock={{name="mock",base_url="{mock_model.URL}/v1",wire_api="responses"}}',
)
_CODEX = ["codex", *(word for setting in CODEX_SETTINGS for word in ("-c", setting))]
# Each sends the prompt that follows it to the model, and prints the reply.
PROMPT = {
    "codex": [*_CODEX, "exec", "--skip-git-repo-check"],
    "claude-code": ["claude", "-p"],
    "gemini": ["gemini", "--model", "gemini-2.5-pro", "-p"],
    "opencode": ["opencode", "run", "--pure", "--title", "test"],
    "github-copilot": ["copilot", "-p"],
}


@cache
def programs():
    """Return a folder with `node` and the five commands. They are installed in the virtual environment, once."""
    if sys.platform != "linux" or not (_CPU and shutil.which("npm") and shutil.which("unshare")):
        pytest.skip("Running the real agents needs Linux, npm and unshare.")
    if subprocess.run([*_ISOLATED, "true"], check=False).returncode:
        pytest.skip("This user cannot make a network namespace.")
    folder = Path(sys.prefix, f"agents-{hashlib.sha256(PINS.read_bytes()).hexdigest()[:12]}")
    with FileLock(f"{folder}.lock"):
        if not (folder / "bin").exists():
            write(folder / "package.json", PINS.read_bytes())
            install = ["npm", "install", "--ignore-scripts", "--no-audit", "--no-fund", "--no-package-lock"]
            subprocess.run(install, cwd=folder, check=True)
            links = Path(tempfile.mkdtemp(dir=folder))
            for name, path in _PROGRAMS.items():
                (links / name).symlink_to(Path("../node_modules", path))
            links.rename(folder / "bin")
    return folder / "bin"


def set_up(owner):
    """Give the owner a repository to work in and the five agents' folders. Gemini needs its GEMINI_SETTINGS kept."""
    git(owner.cwd, "init", "-q")
    for folder in (".codex", ".claude", ".copilot", ".config/opencode"):
        (owner.home / folder).mkdir(parents=True, exist_ok=True)
    write(owner.home / ".gemini/settings.json", GEMINI_SETTINGS)
    return owner


class Run(NamedTuple):
    returncode: int
    stdout: str
    stderr: str
    # What the mock was sent: the `path` and JSON `body` of each request.
    requests: list


def run(owner, command, *, reply="Done.", env=None, stdin="", timeout=180):
    """Run any command as this owner, with the agents on its PATH. The mock answers every request with `reply`."""
    with tempfile.TemporaryDirectory() as scratch:
        variables = owner.env | _VARIABLES | {"PATH": f"{programs()}:/usr/bin:/bin", "TMPDIR": scratch}
        # Copilot unpacks itself into its cache, which is too slow to repeat for each home.
        variables["COPILOT_CACHE_HOME"] = str(programs().with_name("cache"))
        requests, output = Path(scratch, "requests.json"), Path(scratch, "stdout")
        mock = [sys.executable, "-I", mock_model.__file__, requests, write(Path(scratch, "reply"), reply)]
        # Some agents end before a pipe has taken all that they printed.
        with output.open("w") as stdout:
            done = subprocess.run(
                [*_ISOLATED, *mock, *command],
                cwd=owner.cwd,
                env=variables | (env or {}),
                input=stdin,
                stdout=stdout,
                stderr=subprocess.PIPE,
                encoding="utf-8",
                timeout=timeout,
                check=False,
            )
        assert requests.exists(), done.stderr
        return Run(done.returncode, output.read_text(encoding="utf-8"), done.stderr, json.loads(requests.read_bytes()))


def texts_in(value):
    """Yield every string in a request."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for item in value.values() if isinstance(value, dict) else value:
            yield from texts_in(item)


class Entry(NamedTuple):
    name: str
    # Empty where only the name is listed.
    description: str


class Listing(NamedTuple):
    """The list of skills that an agent sent to the model, its built-in skills included."""

    entries: list
    text: str

    @property
    def names(self):
        return sorted(entry.name for entry in self.entries)

    @property
    def descriptions(self):
        return dict(self.entries)


_XML = (
    r"<available_skills>\n(.*?)</available_skills>",
    r"<name>(.*?)</name>\s*<description>(.*?)</description>",
)
# Where the list is in a request, and an entry of it.
_LISTS = {
    "codex": (
        r"### Available skills\n(.*?)(?:^###|</skills_instructions>)",
        r"^- ([^\n]+?): ([^\n]*?) ?\(file: [^\n]*\)$",
    ),
    "claude-code": (r"for use with the Skill tool:\n\n(.*?)(?:\n\n|\Z)", r"^- ([^\n]+?)(?: \(\S+\))?(?:: ([^\n]*))?$"),
    "gemini": _XML,
    "opencode": _XML,
    "github-copilot": _XML,
}
# What Copilot has no room for.
_PAST_BUDGET = re.compile(r"^Additional skills available \(invoke by name\): (.*?)(?:\.\.\. and \d+ more)?$", re.M)


def listing(owner, agent, *, env=None):
    """Send a prompt through the real agent, and return the list of skills in its request."""
    done = run(owner, [*PROMPT[agent], "hi"], env=env)
    assert done.returncode == 0 and done.requests, done.stdout + done.stderr  # noqa: PT018
    block, entry = (re.compile(pattern, re.DOTALL | re.MULTILINE) for pattern in _LISTS[agent])
    text = next((found[1] for text in texts_in(done.requests) if (found := block.search(text))), "")
    entries = [Entry(*(" ".join(html.unescape(part).split()) for part in parts)) for parts in entry.findall(text)]
    for names in _PAST_BUDGET.findall(text):
        entries += [Entry(name, "") for name in names.split(", ")]
    return Listing(entries, text)
