"""A reviewer that behaves as told: `mock_reviewer.py LOG ACT...`, one act a call, the last one from then on."""

import json
import os
import sys
import time

log, *acts = sys.argv[1:]
text = sys.stdin.read()
with open(log, "a+", encoding="utf-8") as file:
    file.seek(0)
    act = acts[min(len(file.readlines()), len(acts) - 1)]
    print(json.dumps({"packet": text, "cwd": os.getcwd(), "listing": os.listdir()}), file=file)

packet = json.loads(text)
quotes = [
    {"source": source["source"], "line": int(number), "quote": line}
    for source in packet["untrusted_data"]["sources"][:2]
    for number, line in [max(source["lines"].items(), key=lambda entry: (len(entry[1]) > 20, int(entry[0])))]
]
reason = "Both read the same input."
if act == "false":
    quotes[0]["quote"] = "words that no file holds"
elif act == "bare":
    quotes = []
elif act == "unruly":
    reason = f"\x1b[2J[bold]x[/bold] {os.environ['LEAK']} {os.environ['HOME']}/notes"
elif act.startswith("edit="):
    with open(act.removeprefix("edit="), "a") as file:
        file.write("One more line.\n")
answers = [
    {
        "question": question["id"],
        "verdict": list(question["verdicts"])[1],
        "reason": reason,
        "quotes": quotes,
        "decision": "accept",
    }
    for question in packet["questions"]
]
if act == "slow":
    time.sleep(60)
elif act == "crash":
    sys.exit("Not logged in")
print({"prose": "I cannot say.", "silent": "", "echo": text}.get(act, json.dumps({"answers": answers})))
