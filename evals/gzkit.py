"""Compare `skillfolio lifecycle` with py-gzkit's `gz skill audit` on the same project trees.

    python evals/gzkit.py GZ [PROJECT…] [--generate N] [--seed S] [--skills N]

GZ is the path of a `gz` program (py-gzkit 0.34.9 needs Python 3.13). Each project is copied before either tool
sees it. Issues are compared by path, code and whether they block. Exits 1 on a disagreement that no known
difference explains.
"""

import argparse
import json
import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

import yaml

CANONICAL, *MIRRORS = ".gzkit/skills", ".agents/skills", ".claude/skills", ".github/skills"
STATES = ["draft", "active", "deprecated", "retired"]
DATES = ["2026-01-05", "2026-02-30", "2026-1-5", "soon", ""]
TRANSITION = [f"lifecycle_transition_{part}" for part in ("from", "date", "reason", "evidence")]
DEPRECATION = [f"deprecation_{part}" for part in ("replaced_by", "migration", "communication", "announced_on")]
METADATA = {
    "skill-version": ["1.0.0", '"2.10.3"', "1.0", "v1.0.0", ""],
    "govzero-framework-version": ["v6", "v6.1.0", "v6.1", "6", ""],
    "govzero-author": ["team", ""],
    "govzero_layer": ["Layer 3 - File Sync", "Layer 1 — Evidence Gathering", "Layer 9", ""],
    "team": ["data"],
}
LINES = [
    *("1. Step 1", "4. Step 4", "- Constraint 2", "- Skill 3", "Example input", "2.", "TODO: write", "- FIXME", "TBD"),
    *("> TODO: quoted", "```\nTODO: fenced\n```", "~~~~\n```\n1. Step 1\n~~~~", "1. Step 1 is to read.", "TODOS"),
]


def some_fields(rng, name):
    def often(usual, *others):
        return usual if rng.random() < 0.85 else rng.choice(others)

    reviewed = date.today() - timedelta(days=rng.choice([-5, 0, 10, 10, 75, 76, 90, 91]))
    state = often(rng.choice([*STATES, "active"]), "beta", "", None)
    fields = {
        "name": often(name, "other", "", None),
        "description": often("Counts rows.", "x" * 1024, "x" * 1025, "", None),
        "lifecycle_state": state,
        "owner": often("team", "", None),
        "last_reviewed": often(str(reviewed), *DATES, None),
        **{key: often(None, "yes", "") for key in ("compatibility", "invocation", "gz_command")},
    }
    if rng.random() < 0.3:
        values = [rng.choice([*STATES, "new"]), rng.choice(DATES), "Ready.", "trial.md"]
        fields |= {key: often(value, "", None) for key, value in zip(TRANSITION, values, strict=True)}
    if rng.random() < (0.9 if state in STATES[2:] else 0.1):
        fields |= {key: often("2026-01-05", *DATES, None) for key in [*DEPRECATION, "retired_on"]}
    nested = [f"\n  {key}: {often(values[0], *values)}" for key, values in METADATA.items() if rng.random() < 0.7]
    return fields | {"metadata": "".join(nested) or None}


def some_package(rng, name):
    fields = "".join(f"{key}: {value}\n" for key, value in some_fields(rng, name).items() if value is not None)
    body = "Count the rows.\n" * rng.choice([3] * 8 + [299, 300, 301, 400]) + rng.choice(["", "", "\n"])
    body += f"\n{rng.choice(LINES)}\n" if rng.random() < 0.3 else ""
    entry = rng.choices([f"---\n{fields}---\n{body}", body, f"---\n{fields}{body}", f"---\n---\n{body}"], [40, 1, 1, 1])
    extra = ["notes.md", "scripts/run.py", "scripts/__pycache__/run.pyc", "CLAUDE.md", ".hidden"]
    files = {"SKILL.md": entry[0]} | {path: "text\n" for path in extra if rng.random() < 0.2}
    return {"README.md": body} if rng.random() < 0.02 else files


def drifted(rng, files):
    def edit(old, new):
        return files | {"SKILL.md": files.get("SKILL.md", "").replace(old, new, 1)}

    changes = [
        {},
        {"notes.md": "text\n"},
        {"SKILL.md": "Count the rows.\n"},
        {path: text for path, text in files.items() if path == "SKILL.md"},
        {path: text if path == "SKILL.md" else "other\n" for path, text in files.items()},
        {path: text.replace("\n", "\r\n") for path, text in files.items()},
        {path: text + "\n \n" for path, text in files.items()},
        files | {"extra.md": "text\n"},
        *(
            edit(f"{key}: ", f"{key}: x")
            for key in ("name", "owner", "team", "skill-version", "invocation", "retired_on")
        ),
        edit("name: ", "title: "),
        edit("---\nCount", "---\n\nCount"),
        edit("the rows", "the columns"),
    ]
    return rng.choice(changes) if rng.random() < 0.3 else files


def generate(project, rng, skills):
    files = {f"{MIRRORS[0]}/left-over/SKILL.md": "text\n", f"{MIRRORS[1]}/Left_Over/SKILL.md": "text\n"}
    manual = {"index.md": "# Skills\n"}
    for number in range(skills):
        name = rng.choices([f"s{number}-x", f"S{number}_x", f"s{number}--x"], [30, 1, 1])[0] if number else "ghi-author"
        package = some_package(rng, name)
        for root in (CANONICAL, *MIRRORS):
            copy = package if root == CANONICAL else drifted(rng, package)
            files |= {f"{root}/{name}/{path}": text for path, text in copy.items()}
        if rng.random() < 0.8:
            manual[f"{name}.md"] = rng.choice([f"# /{name}\n", f"\n# {name}\n", "# Other\n"])
            manual["index.md"] += rng.choice([f"- {name}.md\n", ""])
    if rng.random() < 0.5:
        files |= {f"docs/user/skills/{path}": text for path, text in manual.items()}
    for path, text in files.items() if skills else ():
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_bytes(text.encode())


def text_of(path):
    return path.read_bytes().decode(errors="replace") if path.is_file() else ""


def halves(text):
    match = re.match(r"---\r?\n(.*?)^---\r?\n(.*)", text, re.S | re.M)
    return match.groups() if match else ("", text)


def spans_lines(fields):
    """Whether a value goes on below its key, which a reader of single lines misses."""
    try:
        keys = yaml.compose(fields).value
    except (yaml.YAMLError, AttributeError):
        return False
    return any(key.value != "metadata" and value.end_mark.line > key.start_mark.line for key, value in keys)


def known_difference(project, issue, only_ours):
    """Which documented difference accounts for an issue that only one tool has, going by the files themselves."""
    parts, code, message = issue["path"].split("/"), issue["code"].removeprefix("SKA-"), issue["message"]
    root, name = "/".join(parts[:2]), "".join(parts[2:3])
    fields, body = halves(text_of(project / CANONICAL / name / "SKILL.md"))
    mirror_fields, mirror_body = halves(text_of(project / root / name / "SKILL.md"))
    has_entry = (project / CANONICAL / name / "SKILL.md").exists()
    asset, bytecode = code.startswith("MIRROR-ASSET"), "__pycache__" in parts or parts[-1].endswith((".pyc", ".pyo"))
    tests = {
        "1 third mirror": only_ours and root == MIRRORS[2],
        "2 version optional": not only_ours and code == "METADATA-SKILL-VERSION-MISSING",
        "3 dash in a layer": not only_ours and code == "METADATA-LAYER-INVALID" and re.search(r"'Layer \d — ", message),
        "4 vN.N": only_ours and code == "METADATA-FRAMEWORK-VERSION-INVALID" and re.search(r"'v\d+\.\d+'", message),
        "8 retired skills": root in MIRRORS and re.search(r"^lifecycle_state: *retired", fields, re.M),
        "5 leading space, line endings": only_ours
        and code == "MIRROR-BODY-DRIFT"
        and body.strip().splitlines() == mirror_body.strip().splitlines(),
        "6 every asset": asset and ((bytecode and only_ours) or parts[-1] in {"CLAUDE.md", "AGENTS.md"}),
        "7 all metadata": only_ours
        and code == "MIRROR-FIELD-DRIFT"
        and re.search(r"'metadata\.(?!skill-version'|govzero)", message),
        "9 any empty step": only_ours
        and code == "BODY-UNFINISHED"
        and re.search(r"^\s*(?:\d+[.)]|(?:\S+ )?(?:Step|Constraint|Skill|Example) \d+[.:]?)\s*$", body, re.M),
        "YAML": code in {"DESCRIPTION-TOO-LONG", "REQUIRED-FIELD-MISSING", "CAPABILITY-FIELD-EMPTY"}
        and spans_lines(fields),
        "YAML in a mirror": code == "MIRROR-FIELD-DRIFT"
        and "'description'" in message
        and (spans_lines(fields) or spans_lines(mirror_fields)),
        "assets of a folder that is no skill": not only_ours and asset and not has_entry,
        "run bit": only_ours and code == "MIRROR-RUN-BIT-DRIFT",
    }
    return next((label for label, holds in tests.items() if holds), None)


def run(command, project):
    done = subprocess.run([*command, "--json"], cwd=project, capture_output=True, text=True, check=False)
    if done.returncode not in (0, 1) or not done.stdout.startswith("{"):
        sys.exit(f"{command[0]} gave no report: {done.stderr or done.stdout}")
    return json.loads(done.stdout), done.returncode


def key_of(issue):
    return issue["path"], issue["code"], issue["blocking"], issue["severity"]


def compare(gz, project, tally, codes):
    if not (project / ".gzkit.json").exists():
        (project / ".gzkit.json").write_text("{}")
    ours, our_exit = run([sys.executable, "-m", "skillfolio", "lifecycle"], project)
    theirs, their_exit = run([gz, "skill", "audit"], project)
    if ours.keys() - {"schema_version"} != theirs.keys() or ours["checked_skills"] != theirs["checked_skills"]:
        yield "the payloads differ in their fields, or in the skills counted"
    tally["skills"] += ours["checked_skills"]
    shared = Counter(map(key_of, ours["issues"])) & Counter(map(key_of, theirs["issues"]))
    tally["issues in both"] += shared.total()
    codes.update(key[1] for key in shared)
    orders = []
    for report, only_ours in ((ours, True), (theirs, False)):
        surplus = Counter(map(key_of, report["issues"])) - shared
        orders.append(list(dict.fromkeys(key for key in map(key_of, report["issues"]) if key in shared)))
        for issue in report["issues"]:
            if surplus[key_of(issue)] and (label := known_difference(project, issue, only_ours)):
                surplus[key_of(issue)] -= 1
                tally[f"known: {label}"] += 1
        yield from (f"only {'skillfolio' if only_ours else 'gz'}: {key}" for key in surplus.elements())
    if orders[0] != orders[1]:
        yield "the issues are in another order"
    if ours["valid"] == theirs["valid"] and our_exit != their_exit:
        yield f"exit {our_exit} against {their_exit}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("gz", type=lambda text: str(Path(text).absolute()))
    parser.add_argument("projects", nargs="*", type=Path)
    parser.add_argument("--generate", type=int, default=0, help="how many seeded trees to add; the first is empty")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--skills", type=int, default=400, help="in each generated tree")
    arguments = parser.parse_args()
    tally, codes, rng = Counter(), set(), random.Random(arguments.seed)
    for source in [*arguments.projects, *range(arguments.generate)]:
        with tempfile.TemporaryDirectory() as folder:
            if isinstance(source, Path):
                shutil.copytree(source, folder, symlinks=True, dirs_exist_ok=True)
            else:
                generate(Path(folder), rng, arguments.skills if source else 0)
            for line in compare(arguments.gz, Path(folder), tally, codes):
                tally["unexplained"] += 1
                print(f"{source}: {line}")
    print(json.dumps({"unexplained": 0, "codes in both": len(codes), **dict(sorted(tally.items()))}, indent=2))
    return 1 if tally["unexplained"] else 0


if __name__ == "__main__":
    sys.exit(main())
