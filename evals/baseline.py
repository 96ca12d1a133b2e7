"""The yardstick for speed: baseline.py FOLDER

The least that a search for duplicates can do, in one process: a hash of every file, and MinHash candidates among the
SKILL.md files. Do not tune it, since every published ratio is measured against it.
"""

import re
import sys
from hashlib import sha256
from pathlib import Path

from datasketch import MinHash, MinHashLSH

PERMUTATIONS = 128
THRESHOLD = 0.3
SHINGLE_WORDS = 5
WORD = re.compile(r"\w+")


def shingles(content: bytes) -> list[bytes]:
    words = WORD.findall(content.decode("utf-8", "replace").lower())
    starts = range(len(words) - SHINGLE_WORDS + 1) or range(1)
    return [" ".join(words[start : start + SHINGLE_WORDS]).encode() for start in starts]


def survey(folder: Path) -> tuple[int, int]:
    """How many different contents there are, and how many pairs of skills look alike."""
    # Copying a blank signature saves drawing the permutations for each skill.
    blank = MinHash(num_perm=PERMUTATIONS)
    buckets = MinHashLSH(threshold=THRESHOLD, num_perm=PERMUTATIONS)
    contents = set()
    alike = 0
    for number, file in enumerate(sorted(filter(Path.is_file, folder.rglob("*")))):
        content = file.read_bytes()
        contents.add(sha256(content).digest())
        if file.name != "SKILL.md":
            continue
        signature = blank.copy()
        signature.update_batch(shingles(content))
        alike += len(buckets.query(signature))
        buckets.insert(number, signature)
    return len(contents), alike


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    print("different contents: {}, pairs that look alike: {}".format(*survey(Path(sys.argv[1]))))
