#!/usr/bin/env python3
"""Build, sanitize, install and try the package. With a valid final review, that clears a release."""

import argparse
import json
import subprocess
import sys
import tempfile
from pathlib import Path

from _environment import PROJECT, PYTHON, VENV, prepare


def verdict(*, passed: bool, release: bool) -> str:
    if not passed:
        return "A gate failed, so this package must not be released."
    if release:
        return "This package is cleared for release. Nothing was published."
    return "The gates passed, but this is no release: no final review was read (--review FILE)."


def print_report(report: dict) -> None:
    for gate in report["gates"]:
        print(f"{gate['name']:<11}{gate['outcome']}", *gate["faults"], sep="\n    ")
    if cases := report["cases"]:
        left = [case for case in cases if case["outcome"] == "not-run"]
        print(f"Ran {len(cases) - len(left)} of {len(cases)} behavioural cases.")
        for case in left:
            print(f"    not run, {case['id']}: {case['reason']}")
    for name, sha256 in report["packages"].items():
        print(f"{sha256}  {name}")
    print(verdict(passed=report["passed"], release=report["release"]))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", action="store_true", help="fail without a valid final review")
    parser.add_argument("--review", type=Path, metavar="FILE", help="the final review; implies --release")
    parser.add_argument("--out", type=Path, metavar="DIR", help="if every gate passes, keep the packages here")
    parser.add_argument("--json", action="store_true", help="print one JSON document")
    options = parser.parse_args()
    if options.out and options.out.exists() and not options.out.is_dir():
        parser.error(f"{options.out} is not a folder.")
    if Path(sys.prefix).resolve() != VENV.resolve():
        prepare("requirements.txt", "requirements-dev.txt")
        return subprocess.call([PYTHON, *sys.argv])
    sys.path.append(str(PROJECT / "evals"))
    from _gates.run import Gates

    release = options.release or options.review is not None
    with tempfile.TemporaryDirectory() as folder:
        gates = Gates(Path(folder).resolve(), options.review)
        gates.run(release=release)
        report = {
            "schema_version": 1,
            "passed": gates.passed,
            "release": release and gates.passed,
            "packages": gates.hashes,
            "gates": [result._asdict() for result in gates.results.values()],
            "cases": gates.cases,
        }
        if options.out and gates.passed:
            gates.keep(options.out)
    if options.json:
        print(json.dumps(report))
    else:
        print_report(report)
    return int(not gates.passed)


if __name__ == "__main__":
    sys.exit(main())
