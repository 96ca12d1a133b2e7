"""Write src/skillfolio/text/background.tsv from folders of public skills: background.py FOLDER...

A line holds a number per thousand and the terms that so many skills use. Skills of one name count once.
"""

import sys
from collections import Counter, defaultdict
from pathlib import Path

from skillfolio.text.decoding import decode
from skillfolio.text.purpose import base_name
from skillfolio.text.words import terms

TABLE = Path(__file__).parents[1] / "src/skillfolio/text/background.tsv"
FEWEST_PER_THOUSAND = 4


def main(folders: list[str]) -> None:
    texts: dict[str, str] = {}
    for path in sorted(path for folder in folders for path in Path(folder).rglob("SKILL.md")):
        text = decode(path.read_bytes()).text
        if " the " in text:
            texts.setdefault(base_name(path.parent.name), text)
    users = Counter(stem for text in texts.values() for stem in set(terms(text)) if stem.isascii() and len(stem) < 16)
    rows = defaultdict(list)
    for stem, count in sorted(users.items()):
        # Two significant digits are all that a logarithm needs.
        rows[round(float(f"{1000 * count / len(texts):.2g}"))].append(stem)
    kept = sorted((share for share in rows if share >= FEWEST_PER_THOUSAND), reverse=True)
    TABLE.write_text("".join(f"{min(share, 900)}\t{' '.join(rows[share])}\n" for share in kept), encoding="utf-8")
    print(f"{sum(len(rows[share]) for share in kept):,} terms from {len(texts):,} skills")


if __name__ == "__main__":
    main(sys.argv[1:])
