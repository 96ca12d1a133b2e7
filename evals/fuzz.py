"""Fuzz the parsers that are written here, with inputs made by mutating the project's own examples.

A fault is an error that the parser's callers do not expect, a broken promise, or an input that takes too long.
"""

import argparse
import random
import sys
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from skillfolio.checks.static.known_findings import read_baseline
from skillfolio.checks.static.run import check_skills
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.hashing import canonical_json
from skillfolio.decisions.parsing import Broken, parse_record
from skillfolio.providers.config import ConfigFiles
from skillfolio.providers.entry_file import read_entry
from skillfolio.routing.requests import Requests
from skillfolio.skill.discovery import Found
from skillfolio.skill.document import parse_document
from skillfolio.skill.text_file import TextFile
from skillfolio.text.decoding import decode
from skillfolio.workbench.settings import FILE_NAME, load_settings

PROJECT = Path(__file__).resolve().parents[1]
SLOW_SECONDS = 2.0

PIECES = [
    *(piece.encode() for piece in "\n\r\t \0:#-'\"`[]{}()<>&*!|%@,?\\/=.~é中：\x85\xa0\u2028\ufeff\u0301\u202e٣²"),
    *b"--- ... ``` ~~~ &a *a <<: !!set !!binary null true 1e999 -1 NaN [] {} 0000-00-00 9999-12-31 T25:61".split(),
    *rb"\ud800 \u0000 \U00110000 \UFFFFFFFF \x00 ](a.md) ](< [a]: %00 %zz http://[ ../ ~nobody/ ${A} <!--".split(),
    *(b"\n  ", b"\n- ", b"\n? ", b": ", b"\xff", b"\xff\xfe", b"\xed\xa0\x80", b"9" * 5000),
]


def mutated(data: bytes, chance: random.Random) -> bytes:
    for _ in range(chance.choice((1, 1, 2, 3, 8))):
        start = chance.randrange(len(data) + 1)
        end = start + chance.choice((0, 0, 1, 4, 30))
        piece = chance.choice(PIECES)
        if (way := chance.random()) < 0.3:
            # A whole value, so that the result still parses and reaches the code behind the parser.
            start = min((at + 2 for mark in (b": ", b"= ") if (at := data.find(mark, start)) >= 0), default=start)
            end = min((at for mark in (b"\n", b",", b"}") if (at := data.find(mark, start)) >= 0), default=start)
            piece = chance.choice((b"%b", b'"%b"', b"[%b]", b'["%b"]', b'{"a": %b}')) % piece
        elif way < 0.5:
            piece = data[(at := chance.randrange(len(data) + 1)) : at + chance.choice((0, 10, 80))]
        elif way < 0.51:
            piece = ((piece + chance.choice((b"", *PIECES))) * 3000)[:30_000]
        data = data[:start] + piece + data[end:]
    return data.decode(errors="replace").encode("utf-16") if chance.random() < 0.02 else data


def try_decoding(path: Path) -> None:
    text = decode(path.read_bytes()).text
    assert "\r" not in text
    assert "\ufeff" not in text[:1]
    text.encode()


def try_frontmatter(path: Path) -> None:
    document, notes = parse_document(TextFile("SKILL.md", path.read_bytes()))
    canonical_json([document, notes])
    lines = [*(note.line for note in notes), *(field.line for field in document.fields.values())]
    assert all(0 < line <= document.text.count("\n") + 1 for line in lines)
    read_entry(path)


def try_links_and_fences(path: Path) -> None:
    (report,) = check_skills([Found(str(path.parent), path.name, {path.name: str(path)}, True)], neighbours=False)
    canonical_json([(finding.message, finding.fix) for finding in report.findings])


def try_record(path: Path) -> None:
    with suppress(Broken):
        record = parse_record(decode(path.read_bytes()).text)[0]
        canonical_json([record, sorted([record.age, record.age])])


def try_requests(path: Path) -> None:
    requests = Requests()
    requests.read(path.read_bytes(), str(path))
    canonical_json([requests.found, requests.problems])


def try_settings(path: Path) -> None:
    with suppress(SkillfolioError):
        load_settings(path.parent)


def try_baseline(path: Path) -> None:
    with suppress(SkillfolioError):
        read_baseline(path)


def try_agent_settings(path: Path) -> None:
    ConfigFiles().table(path)


class Target(NamedTuple):
    file: str
    attempt: Callable[[Path], None]
    seeds: list[bytes]


def examples(pattern: str) -> list[bytes]:
    return [path.read_bytes() for path in sorted(PROJECT.glob(pattern))]


def targets() -> dict[str, Target]:
    skills = examples("evals/portfolio/**/SKILL.md")
    heads = [skill[: skill.find(b"\n---\n") + 40] for skill in skills]
    page = b"---\nname: a\ndescription: b\n---\n[a](b.md#c 'd') `scripts/e.py`\n\n```sh\nf\n```\n\n[g]: <h i.md>\n"
    request = b'{"prompt": "a", "skill": ["b"], "should_trigger": false}'
    settings = b"workbench = '~/a'\nexclude = ['a/b']\nsuppress = [{code = 'a', reason = 'b'}]\nroots = {a = 'b'}\n"
    baseline = b'{"skillfolio_baseline": 1, "findings": [\n{"code": "a", "fingerprint": "b"}\n]}'
    return {
        "decoding": Target("SKILL.md", try_decoding, heads),
        "frontmatter": Target("SKILL.md", try_frontmatter, heads),
        "links and fences": Target("SKILL.md", try_links_and_fences, [*skills, *[page] * len(skills)]),
        "decision records": Target("d.md", try_record, examples("workbench.example/decisions/*.md")),
        "requests, JSON": Target(
            "a.json", try_requests, [b"%b\n%b" % (request, request), b'{"evals": [%b]}' % request]
        ),
        "requests, YAML": Target("a.yaml", try_requests, [b'skill: &a b\ntests:\n- prompt: "c"\n  skill: *a\n- d\n']),
        "requests, CSV": Target("a.csv", try_requests, [b'prompt,skill,should_trigger\n"a, b",c,yes\n']),
        "settings": Target(FILE_NAME, try_settings, [settings, b"pair_budget = 5\n[limits]\nfile_bytes = 9\n"]),
        "baselines": Target("baseline.json", try_baseline, [baseline]),
        "agents' settings": Target("settings.json", try_agent_settings, [b'{"a": ["b",], // c\n/* d */ "e": {}}']),
    }


def fault_of(target: Target, path: Path) -> str | None:
    began = time.process_time()
    try:
        target.attempt(path)
    except Exception as error:
        frames = traceback.extract_tb(error.__traceback__)
        last = [frame for frame in frames if "site-packages" not in frame.filename or "skillfolio" in frame.filename][
            -1
        ]
        return f"{type(error).__name__} at {Path(last.filename).name}:{last.lineno}"
    return "too slow" if time.process_time() - began > SLOW_SECONDS else None


def fuzz(target: Target, seconds: float, chance: random.Random) -> tuple[int, dict[str, bytes]]:
    """The number of inputs, and the shortest that shows each fault."""
    faults: dict[str, bytes] = {}
    inputs, end = 0, time.process_time() + seconds
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder).resolve() / target.file
        while time.process_time() < end:
            path.write_bytes(data := mutated(chance.choice(target.seeds), chance))
            inputs += 1
            if fault := fault_of(target, path):
                faults[fault] = min(data, faults.get(fault, data), key=len)
    return inputs, faults


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=120, help="CPU time, shared among the parsers")
    parser.add_argument("--seed", type=int, default=0)
    options, totals, chosen = parser.parse_args(), Counter[str](), targets()
    for name, target in chosen.items():
        inputs, faults = fuzz(target, options.seconds / len(chosen), random.Random(f"{options.seed} {name}"))
        totals.update(inputs=inputs, faults=len(faults))
        print(f"{name}: {inputs:,} inputs, {len(faults)} faults", flush=True)
        for fault, data in faults.items():
            print(f"  {fault}: {data[:1500]!r}")
    print(f"In all: {totals['inputs']:,} inputs, {totals['faults']} faults")
    return int(totals["faults"] > 0)


if __name__ == "__main__":
    sys.exit(main())
