"""How much is read before a refusal, and the words of that refusal.

One set of limits is in force for a whole process. A command takes it from the owner's settings, a worker from its job.
"""

from typing import Annotated, Literal

from pydantic import Field

from skillfolio.contracts.base import Contract
from skillfolio.contracts.failures import SkillfolioError

_Amount = Annotated[int, Field(gt=0, le=10**15, strict=True)]
# Folders and YAML are walked by recursion, which Python itself limits.
_Levels = Annotated[int, Field(gt=0, le=200, strict=True)]

Name = Literal[
    "file_bytes",
    "skill_files",
    "skill_bytes",
    "skill_text_bytes",
    "skill_code_tokens",
    "root_skills",
    "root_folders",
    "folder_entries",
    "folder_depth",
    "frontmatter_characters",
    "yaml_depth",
    "yaml_alias_characters",
    "zip_bytes",
    "zip_entries",
    "change_bytes",
    "input_bytes",
    "pipe_seconds",
]

MAX_TEXT_BYTES = 2_000_000
MAX_DEPTH = 40


class Limits(Contract):
    """The `[limits]` table of the settings. Each description is the limit's unit, as a refusal says it."""

    file_bytes: _Amount = Field(default=MAX_TEXT_BYTES, description="bytes a text file")
    skill_files: _Amount = Field(default=10_000, description="files a skill")
    skill_bytes: _Amount = Field(default=2_000_000_000, description="bytes a skill")
    skill_text_bytes: _Amount = Field(default=50_000_000, description="bytes of text a skill")
    skill_code_tokens: _Amount = Field(default=750_000, description="words and signs of code a skill")
    root_skills: _Amount = Field(default=100_000, description="skills a root")
    root_folders: _Amount = Field(default=250_000, description="folders a root")
    folder_entries: _Amount = Field(default=250_000, description="entries a folder")
    folder_depth: _Levels = Field(default=MAX_DEPTH, description="folders deep")
    frontmatter_characters: _Amount = Field(default=200_000, description="characters of frontmatter")
    yaml_depth: _Levels = Field(default=20, description="levels of YAML nesting")
    yaml_alias_characters: _Amount = Field(default=200_000, description="characters repeated by YAML aliases")
    zip_bytes: _Amount = Field(default=200_000_000, description="bytes a zip, once unpacked")
    zip_entries: _Amount = Field(default=20_000, description="files a zip")
    change_bytes: _Amount = Field(default=250_000_000, description="bytes a migration or a repair of mirrors")
    input_bytes: _Amount = Field(default=100_000_000, description="bytes an input file")
    pipe_seconds: _Amount = Field(default=30, description="seconds of silence on a pipe")


DEFAULTS = Limits.model_construct()
_in_force = DEFAULTS


def in_force() -> Limits:
    return _in_force


def put_in_force(limits: Limits) -> None:
    global _in_force
    _in_force = limits


def the_limit(name: Name, value: int | None = None) -> str:
    return f"the limit of {value or getattr(_in_force, name):,} {Limits.model_fields[name].description}"


def how_to_raise(name: Name) -> str:
    """A sentence without its full stop."""
    return f"Raise `{name}` under [limits] in your user skillfolio.toml"


def refusal(subject: str, name: Name) -> SkillfolioError:
    return SkillfolioError(f"{subject} is past {the_limit(name)}.", f"{how_to_raise(name)}.")


def past(name: Name) -> str:
    """Both in one phrase, for a message that quotes a reason."""
    return f"past {the_limit(name)}; r{how_to_raise(name)[1:]}"
