"""How many pairs that maintainers later merged were flagged the day before: merges.py FOLDER

FOLDER holds the packs that `rebuild.py merges` exports.
"""

import json
import sys
from pathlib import Path

from audits import Relations, manual_audit

CASES = Path(__file__).parent / "labels/merges.jsonl"
TO_ACT = {"merge-evaluate", "orchestrator-worker", "group"}


def main(folder: Path) -> None:
    cases = [json.loads(line) for line in CASES.read_text("utf-8").splitlines()]
    related = proposed = asked = 0
    for root in dict.fromkeys(case["root"] for case in cases):
        audit = manual_audit(folder / root)
        ids = {Path(skill["path"]).name: skill["id"] for skill in audit["skills"]}
        for case in (case for case in cases if case["root"] == root):
            pair = ids[case["a"]], ids[case["b"]]
            relation = Relations(audit).between(*pair)
            actions = {proposal["action"] for proposal in audit["proposals"] if set(pair) <= set(proposal["skills"])}
            related += relation not in {"distinct", "undetermined"}
            proposed += bool(actions & TO_ACT)
            asked += "defer" in actions and not actions & TO_ACT
            print(f"{case['a']}, {case['b']}: {relation}; {', '.join(sorted(actions)) or 'no proposal'}")
    print(f"Of {len(cases)} pairs, {related} got a relation, {proposed} a proposal, and {asked} more a question.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
