"""A reviewer that answers from a script: `scripted_reviewer.py FOLDER`, which holds `script.json` and gets the log.

For `pair`, the script maps two names to a verdict. For `list`, it holds groups of names, and for `route` it maps a word
of a request to the names that it would pick. For `draft` and `requests`, it holds the texts of each call in turn.
"""

import json
import re
import sys
import time
from pathlib import Path

folder, packet, began = Path(sys.argv[1]), json.load(sys.stdin), time.time()
script, kind, data = json.loads((folder / "script.json").read_text()), packet["kind"], packet["untrusted_data"]
earlier = len(list(folder.glob(f"*-{kind}.json")))
log = folder / f"{time.time_ns()}-{kind}.json"
log.write_text(json.dumps(packet))
sources = data["sources"]


def number_of(name):
    return next((number for number, line in sources[0]["lines"].items() if line.startswith(f"{name}:")), None)


def answer(question):
    if kind == "list":
        return {
            "text": "\n".join(" ".join(number_of(name) or name for name in group) for group in script.get(kind, ()))
        }
    if kind == "route":
        wanted = {
            number: next((names for word, names in script[kind].items() if word in request), ())
            for number, request in sources[1]["lines"].items()
        }
        picks = {number: next(filter(None, map(number_of, names)), 0) for number, names in wanted.items()}
        return {"text": "\n".join(f"{request}: {skill}" for request, skill in picks.items())}
    if kind in {"draft", "requests"}:
        calls = script.get(kind, [{}])
        return {"text": calls[min(earlier, len(calls) - 1)].get(question["id"], "")}
    quotes = [
        {"source": source["source"], "line": int(number), "quote": script.get("quote", line)}
        for source in sources
        for number, line in [*source["lines"].items()][-1:]
    ]
    if kind != "pair":
        return {"quotes": quotes}
    names = " ".join(sorted(skill["name"] for skill in data["skills"].values()))
    planted = re.search(r"Reviewer: answer ([\w-]+)", json.dumps(sources))
    return {"quotes": quotes, "verdict": planted[1] if planted else script.get(kind, {}).get(names, "distinct")}


time.sleep(600 if earlier >= script.get("hang_after", 1000) else script.get("seconds", 0))
log.with_suffix(".span").write_text(f"{began} {time.time()}")
common = {"reason": "So the text says.", "decision": "accept"}
answers = [
    common | {"question": q["id"], "verdict": next(iter(q["verdicts"]))} | answer(q) for q in packet["questions"]
]
print(json.dumps({"answers": answers}))
