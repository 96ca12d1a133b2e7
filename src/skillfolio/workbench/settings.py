"""The owner's settings: the nearest skillfolio.toml, else the user's own."""

import difflib
import glob
import os
import tomllib
from pathlib import Path
from typing import Annotated, NamedTuple

import platformdirs
from pydantic import BeforeValidator, Field, StringConstraints, ValidationError

from skillfolio.contracts.base import Contract, describe_errors
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.limits import DEFAULTS, Limits, put_in_force
from skillfolio.contracts.paths import as_on_disk, to_text
from skillfolio.text.decoding import decode, with_plain_gaps
from skillfolio.workbench.files import read_input

FILE_NAME = "skillfolio.toml"

PathText = Annotated[str, StringConstraints(pattern=r"^[^\x00-\x1f]+$")]
Strings = Annotated[tuple[PathText, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Label = Annotated[str, StringConstraints(pattern=r"^[^:]+$")]
Command = Annotated[str, StringConstraints(pattern=r"\S")] | Annotated[tuple[str, ...], Field(min_length=1)]


class Suppression(Contract):
    """Findings that the owner has judged and does not want to see again."""

    code: PathText
    reason: Annotated[str, StringConstraints(pattern=r"\S")]
    # Globs: of the skill's folder name or the end of its path, and of a file in it.
    skill: PathText = "*"
    file: PathText = "*"


class Settings(Contract):
    """The keys of skillfolio.toml. Once loaded, its paths are absolute."""

    workbench: PathText | None = None
    # Audited when the command names no root and no provider.
    roots: dict[Label, PathText] = Field(default_factory=dict)
    exclude: Strings = ()
    allow_link_roots: Strings = ()
    pair_budget: int | None = Field(None, ge=0, strict=True)
    stage_timeout_seconds: float = Field(1800, gt=0, le=1_000_000, strict=True)
    # Earlier runs, beside the newest. Baselines and cited runs are kept whatever this says.
    keep_runs: int = Field(7, ge=0, strict=True)
    glm_host: str = "claude-code"
    decisions_dir: PathText | None = None
    baseline: PathText | None = None
    suppress: tuple[Suppression, ...] = ()
    controlled_domains: Strings = ()
    hub_command: Command | None = None
    reviewer_command: Command | None = None
    eval_command: Command | None = None
    wiki_all_skills: bool = Field(False, strict=True)
    # For `fit`: names or globs of skills, and the most characters that an agent's list may have.
    pin: Strings = ()
    profiles: dict[str, Strings] = Field(default_factory=dict)
    list_budget: int | None = Field(None, gt=0, strict=True)
    limits: Limits = DEFAULTS


# A downloaded pack can hold a settings file, which may not widen what is read or published, or name a program to run.
_OWN_FILE_ONLY = {
    "allow_link_roots": "--allow-link-root",
    "hub_command": "--hub-command",
    "reviewer_command": "--reviewer",
    "eval_command": "--eval-command",
    "wiki_all_skills": "--all-skills",
}
_EXAMPLES = {
    "workbench": "workbench = '~/audits'",
    "roots": "roots = { team = 'skills' }",
    "exclude": "exclude = ['drafts', '*.bak']",
    "allow_link_roots": "allow_link_roots = ['~/src']",
    "pair_budget": "pair_budget = 5000",
    "stage_timeout_seconds": "stage_timeout_seconds = 600",
    "keep_runs": "keep_runs = 30",
    "glm_host": "glm_host = 'codex'",
    "decisions_dir": "decisions_dir = 'decisions'",
    "baseline": "baseline = 'skillfolio-baseline.json'",
    "suppress": "suppress = [{ code = 'body_too_long', skill = 'pdf', reason = 'It is one table.' }]",
    "controlled_domains": "controlled_domains = ['internal.example.com']",
    "hub_command": "hub_command = 'clawhub inspect'",
    "reviewer_command": "reviewer_command = 'claude'",
    "eval_command": "eval_command = './run-evals'",
    "wiki_all_skills": "wiki_all_skills = true",
    "pin": "pin = ['pdf', 'team-*']",
    "profiles": "profiles = { writing = ['docx', 'blog-*'] }",
    "list_budget": "list_budget = 12000",
    "limits": f"limits = {{ file_bytes = 5_000_000 }}, with any of {', '.join(Limits.model_fields)}",
}


class Loaded(NamedTuple):
    settings: Settings
    warnings: tuple[str, ...]


def user_file() -> Path:
    return platformdirs.user_config_path("skillfolio", appauthor=False) / FILE_NAME


def project_file(start: Path) -> Path | None:
    """The nearest settings file, unless that is the user's own."""
    nearest = next((path for folder in (start, *start.parents) if os.path.isfile(path := folder / FILE_NAME)), None)
    return None if nearest is None or nearest.resolve() == user_file().resolve() else nearest


def own_settings() -> Settings:
    """Reading them puts their limits in force, so that no command can miss those."""
    own = _read(path) if os.path.isfile(path := user_file()) else Settings()
    put_in_force(own.limits)
    return own


def load_settings(start: Path) -> Loaded:
    own = own_settings()
    if (nearest := project_file(start)) is None:
        return Loaded(own, ())
    found = _read(nearest)
    warnings = tuple(
        f"{key} in {nearest} is ignored. Pass {flag}, or set it in {user_file()}."
        for key, flag in _OWN_FILE_ONLY.items()
        if getattr(found, key)
    )
    # A pack could lift a limit to stall the run, or lower one to keep its files from being scanned.
    if "limits" in found.model_fields_set and found.limits != own.limits:
        warnings += (f"limits in {nearest} is ignored. Set it in {user_file()}.",)
    return Loaded(found.model_copy(update={key: getattr(own, key) for key in (*_OWN_FILE_ONLY, "limits")}), warnings)


def workbench_path(flag: Path | None, settings: Settings) -> Path:
    chosen = flag or os.environ.get("SKILLFOLIO_WORKBENCH") or settings.workbench
    return real_path(chosen or platformdirs.user_state_path("skillfolio", appauthor=False))


def real_path(path: str | Path) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def _read(path: Path) -> Settings:
    try:
        table = tomllib.loads(with_plain_gaps(decode(read_input(path, "file_bytes")).text))
    except OSError as error:
        raise SkillfolioError(f"{path} cannot be read ({error.strerror}).", "Make it readable, or move it.") from None
    except (ValueError, RecursionError) as error:
        remedy = "Mend that line. Text goes in straight quotes, and a Windows path in 'single' ones."
        raise SkillfolioError(f"{path} is not valid TOML: {error}.", remedy) from None
    table = {key.replace("-", "_"): value for key, value in table.items()}
    if unknown := sorted(table.keys() - Settings.model_fields.keys()):
        guesses = [match for key in unknown for match in difflib.get_close_matches(key, Settings.model_fields, 1)]
        known = f"Did you mean {', '.join(guesses)}?" if guesses else f"Use {', '.join(Settings.model_fields)}."
        raise SkillfolioError(f"{path} has unknown settings: {', '.join(unknown)}.", known)
    try:
        settings = Settings.model_validate(table)
    except ValidationError as error:
        wrong = dict.fromkeys(str(fault["loc"][0]) for fault in error.errors())
        remedy = f"Write them like this: {'; '.join(_EXAMPLES.get(key, key) for key in wrong)}"
        raise SkillfolioError(f"{path} has wrong values ({describe_errors(error)}).", remedy) from None

    def anchored(text: str) -> str:
        return as_on_disk(os.path.normpath(path.parent / os.path.expanduser(text)))

    return settings.model_copy(
        update={
            "workbench": settings.workbench and anchored(settings.workbench),
            "decisions_dir": settings.decisions_dir and anchored(settings.decisions_dir),
            "baseline": settings.baseline and anchored(settings.baseline),
            "roots": {label: anchored(folder) for label, folder in settings.roots.items()},
            "allow_link_roots": tuple(map(anchored, settings.allow_link_roots)),
            "exclude": tuple(dict.fromkeys(form for text in settings.exclude for form in _forms(text, path.parent))),
        }
    )


def _forms(pattern: str, folder: Path) -> tuple[str, ...]:
    """An exclusion as typed and, if it is a path, as the real path by which the inventory meets it."""
    pattern = to_text(os.path.expanduser(pattern))
    if "/" not in pattern.rstrip("/") or pattern.startswith("*"):
        return (pattern,)
    parent, name = os.path.split(pattern.rstrip("/"))
    real = os.path.realpath(as_on_disk(folder / parent))
    return pattern, to_text(os.path.join(glob.escape(real) if os.path.isdir(real) else real, name))
