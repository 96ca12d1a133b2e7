"""The owner's settings: the nearest skillfolio.toml, else the user's own."""

import difflib
import os
import tomllib
from pathlib import Path
from typing import Annotated, NamedTuple

import platformdirs
from pydantic import BeforeValidator, Field, StringConstraints, ValidationError

from skillfolio.contracts.base import Contract, describe_errors
from skillfolio.contracts.decoding import decode
from skillfolio.contracts.failures import SkillfolioError

FILE_NAME = "skillfolio.toml"

Strings = Annotated[tuple[str, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Label = Annotated[str, StringConstraints(pattern=r"^[^:]+$")]


class Settings(Contract):
    """The keys of skillfolio.toml. Once loaded, its paths are absolute."""

    workbench: str | None = None
    # Audited when the command names no root and no provider.
    roots: dict[Label, str] = Field(default_factory=dict)
    exclude: Strings = ()
    allow_link_roots: Strings = ()
    pair_budget: int | None = Field(None, ge=0)
    stage_timeout_seconds: float = Field(1800, gt=0, le=1_000_000)
    glm_host: str = "claude-code"


class Loaded(NamedTuple):
    settings: Settings
    warnings: tuple[str, ...]


def user_file() -> Path:
    return platformdirs.user_config_path("skillfolio", appauthor=False) / FILE_NAME


def load_settings(start: Path) -> Loaded:
    own_path = user_file()
    own = _read(own_path) if own_path.is_file() else Settings()
    nearest = next((path for folder in (start, *start.parents) if os.path.isfile(path := folder / FILE_NAME)), None)
    if nearest is None or nearest.resolve() == own_path.resolve():
        return Loaded(own, ())
    found = _read(nearest)
    # A downloaded pack can hold a settings file, so it may not widen what is read.
    warning = f"allow_link_roots in {nearest} is ignored. Pass --allow-link-root, or set it in {own_path}."
    warnings = (warning,) if found.allow_link_roots else ()
    return Loaded(found.model_copy(update={"allow_link_roots": own.allow_link_roots}), warnings)


def workbench_path(flag: Path | None, settings: Settings) -> Path:
    chosen = flag or os.environ.get("SKILLFOLIO_WORKBENCH") or settings.workbench
    return real_path(chosen or platformdirs.user_state_path("skillfolio", appauthor=False))


def real_path(path: str | Path) -> Path:
    return Path(os.path.realpath(os.path.expanduser(path)))


def _read(path: Path) -> Settings:
    try:
        table = tomllib.loads(decode(path.read_bytes()).text)
    except tomllib.TOMLDecodeError as error:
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
        raise SkillfolioError(f"{path} has wrong values ({describe_errors(error)}).", "Mend them.") from None

    def anchored(text: str) -> str:
        return os.path.normpath(path.parent / os.path.expanduser(text))

    return settings.model_copy(
        update={
            "workbench": settings.workbench and anchored(settings.workbench),
            "roots": {label: anchored(folder) for label, folder in settings.roots.items()},
            "allow_link_roots": tuple(map(anchored, settings.allow_link_roots)),
            "exclude": tuple(map(os.path.expanduser, settings.exclude)),
        }
    )
