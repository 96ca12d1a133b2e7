"""Time the real audit against baseline.py on a folder of skills, which is only read.

full: an empty workbench. unchanged and ten-changed: daily runs after it. commands: the other commands, each in a new
process, after ten skills have changed, and the keys of `review`. crowds: full audits of copies, near copies and
fillings of one template, against as many unrelated skills.
Times are medians of the rounds; memory is the highest sampled sum of PSS over the process tree.
"""

import argparse
import compileall
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
import time
from collections import defaultdict
from collections.abc import Container
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from random import Random
from statistics import median
from typing import Any

import grow
import psutil

import skillfolio

BASELINE = Path(__file__).resolve().with_name("baseline.py")
ON_REQUEST = ("commands", "crowds")
SCENARIOS = ("full", "ten-changed", "unchanged", *ON_REQUEST)
CROWDS = ("unrelated", "copies", "near-copies", "fillings")
CROWD_SIZE = 2000
CHANGED = 10

Row = dict[str, Any]


class Failed(Exception):
    """A run did not do the work that was to be timed."""


@dataclass(frozen=True)
class Timing:
    seconds: float
    peak_bytes: int
    stages: dict[str, float] = field(default_factory=dict)
    # User and system time, of all its processes.
    cpu_seconds: float = 0


class MemoryWatch(threading.Thread):
    def __init__(self, pid: int) -> None:
        super().__init__(daemon=True)
        self.root = psutil.Process(pid)
        self.ended = threading.Event()
        self.peak = 0

    def run(self) -> None:
        pause = 0.05
        while not self.ended.wait(pause):
            began = time.thread_time()
            with suppress(psutil.Error):
                self.peak = max(self.peak, sum(map(held_by, [self.root, *self.root.children(recursive=True)])))
            # Reading PSS walks the page tables, so keep the sampling to about 3% of a core.
            pause = max(0.05, 30 * (time.thread_time() - began))


def held_by(process: psutil.Process) -> int:
    try:
        memory = process.memory_full_info()
    except psutil.Error:
        return 0
    return getattr(memory, "pss", memory.rss)  # Only Linux has PSS.


def children_cpu() -> float:
    times = os.times()
    return times.children_user + times.children_system


class Bench:
    """An empty home and workbench, and commands timed in them."""

    def __init__(self, scratch: Path) -> None:
        self.folder = Path(tempfile.mkdtemp(dir=scratch))
        self.home = self.folder / "home"
        self.home.mkdir()
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.home),
            "LANG": "C.UTF-8",
            "SKILLFOLIO_WORKBENCH": str(self.folder / "workbench"),
        }

    def __enter__(self) -> "Bench":
        return self

    def __exit__(self, *_: object) -> None:
        shutil.rmtree(self.folder)

    def python(self, *arguments: str | Path) -> tuple[Timing, bytes]:
        return self.run(sys.executable, "-P", *arguments)

    def json(self, *words: str | Path) -> Any:
        return json.loads(self.python("-m", "skillfolio", *words, "--json")[1])

    def run(self, *arguments: str | Path, codes: Container[int] = (0,)) -> tuple[Timing, bytes]:
        command = list(map(str, arguments))
        # Files, not pipes: no time goes to waiting for a reader.
        out, err = self.folder / "stdout", self.folder / "stderr"
        with out.open("wb") as stdout, err.open("wb") as stderr:
            began, cpu_before = time.perf_counter(), children_cpu()
            with subprocess.Popen(command, cwd=self.home, env=self.env, stdout=stdout, stderr=stderr) as process:
                watch = MemoryWatch(process.pid)
                watch.start()
                process.wait()
                seconds = time.perf_counter() - began
        watch.ended.set()
        watch.join()
        if process.returncode not in codes:
            said = (out.read_bytes()[-1000:] + err.read_bytes()[-2000:]).decode(errors="replace")
            raise Failed(f"{' '.join(command)} ended with {process.returncode}:\n{said}")
        return Timing(seconds, watch.peak, cpu_seconds=children_cpu() - cpu_before), out.read_bytes()

    def audit(self, portfolio: Path, changed: int = 0) -> Timing:
        timing, output = self.python("-m", "skillfolio", "audit", portfolio, "--json")
        result = json.loads(output)
        if result["status"] != "accepted" or not result["complete"]:
            raise Failed(f"The audit of {portfolio} was {result['status']}: {result['problems'][:3]}")
        if len(result["delta"]["changed"]) != changed:
            raise Failed(f"{changed} skills were edited, but the audit saw {len(result['delta']['changed'])}.")
        return replace(timing, stages={stage["name"]: stage["seconds"] for stage in result["stages"]})


def skill_files(portfolio: Path) -> list[Path]:
    """Those that can be edited: never through a link, which could lead back to the given folder."""
    found = [path for path in sorted(portfolio.rglob("SKILL.md")) if path.is_file() and path.resolve() == path]
    folders = {path.parent for path in found}
    return [path for path in found if folders.isdisjoint(path.parent.parents)]


def edit(files: list[Path], round_number: int) -> int:
    chosen = Random(round_number).sample(files, min(CHANGED, len(files)))
    for number, path in enumerate(chosen):
        with path.open("a", encoding="utf-8") as file:
            file.write(f"\nBefore finishing, compare the result with example {round_number}.{number}.\n")
    return len(chosen)


def summarize(timings: dict[str, list[Timing]], against: str) -> list[Row]:
    yardstick = median(timing.seconds for timing in timings[against])
    return [
        {
            "scenario": name,
            "seconds": round(median(run.seconds for run in runs), 3),
            "ratio": round(median(run.seconds for run in runs) / yardstick, 3),
            "against": against,
            "cpu_seconds": round(median(run.cpu_seconds for run in runs), 3),
            "peak_mb": round(max(run.peak_bytes for run in runs) / 1e6),
            "stages": {stage: round(median(run.stages[stage] for run in runs), 3) for stage in runs[0].stages},
            "rounds": [round(run.seconds, 3) for run in runs],
        }
        for name, runs in timings.items()
    ]


def time_portfolio(portfolio: Path, scenarios: list[str], repeat: int, scratch: Path) -> list[Row]:
    files = skill_files(portfolio)
    timings = defaultdict(list)
    # The baseline runs in every round, so that a busy spell slows both sides of the ratio.
    for round_number in range(repeat):
        progress(f"round {round_number + 1} of {repeat}")
        with Bench(scratch) as bench:
            timings["baseline"].append(bench.python(BASELINE, portfolio)[0])
            full = bench.audit(portfolio)
            if "full" in scenarios:
                timings["full"].append(full)
            if "ten-changed" in scenarios:
                timings["ten-changed"].append(bench.audit(portfolio, changed=edit(files, round_number)))
            if "unchanged" in scenarios:
                timings["unchanged"].append(bench.audit(portfolio))
    return [row | {"skills": len(files)} for row in summarize(timings, "baseline")]


def time_crowds(material: grow.Material, size: int, seed: int, repeat: int, scratch: Path) -> list[Row]:
    progress(f"growing crowds of {size:,}")
    crowds = {kind: grow.write(grow.KINDS[kind](material, size, seed), scratch / kind) for kind in CROWDS}
    timings = defaultdict(list)
    for round_number in range(repeat):
        for kind, portfolio in crowds.items():
            progress(f"{kind}, round {round_number + 1} of {repeat}")
            with Bench(scratch) as bench:
                timings[kind].append(bench.audit(portfolio))
    return [row | {"skills": size} for row in summarize(timings, "unrelated")]


def working_copy(folder: Path, size: int | None, seed: int, scratch: Path) -> Path:
    """Return a copy that may be edited. With `size`, it holds that many skills, taken a pack at a time."""
    copy = scratch / "portfolio"
    if size is None:
        return shutil.copytree(folder, copy, symlinks=True, copy_function=shutil.copyfile)
    skills = [path.parent for path in skill_files(folder)]
    packs = sorted({skill.parent for skill in skills})
    order = {pack: at for at, pack in enumerate(Random(seed).sample(packs, len(packs)))}
    for skill in sorted(skills, key=lambda skill: order[skill.parent])[:size]:
        shutil.copytree(skill, copy / skill.relative_to(folder), symlinks=True, copy_function=shutil.copyfile)
    return copy


def review_timings(bench: Bench) -> dict[str, float]:
    """Return the seconds to the first card, and the usual and the longest from a key to the next card."""
    # Only Unix has the terminal that it needs.
    from review_speed import time_review

    cards = sum(packet["proposal"]["verification"] == "accepted" for packet in bench.json("review")["packets"])
    if cards < 2:
        return {}
    first, later = time_review(bench.home, bench.env, cards)
    shutil.rmtree(bench.folder / "workbench/decisions", ignore_errors=True)
    return {"review": first, "review key": median(later), "slowest key": max(later)}


def time_commands(portfolio: Path, repeat: int, scratch: Path) -> list[Row]:
    files, timings = skill_files(portfolio), defaultdict(list)
    first, last = files[0].parent, files[-1].parent
    with Bench(scratch) as bench:
        bench.audit(portfolio)
        changed = edit(files, 0)
        proposals = bench.json("audit", portfolio)["proposals"]
        if (shown := len(bench.json("diff")["skills"])) != changed:
            raise Failed(f"{changed} skills were edited, but `diff` shows {shown}.")
        best = [proposal["id"] for proposal in proposals[:1]]
        (bench.home / ".codex").mkdir()
        (bench.home / ".codex/skills").symlink_to(portfolio)
        commands = {
            "show": ["show"],
            "show ID": ["show", *best],
            "decide": ["decide", *best, "--decision", "defer", "--rationale", "Later."],
            "decisions": ["decisions"],
            "diff": ["diff"],
            "compare": ["compare", first, last],
            "vet": ["vet", shutil.copytree(last, bench.folder / "new" / last.name)],
            "route": ["route", "write the release notes"],
            "providers": ["providers"],
            "fit": ["fit", "--budget", "2000"],
            "verify": ["verify"],
            "wiki": ["wiki", bench.folder / "wiki"],
            "report": ["report", "--html", bench.folder / "report.html"],
            "check one": ["check", last],
            "scorecard": ["scorecard", last],
            "check": ["check", portfolio],
            "fix": ["fix", portfolio],
            "rate": ["rate", portfolio, "--recursive"],
        }
        for round_number in range(repeat):
            progress(f"commands, round {round_number + 1} of {repeat}")
            timings["baseline"].append(bench.python(BASELINE, portfolio)[0])
            for name, seconds in review_timings(bench).items():
                timings[name].append(Timing(seconds, 0))
            for name, words in commands.items():
                timings[name].append(bench.run(sys.executable, "-P", "-m", "skillfolio", *words, codes=(0, 1))[0])
            shutil.rmtree(bench.folder / "wiki")
    return [row | {"skills": len(files)} for row in summarize(timings, "baseline")]


def measure(options: argparse.Namespace) -> list[Row]:
    compileall.compile_dir(Path(skillfolio.__file__).parent, quiet=2)
    rows = []
    with tempfile.TemporaryDirectory(prefix="skillfolio-speed-") as name:
        scratch = Path(name).resolve()
        portfolio = working_copy(options.folder, options.size, options.seed, scratch)
        if set(options.scenario) - set(ON_REQUEST):
            rows += time_portfolio(portfolio, options.scenario, options.repeat, scratch)
        if "commands" in options.scenario:
            rows += time_commands(portfolio, options.repeat, scratch)
        if "crowds" in options.scenario:
            size = min(options.size or CROWD_SIZE, CROWD_SIZE)
            rows += time_crowds(grow.Material(options.folder), size, options.seed, options.repeat, scratch)
    return rows


def progress(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def print_table(rows: list[Row]) -> None:
    print(f"{'scenario':<12} {'skills':>7} {'seconds':>8} {'ratio':>6} {'to':<9} {'CPU':>7} {'peak MB':>8}  stages")
    for row in rows:
        stages = ", ".join(f"{name} {seconds:.2f}" for name, seconds in row["stages"].items())
        line = "{scenario:<12} {skills:>7,} {seconds:>8.2f} {ratio:>6.2f} {against:<9} {cpu_seconds:>7.2f}".format(
            **row
        )
        print(f"{line} {row['peak_mb']:>8,}  {stages}".rstrip())


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--size", type=int, help=f"take this many skills; under {CROWD_SIZE}, crowds shrink to it too")
    parser.add_argument("--scenario", nargs="+", action="extend", choices=SCENARIOS, help="default: the three audits")
    parser.add_argument("--repeat", type=int, default=1, metavar="K", help="rounds to take the median of")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    options.scenario = options.scenario or [name for name in SCENARIOS if name not in ON_REQUEST]
    if options.repeat < 1 or (options.size is not None and options.size < 1):
        parser.error("--size and --repeat must be at least 1.")
    if Path(tempfile.gettempdir()).resolve().is_relative_to(options.folder):
        parser.error(f"The temporary folder is inside {options.folder}. Set TMPDIR to one outside it.")
    if not any(options.folder.rglob("SKILL.md")):
        parser.error(f"{options.folder} holds no SKILL.md.")
    return options


def main() -> None:
    options = parse_options()
    try:
        rows = measure(options)
    except (Failed, ValueError) as error:
        sys.exit(str(error))
    if options.json:
        print(json.dumps({"cores": os.cpu_count(), "python": sys.version.split()[0], "results": rows}, indent=2))
    else:
        print_table(rows)


if __name__ == "__main__":
    main()
