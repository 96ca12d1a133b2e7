"""What an owner does to a portfolio from day to day. It changes the folder, so give it a copy."""

import os
import re
import shutil
from pathlib import Path
from random import Random

import commands


def skill_folders(root: Path) -> list[Path]:
    """Those that hold no other skill."""
    folders = {path.parent for path in root.rglob("SKILL.md")} - {root}
    return sorted(folders - {parent for folder in folders for parent in folder.parents})


def copy_of(source: Path, target: Path, skills: int | None) -> Path:
    """With only its first `skills`, which keeps neighbours together."""
    shutil.copytree(source, target)
    for folder, _, files in os.walk(target):
        for path in (Path(folder), *(Path(folder, name) for name in files)):
            path.chmod(path.stat().st_mode | 0o200)
    for surplus in skill_folders(target)[skills:] if skills else ():
        shutil.rmtree(surplus)
    return target


def reword(folder: Path, random: Random) -> None:
    """A new paragraph in the skill's own words, and now and then one line less."""
    path = folder / "SKILL.md"
    lines = path.read_bytes().split(b"\n")
    words = re.findall(rb"[a-z]{3,}", b" ".join(lines)) or [b"check"]
    if len(lines) > 40 and random.random() < 0.7:
        prose = [at for at in range(len(lines) // 2, len(lines)) if lines[at][:1].isalpha()]
        if prose:
            del lines[random.choice(prose)]
    lines += [b" ".join(random.choices(words, k=random.randint(6, 20))).capitalize() + b".", b""]
    path.write_bytes(b"\n".join(lines))


def pass_a_day(root: Path, day: int, random: Random) -> None:
    """On five days of seven, up to 1% of the skills are edited. About weekly one is forked, and one removed."""
    if day % 7 in (5, 6):
        return
    folders = skill_folders(root)
    for folder in random.sample(folders, random.randint(1, max(1, len(folders) // 100))):
        reword(folder, random)
    if random.random() < 0.2:
        source = random.choice(folders)
        reword(shutil.copytree(source, source.with_name(f"{source.name[:40]}-{day}")), random)
    if random.random() < 0.2 and len(folders) > 3:
        shutil.rmtree(random.choice(folders))


def decide_one(home: Path, workbench: Path, report: dict, random: Random) -> bool:
    """False if no proposal is open."""
    waiting = [
        proposal
        for proposal in report["proposals"]
        if not proposal["decision"] and proposal["verification"] == "accepted"
    ]
    if waiting:
        words = ("--decision", "reject", "--rationale", "Both stay.", "--owner", "owner", "--workbench", workbench)
        commands.run(home, "decide", random.choice(waiting)["id"], *words)
    return bool(waiting)
