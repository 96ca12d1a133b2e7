"""Checking a reviewer's quotes against the files. It shows that an opinion is grounded, not that it is right."""

from collections.abc import Sequence

from skillfolio.opinions.answers import Cited, Said
from skillfolio.opinions.opinion import Quote, View
from skillfolio.opinions.packet import SHORTEST_QUOTE, Packet, Question
from skillfolio.opinions.sources import Source, plain
from skillfolio.secrets.redaction import MASK
from skillfolio.text.display import printable, shorten

_MOST_QUOTES = 6
_LONGEST_QUOTE = 240
_LONGEST_REASON = 600


class _Ungrounded(Exception):
    pass


def checked(said: Said, question: Question, packet: Packet) -> View:
    try:
        quotes, fault = _grounds(said, question, packet.sources), ""
    except _Ungrounded as error:
        quotes, fault = [], str(error)
    return View(
        question=question.id,
        verdict=said.verdict,
        reason=plain(said.reason, _LONGEST_REASON),
        suggestion=plain(said.suggestion or "", _LONGEST_REASON),
        quotes=tuple(quotes[:_MOST_QUOTES]),
        unverified_because=fault,
    )


def _grounds(said: Said, question: Question, sources: Sequence[Source]) -> list[Quote]:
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


def _located(cited: Cited, number: int, sources: Sequence[Source]) -> tuple[Source, Quote]:
    """No word of a false quote is repeated anywhere."""
    named = [one for one in sources if one.label == cited.source]
    named = named or [one for one in sources if cited.source in {one.file, one.side}]
    if not named:
        raise _Ungrounded(f"quote {number} names no source of the packet")
    text = printable(cited.quote).strip()
    for source in named:
        if 0 < cited.line <= len(source.lines) and text in source.lines[cited.line - 1]:
            return source, Quote(
                side=source.side, file=source.file, line=cited.line, text=shorten(text, _LONGEST_QUOTE)
            )
    raise _Ungrounded(f"quote {number} is not on line {shorten(str(cited.line), 12)} of {named[0].label}")


def _says_something(quote: Quote, source: Source) -> bool:
    words = quote.text.replace(MASK, "")
    is_whole_line = quote.text == source.lines[quote.line - 1].strip()
    return any(map(str.isalnum, words)) and (is_whole_line or len(words.encode()) >= SHORTEST_QUOTE)
