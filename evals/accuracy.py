"""Score a whole manual-mode audit against labelled pairs: accuracy.py ROOT LABELS [--flatten] [--wrong]

With --flatten, the skills are first copied into one folder, so that nothing can be learned from their packs.
"""

import argparse
import shutil
import tempfile
from pathlib import Path

from audits import Relations, manual_audit
from scoring import describe, label_key, read_labels


def flatten(root: Path, flat: Path) -> dict[str, str]:
    """The label key of each original, by the path of its copy."""
    originals = {}
    for entry in sorted(root.rglob("SKILL.md")):
        copy, number = flat / entry.parent.name, 1
        while copy.exists():
            copy = flat / f"{entry.parent.name}-{(number := number + 1)}"
        originals[str(shutil.copytree(entry.parent, copy))] = label_key(str(entry.parent))
    return originals


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("labels", type=Path)
    parser.add_argument("--flatten", action="store_true")
    parser.add_argument("--wrong", action="store_true", help="list the pairs that it gets wrong")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        flat = Path(folder).resolve() / "skills"
        originals = flatten(arguments.root, flat) if arguments.flatten else {}
        audit = manual_audit(flat if arguments.flatten else arguments.root)
    ids = {originals.get(skill["path"]) or label_key(skill["path"]): skill["id"] for skill in audit["skills"]}
    relations = Relations(audit)
    answers = [(relations.between(ids[label.a], ids[label.b]), label) for label in read_labels(arguments.labels)]
    for answer, label in answers if arguments.wrong else ():
        if answer not in label.relations:
            print(f"{'|'.join(label.relations)}, judged {answer}: {label.a} {label.b}")
    print(describe(str(arguments.root), answers))


if __name__ == "__main__":
    main()
