"""Export the skills that evals/labels describes from local git clones. It reaches no network.

NAME-sources.tsv has a row a skill: pack/folder, repository, commit and path. An empty repository or commit repeats
the one above. In merges.jsonl, `root` is the pack as it stood at the first parent of `commit`: the skills whose
paths match the regular expression `within`, less the folders named in `without`.

Markdown is exported whole. Any other file becomes one line with its git hash, so equal files stay equal.
"""

import argparse
import csv
import json
import os
import re
import shlex
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any, Literal

LABELS = Path(__file__).resolve().parent / "labels"
# A partial clone would otherwise fetch what it lacks.
OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}


@dataclass(frozen=True)
class Style:
    """How a portfolio was exported when it was labelled. Keeping to it gives the same bytes."""

    stand_in: str
    nested_skills: Literal["dropped", "without-entry", "kept"]
    markdown: tuple[str, ...] = (".md",)


STYLES = {
    "second": Style("# omitted", "dropped"),
    "third": Style("stand-in", "without-entry"),
    "jobs": Style("# omitted", "dropped"),
    "merges": Style("stand-in for", "kept", (".md", ".markdown", ".mdx")),
}


class Missing(Exception):
    """A clone lacks something that the labels pin."""


class Clone:
    def __init__(self, clones: Path, repository: str) -> None:
        self.repository = repository
        self.folder = clones / repository.replace("/", "+")

    def git(self, *arguments: str, stdin: bytes = b"") -> bytes:
        git_dir = self.folder / ".git" if (self.folder / ".git").exists() else self.folder
        command = ["git", f"--git-dir={git_dir}", *arguments]
        done = subprocess.run(command, input=stdin, env=os.environ | OFFLINE, capture_output=True, check=False)
        if done.returncode:
            said = done.stderr.decode(errors="replace").strip()
            raise Missing(f"{self.folder} must be a full clone of {self.repository}, but git says: {said}")
        return done.stdout

    def tree(self, commit: str) -> dict[str, str]:
        """The hash of each plain file by its path. Links and submodules are left out."""
        files = {}
        for entry in self.git("ls-tree", "-rz", commit).split(b"\0")[:-1]:
            facts, path = os.fsdecode(entry).split("\t", 1)
            mode, _, blob = facts.split()
            if mode.startswith("100") and ".." not in path.split("/"):
                files[path] = blob
        return files

    def contents(self, blobs: list[str]) -> dict[str, bytes]:
        output = self.git("cat-file", "--batch", stdin="".join(f"{blob}\n" for blob in blobs).encode())
        contents, at = {}, 0
        for blob in blobs:
            start = output.index(b"\n", at) + 1
            header = output[at:start].split()
            if header[1] != b"blob":
                raise Missing(f"{self.folder} lacks the file {blob}. Make it a full clone of {self.repository}.")
            end = start + int(header[2])
            contents[blob], at = output[start:end], end + 1
        return contents


def read_sources(path: Path) -> dict[tuple[str, str], dict[str, str]]:
    """For each repository and commit, the path of each skill by its pack/folder."""
    pins: dict[tuple[str, str], dict[str, str]] = defaultdict(dict)
    repository = commit = ""
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            repository, commit = row["repository"] or repository, row["commit"] or commit
            pins[repository, commit][row["skill"]] = row["path"]
    return pins


def read_merges(path: Path) -> list[dict[str, Any]]:
    """One row for each pack."""
    rows = map(json.loads, path.read_text(encoding="utf-8").splitlines())
    return list({row["root"]: row for row in rows}.values())


def pack_before_merge(tree: dict[str, str], row: dict[str, Any]) -> dict[str, str]:
    entries = (PurePosixPath(path) for path in tree if re.match(row["within"], path))
    folders = {entry.parent for entry in entries if entry.name.lower() == "skill.md"}
    outermost = sorted(folder for folder in folders if folders.isdisjoint(folder.parents))
    uses = Counter(folder.name for folder in outermost)
    skills = {}
    for folder in outermost:
        name = folder.name
        if uses[name] > 1:
            plugin = next(part for part in folder.parts if part not in ("plugins", "skills"))
            name = f"{name}-{plugin}"
        if name not in row.get("without", ()):
            skills[f"{row['root']}/{name}"] = str(folder)
    return skills


def files_of(tree: dict[str, str], folder: str, style: Style) -> Iterator[tuple[str, str]]:
    prefix = f"{folder}/"
    files = {path.removeprefix(prefix): blob for path, blob in tree.items() if path.startswith(prefix)}
    nested = [path for path in files if path.endswith("/SKILL.md")]
    left_out = {
        "dropped": tuple(path.removesuffix("SKILL.md") for path in nested),
        "without-entry": tuple(nested),
        "kept": (),
    }[style.nested_skills]
    return ((path, blob) for path, blob in files.items() if not path.startswith(left_out))


def export(clone: Clone, tree: dict[str, str], skills: dict[str, str], style: Style, out: Path) -> int:
    files = {}
    for skill, folder in skills.items():
        found = {out / skill / path: blob for path, blob in files_of(tree, folder, style)}
        if not found:
            raise Missing(f"{clone.repository} has no {folder} at the commit pinned for {skill}.")
        files |= found
    whole = {path for path in files if path.name.lower().endswith(style.markdown)}
    contents = clone.contents(sorted({files[path] for path in whole}))
    for path, blob in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(contents[blob] if path in whole else f"{style.stand_in} {blob}\n".encode())
    return len(skills)


def require_clones(clones: Path, repositories: set[str]) -> None:
    wanted = (Clone(clones, repository) for repository in sorted(repositories))
    commands = [
        shlex.join(["git", "clone", "--bare", f"https://github.com/{clone.repository}", str(clone.folder)])
        for clone in wanted
        if not clone.folder.is_dir()
    ]
    if commands:
        raise Missing("\n".join(["Clone these first:", *commands]))


def rebuild(name: str, clones: Path, out: Path, labels: Path = LABELS) -> int:
    """The number of skills exported."""
    count = 0
    if name == "merges":
        rows = read_merges(labels / "merges.jsonl")
        require_clones(clones, {row["repo"] for row in rows})
        for row in rows:
            clone = Clone(clones, row["repo"])
            tree = clone.tree(f"{row['commit']}^")
            count += export(clone, tree, pack_before_merge(tree, row), STYLES[name], out)
    else:
        pins = read_sources(labels / f"{name}-sources.tsv")
        require_clones(clones, {repository for repository, _ in pins})
        for (repository, commit), skills in pins.items():
            clone = Clone(clones, repository)
            count += export(clone, clone.tree(commit), skills, STYLES[name], out)
    return count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("name", choices=STYLES)
    parser.add_argument("clones", type=Path, help="a folder of git clones, bare or not, each named owner+name")
    parser.add_argument("out", type=Path, help="a new or empty folder")
    options = parser.parse_args()
    if options.out.exists() and (not options.out.is_dir() or any(options.out.iterdir())):
        parser.error(f"{options.out} is not an empty folder. Remove it or name another.")
    try:
        print(f"{rebuild(options.name, options.clones, options.out):,} skills in {options.out}")
    except Missing as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
