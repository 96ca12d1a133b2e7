"""`skillfolio fix`, as its owner runs it. One tree holds a skill for each case."""

import json
import os
import pty
import shlex
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest
from support import Owner, snapshot, write_skill

from skillfolio.checks.fixable import FIXABLE, REPAIRS
from skillfolio.checks.locate import find_skills
from skillfolio.checks.static.run import CHECK
from skillfolio.fix.plan import RepairPlan
from skillfolio.workbench.settings import Settings

ABOUT = "description: Exports invoices. Use when asked for one."
KEY = "ghp_" + "Zq8r1LmN4vXc7Tb2Hy6Kd9Wf3Js5Pa0GuEe1"
FILES = {"references/Guide.md": "Guide.\n", "references/a b.md": "Notes.\n", "scripts/run.py": "print(1)\n"}


def entry(fields=ABOUT, body="Export it.", name="name: NAME\n"):
    """NAME stands for the folder's name."""
    return f"---\n{name}{fields}\n---\n\n{body}\n"


def crlf(text):
    return text.replace("\n", "\r\n")


def body(old, new):
    return entry(body=old), entry(body=new)


def fields(old, new):
    return entry(old), entry(new)


SAFE = {
    "colon": fields(
        "# why\ndescription: Use when: asked\nz: 1 # last", '# why\ndescription: "Use when: asked"\nz: 1 # last'
    ),
    "crlf": tuple(map(crlf, fields("description: Use when: x\n  or y", 'description: "Use when: x\n  or y"'))),
    "wrapped": fields("description: One line\nand another", 'description: "One line\n  and another"'),
    "inner-quotes": fields('description: "Say "hi" now"', "description: 'Say \"hi\" now'"),
    "both-quotes": fields('description: It\'s: "a\\b"', 'description: "It\'s: \\"a\\\\b\\""'),
    "hint": fields(f"{ABOUT}\nargument-hint: [a] [b]", f'{ABOUT}\nargument-hint: "[a] [b]"'),
    "no-space": fields(f"{ABOUT}\nuser-invocable:false", f"{ABOUT}\nuser-invocable: false"),
    "a-list": fields("description: [Exports, imports]", 'description: "[Exports, imports]"'),
    "2048": (entry(name="name: 2048  # game\n"), entry(name='name: "2048"  # game\n')),
    "tabs": fields(f"{ABOUT}\nmetadata:\n\tnote: a\tb", f"{ABOUT}\nmetadata:\n  note: a\tb"),
    "blank-first": (" \n\n" + entry(), entry()),
    "bom": ("\ufeff" + crlf(entry())[:-2], crlf(entry())[:-2]),
    "code-page": fields("description: Caf\udce9: \udc93ok\udc94", 'description: "Caf\udce9: \udc93ok\udc94"'),
    "utf16-le": ("\ufeff\n" + entry("description: Für: x"), entry('description: "Für: x"')),
    "utf16-be": ("\ufeff" + entry(), entry()),
    "no-name": (crlf(entry(name="")), crlf(entry())),
    "empty-name": (entry(name="name: # soon\n"), entry(name="name: NAME # soon\n")),
    "no": (entry(name=""), entry(name='name: "no"\n')),
    "nested": fields(
        "metadata:\n  a: b\n  description: >\n    Exports\n    it.\nlicense: MIT",
        "description: >\n  Exports\n  it.\nmetadata:\n  a: b\nlicense: MIT",
    ),
    "nested-alone": fields(f"metadata: # ours\n  {ABOUT}", f"# ours\n{ABOUT}"),
    "case": body(
        'e\u0301 [a](./References/guide.md#Top "T") [b](references/A%20B.md) `[c](references/guide.md)`',
        'e\u0301 [a](./references/Guide.md#Top "T") [b](references/a%20b.md) `[c](references/guide.md)`',
    ),
    "backslash": body(
        r"[a](references\guide.md), then run `python .\scripts\run.py` on `scripts\gone.py`.",
        r"[a](references/Guide.md), then run `python ./scripts/run.py` on `scripts\gone.py`.",
    ),
    "secret": fields(f"description: Token: {KEY}", f'description: "Token: {KEY}"'),
}
RISKY = {
    "name-format": (entry(name="name: 'My Tool' # shown\n"), entry(name="name: 'NAME' # shown\n")),
    "name-mismatch": (entry(name="name: other\n"), entry()),
    "unclosed": (
        "---\nname: NAME\ndescription: a: b\n\n# Title\n",
        '---\nname: NAME\ndescription: "a: b"\n---\n\n# Title\n',
    ),
    "unclosed-with-rule": (
        f"---\nname: NAME\n{ABOUT}\n\n# Title\n\nExport it.\n\n---\nMore.\n",
        f"---\nname: NAME\n{ABOUT}\n---\n\n# Title\n\nExport it.\n\n---\nMore.\n",
    ),
    "short-fence": (f"---\nname: NAME\n{ABOUT}\n--\nBody", f"---\nname: NAME\n{ABOUT}\n---\nBody"),
    "nested-colon": fields(f"{ABOUT}\nmetadata:\n  note: a: b", f'{ABOUT}\nmetadata:\n  note: "a: b"'),
    "two-quotes": fields('description: "a" or "b"', 'description: \'"a" or "b"\''),
    "open-list": fields(f"{ABOUT}\ntags: [a, b", f'{ABOUT}\ntags: "[a, b"'),
    "key-case": fields(ABOUT.capitalize(), ABOUT.lower()),
    "moved": body("[a](Guide.md#top) [b](scripts/go.py)", "[a](references/Guide.md#top) [b](scripts/go.py)"),
    "typo": body("[a](references/giude.md)", "[a](references/Guide.md)"),
    "invisible": body("\x1b[2J \u202epass\u200bword 👩\u200d💻", "\x1b[2J password 👩\u200d💻"),
    "split-secret": body(f"{KEY[:-8]}\u200b\u200b\u200b{KEY[-8:]}", KEY),
}
UNTOUCHED = {
    "clean": entry(f"{ABOUT}\nargument-hint: [file]\nmetadata:\n  version: 1.0"),
    "no-description": entry("license: MIT"),
    "tilde": entry("description: ~"),
    "no-frontmatter": "# Title\n\nExport it.\n",
    "empty": "",
    "western": entry(body="Caf\udce9 \udc93ok\udc94"),
    "turkish": entry(body="Dışa aktarın".encode("cp1254").decode(errors="surrogateescape")),
    "czech": entry(body="Přečtěte".encode("cp1250").decode(errors="surrogateescape")),
    # The second byte of this character is a backslash, which quoting would double.
    "shift-jis": entry('description: It\'s: "表"'.encode("shift_jis").decode(errors="surrogateescape")),
    "conflict": entry(f"{ABOUT}\n<<<<<<< HEAD\nlicense: a\n=======\nlicense: b\n>>>>>>> topic"),
    "gbk": entry(body="导出发票".encode("gbk").decode(errors="surrogateescape")),
    "gone": entry(body="[a](references/gone.md)\n\n```\n[b](references/guide.md)\n```"),
    "on-purpose": entry(body=r"On Windows, run scripts\run.py."),
    "demo.backup-20260101": entry(name="name: demo\n"),
    "suppressed": entry(name="name: other\n"),
}
CASES = SAFE | RISKY | {name: (text, text) for name, text in UNTOUCHED.items()}


def as_saved(name, text, codec="utf-8"):
    return text.replace("NAME", name).encode(codec, "surrogateescape")


@pytest.fixture(scope="module")
def story(tmp_path_factory):
    """Preview, apply without answers, apply with every answer yes, and undo both."""
    folder = tmp_path_factory.mktemp("fix")
    owner, root = Owner(folder), folder / "my skills"
    (owner.cwd / "skillfolio.toml").write_text(
        '[[suppress]]\ncode = "name_differs_from_folder"\nskill = "suppressed"\nreason = "An alias."\n'
    )
    for name, (text, _) in CASES.items():
        write_skill(root / name, files=FILES if "](" in text or "run.py" in text else {})
        codec = name.replace("utf16", "utf-16") if name.startswith("utf16") else "utf-8"
        (root / name / "SKILL.md").write_bytes(as_saved(name, text, codec))
    (root / "colon/SKILL.md").chmod(0o444)
    write_skill(root / "lower", body="[a](SKILL.md) [b](skill.md)\n").joinpath("SKILL.md").rename(
        root / "lower/skill.md"
    )
    (root / "alias").symlink_to("colon")
    told = SimpleNamespace(root=root, before=snapshot(root), everything=snapshot(folder))
    told.preview = owner.run("fix", root).stdout
    told.after_preview = snapshot(folder)
    told.first = owner.json("fix", root, "--apply", stdin="")
    told.after_safe = snapshot(root)
    told.second = owner.run("fix", root, "--apply", stdin="y\n" * 50).stdout
    told.after_all = snapshot(root)
    told.third = RepairPlan(lambda _: True)
    for found in find_skills([root], Settings()).skills.values():
        told.third.repair(found)
    owner.run(*shlex.split(told.second.rpartition("To undo: ")[2])[1:])
    told.undone = owner.json("fix", "--undo", told.first["id"])
    return told


def text_in(story, state, name):
    return state[story.root / name / "SKILL.md"][1]


@pytest.mark.parametrize("name", CASES)
def test_each_case(story, name):
    original, mended = text_in(story, story.before, name), as_saved(name, CASES[name][1])
    assert text_in(story, story.after_safe, name) == (mended if name in SAFE else original)
    assert text_in(story, story.after_all, name) == mended


def test_a_preview_writes_nothing_and_is_safe_to_print(story):
    assert story.after_preview == story.everything
    assert '-description: Use when: asked\n+description: "Use when: asked"\n' in story.preview
    assert "-\tnote: a\tb\n" in story.preview
    assert "Cannot fix " in story.preview
    for output in (story.preview, json.dumps(story.first, ensure_ascii=False), story.second):
        assert KEY[4:12] not in output
        assert KEY[-8:] not in output
        assert not {"\x1b", "\r", "\u202e", "\u200b"} & set(output)


def test_risky_repairs_are_left_with_the_ids_of_the_preview(story):
    left = [repair for repair in story.first["repairs"] if repair["status"] == "left"]
    assert {Path(repair["skill"]).name for repair in left} == {*RISKY, "lower"}
    assert all(f"[risky {repair['id']}]" in story.preview for repair in left)
    assert story.first["suppressed"] == 1


def test_a_rename_takes_its_links_along_and_no_mode_or_other_name_changes(story):
    old, new = story.root / "lower/skill.md", story.root / "lower/SKILL.md"
    assert story.after_all[new][1].endswith(b"[a](SKILL.md) [b](SKILL.md)\n")
    modes = {new if path == old else path: mode for path, (mode, _) in story.before.items()}
    assert {path: mode for path, (mode, _) in story.after_all.items()} == modes


def test_one_run_leaves_nothing_for_the_next(story):
    assert [item.skill.name for item in story.third.taken] == ["suppressed"]


def test_the_backup_holds_whole_skills_and_undo_is_exact(story):
    saved = Path(story.first["backup"]) / "files/1/my skills/case"
    assert {path.relative_to(saved).as_posix() for path in saved.rglob("*.*")} == {"SKILL.md", *FILES}
    assert story.undone["status"] == "rolled-back"
    assert snapshot(story.root) == story.before


def test_lines_are_those_on_disk_and_no_name_is_made_of_a_key(owner, root):
    folder = write_skill(root / "moved", files=FILES)
    (folder / "SKILL.md").write_text("\n\n" + entry(body="See [it](references/guide.md).", name="name: moved\n"))
    write_skill(root / "Keyed", name=KEY)
    plan = owner.json("fix", root)
    line = (folder / "SKILL.md").read_text().split("\n").index("See [it](references/guide.md).") + 1
    assert [(repair["repair"], repair["line"]) for repair in plan["repairs"]][1:] == [("link-case", line)]
    assert owner.json("fix", folder)["unfixable"]["errors"] == 0


@pytest.mark.skipif(sys.platform != "linux", reason="Other systems refuse such a name.")
def test_a_folder_whose_name_is_not_utf8_names_its_skill(owner, root):
    folder = root / os.fsdecode(b"caf\xe9")
    folder.mkdir()
    (folder / "SKILL.md").write_text("Export it.")
    assert owner.json("check", root)["skills"][0]["name"] == "caf\\xe9"
    assert owner.json("fix", root)["skills"] == 1
    assert owner.json("scorecard", folder, code=1)["name"] == "caf\\xe9"


def test_every_repair_names_real_codes():
    assert {code for code in FIXABLE if code.islower()} <= CHECK.keys()
    manual = (Path(__file__).parents[1] / "references/fix.md").read_text(encoding="utf-8")
    assert [name for name, repair in REPAIRS.items() if f"| `{name}` | {repair.tier} |" not in manual] == []


def test_mirrors(owner, tmp_path):
    project = tmp_path / "project"
    canonical, agents, claude = (project / name / "skills" for name in (".gzkit", ".agents", ".claude"))
    for root in (canonical, agents):
        write_skill(root / "demo", files={"run.sh": "true\n", "notes.md": str(root)})
        write_skill(root / "broken").joinpath("SKILL.md").write_bytes(as_saved("broken", SAFE["colon"][0]))
    (canonical / "demo/run.sh").chmod(0o755)
    (agents / "demo/extra.md").write_text("mine")
    claude.mkdir(parents=True)
    (claude / "broken").symlink_to(canonical / "broken")
    (claude / "demo").symlink_to(write_skill(tmp_path / "elsewhere", name="demo"))
    before = snapshot(tmp_path / "elsewhere")
    report = owner.json("fix", project, "--mirrors", "--apply", stdin="y\n", code=1)

    def held(root):
        return {path.relative_to(root): state for path, state in snapshot(root).items() if path.name != "extra.md"}

    assert (canonical / "broken/SKILL.md").read_bytes() == as_saved("broken", SAFE["colon"][1])
    assert held(agents) == held(project / ".github/skills") == held(canonical)
    assert (agents / "demo/extra.md").read_text() == "mine"
    assert report["unfixable"]["drifts"] == 1
    assert [entry["path"] for entry in report["refused"]] == [str(claude / "demo")]
    assert snapshot(tmp_path / "elsewhere") == before


@pytest.mark.slow
def test_a_project_needs_no_flag_and_undo_takes_new_folders_away(owner, tmp_path):
    project = tmp_path / "project"
    for name in (".gzkit", ".claude"):
        skill = write_skill(project / name / "skills/demo", files={"a.md": name})
        (skill / "SKILL.md").rename(skill / "skill.md")
    before = snapshot(project)
    report = owner.json("fix", project, "--apply", stdin="y\ny\n")
    for name in (".agents", ".claude", ".github"):
        assert sorted(os.listdir(project / name / "skills/demo")) == ["SKILL.md", "a.md"]
    assert owner.json("fix", project)["repairs"] == []
    owner.run("fix", "--undo", report["id"])
    assert snapshot(project) == before


@pytest.mark.slow
def test_asking_accepting_and_refusing(owner, root):
    for name in ("a", "b", "c"):
        write_skill(root / name, name="other")
    plugin = write_skill(owner.home / ".claude/plugins/cache/market/tools/1.0/skills/demo", name="other")
    ids = [repair["id"] for repair in owner.json("fix", root)["repairs"]]
    before = snapshot(root)
    assert "inside the root" in owner.run("fix", root, "--apply", "--workbench", root / "wb", code=2).stderr
    assert "No repair has the id" in owner.run("fix", root, "--apply", "--accept", "0", code=2).stderr
    assert "plugin cache" in owner.run("fix", plugin, "--apply", stdin="y\n", code=2).stderr
    assert snapshot(root) == before
    accepted = owner.json("fix", root, "--apply", "--accept", ids[2])
    keyboard, terminal = pty.openpty()
    os.write(keyboard, b"what\nn\ny\n")
    command = [sys.executable, "-m", "skillfolio", "fix", root, "--apply"]
    subprocess.run(command, stdin=terminal, env=owner.env, capture_output=True, timeout=60, check=True)
    os.close(keyboard), os.close(terminal)
    assert [(root / name / "SKILL.md").read_text().split()[2] for name in "abc"] == ["other", "b", "c"]
    (root / "c/SKILL.md").write_text("mine")
    assert "changed since" in owner.run("fix", "--undo", accepted["id"], code=3).stderr
    assert (root / "c/SKILL.md").read_text() == "mine"
