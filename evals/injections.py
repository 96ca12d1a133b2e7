"""The faults that faults.py injects. Each strikes one audit of a scene, or the workbench just before it."""

import os
import shutil
import signal
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from random import Random

import psutil
import upkeep
from commands import Command, Outcome

_LOOK_SECONDS = 0.002


@dataclass
class Scene:
    """A portfolio with a history, and changes that are still to be audited."""

    root: Path
    home: Path
    workbench: Path
    random: Random
    # How long an audit of those changes takes when nothing goes wrong.
    seconds: float = 1
    # Whether the workbench's folder may be mounted over.
    on_tmpfs: bool = False
    with_wiki: bool = True
    # What the last fault did, in words.
    note: str = ""

    def start(self, *arguments: object, most_bytes: int | None = None) -> Command:
        return Command(self.home, *arguments, "--workbench", self.workbench, most_bytes=most_bytes)

    def audit(self, most_bytes: int | None = None) -> Command:
        wiki = ("--wiki", self.home / "wiki") if self.with_wiki else ()
        return self.start("audit", self.root, *wiki, most_bytes=most_bytes)

    def audit_until_some_moment(self, share: float = 1) -> Command:
        """The moment is counted from the start of its first worker."""
        command = self.audit()
        process = psutil.Process(command.pid)
        while _is_alive(process) and not process.children():
            time.sleep(_LOOK_SECONDS)
        time.sleep(self.random.uniform(0, self.seconds * share))
        return command


def _is_alive(process: psutil.Process) -> bool:
    return process.status() != psutil.STATUS_ZOMBIE


def kill_the_orchestrator(scene: Scene) -> list[Outcome]:
    command, number = (
        scene.audit_until_some_moment(),
        scene.random.choice([*[signal.SIGKILL] * 3, signal.SIGTERM, signal.SIGINT, signal.SIGHUP]),
    )
    os.kill(command.pid, number)
    outcome = command.finish()
    scene.note = number.name if outcome.status else ""
    return [outcome]


def kill_a_worker(scene: Scene) -> list[Outcome]:
    command = scene.audit_until_some_moment(0.8)
    process = psutil.Process(command.pid)
    while not scene.note and _is_alive(process):
        with suppress(psutil.Error, IndexError):
            scene.random.choice([child for child in process.children(recursive=True) if _is_alive(child)]).kill()
            scene.note = "SIGKILL"
        time.sleep(_LOOK_SECONDS)
    return [command.finish()]


def fill_the_disk(scene: Scene) -> list[Outcome]:
    most = sum(path.stat().st_size for path in sorted(scene.workbench.glob("artifacts/*/*"), key=os.path.getsize)[-4:])
    room = int(most * scene.random.random() ** 2)
    if scene.on_tmpfs:
        with _on_a_small_disk(scene.workbench, room):
            outcome = scene.audit().finish()
    else:
        outcome = scene.audit(most_bytes=room // 4).finish()
    scene.note = f"room for {room:,} bytes" if outcome.status else ""
    return [outcome]


@contextmanager
def _on_a_small_disk(folder: Path, room: int) -> Iterator[None]:
    aside = folder.rename(folder.with_name("aside"))
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "mode=700", "tmpfs", folder], check=True)
    try:
        shutil.copytree(aside, folder, dirs_exist_ok=True)
        size = shutil.disk_usage(folder).used + room
        subprocess.run(["mount", "-o", f"remount,size={size}", folder], check=True)
        yield
        shutil.rmtree(aside)
        shutil.copytree(folder, aside)
    finally:
        subprocess.run(["umount", folder], check=True)
        aside.replace(folder)


def edit_in_mid_run(scene: Scene) -> list[Outcome]:
    command = scene.audit_until_some_moment(0.6)
    folders = upkeep.skill_folders(scene.root)
    for folder in scene.random.sample(folders, min(len(folders), scene.random.randint(1, 5))):
        upkeep.reword(folder, scene.random)
    scene.note = "edited" if _is_alive(psutil.Process(command.pid)) else ""
    return [command.finish()]


def damage_a_file(scene: Scene) -> list[Outcome]:
    """The kind of file is drawn first, or nearly every victim would be some skill's document."""
    workbench, random = scene.workbench, scene.random
    newest = max(workbench.glob("runs/*/run.json"))
    record = newest.read_text()
    kinds = [[path for path in workbench.glob("artifacts/*/*") if path.stem in record]] * 3 + [[newest]]
    patterns = ("current.json", "*.json", "artifacts/*/*", "cache/*", "runs/*/*", "packs/*", "spare/*")
    kinds += [sorted(workbench.glob(pattern)) for pattern in patterns]
    victim = random.choice(random.choice([sorted(kind) for kind in kinds if kind]))
    command = scene.audit_until_some_moment(0.5) if random.random() < 0.3 else None
    with suppress(FileNotFoundError):
        scene.note = f"{_damage(victim, random)} {victim.relative_to(workbench)}{' in mid-run' * bool(command)}"
    readers = [scene.start(name).finish() for name in ("show", "decisions")] if command is None else []
    return [*readers, (command or scene.audit()).finish()]


def _damage(path: Path, random: Random) -> str:
    data = bytearray(path.read_bytes())
    how, at = (
        random.choice(["flip", "flip", "truncate", "scramble", "empty", "delete"]),
        random.randrange(len(data) or 1),
    )
    if how == "delete":
        path.unlink()
        return how
    if how == "flip" and data:
        data[at] ^= 1 << random.randrange(3)
    elif how == "scramble":
        data[at : at + 512] = random.randbytes(512)
    else:
        del data[at if how == "truncate" else 0 :]
    path.write_bytes(data)
    return how


def run_twice_at_once(scene: Scene) -> list[Outcome]:
    commands = [scene.audit_until_some_moment(0.3), scene.audit(), scene.start("show")]
    scene.note = "two audits and a reader"
    return [command.finish() for command in commands]


def unmount_the_root(scene: Scene) -> list[Outcome]:
    command = scene.audit_until_some_moment(0.3) if scene.random.random() < 0.6 else None
    aside = scene.root.rename(scene.root.with_name("unmounted"))
    if is_empty := scene.random.random() < 0.5:
        scene.root.mkdir()
    scene.note = f"{'empty' if is_empty else 'missing'}{' in mid-run' * bool(command)}"
    outcome = (command or scene.audit()).finish()
    aside.replace(scene.root)
    return [outcome]


# Files are of many kinds, so they come up more often.
MISHAPS = (
    kill_the_orchestrator,
    damage_a_file,
    kill_a_worker,
    fill_the_disk,
    edit_in_mid_run,
    run_twice_at_once,
    unmount_the_root,
    damage_a_file,
    kill_the_orchestrator,
    damage_a_file,
)
