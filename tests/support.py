"""Driving the real command as an owner would, in a home folder of its own."""

import json
import os
import subprocess
from pathlib import Path

import warm

PROJECT = Path(__file__).resolve().parents[1]
EXAMPLE = PROJECT / "evals" / "portfolio"
SHARED = PROJECT.parent / "shared"

BODY = """# {name}

## Steps

1. Read the request about {name} and list what it needs.
2. Do the work in small steps, and check each one.
"""


class Owner:
    def __init__(self, folder):
        self.home = folder / "home"
        self.cwd = folder / "cwd"
        self.workbench = folder / "workbench"
        self.home.mkdir(parents=True)
        self.cwd.mkdir()
        # Nothing else is inherited, so no variable can lead to a real agent's folder.
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "SKILLFOLIO_WORKBENCH": str(self.workbench),
            "SKILLFOLIO_SYSTEM_ROOT": str(folder / "system"),
        }

    def run(self, *arguments, code=0, env=None, stdin="", cwd=None, cold=False):
        """The finished process, which must have ended with `code` and without a traceback. `stdin` is text.

        It is a fork of a Python that has done its imports, unless `cold` or `env` calls for a new one: see warm.py.
        """
        done = warm.run([*map(str, arguments)], cwd or self.cwd, self.env | (env or {}), stdin, cold=cold)
        assert "Traceback" not in done.stderr, done.stderr
        assert done.returncode in (code if isinstance(code, tuple) else (code,)), done.stderr + done.stdout[-3000:]
        return done

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)


def write_skill(folder, name=None, description=None, body=None, fields="", files=None):
    """`fields` are more lines of frontmatter, and `files` more files by their relative path."""
    name = name or folder.name
    description = json.dumps(description or f"Handles {name}. Use when asked about {name}.", ensure_ascii=False)
    body = BODY.format(name=name) if body is None else body
    text = f"---\nname: {name}\ndescription: {description}\n{fields}---\n\n{body}"
    for relative, content in {"SKILL.md": text, **(files or {})}.items():
        (folder / relative).parent.mkdir(parents=True, exist_ok=True)
        (folder / relative).write_text(content, encoding="utf-8")
    return folder


def git(folder, *arguments):
    """With a fixed author and date, so that equal files make equal commits."""
    variables = {"NAME": "Tester", "EMAIL": "tester@example.org", "DATE": "2030-01-01T00:00:00Z"}
    environment = {f"GIT_{who}_{key}": value for who in ("AUTHOR", "COMMITTER") for key, value in variables.items()}
    environment |= {"PATH": os.environ["PATH"], "GIT_CONFIG_NOSYSTEM": "1"}
    return subprocess.run(["git", *arguments], cwd=folder, env=environment, check=True, capture_output=True).stdout


def commit_all(folder):
    git(folder, "init", "-q")
    git(folder, "add", "-A")
    git(folder, "commit", "-qm", "Add the skills")
    return folder


def snapshot(folder):
    """Every name, mode, link and byte under a folder."""
    return {
        path: (path.lstat().st_mode, path.readlink() if path.is_symlink() else path.is_file() and path.read_bytes())
        for path in folder.rglob("*")
    }
