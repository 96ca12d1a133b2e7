"""The final review that a release needs. Nothing in this project writes one."""

import datetime
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, StringConstraints, ValidationError

from skillfolio.text.decoding import decode

PASS_MARK = 9
MAX_REVISION_CYCLES = 2
Words = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]


class _Strict(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


class Mark(_Strict):
    score: Annotated[float, Field(ge=0, le=10)]
    evidence: Words


class Criteria(_Strict):
    task_completion: Mark
    trigger_clarity: Mark
    tool_reliability: Mark
    robustness: Mark
    first_time_user_experience: Mark


class Review(_Strict):
    schema_version: Literal[1]
    package_sha256: Words
    author: Words
    reviewer: Words
    date: datetime.date
    revision_cycles: Annotated[int, Field(ge=0)]
    criteria: Criteria


def review_faults(file: Path | None, wheel_sha256: str) -> Iterator[str]:
    if file is None:
        yield "A release needs a final review. Pass --review FILE; references/release.md gives its form."
        return
    try:
        review = Review.model_validate_json(decode(file.read_bytes()).text)
    except OSError as error:
        yield f"Cannot read {file}: {error.strerror}."
        return
    except ValidationError as error:
        yield from (f"{'.'.join(map(str, other['loc'])) or file.name}: {other['msg']}." for other in error.errors())
        return
    if review.package_sha256.lower() != wheel_sha256:
        yield f"The review is of another package: this wheel's SHA-256 is {wheel_sha256}."
    if review.reviewer.casefold() == review.author.casefold():
        yield "The reviewer is the author, and nobody approves their own work."
    if review.revision_cycles > MAX_REVISION_CYCLES:
        yield f"It took {review.revision_cycles} revision cycles, and at most {MAX_REVISION_CYCLES} are allowed."
    for name, mark in review.criteria:
        if mark.score < PASS_MARK:
            yield f"{name} has {mark.score:g} of 10, and needs {PASS_MARK}."
