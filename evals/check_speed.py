"""Time `check` on a folder of skills against agnix, and on one skill against baseline.py on them all.

The folder is copied. Each skill with less than 6 KB of scripts is given that much real code, from Python's own library.
"""

import argparse
import compileall
import json
import shutil
import sys
import tempfile
from collections import defaultdict
from itertools import cycle
from pathlib import Path

from speed import BASELINE, Bench, Failed, print_table, progress, skill_files, summarize

import skillfolio

SCRIPT_BYTES = 6000
LINTED = (0, 1)


def add_scripts(entries: list[Path]) -> None:
    library = b"".join(path.read_bytes() for path in sorted(Path(json.__file__).parents[1].glob("*.py")))
    starts = cycle(range(0, len(library) - SCRIPT_BYTES, SCRIPT_BYTES))
    for entry in entries:
        scripts = entry.parent / "scripts"
        if sum(path.stat().st_size for path in scripts.rglob("*") if path.is_file()) < SCRIPT_BYTES:
            scripts.mkdir(exist_ok=True)
            start = next(starts)
            (scripts / "filler.py").write_text(library[start : start + SCRIPT_BYTES].decode(errors="ignore"), "utf-8")


def measure(folder: Path, agnix: str, repeat: int, scratch: Path) -> list[dict]:
    portfolio = shutil.copytree(folder, scratch / "portfolio", copy_function=shutil.copyfile)
    entries = skill_files(portfolio)
    add_scripts(entries)
    # The edit hook also reads a skill's neighbours, so it is timed among the most.
    crowded = max({entry.parents[1] for entry in entries}, key=lambda pack: len(list(pack.iterdir())))
    pack = sorted((entry for entry in entries if entry.parents[1] == crowded), key=lambda entry: entry.stat().st_size)
    check = (sys.executable, "-P", "-m", "skillfolio", "check")
    whole, single = defaultdict(list), defaultdict(list)
    for number in range(repeat):
        progress(f"round {number + 1} of {repeat}")
        with Bench(scratch) as bench:
            whole["agnix"].append(bench.run(agnix, portfolio, codes=LINTED)[0])
            timing, output = bench.run(*check, portfolio, "--json", codes=LINTED)
            if len(json.loads(output)["skills"]) < len(entries):
                raise Failed(f"`check` did not find all {len(entries)} skills.")
            whole["check"].append(timing)
            single["baseline"].append(bench.python(BASELINE, portfolio)[0])
            single["one skill"].append(bench.run(*check, pack[len(pack) // 2], codes=LINTED)[0])
    return [row | {"skills": len(entries)} for row in summarize(whole, "agnix") + summarize(single, "baseline")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--agnix", default="agnix", metavar="PROGRAM", help="`pip install agnix` provides it")
    parser.add_argument("--repeat", type=int, default=3, metavar="K", help="rounds to take the median of")
    options = parser.parse_args()
    if not (agnix := shutil.which(options.agnix)):
        parser.error(f"{options.agnix} was not found. Install it, and name it with --agnix.")
    compileall.compile_dir(Path(skillfolio.__file__).parent, quiet=2)
    with tempfile.TemporaryDirectory(prefix="skillfolio-speed-") as scratch:
        try:
            print_table(measure(options.folder, agnix, options.repeat, Path(scratch).resolve()))
        except Failed as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
