"""Time `vet` on one skill against baseline.py, with a warm workbench of a folder of skills, which is only read."""

import argparse
import compileall
import json
import shutil
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from speed import BASELINE, Bench, Failed, print_table, progress, skill_files, summarize

import skillfolio

RULED = (0, 1)


def measure(folder: Path, repeat: int, scratch: Path) -> list[dict]:
    entries = sorted(skill_files(folder), key=lambda entry: entry.stat().st_size)
    # An edited copy has relations to judge and requests to route, which an unrelated skill may not.
    original = entries[len(entries) // 2].parent
    incoming = shutil.copytree(original, scratch / "incoming" / original.name, copy_function=shutil.copyfile)
    with (incoming / "SKILL.md").open("a", encoding="utf-8") as file:
        file.write("\nBefore you answer, list each assumption that the request left open.\n")
    command, timings = (sys.executable, "-P", "-m", "skillfolio"), defaultdict(list)
    workbench = ("--workbench", scratch / "warm", "--json")
    with Bench(scratch) as bench:
        progress("warming the workbench")
        bench.run(*command, "audit", folder, *workbench)
        for number in range(repeat):
            progress(f"round {number + 1} of {repeat}")
            timings["baseline"].append(bench.python(BASELINE, folder)[0])
            for name, flags in (("vet", ()), ("vet --root", ("--root", folder))):
                timing, output = bench.run(*command, "vet", incoming, *flags, *workbench, codes=RULED)
                if not json.loads(output)["skills"][0]["conflicts"]:
                    raise Failed(f"`vet` did not find the original of {incoming.name}.")
                timings[name].append(timing)
    return [row | {"skills": len(entries)} for row in summarize(timings, "baseline")]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--repeat", type=int, default=3, metavar="K", help="rounds to take the median of")
    options = parser.parse_args()
    compileall.compile_dir(Path(skillfolio.__file__).parent, quiet=2)
    with tempfile.TemporaryDirectory(prefix="skillfolio-speed-") as scratch:
        try:
            print_table(measure(options.folder.resolve(), options.repeat, Path(scratch).resolve()))
        except Failed as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
