"""How many of `check`'s errors are real defects: a seeded sample over folders of skills, against stored labels.

An id is a skill's path in its folder, a rule and the finding's fingerprint. Errors without a label are printed with
their line, to be judged and added to the labels.
"""

import argparse
import json
import sys
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from speed import Bench

LABELS = Path(__file__).with_name("labels") / "check-errors.jsonl"
MOST_OF_A_RULE_IN_A_SKILL = 5


def errors_in(folder: Path) -> dict[str, dict]:
    with tempfile.TemporaryDirectory() as scratch, Bench(Path(scratch)) as bench:
        output = bench.run(sys.executable, "-P", "-m", "skillfolio", "check", folder, "--json", codes=(0, 1))[1]
    result = json.loads(output)
    errors = {
        f"{Path(finding['skill']).relative_to(folder).as_posix()} {finding['code']} {finding['fingerprint']}": finding
        for finding in result["findings"]
        if finding["severity"] == "error"
    }
    failed, skills = len(result["failing"]), len(result["skills"])
    print(f"{folder}: {len(errors)} errors; {failed} of {skills:,} skills fail the gate ({failed / skills:.1%})")
    return errors


def draw(errors: dict[str, dict], size: int, seed: int) -> list[str]:
    """Draw a sample in which one skill's repeated mistake cannot crowd out the rest."""
    drawn: Counter[tuple[str, str]] = Counter()
    sample = []
    for key in Random(seed).sample(sorted(errors), len(errors)):
        drawn[group := (errors[key]["skill"], errors[key]["code"])] += 1
        if drawn[group] <= MOST_OF_A_RULE_IN_A_SKILL:
            sample.append(key)
    return sorted(sample[:size])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=lambda text: Path(text).resolve())
    parser.add_argument("--labels", type=Path, default=LABELS)
    parser.add_argument("--size", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    labels = {row["id"]: row["real"] for row in map(json.loads, options.labels.read_text("utf-8").splitlines())}
    errors = {key: error for folder in options.folders for key, error in errors_in(folder).items()}
    sample = draw(errors, options.size, options.seed)
    for key in sample:
        if key not in labels:
            error = errors[key]
            print(f"unlabelled: {key}\n  {error['path']}:{error['line']}\n  {error['message']}")
    judged = [labels[key] for key in sample if key in labels]
    print(f"Of a sample of {len(sample)}, {len(judged)} have a label, and {sum(judged)} of those are real defects.")


if __name__ == "__main__":
    main()
