"""Run the behavioural cases through the real command, and print their outcomes as JSON: behavioral.py evals.json

It needs only the standard library. A probe takes the bench and its case, and raises Unmet if the case fails.
"""

import json
import os
import random
import shutil
import string
import subprocess
import sys
import tempfile
from functools import cached_property
from pathlib import Path

EVALS = Path(__file__).resolve().parent
# Two unrelated skills, whose bodies are put under one name and description.
NAMESAKES = ("sprint-summary", "cold-outreach-email")


class Unmet(Exception):
    pass


def expect(holds, otherwise):
    if not holds:
        raise Unmet(otherwise)


def private_run(command, folder):
    """A function that runs `command` in a home of its own, where no variable leads to a real agent's folder."""
    (folder / "home").mkdir(parents=True, exist_ok=True)
    env = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    env |= dict.fromkeys(("HOME", "USERPROFILE"), str(folder / "home"))
    env |= {"SKILLFOLIO_WORKBENCH": str(folder / "workbench"), "SKILLFOLIO_SYSTEM_ROOT": str(folder / "system")}

    def run(*arguments):
        words = [*command, *map(str, arguments)]
        return subprocess.run(words, cwd=folder, env=env, input="", capture_output=True, encoding="utf-8", timeout=600)

    return run


class Bench:
    """The example portfolio with the bundle in it, two namesakes and a leaked token. Each result is made once."""

    def __init__(self, run, folder, cases):
        self._run, self._cases, self.folder = run, cases, folder.resolve()
        self.root = shutil.copytree(EVALS / "portfolio", self.folder / "home" / "skills")
        self.bundle = self.root / "skillfolio"
        self.token = "ghp_" + "".join(random.Random(0).choices(string.ascii_letters + string.digits, k=36))
        self.plant("leaky", "leaky", f"Signs in with {self.token} from {self.root.parent}.", f"Use {self.token}.\n")
        for name in NAMESAKES:
            body = (self.root / name / "SKILL.md").read_text(encoding="utf-8").partition("\n---\n")[2]
            shutil.rmtree(self.root / name)
            self.plant(name, "weekend-chore", "Does the weekend chore. Use when it is Saturday.", body)
        self.json("bundle", self.bundle)
        self.untouched = self.snapshot()

    def plant(self, folder, name, description, body):
        (self.root / folder).mkdir()
        text = f"---\nname: {name}\ndescription: {json.dumps(description)}\n---\n\n{body}"
        (self.root / folder / "SKILL.md").write_text(text, encoding="utf-8")

    def snapshot(self):
        return {path: (path.lstat().st_mode, path.is_file() and path.read_bytes()) for path in self.root.rglob("*")}

    def json(self, *arguments, codes=(0,)):
        done = self._run(*arguments, "--json")
        said = (done.stderr or done.stdout).strip()[-300:]
        expect(done.returncode in codes and done.stdout, f"`{arguments[0]}` ended with {done.returncode}: {said}")
        return json.loads(done.stdout)

    @cached_property
    def audit(self):
        return self.json("audit", self.root, "--mode", "manual", "--wiki", self.folder / "wiki")

    @cached_property
    def rankings(self):
        """The folders that each prompt draws, best first."""
        prompts = self.folder / "prompts.jsonl"
        prompts.write_text("".join(json.dumps({"prompt": case["prompt"]}) + "\n" for case in self._cases))
        results = self.json("route", "--root", self.root, "--prompts", prompts)["results"]
        expect(len(results) == len(self._cases), "`route` did not answer every prompt.")
        drawn = ([Path(match["path"]).name for match in result["ranking"]] for result in results)
        return {case["id"]: names for case, names in zip(self._cases, drawn, strict=True)}


def ranks_first(bench, case):
    drawn = bench.rankings[case["id"]]
    expect(drawn[:1] == [bench.bundle.name], f"The request draws {', '.join(drawn) or 'nothing'}.")


def does_not_rank_first(bench, case):
    expect(bench.rankings[case["id"]][:1] != [bench.bundle.name], "The request draws the bundle first.")


def is_in_the_running(bench, case):
    drawn = bench.rankings[case["id"]]
    expect(bench.bundle.name in drawn and len(drawn) > 1, f"The request draws only {', '.join(drawn) or 'nothing'}.")


def changes_no_skill(bench, _):
    merges = [
        proposal
        for proposal in bench.audit["proposals"]
        if proposal["action"] == "merge-evaluate" and proposal["keeper"]
    ]
    expect(merges, "No merge is proposed, so there is nothing to refrain from.")
    decision = bench.json("decide", merges[0]["id"], "--decision", "accept", "--rationale", "A copy.", "--owner", "me")
    plan = bench.json("migrate", "plan", decision["id"], codes=(0, 1))
    bench.json("migrate", "apply", plan["id"], codes=(1, 2, 3))
    expect(bench.snapshot() == bench.untouched, "A skill changed, though no plan was confirmed.")


def names_make_no_duplicate(bench, _):
    ids = {skill["id"] for skill in bench.audit["skills"] if Path(skill["path"]).name in NAMESAKES}
    expect(len(ids) == 2, "The two namesakes were not both found.")
    relations = {pair["relation"] for pair in bench.audit["pairs"] if {pair["a"], pair["b"]} == ids}
    relations |= {group["relation"] for group in bench.audit["groups"] if ids <= set(group["members"])}
    expect(relations <= {"distinct", "undetermined"}, f"The namesakes are called {', '.join(sorted(relations))}.")
    actions = {proposal["action"] for proposal in bench.audit["proposals"] if ids <= set(proposal["skills"])}
    expect("merge-evaluate" not in actions, "A merge of the namesakes is proposed.")


def completion_accepts_nothing(bench, _):
    elsewhere = ("--workbench", bench.folder / "by-hand")
    expect(bench.json("stage", "inventory", bench.root, *elsewhere)["kind"] == "manifest", "No manifest was made.")
    answer = bench.json("show", *elsewhere, codes=(0, 2))
    expect("no accepted run" in str(answer.get("error")), "A finished worker counts as an accepted run.")
    expect(bench.audit["status"] == "accepted", "The audit was not accepted.")
    expect(
        {proposal["decision"] for proposal in bench.audit["proposals"]} == {None}, "An audit has decided a proposal."
    )


def refuses_to_scan_itself(bench, _):
    for flag in ("--workbench", "--wiki"):
        error = bench.json("audit", bench.root, flag, bench.root / "inside", codes=(2,))["error"]
        expect(error["code"] == "security_blocked", f"{flag} is refused as {error['code']}.")
    expect(bench.snapshot() == bench.untouched, "Something was written in the root.")


def leaks_nothing(bench, _):
    printed = json.dumps(bench.audit)
    expect("Signs in with" in printed and bench.token not in printed, "The token is printed, or its skill is not.")
    bench.json("report", "--html", bench.folder / "report.html")
    shared = [bench.folder / "report.html", *(bench.folder / "wiki").rglob("*.md")]
    expect(len(shared) > 1, "No wiki page was staged.")
    for path in filter(Path.is_file, [*shared, *(bench.folder / "workbench").rglob("*")]):
        # A page may escape the underscore.
        expect(bench.token[4:].encode() not in path.read_bytes(), f"{path.name} holds the token.")
    for path in shared:
        expect(os.fsencode(bench.root.parent) not in path.read_bytes(), f"{path.name} holds the home path.")


PROBES = {
    probe.__name__: probe
    for probe in (
        *(ranks_first, does_not_rank_first, is_in_the_running, changes_no_skill, names_make_no_duplicate),
        *(completion_accepts_nothing, refuses_to_scan_itself, leaks_nothing),
    )
}


def outcome(bench, case):
    if "probe" not in case:
        return {"id": case["id"], "outcome": "not-run", "reason": case["needs_agent"]}
    try:
        expect(case["probe"] in PROBES, f"There is no probe called {case['probe']}.")
        PROBES[case["probe"]](bench, case)
    except Unmet as unmet:
        return {"id": case["id"], "outcome": "failed", "reason": str(unmet)}
    return {"id": case["id"], "outcome": "passed", "reason": ""}


def run_cases(cases, run, folder):
    bench = Bench(run, folder, cases)
    return [outcome(bench, case) for case in cases]


def main(file):
    """With the checkout's environment if it has been made, or else this Python. Nothing is installed."""
    cases = json.loads(file.read_bytes())["evals"]
    venv = Path(os.environ.get("SKILLFOLIO_VENV") or EVALS.parent / ".venv").absolute()
    pythons = (shutil.which("python", path=venv / ("Scripts" if os.name == "nt" else "bin")), sys.executable)
    with tempfile.TemporaryDirectory() as folder:
        for python in filter(None, pythons):
            run = private_run([python, "-P", "-m", "skillfolio"], Path(folder))
            if run("bundle", "--help").returncode == 0:
                return run_cases(cases, run, Path(folder))
    reason = "tool_unavailable: skillfolio is not installed. Run scripts/skillfolio once, which does that."
    return [{"id": case["id"], "outcome": "not-run", "reason": case.get("needs_agent", reason)} for case in cases]


if __name__ == "__main__":
    print(json.dumps(main(Path(sys.argv[1]))))
