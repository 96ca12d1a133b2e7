"""How often `skillfolio rate` agrees with the model-made labels in labels/ratings.jsonl.

    python evals/ratings.py CHECKOUTS

CHECKOUTS holds each repository as OWNER/NAME, at the commit that the labels name.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from skillfolio.checks.locate import find_skills
from skillfolio.checks.ratings.collection import DIMENSIONS, rate_collection
from skillfolio.checks.ratings.rating import UNDETERMINED, Rating
from skillfolio.workbench.settings import Settings

LABELS = Path(__file__).with_name("labels") / "ratings.jsonl"


def ratings_of(checkouts: Path, label: dict) -> dict[str, Rating]:
    folder = (checkouts / label["repository"] / label["skill"]).resolve()
    (skill,) = rate_collection(folder, find_skills([folder], Settings()), recursive=False).skills
    return skill.ratings


def agreement(pairs: list[tuple[str, str]]) -> str:
    """Describe pairs of a rating and its label. The constant guess is scored on the rated skills too."""
    rated = [(level, label) for level, label in pairs if level != UNDETERMINED]
    equal = sum(level == label for level, label in rated)
    near = sum(abs([*type(level)].index(level) - [*type(level)].index(label)) <= 1 for level, label in rated)
    constant = max(Counter(label for _, label in rated).values(), default=0)
    return f"{len(rated)} of {len(pairs)} rated; {equal} equal, {near} within one, {constant} by the commonest label"


def main(checkouts: Path) -> None:
    labels = [json.loads(line) for line in LABELS.read_text("utf-8").splitlines()]
    for sample in dict.fromkeys(label["sample"] for label in labels):
        results = [(ratings_of(checkouts, label), label) for label in labels if label["sample"] == sample]
        for scale in DIMENSIONS:
            pairs = [(ratings[scale].level, label[scale]) for ratings, label in results]
            print(f"{sample}, {scale}: {agreement(pairs)}")


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]))
