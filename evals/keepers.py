"""Measure how often an audit keeps the newer of two versions of a skill: keepers.py CLONE...

The versions come from each git clone's history, so commit order is the label. They are laid out without git, with
equal file times and under random folder names. With --packs, two versions of a whole pack are laid out instead.
"""

import argparse
import os
import random
import re
import string
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import Any, NamedTuple

from audits import manual_audit
from rebuild import Clone, Missing

# The least and the most changes to a skill between its two versions.
DISTANCES = {"1 change": (1, 1), "2 to 4 changes": (2, 4), "5 or more changes": (5, 10_000)}
SKILLS_AN_AUDIT = 25
PACKS_A_CLONE = 6
MOST_FILES = 150
FILE_TIME = 1_700_000_000
OUTCOMES = ("newer kept", "older kept", "no keeper")


class Result(NamedTuple):
    group: str
    outcome: str
    signs: list[str]


class History:
    """The commits of a clone's main line, oldest first, and those that changed each skill."""

    def __init__(self, folder: Path) -> None:
        self.clone = Clone(folder.parent, folder.name)
        log = self.clone.git("log", "--first-parent", "-m", "--reverse", "--name-only", "--no-renames", "--format=/%H")
        changed: dict[str, list[PurePosixPath]] = {}
        for line in filter(None, os.fsdecode(log).splitlines()):
            if line.startswith("/"):
                paths = changed[line[1:]] = []
            else:
                paths.append(PurePosixPath(line))
        folders = {path.parent for paths in changed.values() for path in paths if path.name == "SKILL.md"}
        self.changes: dict[PurePosixPath, list[str]] = defaultdict(list)
        for commit, paths in changed.items():
            for skill in sorted({parent for path in paths for parent in path.parents[:-1]} & folders):
                self.changes[skill].append(commit)
        of_skills = {commit for commits in self.changes.values() for commit in commits}
        self.commits = [commit for commit in changed if commit in of_skills]

    def files(self, commit: str, skill: PurePosixPath) -> dict[str, bytes]:
        """Return a version's files, or none if it is gone, is very large or holds other skills."""
        try:
            tree = self.clone.tree(f"{commit}:{skill}")
            if "SKILL.md" not in tree or len(tree) > MOST_FILES or any(path.endswith("/SKILL.md") for path in tree):
                return {}
            contents = self.clone.contents(list(tree.values()))
        except Missing:
            return {}
        return {path: contents[blob] for path, blob in tree.items()}

    def shuffled_skills(self, chance: random.Random) -> list[PurePosixPath]:
        """Return one folder for each name, since a repository's mirrors and translations repeat its edits."""
        by_name = {skill.name: skill for skill in sorted(self.changes, key=lambda skill: len(self.changes[skill]))}
        return chance.sample(sorted(by_name.values()), len(by_name))


def write(folder: Path, files: dict[str, bytes]) -> None:
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content)
        os.utime(folder / name, (FILE_TIME, FILE_TIME))


def neutral_names(chance: random.Random) -> list[str]:
    return ["".join(chance.choices(string.ascii_lowercase, k=10)) for _ in range(2)]


def lay_out_pairs(history: History, distance: str, root: Path, chance: random.Random) -> list[list[str]]:
    """Write two versions of each of some skills, and return their folder names, the older first."""
    (least, most), pairs = DISTANCES[distance], []
    for skill in history.shuffled_skills(chance):
        commits = history.changes[skill]
        if len(commits) <= least or len(pairs) == SKILLS_AN_AUDIT:
            continue
        step = chance.randint(least, min(most, len(commits) - 1))
        first = chance.randrange(len(commits) - step)
        old, new = (history.files(commits[at], skill) for at in (first, first + step))
        if old and new and old != new:
            pairs.append(neutral_names(chance))
            for name, files in sorted(zip(pairs[-1], (old, new), strict=True)):
                write(root / name, files)
    return pairs


def lay_out_packs(history: History, root: Path, chance: random.Random) -> list[str] | None:
    """Write some skills as they were at two commits, and return the two folder names, the older first."""
    commits = [history.commits[at] for at in sorted(chance.sample(range(len(history.commits)), 2))]
    names, versions = neutral_names(chance), {}
    for skill in history.shuffled_skills(chance):
        if len(versions) < SKILLS_AN_AUDIT and any(both := [history.files(commit, skill) for commit in commits]):
            versions[skill.name] = both
    common = [(old, new) for old, new in versions.values() if old and new]
    if len(common) < 3 or all(old == new for old, new in common):
        return None
    for skill_name, both in versions.items():
        for name, files in zip(names, both, strict=True):
            write(root / name / skill_name, files)
    return names


def signs_in(reason: str) -> list[str]:
    """Return the signs that a reason names, without their figures."""
    _, _, growth = reason.partition("as it has ")
    if growth:
        return [re.sub(r"^[\d,]+ | \(.*|s$", "", sign) for sign in re.split(", | and ", growth)]
    return [re.split(r" \(|, with| \S*\d", reason)[0]]


def judged(group: str, proposal: Any, names: list[str]) -> Result:
    """Say whose text a proposal keeps, and by which signs."""
    kept = proposal and (proposal.get("text_from") or proposal["keeper"] or proposal["keeper_pack"])
    outcome = {names[1]: "newer kept", names[0]: "older kept"}.get(kept and kept.partition(":")[2], "no keeper")
    return Result(group, outcome, signs_in(proposal["keeper_because"]) if kept else [])


def measure_pairs(history: History, chance: random.Random) -> Iterator[Result]:
    for distance in DISTANCES:
        with tempfile.TemporaryDirectory() as root:
            pairs = lay_out_pairs(history, distance, Path(root), chance)
            proposals = manual_audit(Path(root))["proposals"] if pairs else []
        for names in pairs:
            about = (found for found in proposals if {*names} <= {skill.partition(":")[2] for skill in found["skills"]})
            yield judged(distance, next((found for found in about if found["replacements"]), None), names)


def measure_packs(history: History, chance: random.Random) -> Iterator[Result]:
    for _ in range(PACKS_A_CLONE if len(history.commits) > 1 else 0):
        with tempfile.TemporaryDirectory() as root:
            if names := lay_out_packs(history, Path(root), chance):
                proposals = manual_audit(Path(root))["proposals"]
                yield judged("packs", next((found for found in proposals if found["kind"] == "pack"), None), names)


def print_shares(title: str, results: list[Result]) -> None:
    counts = Counter(result.outcome for result in results)
    shares = (f"{outcome} {counts[outcome]} ({counts[outcome] / max(len(results), 1):.0%})" for outcome in OUTCOMES)
    print(f"{title}: {len(results)} pairs; {', '.join(shares)}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", nargs="+", type=Path)
    parser.add_argument("--packs", action="store_true")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    measure, results = measure_packs if arguments.packs else measure_pairs, []
    for clone in arguments.clones:
        found = list(measure(History(clone.resolve()), random.Random(arguments.seed)))
        print_shares(str(clone), found)
        results += found
    for group in sorted({result.group for result in results}):
        print_shares(group, [result for result in results if result.group == group])
    print_shares("all", results)
    counts = Counter((sign, result.outcome) for result in results for sign in result.signs)
    print("right wrong sign")
    for sign, _ in Counter(sign for result in results for sign in result.signs).most_common():
        print(f"{counts[sign, 'newer kept']:5} {counts[sign, 'older kept']:5} {sign}")


if __name__ == "__main__":
    main()
