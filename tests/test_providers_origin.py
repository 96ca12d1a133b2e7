"""Origins from lock files and provenance fields, and edits since an install."""

import hashlib
import os
import shutil
import subprocess
import time

import pytest
from homes import write
from inventories import inventory
from support import write_skill

FILES = {"scripts/run.sh": "#!/bin/sh\n", "scripts-old.md": "Old\n", "_notes.md": "Notes\n", "Zeta.md": "Z\n"}
# As JavaScript's localeCompare orders them, which is not as Python does.
LOCALE_ORDER = ["_notes.md", "scripts-old.md", "scripts/run.sh", "SKILL.md", "Zeta.md"]


def computed_hash(folder):
    return hashlib.sha256(b"".join(name.encode() + (folder / name).read_bytes() for name in LOCALE_ORDER)).hexdigest()


def tree_id(folder, owner):
    git = ["git", f"--git-dir={owner.home}/{folder.name}.git", f"--work-tree={folder}"]
    for arguments in (["init", "-q"], ["add", "-A"], ["write-tree"]):
        output = subprocess.check_output([*git, *arguments], env=owner.env, cwd=folder, text=True)
    return output.strip()


def age(seconds, top):
    """Move the times of a file, or of a folder and all in it, into the past."""
    then = time.time() - seconds
    for path in (top, *top.rglob("*")):
        os.utime(path, (then, then))


def marks(skills):
    return {
        skill["name"]: (skill["origin"] and skill["origin"]["source"], skill["edited_since_install"])
        for skill in skills
    }


def test_a_project_lock_shows_which_skills_were_edited(owner):
    root = owner.cwd / ".agents/skills"
    names = ("intact", "edited", "grown", "crlf", "nested", "no-hash")
    lock = {name: {"source": "acme/pack"} for name in names}
    for name in names:
        lock[name]["computedHash"] = computed_hash(write_skill(root / name, files=FILES)) * (name != "no-hash")
    lock["Two Words"] = lock["../outside"] = {"source": "acme/other"}
    write(owner.cwd / "skills-lock.json", {"version": 1, "skills": lock})
    age(10, owner.cwd)
    write(root / "intact/.DS_Store", "")
    write(root / "edited/Zeta.md", "Mine\n")
    write(root / "grown/new.md", "Mine\n")
    write(root / "crlf/Zeta.md", "Z\r\n")
    # The installer may have counted the inner skill's files, so a mismatch proves nothing.
    write_skill(root / "nested/inner")
    write(root / "nested/Zeta.md", "Mine\n")
    write_skill(root / "two-words")
    write_skill(root / "by-gh", fields="metadata:\n  github-repo: https://github.com/acme/gh\n  github-ref: v1\n")
    assert marks(inventory(owner, root)["skills"]) == {
        "intact": ("acme/pack", False),
        "edited": ("acme/pack", True),
        "grown": ("acme/pack", True),
        "crlf": ("acme/pack", False),
        "nested": ("acme/pack", None),
        "inner": (None, None),
        "no-hash": ("acme/pack", None),
        "two-words": ("acme/other", None),
        "by-gh": ("https://github.com/acme/gh", None),
    }


@pytest.mark.skipif(not shutil.which("git"), reason="git gives the expected tree id.")
def test_the_users_lock_holds_git_tree_ids(owner):
    folder = write_skill(owner.home / ".agents/skills/tool", files=FILES)
    (folder / "scripts/run.sh").chmod(0o755)
    entry = {"source": "acme/pack", "skillFolderHash": tree_id(folder, owner)}
    (folder / "scripts/run.sh").chmod(0o644)
    write(owner.home / ".agents/.skill-lock.json", {"version": 3, "skills": {"tool": entry}})
    age(10, owner.home / ".agents")
    write(shutil.copytree(folder, owner.home / ".claude/skills/tool") / "Zeta.md", "Mine\n")
    shutil.copytree(folder, owner.cwd / ".claude/skills/tool")
    broken = write(owner.cwd / "skills-lock.json", "{")
    manifest = inventory(owner)
    assert {skill["id"]: skill["edited_since_install"] for skill in manifest["skills"]} == {
        "agents-user:tool": False,
        "claude-code-user:tool": True,
        "claude-code-project:tool": None,
    }
    assert [(problem["path"], problem["code"]) for problem in manifest["problems"]] == [(str(broken), "broken-config")]


def test_what_the_installer_left_out_or_resolved_is_no_edit(owner):
    root, lock = owner.home / ".agents/skills", {}
    for name in ("left-out", "resolved", "edited", "edited-long-ago", "from-a-registry"):
        source = write_skill(owner.cwd / name, files=FILES)
        if name == "resolved":
            (source / "link.md").symlink_to("Zeta.md")
        else:
            write(source / ("_meta.json" if name == "from-a-registry" else "metadata.json"), {"slug": name})
        lock[name] = {"source": "acme/pack", "skillFolderHash": tree_id(source, owner)}
        shutil.copytree(source, root / name, ignore=shutil.ignore_patterns("metadata.json"))
    age(9000, root)
    age(5000, write(root / "edited-long-ago/Zeta.md", "Mine\n"))
    age(1000, write(owner.home / ".agents/.skill-lock.json", {"version": 3, "skills": lock}))
    write(root / "edited/Zeta.md", "Mine\n")
    assert {name: edited for name, (_, edited) in marks(inventory(owner, root)["skills"]).items()} == {
        "left-out": None,
        "resolved": None,
        "edited": True,
        "edited-long-ago": True,
        "from-a-registry": False,
    }


def test_a_project_lock_of_version_2_is_checked(owner):
    data = (write_skill(owner.cwd / "skills/tool") / "SKILL.md").read_bytes()
    digest = hashlib.sha256(b"SKILL.md\0" + str(len(data)).encode() + b"\0" + data).hexdigest()
    write(owner.cwd / "skills-lock.json", {"version": 2, "skills": {"tool": {"source": "a/b", "computedHash": digest}}})
    assert marks(inventory(owner, owner.cwd / "skills")["skills"]) == {"tool": ("a/b", False)}


def test_proposals_respect_edits_plugins_and_other_agents(owner):
    config, project = owner.home / ".claude", owner.cwd / ".github/skills"
    plugin = config / "plugins/cache/market/kit/1"

    def put(folder, subject, steps=9, version=""):
        lines = (f"{n}. Weigh the {subject}{n} against {subject}{n}x, then note {subject}{n}y.\n" for n in range(steps))
        fields = version and f"version: {version}\n"
        return write_skill(folder, subject, body=f"# {subject}\n\n{''.join(lines)}", fields=fields, files=FILES)

    installed = (put(owner.cwd / ".claude/skills/cut", "cut"), put(project / "old", "old"))
    lock = {entry.name: {"source": "acme/pack", "computedHash": computed_hash(entry)} for entry in installed}
    write(owner.cwd / "skills-lock.json", {"skills": lock})
    age(10, owner.cwd)
    put(config / "skills/wide", "wide")
    put(owner.cwd / ".claude/skills/wide", "wide", steps=10)
    put(project / "cut", "cut", steps=8)
    put(project / "old", "old", version="1.0.0")
    put(project / "fresh", "old", version="2.0.0")
    for root, version in ((plugin, "1.0.0"), (config, "2.0.0")):
        put(root / "skills/tied", "tied")
        put(root / "skills/worn", "worn", version=version)
    for root in (owner.home.parent / "system/etc/claude-code", owner.cwd):
        put(root / ".claude/skills/policy", "policy")
    write(config / "plugins/installed_plugins.json", {"plugins": {"kit@market": {"installPath": str(plugin)}}})
    write(config / "settings.json", {"enabledPlugins": {"kit@market": True}})
    report = owner.json("audit", "--provider", "claude-code", "--provider", "github-copilot")
    advice = {proposal["keeper"]: proposal["advice"] for proposal in report["proposals"]}
    assert "it was edited since its install" in advice["github-copilot-project:cut"]
    assert "claude-code would lose a skill" in advice["github-copilot-project:cut"]
    assert ". old was edited since its install" in advice["github-copilot-project:fresh"]
    assert "Deleting kit@market:worn" in advice["claude-code-user:worn"]
    assert "other projects would lose claude-code-user:wide" in advice["claude-code-project:wide"]
    assert {"kit@market:tied", "claude-code-admin:policy"} <= advice.keys()
