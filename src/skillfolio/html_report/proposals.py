"""Proposals and decisions as the page shows them, with the data for the side-by-side view."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import islice

from skillfolio.contracts.analysis import QUOTE_LENGTH, Edge, Extras, Proposal, Replacement
from skillfolio.contracts.base import Json
from skillfolio.contracts.decisions import Decision
from skillfolio.contracts.relations import Action
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.html_report.commands import answers, next_commands
from skillfolio.html_report.privacy import Privacy
from skillfolio.html_report.report_data import ReportData
from skillfolio.html_report.skills import DisplayNames
from skillfolio.text.display import counted, listed

MOST_PAIRS = 2000
# Characters of one SKILL.md.
LONGEST_TEXT = 60_000


class Comparisons:
    def __init__(self, report_data: ReportData, number: Mapping[str, int], privacy: Privacy, max_text: int) -> None:
        self._report_data, self._number, self._privacy = report_data, number, privacy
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

    def place_of(self, skill: str) -> int | None:
        return self._place_of.get(self._report_data.findings.skills[skill].document)

    def add(self, edges: Iterable[Edge]) -> None:
        for edge in edges:
            if edge.pair not in self._evidence:
                self._evidence[edge.pair] = self._pair(edge) if len(self._evidence) < MOST_PAIRS else None
                self._add_texts(edge.pair)

    def _add_texts(self, pair: tuple[str, str]) -> None:
        """Both or neither, since one side alone compares with nothing."""
        addresses = {skill: self._report_data.findings.skills[skill].document for skill in pair}
        wanted = {address: skill for skill, address in addresses.items() if address not in self._place_of}
        if self._room > 0:
            texts = {address: self._text(skill) for address, skill in wanted.items()}
            self._room -= sum(len(text["text"].encode()) for text in texts.values())
            for address, text in texts.items() if self._room >= 0 else ():
                self._place_of[address] = len(self.texts)
                self.texts.append(text)
        self.text_of |= {skill: self._place_of.get(address) for skill, address in addresses.items()}

    def _text(self, skill: str) -> Json:
        text = self._privacy.clean("\n".join(self._report_data.lines(skill))).rstrip("\n")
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
            "only": [extras and _extras(extras, self._privacy) for extras in (claim.only_a, claim.only_b)],
            "naming": self._naming(edge),
            "dimensions": [
                [
                    aspect.dimension,
                    aspect.state,
                    self._cited(claim.a, aspect.line_a),
                    self._cited(claim.b, aspect.line_b),
                ]
                for aspect in claim.aspects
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
        quote = quote or self._report_data.findings.analysis.sources[skill].quotes[line]
        whole = "".join(self._report_data.lines(skill)[line - 1 : line])
        # A quote that was cut from its line may hold half of a path, which no pattern would know.
        if len(whole) > len(quote) and self._privacy.clean(whole) != whole:
            quote = whole
        quote = quote.strip()
        before, after = ("" if fits(quote) else "…" for fits in (whole.strip().startswith, whole.strip().endswith))
        return line, f"{before}{self._privacy.line(quote, QUOTE_LENGTH)}{after}"


_MOST_ROWS = 60
_MOST_ITEMS = 8
_LONGEST_ITEM = 120
_STATES = ("open", "held", "decided", "quiet")


def proposal_rows(
    report_data: ReportData, naming: DisplayNames, comparisons: Comparisons, privacy: Privacy
) -> list[Json]:
    """Open ones first, in their rank. The room for comparisons goes to them in that order."""
    findings, number, rows = report_data.findings, naming.number, list[Json]()
    for proposal in sorted(findings.proposals, key=lambda proposal: _STATES.index(_state(proposal, findings))):
        status, state = findings.ledger.status(proposal), _state(proposal, findings)
        replacements = proposal.replacements[:_MOST_ROWS]
        edges = list(islice(findings.evidence(proposal), _MOST_ROWS))
        comparisons.add(
            [
                *filter(None, (findings.between(replacement.skill, replacement.by) for replacement in replacements)),
                *edges,
            ]
        )
        row = {name: naming.short(getattr(proposal, name)) for name in ("title", "reason", "advice")}
        rows.append(
            row
            | {
                "id": proposal.id,
                "rank": len(rows) + 1 if state == "open" else None,
                "state": state,
                "action": proposal.action,
                "kind": proposal.kind,
                "verification": findings.outcome(proposal),
                "decision": status.answer,
                "record": status.decision and status.decision.id,
                "reopened": naming.short(status.open_because),
                "skills": [number[skill] for skill in proposal.skills],
                "keeper": number.get(proposal.keeper or ""),
                "keeper_folder": proposal.keeper_pack and naming.label(proposal.keeper_pack),
                "text_from": number.get(proposal.text_from or ""),
                "saves": proposal.tokens_saved if proposal.action is not Action.DEFER else 0,
                "savings": _savings(proposal),
                "loses": _losses(proposal.replacements),
                "contested": _named(proposal.contested, privacy),
                "replacements": [_replacement(move, proposal, naming, privacy) for move in replacements],
                "replacements_left_out": len(proposal.replacements) - len(replacements),
                "pairs": [(number[edge.a], number[edge.b]) for edge in edges],
                "pairs_left_out": len(proposal.rests_on) - len(edges),
                "commands": list(next_commands(proposal, report_data)),
                "answers": list(answers(proposal, report_data, naming)),
            }
        )
    return rows


def _state(proposal: Proposal, findings: VerifiedAnalysis) -> str:
    status = findings.ledger.status(proposal)
    if status.open:
        return "open" if proposal.gain else "quiet"
    return "decided" if status.answer else "held"


def _savings(proposal: Proposal) -> str:
    """For each agent, where there are several."""
    by_agent = sorted(proposal.savings.items())
    if not proposal.tokens_saved or len(by_agent) < 2:
        return ""
    return ", ".join(f"{tokens:,} in {agent}" for agent, tokens in by_agent)


def _losses(replacements: Sequence[Replacement]) -> str:
    extras = [replacement.would_lose for replacement in replacements]
    counts = {
        "file": sum(len(extra.files) for extra in extras),
        "field": sum(len(extra.fields) for extra in extras),
        "trigger": sum(len(extra.triggers) for extra in extras),
        "line": sum(extra.lines for extra in extras),
    }
    lost = listed([counted(count, noun) for noun, count in counts.items() if count])
    return f"Would lose {lost}" if lost else "No loss found" if replacements else ""


def _named(items: Sequence[str], privacy: Privacy) -> str:
    shown = [privacy.line(item, _LONGEST_ITEM) for item in items[:_MOST_ITEMS]]
    return " · ".join(shown + [f"{len(items) - len(shown):,} more"] * (len(items) > len(shown)))


def _extras(extras: Extras, privacy: Privacy) -> Json:
    named = {
        "Text under": extras.sections,
        "Files, or versions": extras.files,
        "Fields": extras.fields,
        "Triggers": extras.triggers,
    }
    lines = {"Lines": f"{extras.lines:,}"} if extras.lines else {}
    return lines | {kind: _named(items, privacy) for kind, items in named.items() if items}


def _replacement(replacement: Replacement, proposal: Proposal, naming: DisplayNames, privacy: Privacy) -> Json:
    return {
        "skill": naming.number[replacement.skill],
        "by": naming.number[replacement.by],
        "relation": replacement.relation,
        "gives_text": replacement.skill == proposal.text_from,
        "only_it_has": {
            **_extras(replacement.would_lose, privacy),
            "Referred to by": _named([*map(naming.label, replacement.referred_to_by)], privacy),
        },
    }


def decision_rows(findings: VerifiedAnalysis, naming: DisplayNames, privacy: Privacy) -> list[Json]:
    """Newest first."""
    statuses = ((proposal.id, findings.ledger.status(proposal)) for proposal in findings.proposals)
    about = {status.decision.id: proposal for proposal, status in statuses if status.decision}
    return [
        {
            "id": decision.id,
            "about": about.get(decision.id, decision.record.proposal),
            "title": naming.short(decision.record.title or listed(list(decision.members))),
            "decision": decision.record.decision,
            "standing": decision.standing,
            "rationale": privacy.prose(decision.record.rationale),
            "date": str(decision.record.date),
            "owner": decision.record.owner,
            "terms": naming.short(" · ".join(_terms(decision))),
            "because": naming.short(" ".join(decision.changes)),
        }
        for decision in reversed(findings.ledger.decisions)
    ]


def _terms(decision: Decision) -> Iterator[str]:
    terms = {
        "keeps": decision.keeper or decision.keeper_pack,
        "until": decision.record.until,
        "superseded by": decision.superseded_by,
        "disagrees with": listed(decision.disagrees_with),
    }
    return (f"{words} {value}" for words, value in terms.items() if value)
