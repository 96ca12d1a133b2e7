"""How many of the scorecard's ERRs are real defects: a seeded sample over checkouts, against stored labels.

CHECKOUTS holds each repository as OWNER/NAME, at the commit that the labels name. A skill gives at most five findings
of one rule. Findings without a label are printed, to be judged and added to labels/scorecard-errors.jsonl.
"""

import argparse
import json
from collections import Counter
from pathlib import Path
from random import Random

from skillfolio.checks.scorecard.card import score_folder
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.workbench.settings import Settings

LABELS = Path(__file__).with_name("labels") / "scorecard-errors.jsonl"
KEY = ("repository", "skill", "rule", "file", "line")
MOST_OF_A_RULE = 5


def errors_in(checkouts: Path, repository: str) -> dict[tuple, str]:
    """Return the problem of each ERR finding, by its key."""
    top, errors, verdicts = (checkouts / repository).resolve(), {}, Counter()
    for entry in sorted(top.rglob("SKILL.md")):
        try:
            card = score_folder(entry.parent, Settings())
        except SkillfolioError:
            verdicts["unreadable"] += 1
            continue
        verdicts["pass" if card.passed else "fail"] += 1
        skill = entry.parent.relative_to(top).as_posix()
        for result in card.errors:
            for finding in result.failures[:MOST_OF_A_RULE]:
                errors[repository, skill, result.id, finding.place.file, finding.place.line or 0] = finding.problem
    print(f"{repository}: {len(errors)} ERRs; skills: {dict(verdicts)}")
    return errors


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkouts", type=Path)
    parser.add_argument("repositories", nargs="+")
    parser.add_argument("--size", type=int, default=20)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rows = map(json.loads, LABELS.read_text("utf-8").splitlines())
    labels = {tuple(row[field] for field in KEY): row["real"] for row in rows}
    errors = {}
    for repository in options.repositories:
        errors |= errors_in(options.checkouts, repository)
    print("By rule:", dict(Counter(key[KEY.index("rule")] for key in errors).most_common()))
    sample = sorted(Random(options.seed).sample(sorted(errors), min(options.size, len(errors))))
    for key in sample:
        if key not in labels:
            print(json.dumps(dict(zip(KEY, key, strict=True)) | {"problem": errors[key]}, ensure_ascii=False))
    judged = [labels[key] for key in sample if key in labels]
    print(f"Of a sample of {len(sample)}, {len(judged)} have a label, and {sum(judged)} of those are real defects.")


if __name__ == "__main__":
    main()
