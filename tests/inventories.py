"""The inventory and delta stages, run by hand."""

import json
import os
import subprocess
import sys

# Root reads everything, unless it gives up the capabilities that let it.
_AS_A_USER = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"] if os.geteuid() == 0 else []


def inventory(owner, *arguments, **options):
    return owner.json("stage", "inventory", *arguments, **options)["payload"]


def delta(owner, *arguments, **options):
    return owner.json("stage", "delta", *arguments, **options)["payload"]


def save_manifest(owner, *arguments):
    """A file for --previous."""
    path = owner.cwd / "manifest.json"
    path.write_text(owner.run("stage", "inventory", *arguments, "--json").stdout, encoding="utf-8")
    return path


def json_under_permissions(owner, *arguments, code):
    command = [*_AS_A_USER, sys.executable, "-P", "-m", "skillfolio", *map(str, arguments), "--json"]
    done = subprocess.run(
        command, cwd=owner.cwd, env=owner.env, capture_output=True, text=True, timeout=200, check=False
    )
    assert done.returncode == code, done.stderr + done.stdout[:1000]
    return json.loads(done.stdout)


def by_id(manifest):
    return {skill["id"]: skill for skill in manifest["skills"]}


def problems(manifest, root):
    return sorted(
        (os.path.relpath(problem["path"], root), problem["code"], problem["blocking"])
        for problem in manifest["problems"]
    )


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)
    return path
