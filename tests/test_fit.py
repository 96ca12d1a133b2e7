"""`fit`, through the real command and real settings files."""

import json
import os
import random
import tarfile
import tomllib

import pytest
import real_agents
from homes import SECRET, write
from support import SHARED, snapshot, write_skill
from usage_logs import claude_used, write_log

from skillfolio.fit.settings_file import SettingsEntry, SettingsFile
from skillfolio.providers.config import parse_json

ARCHIVE = SHARED / "data/portfolio.tar.xz"
LONG_AGO = (1.7e9, 1.7e9)
CLAUDE = ("--provider", "claude-code")


def install(root, name, description=None, *, old=True, **more):
    more.setdefault("body", f"Do {name}.")
    folder = write_skill(root / name, description=description or f"Handles {name}. " + "Filler words. " * 20, **more)
    if old:
        os.utime(folder, LONG_AGO)
    return folder


@pytest.fixture
def claude(owner):
    """Twenty skills, of which about five fit in full."""
    for number in range(20):
        install(owner.home / ".claude/skills", f"skill-{number:02}")
    write(owner.home / ".claude/settings.json", {"disableBundledSkills": True, "env": {"KEY": SECRET}})
    write(owner.home / ".config/skillfolio/skillfolio.toml", "list_budget = 3200")
    return owner.home / ".claude"


def used(owner, *names):
    write_log(owner.home / ".claude/projects/p/log.jsonl", *(claude_used(name, call=name) for name in names))


def skills(report, field="listing", agent=0):
    return {skill["name"]: skill[field] for skill in report["providers"][agent]["skills"]}


def named(report, listing):
    return {name for name, own in skills(report).items() if own == listing}


def test_it_proposes_applies_changes_nothing_again_and_rolls_back(owner, claude):
    before = snapshot(claude)
    printed = owner.run("fit", "--pin", "skill-19").stdout
    assert "add --usage" in printed
    assert SECRET not in printed
    assert "--yes" in owner.run("fit", "--apply", code=2).stderr
    assert snapshot(claude) == before

    report = owner.json("fit", "--pin", "skill-19", "--apply", "--yes")
    [agent] = report["providers"]
    assert agent["after"] <= agent["limit"] == 3200 < agent["before"]
    assert skills(report)["skill-19"] == "full"
    assert owner.json("providers", *CLAUDE)["providers"][0]["budget"]["size"] == agent["after"]
    assert [path for path, state in snapshot(claude).items() if before[path] != state] == [claude / "settings.json"]
    for again in (["--pin", "skill-19"], []):
        assert owner.json("fit", *again, "--apply", "--yes")["status"] == "unchanged"
    assert owner.run("migrate", "list").stdout.startswith(f"{report['id']} applied fit")
    assert "settings.json" in owner.run("migrate", "show", report["id"]).stdout
    shown = owner.json("migrate", "show", report["id"][:6])
    assert (shown["id"], shown["command"], len(shown["writes"])) == (report["id"], "fit", 1)
    owner.run("migrate", "rollback", "f-", "--yes", code=2)
    owner.run("migrate", "rollback", report["id"][:6], "--yes")
    assert snapshot(claude) == before


def test_a_pin_lasts_until_it_is_removed(owner, claude):
    used(owner, "skill-00")
    owner.run("fit", "--pin", "skill-17")
    owner.run("fit", "--usage", "--pin", "skill-18,skill-19", "--apply", "--yes")
    # This pin changes no setting.
    assert "The pins are stored" in owner.run("fit", "--usage", "--pin", "skill-00", "--apply").stdout
    install(claude / "skills", "newcomer", old=False)
    report = owner.json("fit", "--usage")
    assert report["pins"] == ["skill-18", "skill-19", "skill-00"]
    assert {*report["pins"]} <= named(report, "full")
    assert "no stored pin skill-17" in owner.run("fit", "--unpin", "skill-17", code=2).stderr
    owner.run("fit", "--unpin", "skill-19", "--apply", "--yes")
    assert skills(owner.json("fit"), "because")["skill-19"] == "There is no data on its use."
    owner.run("fit", "--reset", "--apply", "--yes")
    assert owner.json("fit")["pins"] == []


def test_used_called_and_new_skills_stay_and_copies_and_rivals_go_first(owner, claude):
    root, steps = claude / "skills", "Read the ledger, list each open invoice, and write it to a file. " * 3
    install(
        root, "billing", 'Sends invoices. Use when asked to "chase late payments".', body=f"{steps} Then run /skill-18."
    )
    install(root, "billing-old", body=f"{steps} Then run /skill-18.")
    install(root, "chase-late-payments", 'Use when asked to "chase late payments".')
    install(root, "zebra", "A new one. " * 40, old=False)
    used(owner, "billing", "skill-17")
    report = owner.json("fit", "--usage")
    assert {"billing", "skill-17", "skill-18", "zebra"} <= named(report, "full")
    assert named(report, "off") == {"billing-old"}
    because = skills(report, "because")
    assert because["billing-old"] == "It is a copy of billing."
    assert "would take “chase late payments” from billing" in because["chase-late-payments"]
    assert because["skill-03"] == "The logs show no use of it."
    assert skills(owner.json("fit"), "because")["skill-03"] == "There is no data on its use."


def test_a_new_install_changes_little_and_a_larger_budget_restores(owner, claude):
    owner.run("fit", "--apply", "--yes")
    install(claude / "skills", "newcomer", old=False)
    report = owner.json("fit", "--apply", "--yes")
    assert skills(report)["newcomer"] == "full"
    assert 0 < sum(skill["listing"] != skill["before"] for skill in report["providers"][0]["skills"]) <= 2
    owner.run("fit", "--budget", "20000", "--apply", "--yes")
    assert json.loads((claude / "settings.json").read_text())["skillOverrides"] == {}


def test_the_owners_own_switches_stay_also_one_that_undoes_a_fit(owner, claude):
    own = {"skill-19": "on", "skill-00": "off", "skill-01": "name-only"}
    path = write(claude / "settings.json", {"disableBundledSkills": True, "skillOverrides": own})
    freed = min(named(owner.json("fit", "--apply", "--yes"), "name-only") - own.keys())
    settings = json.loads(path.read_text())
    del settings["skillOverrides"][freed]
    write(path, settings)
    for _ in range(2):
        assert skills(owner.json("fit", "--apply", "--yes"))[freed] == "full"
    owner.run("fit", "--budget", "20000", "--apply", "--yes")
    assert json.loads(path.read_text())["skillOverrides"] == own


def test_a_profile_lists_only_its_skills_in_full(owner, claude):
    write(
        owner.cwd / "skillfolio.toml",
        "pin = 'skill-00'\n[profiles]\nteens = ['skill-1[12]']\nodd = 'skill-03'\nx = 'y'",
    )
    for profile, full in (("teens", {"skill-11", "skill-12"}), ("odd", {"skill-03"})):
        assert named(owner.json("fit", "--profile", profile, "--apply", "--yes"), "full") == {"skill-00", *full}
    assert "matches no skill" in owner.run("fit", "--profile", "x", code=2).stderr
    assert "odd, teens and x" in owner.run("fit", "--profile", "none", code=2).stderr


def test_a_plugin_goes_only_if_it_holds_nothing_but_skills(owner, claude):
    cache, plugins = claude / "plugins/cache/market", ("plain", "hooked")
    for plugin in plugins:
        install(cache / plugin / "1/skills", "act", "Long. " * 250)
    write(cache / "hooked/1/hooks/hooks.json", {})
    records = {f"{name}@market": [{"installPath": str(cache / name / "1")}] for name in plugins}
    write(claude / "plugins/installed_plugins.json", {"version": 2, "plugins": records})
    path = write(
        claude / "settings.json", {"disableBundledSkills": True, "enabledPlugins": dict.fromkeys(records, True)}
    )
    assert "plugins: plain@market" in owner.run("fit", "--apply", "--yes").stdout
    assert json.loads(path.read_text())["enabledPlugins"] == {"plain@market": False, "hooked@market": True}
    # There is then room for it beside the other skills' names, but not beside their descriptions.
    owner.run("fit", "--budget", "4000", "--apply", "--yes")
    assert json.loads(path.read_text())["enabledPlugins"] == dict.fromkeys(records, True)


def test_what_cannot_fit_or_be_read_is_said(owner, claude):
    assert "20 pinned or used skills must stay" in " ".join(owner.run("fit", "--pin", "*", code=1).stdout.split())
    assert "Did you mean skill-" in owner.run("fit", "--pin", "skill-1", code=2).stderr
    assert "not installed" in owner.run("fit", "--provider", "codex", code=2).stderr
    write(claude / "settings.json", '{"half": ')
    [agent] = owner.json("fit", "--apply", "--yes", code=1)["providers"]
    assert "cannot be read" in agent["note"]
    assert (claude / "settings.json").read_text() == '{"half": '


def test_reset_removes_its_entries_after_an_edit_that_stops_a_rollback(owner, claude):
    applied, path = owner.json("fit", "--apply", "--yes")["id"], claude / "settings.json"
    write(path, json.loads(path.read_text()) | {"model": "opus"})
    owner.run("migrate", "rollback", applied, "--yes", code=3)
    owner.run("fit", "--reset", "--apply", "--yes")
    assert json.loads(path.read_text()) == {
        "disableBundledSkills": True,
        "env": {"KEY": SECRET},
        "skillOverrides": {},
        "model": "opus",
    }


def test_a_use_in_another_agent_counts_and_the_home_folder_is_no_project(owner, claude):
    for name in ("skill-19", *(f"own-{number}" for number in range(20))):
        install(owner.home / ".copilot/skills", name)
    used(owner, "skill-19")
    report = owner.json("fit", "--usage", "--provider", "github-copilot", cwd=owner.home)
    assert skills(report, "because")["skill-19"].startswith("It was used")
    assert len(skills(report)) == 21


def test_a_pin_takes_one_of_two_copies_and_says_if_it_has_no_effect(owner, claude):
    for folder in ("pdf", "pdf-backup"):
        write_skill(claude / "skills" / folder, "pdf")
    write(claude / "settings.json", {"disableBundledSkills": True, "skillOverrides": {"skill-00": "off"}})
    report = owner.json("fit", "--pin", "pdf,skill-00")
    assert named(report, "off") == {"pdf-backup", "skill-00"}
    assert [problem["code"] for problem in report["problems"]] == ["pin-not-listed"]


def test_a_copy_with_an_old_date_is_new_if_the_last_fit_did_not_see_it(owner, claude):
    owner.run("fit", "--apply", "--yes")
    install(claude / "skills", "copied")
    assert skills(owner.json("fit"), "because")["copied"].startswith("It is new")


def test_a_linked_settings_file_stays_a_link(owner, claude):
    real = (claude / "settings.json").rename(owner.home / "claude.json")
    (claude / "settings.json").symlink_to(real)
    owner.run("fit", "--apply", "--yes")
    assert (claude / "settings.json").is_symlink()
    assert "skillOverrides" in real.read_text()


def test_audit_names_the_command_and_search_finds_what_is_off_the_list(owner, claude):
    install(claude / "skills", "kiln", body="Fire the stoneware slowly, and let the glaze cool.")
    write(claude / "skills/deep/er/SKILL.md", "---\nname: er\ndescription: Too deep.\n---\n")
    install(claude / "skills/backup", "kiln", body="An earlier text.")
    write(claude / "settings.json", {"skillListingBudgetFraction": 0.003, "skillOverrides": {"kiln": "off"}})
    lines = owner.run("audit").stdout.splitlines()
    assert "over its budget" in lines[0]
    assert lines[1].endswith("skillfolio fit --usage")
    assert "cannot load 1 skill" in lines[2]
    assert owner.json("route", "glazing stoneware")["results"][0]["ranking"] == []
    assert owner.run("route", "--search", "glazing stoneware").stdout.startswith(f"kiln {claude}/skills/kiln/SKILL.md")


JSON_FILES = [
    "",
    "{}",
    '{"skills":{"disabled":["own"]},"z":1}',
    '\ufeff{\r\n\t// about a\r\n\t"a": 1, // after a\r\n\t"skills": { /* none */ }\r\n}\r\n',
    '{\n  "skills": {\n    "disabled": [\n      "own", // why\n    ],\n  },\n  "é": "ü" // last\n}',
    '{"permission": "ask", "skills": null}',
]


@pytest.mark.parametrize("text", JSON_FILES)
def test_json_keeps_its_keys_comments_and_line_ends(tmp_path, text):
    chance, file = random.Random(text), SettingsFile(tmp_path / "settings.json", text)
    entries = [SettingsEntry(keys=("skills", "disabled"), value=name) for name in ("a", 'q"é', "c")]
    entries += [SettingsEntry(keys=("permission", "skill"), name=name, value="deny") for name in "abc"]
    for _ in range(12):
        flipped = chance.sample(entries, 3)
        present = file.among(flipped)
        file = file.edited(present, [entry for entry in flipped if entry not in present])
        assert all(
            comment in file.text
            for comment in ("// about a", "// after a", "/* none */", "// why", "// last")
            if comment in text
        )
        assert ("\r\n" in text, text[:1] == "\ufeff") == ("\r\n" in file.text, file.text[:1] == "\ufeff")
    table, was = file.table, parse_json(text.lstrip("\ufeff"))
    assert list(table)[: len(was)] == list(was)
    assert ("own" in table["skills"]["disabled"]) == ('"own"' in text)
    assert table["permission"].get("*") == was.get("permission")


@pytest.mark.parametrize(
    "text",
    [
        "",
        '# mine\nmodel = "x"',
        '[skills]\nconfig = [{ name = "own", enabled = false }] # mine\n',
        '[[skills.config]]\nname = "own" # mine\nenabled = false\n[tui]\na = 1\n[skills.bundled]\nenabled = false\n',
        "skills.max_context_tokens = 9 # mine\n[tui]\na = 1\n",
    ],
)
def test_toml_keeps_its_keys_and_comments(tmp_path, text):
    entries = [SettingsEntry(keys=("skills", "config"), value={"path": path, "enabled": False}) for path in "ab"]
    file = SettingsFile(tmp_path / "config.toml", text).edited(add=entries).edited(remove=entries[:1])
    expected = tomllib.loads(text)
    expected.setdefault("skills", {}).setdefault("config", []).append(entries[1].value)
    assert file.table == expected
    assert ("# mine" in file.text) == ("# mine" in text)


@pytest.mark.slow
@pytest.mark.skipif(not ARCHIVE.exists(), reason="The real portfolios are not part of the project.")
def test_five_real_agents_list_what_fit_said_of_300_real_skills(owner, tmp_path):
    real_agents.set_up(owner)
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    folders = {path.parent.name: path.parent for path in sorted((tmp_path / "portfolio").rglob("SKILL.md"))}
    for root in (".agents/skills", ".claude/skills"):
        (owner.home / root).mkdir(parents=True)
    chosen = random.Random(1).sample(sorted(folders), 300)
    for name in (name for name in chosen if folders[name].exists()):
        (owner.home / ".claude/skills" / name).symlink_to(folders[name].rename(owner.home / ".agents/skills" / name))
    before, pins = snapshot(owner.home), chosen[:5]
    first = owner.json("fit", "--pin", ",".join(pins), "--apply", "--yes")
    others = ("--provider", "codex", "--provider", "gemini", "--provider", "opencode", "--budget", "12000")
    second = owner.json("fit", *others, "--pin", ",".join(pins), "--apply", "--yes")
    written = {path: state for path, state in snapshot(owner.home).items() if before.get(path) != state}
    assert len(written) == 5

    for agent in {agent["name"]: agent for agent in (*first["providers"], *second["providers"])}.values():
        seen = real_agents.listing(owner, agent["name"]).descriptions
        for skill in agent["skills"]:
            twins = [other["listing"] for other in agent["skills"] if other["name"] == skill["name"]]
            listing = "off" if skill["name"] not in seen else "full" if seen[skill["name"]] else "name-only"
            assert listing in twins, (agent["name"], skill)
        pinned = [skill["listing"] for skill in agent["skills"] if skill["because"] == "It is pinned."]
        assert set(pinned) == {"name-only" if agent["name"] == "codex" else "full"}
    for path, (_, data) in written.items():
        # An agent may rewrite its own settings when it starts.
        path.write_bytes(data)
    for report in (second, first):
        owner.run("migrate", "rollback", report["id"], "--yes")
    assert {path: state for path, state in snapshot(owner.home).items() if path in before or path in written} == before
