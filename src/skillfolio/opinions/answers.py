"""Finding the answer in whatever a reviewer printed: bare, fenced, among prose or in an agent's envelope."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from skillfolio.contracts.base import describe_errors
from skillfolio.contracts.failures import Failure
from skillfolio.opinions.packet import UNTRUSTED, Question

_OBJECT = re.compile(r'\{\s{0,200}"')
_BEGUN = re.compile(r'\{\s{0,200}"answers"')
# A failed start may read to the end of the text, so their number is bounded.
_MOST_FALSE_STARTS = 100
_DEEPEST = 12


class Fault(Exception):
    def __init__(self, failure: Failure, reason: str) -> None:
        super().__init__(failure, reason)
        self.failure, self.reason = failure, reason


class Cited(BaseModel):
    source: str = Field("", validation_alias=AliasChoices("source", "file"))
    line: int
    quote: str = Field(validation_alias=AliasChoices("quote", "text"))


class Said(BaseModel):
    """Unchecked and unredacted. Any other field is dropped."""

    question: str = Field("", validation_alias=AliasChoices("question", "id"))
    verdict: str = Field(validation_alias=AliasChoices("verdict", "relation", "outcome"))
    reason: str = Field(pattern=r"\S")
    suggestion: str | None = None
    quotes: list[Cited] | None = None


class _Answers(BaseModel):
    answers: list[Said]


def _objects(value: Any, depth: int = 0) -> Iterator[dict[str, Any]]:
    """Every JSON object in a value or in its strings, outermost first. An echo of the packet is passed over."""
    if depth > _DEEPEST:
        return
    inner: Iterable[Any]
    if isinstance(value, dict) and UNTRUSTED not in value:
        yield value
        inner = () if "answers" in value else value.values()
    elif isinstance(value, str):
        inner = _in_text(value)
    else:
        inner = value if isinstance(value, list) else ()
    for one in inner:
        yield from _objects(one, depth + 1)


def _in_text(text: str) -> Iterator[Any]:
    at = false_starts = 0
    while false_starts < _MOST_FALSE_STARTS and (start := _OBJECT.search(text, at)):
        try:
            # Models put bare line breaks in strings.
            value, at = json.JSONDecoder(strict=False).raw_decode(text, start.start())
        except (ValueError, RecursionError):
            at, false_starts = start.end(), false_starts + 1
        else:
            yield value


def reported_error(output: str) -> str:
    """What an agent's envelope says went wrong, if anything did."""
    for one in _objects(output):
        if one.get("is_error") is True or one.get("error"):
            error = one.get("error") or one.get("result") or one.get("subtype") or "an error"
            return str(error.get("message", error) if isinstance(error, dict) else error)
    return ""


def read_answers(output: str, questions: Sequence[Question]) -> dict[str, Said]:
    """By question. Of several answers the last counts, as an agent may think aloud first."""
    found = list(_objects(output))
    whole = [one for one in found if "answers" in one]
    if not whole and _BEGUN.search(output) and not output.rstrip().endswith(("}", "```")):
        raise Fault(Failure.PARTIAL_OUTPUT, "its answer breaks off")
    loose = [one for one in found if "reason" in one and not {"verdict", "relation", "outcome"}.isdisjoint(one)]
    if not whole and not loose:
        if error := reported_error(output):
            raise Fault(Failure.PARTIAL_OUTPUT, f"it reported: {error}")
        raise Fault(Failure.SCHEMA_MISMATCH, "it printed no valid JSON object with `answers`")
    try:
        answers = _Answers.model_validate(whole[-1] if whole else {"answers": loose}).answers
    except ValidationError as error:
        raise Fault(Failure.SCHEMA_MISMATCH, f"its JSON has wrong fields ({describe_errors(error)})") from None
    by_id = {one.question.strip().lower(): one for one in answers}
    if len(questions) == 1 and answers:
        by_id.setdefault(questions[0].id.lower(), by_id.get("") or answers[-1])
    return {question.id: _fitting(by_id.get(question.id.lower()), question) for question in questions}


def _fitting(said: Said | None, question: Question) -> Said:
    if said is None:
        raise Fault(Failure.SCHEMA_MISMATCH, f"it has no answer to the question {question.id}")
    verdict = re.sub(r"[ _]", "-", said.verdict.strip().lower())
    if verdict not in question.verdicts:
        raise Fault(Failure.SCHEMA_MISMATCH, f"its verdict on {question.id} is none of {', '.join(question.verdicts)}")
    return said.model_copy(update={"verdict": verdict})
