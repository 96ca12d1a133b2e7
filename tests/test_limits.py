"""Each limit's refusal, and odd files in every command. All commands run under a cap on memory and CPU time."""

import json
import os
import sys
import threading
import time
import zipfile

import pytest
import warm
from migrating import accepted, invoices
from support import PROJECT, Owner, write_skill

from skillfolio.checks.static.known_findings import read_baseline
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.limits import DEFAULTS, Limits, Name
from skillfolio.providers.config import parse_json
from skillfolio.routing.requests import Requests
from skillfolio.text.decoding import decode

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux enforces RLIMIT_AS.")

GIGABYTE = 1 << 30
CAPS = {"RLIMIT_AS": 900 << 20, "RLIMIT_CPU": 40}
ALIAS_BOMB = "k0: &k0 text\n" + "".join(f"k{at + 1}: &k{at + 1} [{f'*k{at}, ' * 9}]\n" for at in range(30))
COMMANDS = {
    "audit": (1, "audit", "skills"),
    "check": (1, "check", "skills", "--all"),
    "rate": (1, "rate", "skills"),
    "fix": (1, "fix", "skills"),
    "vet": (1, "vet", "skills", "--root", "installed"),
    "route": (1, "route", "handles fine", "--root", "skills"),
    "lifecycle": (1, "lifecycle", "--canonical", "skills", "--mirror", "installed"),
    "providers": (0, "providers", "skills", "--provider", "codex"),
}


def capped(folder):
    owner = Owner(folder)
    owner.env |= {"PYTHONPATH": warm.FAULTS_PATH, "CAPS": json.dumps(CAPS)}
    return owner


@pytest.fixture
def owner(tmp_path):
    return capped(tmp_path)


def set_limits(owner, **limits):
    path = owner.home / ".config/skillfolio/skillfolio.toml"
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("[limits]\n" + "".join(f"{name} = {value}\n" for name, value in limits.items()))


def sparse(path, size):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("wb") as file:
        file.truncate(size)
    return path


def names(output, limit, value=None):
    """Whether it gives the limit's value and its setting."""
    text = " ".join(output.split())
    return f"limit of {value or getattr(DEFAULTS, limit):,} " in text and f"`{limit}` under [limits]" in text


@pytest.fixture(scope="module")
def odd(tmp_path_factory):
    """An owner with one sound skill among many that are not, under the default limits."""
    owner = capped(tmp_path_factory.mktemp("odd"))
    root = owner.cwd / "skills"
    write_skill(root / "fine")
    write_skill(owner.cwd / "installed/vast")
    sparse(root / "huge-entry/SKILL.md", GIGABYTE)
    sparse(write_skill(root / "vast") / "assets/model.bin", 100 * GIGABYTE)
    for number in range(1500):
        sparse(root / f"thousands/references/{number}.md", 2_000_000)
    write_skill(root / "thousands")
    write_skill(root / "deep", files={"a/" * 42 + "note.md": ""})
    write_skill(root / "nested", fields=f"extra: {'[' * 50_000}\n")
    write_skill(root / "aliases", fields=ALIAS_BOMB)
    write_skill(root / "long-line", fields=f"extra: {'a' * 1_000_000}\n")
    for name in ("piped-entry/SKILL.md", "pipes/agents/openai.yaml", "pipes/scripts/run.py", "../skills-lock.json"):
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        os.mkfifo(root / name)
    os.mkfifo(owner.cwd / "skillfolio.toml")
    for name, target in {"a": "b", "b": "a", "here": ".", "../round": "."}.items():
        (write_skill(root / "pipes") / name).symlink_to(target)
    return owner


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_names_what_is_past_a_limit_and_reads_the_rest(odd, command):
    code, *arguments = COMMANDS[command]
    output = odd.run(*arguments, "--json", code=code).stdout
    named = ["file_bytes", *["skill_bytes"] * (command != "providers")]
    if command in {"audit", "check"}:
        named += ["folder_depth", "yaml_depth", "yaml_alias_characters", "frontmatter_characters"]
    assert [limit for limit in named if not names(output, limit)] == []
    assert command == "fix" or "skills/fine" in output
    assert len(output) < 200_000


@pytest.mark.parametrize("arguments", [("scorecard", "skills/vast"), ("compare", "skills/fine", "skills/thousands")])
def test_a_command_on_one_skill_refuses_it_by_name(odd, arguments):
    assert names(odd.run(*arguments, code=2).stderr, "skill_bytes")


def test_a_skill_past_a_limit_is_never_removed_and_comes_back_when_it_is_raised(owner, root):
    write_skill(root / "a-fine")
    write_skill(root / "many", files={"a": "", "b": "", "inner/SKILL.md": "Inside."})
    write_skill(root / "nested", fields="metadata: {a: {b: {c: d}}}\n")
    owner.json("audit", root)
    set_limits(owner, skill_files=2, yaml_depth=3)
    audit = owner.json("audit", root, code=1)
    assert (audit["delta"]["removed"], audit["delta"]["unread"]) == ([], ["skills:many"])
    assert [skill["id"] for skill in audit["skills"]] == ["skills:a-fine", "skills:many/inner", "skills:nested"]
    assert names(str(audit["problems"]), "skill_files", 2)
    set_limits(owner, root_skills=1)
    audit = owner.json("audit", root, code=1)
    assert (audit["delta"]["removed"], len(audit["delta"]["unread"])) == ([], 3)
    assert names(str(audit["problems"]), "root_skills", 1)
    # No skill changes, and each run is accepted, so only the limit can make the next one parse again.
    set_limits(owner, yaml_depth=3)
    assert names(str(owner.json("audit", root)["problems"]), "yaml_depth", 3)
    set_limits(owner, yaml_depth=4)
    assert "yaml_depth" not in str(owner.json("audit", root)["problems"])


@pytest.mark.parametrize("limit", ["skill_text_bytes", "folder_entries", "root_folders"])
def test_check_fails_past_a_limit(owner, root, limit):
    write_skill(root / "pack/one", files={"a.md": "A page."})
    set_limits(owner, **{limit: 1})
    assert names(owner.run("check", root, "--json", code=1).stdout, limit, 1)


def test_a_script_past_the_limit_is_left_open(owner, root):
    skill = write_skill(root / "one", files={"scripts/long.py": "print(1, 2, 3)\n"})
    set_limits(owner, skill_code_tokens=3)
    card = owner.run("scorecard", skill, "--json").stdout
    assert names(card, "skill_code_tokens", 3)


def test_a_raised_limit_reaches_a_new_python(owner, root):
    write_skill(root / "long", body=" " * 2_000_000)
    set_limits(owner, file_bytes=3_000_000)
    manifest = owner.json("stage", "inventory", root, env={"SKILLFOLIO_WORKERS": "spawn"})["payload"]
    assert (len(manifest["skills"]), manifest["limits"]["file_bytes"]) == (1, 3_000_000)


def test_a_packs_settings_neither_raise_nor_lower_a_limit(owner, root):
    write_skill(root / "two", files={"a": ""})
    (owner.cwd / "skillfolio.toml").write_text("[limits]\nskill_files = 1\n")
    assert "limits in" in owner.run("rate", root).stderr
    set_limits(owner, skill_files=1)
    (owner.cwd / "skillfolio.toml").write_text("[limits]\nskill_files = 9\n")
    assert names(owner.run("rate", root, "--json", code=1).stdout, "skill_files", 1)


@pytest.mark.parametrize("wrong", [{"file_size": 5}, {"file_bytes": 0}, {"folder_depth": 5000}])
def test_a_wrong_limit_is_named(owner, root, wrong):
    set_limits(owner, **wrong)
    assert f"limits.{next(iter(wrong))}" in owner.run("rate", root, code=2).stderr


def test_a_zip_is_held_to_its_limits(owner):
    with zipfile.ZipFile(owner.cwd / "pack.zip", "w") as archive:
        archive.writestr("one/SKILL.md", "Some text.")
        archive.writestr("one/page.md", "")
    for limit in ("zip_bytes", "zip_entries"):
        set_limits(owner, **{limit: 1})
        assert names(owner.run("audit", "pack.zip", code=2).stderr, limit, 1)


def test_a_migration_and_a_repair_of_mirrors_are_held_to_a_limit(owner, root):
    invoices(root / "invoices")
    invoices(root / "invoices copy", "invoices")
    decision = accepted(owner, root, keep="skills:invoices")
    set_limits(owner, change_bytes=100)
    assert names(owner.run("migrate", "plan", decision, code=2).stderr, "change_bytes", 100)
    mirrors = ("--mirrors", "--canonical", root, "--mirror", "mirror")
    assert names(owner.run("fix", ".", *mirrors, code=2).stderr, "change_bytes", 100)


def test_a_file_that_the_owner_gives_can_be_neither_endless_nor_silent(owner, root):
    write_skill(root / "fine")
    huge, pipe = sparse(owner.cwd / "huge.json", GIGABYTE), owner.cwd / "pipe"
    os.mkfifo(pipe)
    for arguments in (
        ("check", root, "--baseline"),
        ("route", "--root", root, "--prompts"),
        ("audit", root, "--previous"),
    ):
        assert names(owner.run(*arguments, huge, code=2).stderr, "input_bytes")
    assert "nothing writes to" in owner.run("check", root, "--baseline", pipe, code=2).stderr
    assert "is not a folder" in owner.run("audit", pipe, code=2).stderr
    threading.Thread(target=pipe.write_text, args=['{"prompt": "handles fine"}\n'], daemon=True).start()
    assert owner.json("route", "--root", root, "--prompts", pipe)["results"][0]["prompt"] == "handles fine"
    set_limits(owner, pipe_seconds=1)
    with open(pipe, "r+b", buffering=0):
        assert names(owner.run("check", root, "--baseline", pipe, code=2).stderr, "pipe_seconds", 1)
    sparse(owner.cwd / "skillfolio.toml", GIGABYTE)
    assert names(owner.run("check", root, code=2).stderr, "file_bytes")


def test_decision_records_and_request_lists_are_held_to_the_limits(owner, root):
    write_skill(root / "fine")
    (owner.cwd / "skillfolio.toml").write_text("decisions_dir = 'records'\n")
    records = sparse(owner.cwd / "records/huge.md", GIGABYTE).parent
    (records / "nested.md").write_text(f"---\nid: {'[' * 5000}\n---\n")
    os.mkfifo(records / "pipe.md")
    problems = str(owner.json("audit", root, code=1)["problems"])
    assert (names(problems, "input_bytes"), names(problems, "yaml_depth"), "not a regular" in problems) == (True,) * 3
    (owner.cwd / "requests.yaml").write_text(ALIAS_BOMB)
    assert names(
        owner.run("route", "--root", root, "--prompts", "requests.yaml", code=2).stderr, "yaml_alias_characters"
    )


@pytest.mark.parametrize("escape", ["U00110000", "UFFFFFFFF"])
def test_an_escape_beyond_unicode_is_a_fault_of_the_request_list(escape):
    (requests := Requests()).read(f'- prompt: "\\{escape}"'.encode(), "a.yaml")
    assert [problem.message for problem in requests.problems] == ["It is not valid YAML."]


def test_a_number_too_long_for_python_is_a_fault_of_the_baseline(tmp_path):
    (tmp_path / "baseline.json").write_text("9" * 5000)
    with pytest.raises(SkillfolioError, match="some other file"):
        read_baseline(tmp_path / "baseline.json")


def test_runs_of_accents_and_of_escaped_quotes_take_linear_time():
    began = time.process_time()
    assert decode(("e\u0301 " + "\u0301\u0323" * 50_000).encode()).text.startswith("é ")
    with pytest.raises(ValueError, match="Unterminated"):
        parse_json('"' + '\\"' * 50_000)
    assert time.process_time() - began < 1


def test_the_manual_states_every_limit():
    page = (PROJECT / "references/limits.md").read_text(encoding="utf-8")
    assert set(Name.__args__) == set(Limits.model_fields)
    assert [name for name, value in DEFAULTS if f"| `{name}` | {value:,} |" not in page] == []


def run_everything(owner, odd_skill):
    root = odd_skill.parent
    write_skill(root / "fine")
    write_skill(owner.cwd / "installed/other")
    commands = [arguments for _, *arguments in COMMANDS.values()]
    commands += [("scorecard", odd_skill), ("compare", odd_skill, root / "fine"), ("report", "--html", "report.html")]
    for arguments in commands:
        done = warm.run([*map(str, arguments)], owner.cwd, owner.env, "", cold=False)
        assert (done.returncode in {0, 1, 2}, "Traceback" in done.stderr) == (True, False), (arguments, done.stderr)


@pytest.mark.slow
@pytest.mark.parametrize("filler", ["a", " ", "[", "`", '"'])
@pytest.mark.parametrize("place", ["frontmatter", "body", "scripts/run.py", "scripts/run.sh"])
def test_a_line_of_a_megabyte_stalls_no_command(owner, place, filler):
    line, folder = f"{filler * 1_000_000}x\n", owner.cwd / "skills/odd"
    parts = {"frontmatter": {"fields": f"extra: {line}"}, "body": {"body": line}}
    run_everything(owner, write_skill(folder, **parts.get(place, {"files": {place: line}})))


@pytest.mark.slow
def test_a_gigabyte_asset_and_a_crowded_folder_are_audited(owner):
    folder = write_skill(owner.cwd / "skills/odd")
    sparse(folder / "assets/model.bin", GIGABYTE)
    (crowd := folder.with_name("crowd")).mkdir()
    for number in range(100_000):
        (crowd / str(number)).touch()
    run_everything(owner, folder)
    assert owner.json("audit", "skills")["complete"]
    write_skill(crowd)
    assert names(owner.run("audit", "skills", "--json", code=1).stdout, "skill_files")


@pytest.mark.slow
def test_odd_files_stall_no_migration(owner, root):
    for folder in ("invoices", "invoices copy"):
        skill = invoices(root / folder, "invoices", extra="[" * 1_000_000)
        (skill / "here").symlink_to(".")
        (skill / "round").symlink_to("round")
    os.mkfifo(root / "invoices/pipe")
    decision = accepted(owner, root, keep="skills:invoices")
    assert owner.json("migrate", "plan", decision)["id"]
