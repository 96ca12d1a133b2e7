"""Find the answer in what a reviewer printed, and check its quotes against the files."""

import json
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from pydantic import AliasChoices, BaseModel, Field, ValidationError

from skillfolio.contracts.base import describe_errors
from skillfolio.contracts.failures import Failure
from skillfolio.contracts.opinions import Assessment, Quote
from skillfolio.reviewer.packet import SHORTEST_QUOTE, UNTRUSTED, Packet, Question, ShownFile, plain
from skillfolio.secrets.redaction import MASK, redact
from skillfolio.text.display import printable, shorten

_OBJECT = re.compile(r'\{\s{0,200}"')
_BEGUN = re.compile(r'\{\s{0,200}"answers"')
# A failed start may read to the end of the text, so their number is bounded.
_MOST_FALSE_STARTS = 100
_DEEPEST = 12


class BadAnswer(Exception):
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
    text: str | None = None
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
    for entry in inner:
        yield from _objects(entry, depth + 1)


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
    for entry in _objects(output):
        if entry.get("is_error") is True or entry.get("error"):
            error = entry.get("error") or entry.get("result") or entry.get("subtype") or "an error"
            return str(error.get("message", error) if isinstance(error, dict) else error)
    return ""


def read_answers(output: str, questions: Sequence[Question]) -> dict[str, Said]:
    """By question. Of several answers the last counts, as an agent may think aloud first."""
    found = list(_objects(output))
    whole = [entry for entry in found if "answers" in entry]
    if not whole and _BEGUN.search(output) and not output.rstrip().endswith(("}", "```")):
        raise BadAnswer(Failure.PARTIAL_OUTPUT, "its answer breaks off")
    loose = [entry for entry in found if "reason" in entry and not {"verdict", "relation", "outcome"}.isdisjoint(entry)]
    if not whole and not loose:
        if error := reported_error(output):
            raise BadAnswer(Failure.PARTIAL_OUTPUT, f"it reported: {error}")
        raise BadAnswer(Failure.SCHEMA_MISMATCH, "it printed no valid JSON object with `answers`")
    try:
        answers = _Answers.model_validate(whole[-1] if whole else {"answers": loose}).answers
    except ValidationError as error:
        raise BadAnswer(Failure.SCHEMA_MISMATCH, f"its JSON has wrong fields ({describe_errors(error)})") from None
    by_id = {said.question.strip().lower(): said for said in answers}
    if len(questions) == 1 and answers:
        by_id.setdefault(questions[0].id.lower(), by_id.get("") or answers[-1])
    return {question.id: _fitting(by_id.get(question.id.lower()), question) for question in questions}


def _fitting(said: Said | None, question: Question) -> Said:
    if said is None:
        raise BadAnswer(Failure.SCHEMA_MISMATCH, f"it has no answer to the question {question.id}")
    verdict = re.sub(r"[ _]", "-", said.verdict.strip().lower())
    if verdict not in question.verdicts:
        raise BadAnswer(
            Failure.SCHEMA_MISMATCH, f"its verdict on {question.id} is none of {', '.join(question.verdicts)}"
        )
    return said.model_copy(update={"verdict": verdict})


_MOST_QUOTES = 6
_LONGEST_QUOTE = 240
_LONGEST_REASON = 600


class _Ungrounded(Exception):
    pass


def checked(said: Said, question: Question, packet: Packet) -> Assessment:
    try:
        quotes, fault = _grounds(said, question, packet.sources) if question.sides else [], ""
    except _Ungrounded as error:
        quotes, fault = [], str(error)
    return Assessment(
        question=question.id,
        verdict=said.verdict,
        reason=plain(said.reason, _LONGEST_REASON),
        suggestion=plain(said.suggestion or "", _LONGEST_REASON),
        text="" if question.sides else redact((said.text or "").encode(errors="replace").decode()),
        quotes=_first_quotes(quotes),
        unverified_because=fault,
    )


def _first_quotes(quotes: Sequence[Quote]) -> tuple[Quote, ...]:
    """Each skill's last line stays, since a verdict may rest on its body."""
    last = {quote.side: quote for quote in sorted(quotes, key=lambda quote: quote.line)}.values()
    kept = [*dict.fromkeys([*last, *quotes])][:_MOST_QUOTES]
    return tuple(quote for quote in quotes if quote in kept)


def _grounds(said: Said, question: Question, sources: Sequence[ShownFile]) -> list[Quote]:
    found = [_located(cited, number, sources) for number, cited in enumerate(said.quotes or (), 1)]
    # A true but empty quote, such as a fence, is no fault, and no evidence either.
    found = [(source, quote) for source, quote in found if _says_something(quote, source)]
    if not found:
        raise _Ungrounded(
            f"it has no quote of {SHORTEST_QUOTE} characters or more" if said.quotes else "it has no quote"
        )
    for side in question.sides:
        own = [quote.line >= source.body_line for source, quote in found if source.side == side]
        if not own:
            raise _Ungrounded(f"it quotes nothing under {side}/")
        if said.verdict in question.need_body and not any(own):
            raise _Ungrounded(f"{said.verdict} needs a quote from the body of {side}")
    return list(dict.fromkeys(quote for _, quote in found))


def _located(cited: Cited, number: int, sources: Sequence[ShownFile]) -> tuple[ShownFile, Quote]:
    """No word of a false quote is repeated anywhere."""
    named = [file for file in sources if file.label == cited.source]
    named = named or [file for file in sources if cited.source in {file.file, file.side}]
    if not named:
        raise _Ungrounded(f"quote {number} names no source of the packet")
    text = printable(cited.quote).strip()
    for source in named:
        if 0 < cited.line <= len(source.lines) and text in printable(source.lines[cited.line - 1]):
            return source, Quote(
                side=source.side, file=source.file, line=cited.line, text=shorten(text, _LONGEST_QUOTE)
            )
    raise _Ungrounded(f"quote {number} is not on line {shorten(str(cited.line), 12)} of {named[0].label}")


def _says_something(quote: Quote, source: ShownFile) -> bool:
    words = quote.text.replace(MASK, "")
    is_whole_line = quote.text == printable(source.lines[quote.line - 1]).strip()
    return any(map(str.isalnum, words)) and (is_whole_line or len(words.encode()) >= SHORTEST_QUOTE)
