"""The files of the bundle. They depend on the version and the skill's name alone."""

import json
import re
from collections.abc import Collection
from pathlib import Path
from string import Template

from skillfolio import __version__
from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.text.decoding import decode

PAGES = (
    "analysis-worker-contract.md",
    "commands.md",
    "decisions.md",
    "failure-modes.md",
    "inventory-delta-contract.md",
    "production-skill-architecture.md",
    "provider-adapters.md",
    "wiki-sync-contract.md",
)
SCRIPTS = (
    "analysis_pipeline.py",
    "inventory_delta.py",
    "provider_adapter.py",
    "skillfolio",
    "test_entry_scripts.py",
    "validate_behavioral_evals.py",
    "verification_worker.py",
    "wiki_sync.py",
)
_HERE = Path(__file__).resolve().parent
# Code comes first, so that what only looks like a link is passed over.
_CODE_OR_LINK = re.compile(r"^```(?s:.*?)^```|`[^`\n]*`|!?\[([^\[\]]*)\]\(([^()\s]*)\)", re.MULTILINE)


def contents(name: str) -> dict[str, str]:
    """The text of each file, by its path in the skill."""
    # A wheel carries these files of the repository; see pyproject.toml.
    project = _HERE / "project" if (_HERE / "project").is_dir() else _HERE.parents[2]
    evals = json.loads(_read(project / "evals" / "evals.json")) | {"skill_name": name}
    instructions = Template(_read(_HERE / "templates" / "instructions.md.in"))
    return {
        **{f"references/{page}": unlinked(_read(project / "references" / page), PAGES) for page in PAGES},
        **{f"scripts/{script}": _read(project / "scripts" / script) for script in SCRIPTS},
        # In place of the checkout's, which installs packages.
        "scripts/_environment.py": _read(_HERE / "templates" / "_environment.py"),
        "evals/evals.json": json.dumps(evals, indent=2, ensure_ascii=False) + "\n",
        "SKILL.md": instructions.substitute(name=name, version=__version__),
    }


def unlinked(page: str, present: Collection[str]) -> str:
    """A link to a file that stays behind becomes its words."""

    def kept(found: re.Match[str]) -> str:
        target = (found[2] or "").partition("#")[0].removeprefix("./")
        return found[0] if not target or target in present or ":" in target else found[1]

    return _CODE_OR_LINK.sub(kept, page)


def _read(path: Path) -> str:
    try:
        return decode(path.read_bytes()).text
    except FileNotFoundError:
        raise StageFailure(Failure.TOOL_UNAVAILABLE, f"This copy of skillfolio lacks {path.name}.") from None
