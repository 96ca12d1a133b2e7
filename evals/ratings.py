"""How often `skillfolio rate` agrees with the model-made labels in labels/ratings.jsonl.

    python evals/ratings.py FIRST SECOND THIRD

The arguments are the folders of the three portfolios that references/accuracy.md describes.
"""

import json
import sys
from collections import Counter
from pathlib import Path

from skillfolio.checks.locate import find_skills
from skillfolio.checks.ratings.collection import DIMENSIONS, rate_collection
from skillfolio.workbench.settings import Settings


def main(*folders):
    portfolios = dict(zip(("first", "second", "third"), folders, strict=True))
    labels = [json.loads(line) for line in (Path(__file__).parent / "labels/ratings.jsonl").read_text().splitlines()]
    steps = {name: Counter() for name in DIMENSIONS}
    for label in labels:
        folder = Path(portfolios[label["portfolio"]], label["skill"]).resolve()
        (skill,) = rate_collection(folder, find_skills([folder], Settings()), recursive=False).skills
        for name, rating in skill.ratings.items():
            scale = list(type(rating.level))
            steps[name][abs(scale.index(rating.level) - scale.index(label[name]))] += 1
            if rating.level != label[name]:
                print(f"{label['skill']}: {name} {rating.level}, labelled {label[name]}")
    for name, apart in steps.items():
        constant = max(Counter(label[name] for label in labels).values())
        print(f"{name}: {apart[0]} equal, {apart[0] + apart[1]} within one, {constant} by the commonest label")


if __name__ == "__main__":
    if len(sys.argv) != 4:
        sys.exit(__doc__)
    main(*sys.argv[1:])
