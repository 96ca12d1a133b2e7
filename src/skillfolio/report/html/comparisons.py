"""What the side-by-side view needs, for the best proposals first and within fixed limits."""

from collections.abc import Iterable, Mapping

from skillfolio.contracts.analysis import QUOTE_LENGTH, Edge
from skillfolio.contracts.base import Json
from skillfolio.orchestrator.dossier import Dossier
from skillfolio.report.html.privacy import Privacy

MOST_PAIRS = 2000
# Characters of one SKILL.md.
LONGEST_TEXT = 60_000


class Comparisons:
    def __init__(self, dossier: Dossier, number: Mapping[str, int], privacy: Privacy, max_text: int) -> None:
        self._dossier, self._number, self._privacy = dossier, number, privacy
        self._room = max_text
        self._place_of: dict[str, int] = {}
        self._evidence: dict[tuple[str, str], Json | None] = {}
        self.texts: list[Json] = []
        # For each compared skill, its place in `texts`, which identical files share. None if there was no room.
        self.text_of: dict[str, int | None] = {}

    @property
    def evidence(self) -> list[Json]:
        return list(filter(None, self._evidence.values()))

    @property
    def pairs_left_out(self) -> int:
        return max(0, len(self._evidence) - MOST_PAIRS)

    def add(self, edges: Iterable[Edge]) -> None:
        for edge in edges:
            if edge.pair not in self._evidence:
                self._evidence[edge.pair] = self._pair(edge) if len(self._evidence) < MOST_PAIRS else None
                self._add_texts(edge.pair)

    def _add_texts(self, pair: tuple[str, str]) -> None:
        """Both or neither, since one side alone compares with nothing."""
        addresses = {skill: self._dossier.findings.skills[skill].document for skill in pair}
        wanted = {address: skill for skill, address in addresses.items() if address not in self._place_of}
        if self._room > 0:
            texts = {address: self._text(skill) for address, skill in wanted.items()}
            self._room -= sum(len(one["text"].encode()) for one in texts.values())
            for address, text in texts.items() if self._room >= 0 else ():
                self._place_of[address] = len(self.texts)
                self.texts.append(text)
        self.text_of |= {skill: self._place_of.get(address) for skill, address in addresses.items()}

    def _text(self, skill: str) -> Json:
        text = self._privacy.clean(self._dossier.text(skill)).rstrip("\n")
        return {"text": text[:LONGEST_TEXT], "cut": max(0, len(text) - LONGEST_TEXT)}

    def _pair(self, edge: Edge) -> Json:
        claim = edge.claim
        newer = edge.own(claim.newer)
        age = {"wording": claim.newer_wording, "because": claim.newer_because}
        return {
            "a": self._number[edge.a],
            "b": self._number[edge.b],
            "relation": claim.relation,
            "reason": claim.reason,
            "newer": {"skill": self._number[newer], **age} if newer else None,
            "naming": self._naming(edge),
            "dimensions": [
                [one.dimension, one.state, self._cited(claim.a, one.line_a), self._cited(claim.b, one.line_b)]
                for one in claim.aspects
            ],
        }

    def _naming(self, edge: Edge) -> Json | None:
        if not (naming := edge.claim.naming):
            return None
        skill = self._number[edge.own(naming.skill) or naming.skill]
        return {"skill": skill, "cited": self._cited(naming.skill, naming.line, naming.quote)}

    def _cited(self, skill: str, line: int | None, quote: str = "") -> tuple[int, str] | None:
        if not line:
            return None
        quote = quote or self._dossier.findings.analysis.sources[skill].quotes[line]
        whole = "".join(self._dossier.text(skill).split("\n", line)[line - 1 : line])
        # A quote that was cut from its line may hold half of a path, which no pattern would know.
        if len(whole) > len(quote) and self._privacy.clean(whole) != whole:
            quote = whole
        quote = quote.strip()
        before, after = ("" if fits(quote) else "…" for fits in (whole.strip().startswith, whole.strip().endswith))
        return line, f"{before}{self._privacy.line(quote, QUOTE_LENGTH)}{after}"
