import json
import shutil

import pytest
from inventories import by_id, delta, inventory, link, problems
from support import Owner, write_skill

from skillfolio.audit.scope import Selection, pin
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.providers.config import ConfigFiles, Machine
from skillfolio.providers.roots import places_of, resolve_agent

CLAUDE = ["~/.claude", "sub/.claude", ".claude"]


def upwards(*names):
    return [f"{folder}{name}" for folder in ("sub/", "") for name in names]


OPENCODE = ["~/.config/opencode", "~/.opencode", "sub/.opencode", ".opencode"]
ROOTS = {
    "codex": [*upwards(".codex", ".agents"), "~/.codex", "~/.agents"],
    "claude-code": CLAUDE,
    "gemini": ["sub/.agents", "sub/.gemini", "~/.agents", "~/.gemini"],
    "antigravity": [
        *upwards(".agents", ".agent", "_agents", "_agent"),
        *(f"~/.gemini/{name}" for name in ("config", "antigravity", "antigravity-cli")),
    ],
    "github-copilot": [*upwards(".github", ".agents", ".claude"), "~/.copilot", "~/.agents"],
    "qwen": ["sub/.qwen", "sub/.agents", "~/.qwen", "~/.agents"],
    "kimi": [".kimi-code", ".agents", "~/.kimi-code", "~/.agents"],
    "perplexity": [],
    "zai": ["~/.zcode", "~/.agents", *upwards(".zcode", ".agents")],
    "glm": CLAUDE,
    "custom-filesystem": [],
    "cursor": [
        *upwards(".agents", ".cursor", ".claude", ".codex"),
        *(f"~/{name}" for name in (".agents", ".cursor", ".claude", ".codex")),
    ],
    "opencode": ["~/.claude", "~/.agents", *upwards(".claude", ".agents"), *OPENCODE],
}
SHARED_ROOTS = ["~/.claude/skills", "~/.agents/skills"]
TIERS = {"glm": "compatible", "perplexity": "export-only", "custom-filesystem": "custom"}


def in_both_spellings(*folders):
    return [f"{folder}/{name}" for folder in folders for name in ("skills", "skill")]


def write_json(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(value))


def install(config, **plugins):
    """Claude Code's record of its plugins. Each is a version, or a version and the project that it is for."""
    records = {}
    for name, (version, *project) in plugins.items():
        folder = config / "plugins/cache/market" / name / version
        write_skill(folder / "skills" / f"{name}-skill", body=f"Version {version}\n")
        records[f"{name}@market"] = [{"installPath": str(folder), "projectPath": str(project[0]) if project else None}]
    write_json(config / "plugins/installed_plugins.json", {"version": 2, "plugins": records})


def places(owner, name, **environment):
    return places_of(resolve_agent(name, "claude-code"), Machine(owner.home, owner.cwd, environment), ConfigFiles())


@pytest.fixture(scope="module")
def described(tmp_path_factory):
    owner = Owner(tmp_path_factory.mktemp("providers"))
    (owner.cwd / ".git").mkdir()
    top, owner.cwd = owner.cwd, owner.cwd / "sub"
    owner.cwd.mkdir()
    listing = owner.run("providers", "--json").stdout.replace(str(owner.home), "~").replace(f"{top}/", "")
    return {provider["name"]: provider for provider in json.loads(listing)["providers"]}


def test_there_are_thirteen_providers(described):
    assert list(described) == list(ROOTS)


@pytest.mark.parametrize("name", ROOTS)
def test_a_provider_has_its_tier_and_its_roots(described, name):
    roots = [root["path"] for root in described[name]["roots"] if root["scope"] in {"user", "project"}]
    # opencode reads `skill` beside each `skills` of its own.
    singular = [f"{entry}/skill" for entry in OPENCODE] if name == "opencode" else []
    assert [root for root in roots if root.endswith("/skill")] == singular
    roots = [root for root in roots if root not in singular]
    assert (described[name]["tier"], roots) == (TIERS.get(name, "native"), [f"{root}/skills" for root in ROOTS[name]])


@pytest.mark.parametrize(
    ("name", "variable", "roots"),
    [
        ("codex", "CODEX_HOME", ["/moved/skills", "~/.agents/skills"]),
        ("claude-code", "CLAUDE_CONFIG_DIR", ["/moved/skills"]),
        ("glm", "CLAUDE_CONFIG_DIR", ["/moved/skills"]),
        ("gemini", "GEMINI_CLI_HOME", ["/moved/.agents/skills", "/moved/.gemini/skills"]),
        ("github-copilot", "COPILOT_HOME", ["/moved/skills"]),
        ("github-copilot", "COPILOT_SKILLS_DIRS", ["~/.copilot/skills", "~/.agents/skills", "/moved"]),
        ("qwen", "QWEN_HOME", ["/moved/skills", "~/.agents/skills"]),
        ("kimi", "KIMI_CODE_HOME", ["/moved/skills", "~/.agents/skills"]),
        ("opencode", "XDG_CONFIG_HOME", [*SHARED_ROOTS, *in_both_spellings("/moved/opencode", "~/.opencode")]),
        ("opencode", "OPENCODE_CONFIG_DIR", [*SHARED_ROOTS, *in_both_spellings(*OPENCODE[:2], "/moved")]),
    ],
)
def test_a_variable_moves_the_users_roots(owner, name, variable, roots):
    found = [
        str(place.path)
        for place in places(owner, name, **{variable: str(owner.cwd / "moved")})
        if place.scope == "user"
    ]
    assert [path.replace(str(owner.home), "~").replace(str(owner.cwd), "") for path in found] == roots


@pytest.mark.parametrize(
    ("name", "host", "words"), [("claude", "codex", "Use one of codex"), ("glm", "perplexity", "cannot host GLM")]
)
def test_an_unknown_provider_or_host_is_refused(name, host, words):
    with pytest.raises(SkillfolioError, match=words):
        resolve_agent(name, host)


@pytest.mark.parametrize(
    ("name", "folder", "label"),
    [
        ("codex", ".codex/plugins/cache/market/tool/1.0.0", "tool@market"),
        ("gemini", ".gemini/extensions/tool", "tool@gemini"),
        ("antigravity", ".gemini/config/plugins/tool", "tool@antigravity"),
        ("github-copilot", ".copilot/installed-plugins/market/tool", "tool@market"),
        ("qwen", ".qwen/extensions/tool", "tool@qwen"),
        ("kimi", ".kimi-code/plugins/managed/tool", "tool@kimi"),
    ],
)
def test_a_plugin_is_labelled_without_its_version(owner, name, folder, label):
    skills = write_skill(owner.home / folder / "skills/one").parent
    assert [(place.label, place.path) for place in places(owner, name) if place.plugin] == [(label, skills)]


@pytest.mark.parametrize(
    "versions", [["1.9.0", "1.10.0"], ["2.0.0-rc1", "2.0.0"], ["9.0.0", "local"]], ids=["numbers", "release", "local"]
)
def test_codex_loads_the_highest_version(owner, versions):
    for version in versions:
        write_skill(owner.home / ".codex/plugins/cache/market/tool" / version / "skills/one")
    assert [place.path.parent.name for place in places(owner, "codex") if place.plugin and place.live] == versions[-1:]


def test_a_plugin_can_name_only_folders_of_its_own(owner, tmp_path):
    install(owner.home / "moved", tool=["1"], linked=["1"])
    cache = owner.home / "moved/plugins/cache/market"
    write_skill(cache / "tool/1/extra/two")
    outside = write_skill(tmp_path / "outside/three").parent
    write_json(
        cache / "tool/1/.claude-plugin/plugin.json", {"skills": ["./extra", "./skills/tool-skill", str(outside)]}
    )
    shutil.rmtree(cache / "linked/1/skills")
    link(cache / "linked/1/skills", outside)
    found = places(owner, "claude-code", CLAUDE_CODE_PLUGIN_CACHE_DIR=str(owner.home / "moved/plugins"))
    assert {entry.label: entry.path for entry in found if entry.plugin} == {
        "linked@market": cache / "linked/1",
        "tool@market": cache / "tool/1/skills",
        "tool@market/extra": cache / "tool/1/extra",
    }


def test_with_no_agent_an_audit_says_where_it_looked(owner):
    message = owner.run("audit", code=2).stderr
    assert all(str(owner.home / name / "skills") in message for name in (".claude", ".codex", ".agents", ".zcode"))
    assert "skillfolio audit PATH" in message
    assert not owner.workbench.exists()


def test_a_provider_without_roots_lends_its_tier_to_a_given_one(root):
    with pytest.raises(SkillfolioError, match="no local root"):
        pin(Selection(providers=["perplexity"]), {})
    [given] = pin(Selection([root], ["perplexity"]), {}).scope.roots
    assert (given.provider, given.tier) == ("perplexity", "export-only")


def test_with_no_root_every_agent_is_found(owner, tmp_path):
    shared = write_skill(owner.home / ".agents/skills/shared").parent
    link(owner.home / ".claude/skills", shared)
    link(shared / "mine", write_skill(tmp_path / "source/mine"))
    link(shared / "private", write_skill(tmp_path / "source/diary"))
    write_skill(owner.home / ".codex/skills/.system/bundled")
    write_skill(owner.home / ".qwen/skills/unwanted")
    write_skill(owner.cwd / ".github/skills/review")
    (owner.cwd / "skillfolio.toml").write_text("exclude = ['private', '~/.qwen/skills']")
    manifest = inventory(owner)
    readers = ["claude-code", "codex", "github-copilot", "qwen"]
    assert {name: skill["agents"] for name, skill in by_id(manifest).items()} == {
        "agents-user:shared": readers,
        "codex-user:.system/bundled": ["codex"],
        "github-copilot-project:review": ["github-copilot"],
        "mine:.": readers,
    }
    assert [root["label"] for root in manifest["scope"]["roots"] if root["scope"] == "link"] == ["mine"]


def test_plugins_come_go_and_are_upgraded(owner, tmp_path):
    config = owner.home / ".claude"
    install(config, tool=["2.0.0"], dropped=["1"], local=["1", owner.cwd])
    write_skill(config / "plugins/cache/market/tool/3.0.0/skills/orphan")
    first = owner.json("audit")
    assert first["delta"]["added"] == [f"{name}@market:{name}-skill" for name in ("dropped", "local", "tool")]

    # From another folder, the project's plugin is out of sight, not uninstalled.
    install(config, tool=["2.1.0"], local=["1", owner.cwd])
    owner.cwd = tmp_path
    found = delta(owner)
    assert [entry["id"] for entry in found["changed"]] == ["tool@market:tool-skill"]
    assert (found["added"], found["removed"]) == ([], ["dropped@market:dropped-skill"])

    write_skill(tmp_path / "profile/skills/other")
    assert (
        delta(owner, "--provider", "claude-code", env={"CLAUDE_CONFIG_DIR": str(tmp_path / "profile")})["removed"] == []
    )

    (config / "plugins/installed_plugins.json").write_text("{")
    write_skill(config / "skills/own")
    assert problems(inventory(owner, code=1), config) == [("plugins/installed_plugins.json", "broken-config", True)]
