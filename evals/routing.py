"""Measure `skillfolio route` on a pack: routing.py ROOT [REQUESTS] [--semantic] [--model NAME|DIR] [--wrong]

Without REQUESTS, the skills' own evals are used.
"""

import argparse
import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any


def route(root: Path, requests: Path | None, model_flags: list[str]) -> Any:
    """With default settings, in a home folder and a workbench of its own. Only downloaded models are kept."""
    flags = ["--root", root.resolve(), *(["--prompts", requests.resolve()] if requests else []), *model_flags]
    models = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache", "huggingface")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "SKILLFOLIO_"))}
    with tempfile.TemporaryDirectory() as home:
        command = [sys.executable, "-P", "-m", "skillfolio", "route", *flags, "--json"]
        environment = {"HF_HOME": str(models)} | inherited | {"HOME": home}
        done = subprocess.run(command, cwd=home, env=environment, stdout=subprocess.PIPE, check=False)
    if done.returncode > 1 or not done.stdout:
        sys.exit(done.returncode)
    return json.loads(done.stdout)


def with_margin(share: float, count: int) -> str:
    """The margin is that of a 95% interval."""
    return f"{share:.1%} ±{196 * math.sqrt(share * (1 - share) / count):.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path)
    parser.add_argument("requests", type=Path, nargs="?")
    parser.add_argument("--semantic", action="store_true")
    parser.add_argument("--model")
    parser.add_argument("--wrong", action="store_true", help="list the requests whose skill is not first")
    arguments = parser.parse_args()
    flags = ["--semantic"] * arguments.semantic
    if model := arguments.model:
        flags += ["--model", os.path.abspath(model) if os.path.isdir(model) else model]
    report = route(arguments.root, arguments.requests, flags)
    summary = report["summary"]
    if not (summary and summary["judged"]):
        sys.exit("No request expects a listed skill.")
    for result in report["results"] if arguments.wrong else ():
        if result["expected"] and result["should_trigger"] and result["rank"] != 1:
            winner = result["ranking"][0]["id"] if result["ranking"] else None
            print(f"{result['expected'][0]!r} at {result['rank']}, behind {winner!r}: {result['prompt'][:100]!r}")
    print(
        f"{arguments.root}: {report['listed']} skills, {summary['judged']} requests "
        f"({summary['unjudged']} not counted, {len(report['problems'])} problems), {report['method']}: "
        f"first {with_margin(summary['top1'], summary['judged'])}, "
        f"top three {with_margin(summary['top3'], summary['judged'])}"
    )


if __name__ == "__main__":
    main()
