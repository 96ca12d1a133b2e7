"""The wheel in a new environment outside the checkout, and the bundle that it writes there."""

import json
import os
import sys
import sysconfig
import venv
from collections.abc import Callable, Iterator
from importlib.util import find_spec
from pathlib import Path
from subprocess import CompletedProcess

from behavioral import private_run
from skills_ref import validate

from _gates.package import Broken, call

Run = Callable[..., CompletedProcess[str]]


def install(package: Path | str, environment: Path) -> Path:
    """The new environment's folder of programs. It needs no network, since it borrows this one's libraries."""
    venv.create(environment, symlinks=os.name != "nt")
    paths = sysconfig.get_paths("venv", vars={"base": environment, "platbase": environment})
    # Python reads no .pth file in a folder that is added this way, so the checkout stays out of reach.
    Path(paths["purelib"], "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    # An environment that uv filled has no pip of its own.
    pip = [sys.executable if find_spec("pip") else sys._base_executable, "-I", "-m", "pip", "--isolated"]
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--disable-pip-version-check", "--no-cache-dir"]
    call(
        "The install", *pip, "--python", environment, "install", *offline, "--no-compile", "--ignore-installed", package
    )
    return Path(paths["scripts"])


def answer(run: Run, *arguments: str | Path) -> dict:
    done = run(*arguments, "--json")
    if done.returncode not in (0, 1) or not done.stdout:
        raise Broken(f"`{Path(arguments[0]).name}` ended with {done.returncode}: {done.stderr.strip()[-600:]}")
    return json.loads(done.stdout)


def smoke_faults(programs: Path, bundle: Path, audit: dict, folder: Path) -> Iterator[str]:
    python = private_run([programs / "python"], folder)
    origin = python("-c", "import skillfolio; print(skillfolio.__file__)").stdout.strip()
    if not Path(origin).is_relative_to(programs.parent):
        yield f"skillfolio is imported from {origin or 'nowhere'}, not from the new environment."
    if audit["status"] != "accepted" or "variant" not in {pair["relation"] for pair in audit["pairs"]}:
        yield f"The audit of the example portfolio is {audit['status']}, or misses its variants."
    if not answer(python, bundle / "scripts" / "provider_adapter.py", "--provider", "codex").get("providers"):
        yield "The bundle's provider_adapter.py resolves no provider."


def bundle_faults(run: Run, bundle: Path) -> Iterator[str]:
    yield from (f"skills-ref: {error}" for error in validate(bundle))
    for surface in ("claude-code", "agent-api"):
        checked = answer(run, "check", bundle, "--surface", surface)
        if (scores := [skill["score"] for skill in checked["skills"]]) != [100]:
            yield f"`check` for {surface} scores {scores}, not 100."
            yield from (
                f"{finding['code']}, {Path(finding['path']).name}: {finding['message']}"
                for finding in checked["findings"]
            )
    card = answer(run, "scorecard", bundle)
    if not card["passed"]:
        yield f"`scorecard` fails, on {', '.join(rule['id'] for rule in card['rules'] if rule['outcome'] == 'fail')}."
