"""One proposal on one screen: what it is, what would stay and go, and one pair's evidence side by side."""

from dataclasses import dataclass, field
from functools import cached_property

from skillfolio.contracts.analysis import Edge, Extras, Proposal
from skillfolio.contracts.relations import Action, Relation
from skillfolio.decisions.members import pack_of
from skillfolio.orchestrator.findings import Findings
from skillfolio.orchestrator.keepers import keeper_choices, moves, proposed_keeper
from skillfolio.report.audit_screen import describe_saving
from skillfolio.report.decisions import describe_status
from skillfolio.report.evidence_screen import STATE_STYLES
from skillfolio.report.page import Lines, Page, cut_in_front
from skillfolio.report.screen import Part
from skillfolio.report.usage import describe_uses
from skillfolio.text.display import counted, listed

_LABEL = 7
_ROW_LABEL = 19
_MOST_CHOICES = 3
_LEAST_ROWS = 4
_MOST_LINES_A_ROW = 4


@dataclass
class Card:
    """A proposal, with what the owner has chosen on it so far."""

    proposal: Proposal
    findings: Findings
    note: str = ""
    # Which of its pairs is shown.
    pair: int = 0
    keep: str | None = field(init=False)

    def __post_init__(self) -> None:
        self.keep = proposed_keeper(self.proposal)

    @cached_property
    def choices(self) -> list[str]:
        has_keeper = self.proposal.action is Action.MERGE_EVALUATE or self.proposal.kind == "mirror-drift"
        return keeper_choices(self.proposal) if has_keeper else []

    @cached_property
    def pairs(self) -> list[Edge]:
        """Identical ones last, since there is least to see in them."""
        found = self.findings.evidence(self.proposal)
        return sorted(found, key=lambda edge: (edge.claim.relation is Relation.IDENTICAL, -edge.claim.strength))

    @property
    def sides(self) -> tuple[str, str]:
        """The skills of the pair that is shown, with the one that stays on the left."""
        a, b, _ = self.pairs[self.pair]
        return (b, a) if self.keep in (b, pack_of(b)) else (a, b)


def card_lines(card: Card, page: Page, height: int) -> Lines:
    """The prose gives way before the evidence does."""
    for most in (6, 3, 2, 1):
        lines = _summary(card, page, most)
        if height - len(lines) > _LEAST_ROWS + (6 if most > 3 else 1):
            break
    return lines + (_evidence(card, page, height - len(lines)) if card.pairs else [])


def _summary(card: Card, page: Page, most: int) -> Lines:
    proposal = card.proposal
    lines = page.wrap((proposal.title, "bold"), most=min(most, 2))
    lines += page.wrap((describe_status(card.findings.ledger.status(proposal)), "yellow"), most=min(most, 2))
    facts: dict[str, list[Part]] = {"Why": [proposal.reason], "Advice": [proposal.advice]}
    for label, parts in facts.items():
        lines += page.labelled(label, _LABEL, *parts, most=most)
    lines += _choices(card, page)
    saving = describe_saving(proposal).strip().removeprefix("Saves ")
    if card.keep != proposed_keeper(proposal) and saving:
        saving = f"as proposed, {saving}"
    facts = {
        "Lost": [_losses(card)],
        "Saves": [(saving, "green") if saving else ("no context.", "dim")],
        "Note": [(card.note, "italic")],
    }
    for label, parts in facts.items():
        lines += page.labelled(label, _LABEL, *parts, most=most)
    return lines


def _choices(card: Card, page: Page) -> Lines:
    if not card.choices:
        skills = card.proposal.skills
        names = listed([card.findings.skills[one].name for one in skills], 12)
        return page.labelled("Skills", _LABEL, names, most=2) if len(skills) > 2 else []
    at = card.choices.index(card.keep) if card.keep else 0
    first = max(0, at + 1 - _MOST_CHOICES)
    lines = []
    for number, choice in enumerate(card.choices[first : first + _MOST_CHOICES], first + 1):
        remarks = ["proposed"] * (choice == proposed_keeper(card.proposal))
        if card.findings.usage and choice in card.findings.skills:
            remarks.append(describe_uses(card.findings.usage.total(choice)))
        if number == first + _MOST_CHOICES and len(card.choices) > _MOST_CHOICES:
            remarks.append(f"of {len(card.choices):,}; k for the next")
        remark = f" ({'; '.join(remarks)})" if remarks else ""
        name = cut_in_front(choice.removesuffix(":"), page.width - _LABEL - len(remark) - 8)
        chosen = (f"[x] {number} {name}", "bold green") if choice == card.keep else f"[ ] {number} {name}"
        lines += page.labelled("Keep" * (not lines), _LABEL, chosen, (remark, "dim"), most=1)
    return lines


def _losses(card: Card) -> Part:
    going = moves(card.proposal, card.keep)
    if not going:
        return ("nothing: every skill stays.", "dim")
    edges = {skill: card.findings.between(skill, by) for skill, by in going.items()}
    lost = [(edge.claim.only_a if edge.a == skill else edge.claim.only_b) for skill, edge in edges.items() if edge]
    extras = [one or Extras() for one in lost]
    parts = [counted(lines, "line")] if (lines := sum(one.lines for one in extras)) else []
    for noun in ("file", "trigger", "section"):
        if items := [f"“{item}”" for one in extras for item in getattr(one, f"{noun}s")]:
            examples = f" ({listed(items, 3)})" if len(going) <= _MOST_CHOICES else ""
            parts.append(counted(len(items), noun) + examples)
    if unknown := len(going) - len(lost):
        parts.append(f"not known for {counted(unknown, 'skill')}")
    users = {user for one in card.proposal.replacements if one.skill in going for user in one.referred_to_by}
    referred = f" Referred to by {counted(len(users), 'skill')}." if users else ""
    whose = f"with {counted(len(going), 'skill')}: " if len(going) > 1 else ""
    unchosen = "" if card.keep else f"if {_numbered(card, next(iter(going.values())))} stays, "
    return f"{unchosen}{whose * bool(parts)}{', '.join(parts) or 'nothing'}.{referred}"


def _numbered(card: Card, skill: str) -> str:
    choice = pack_of(skill) if card.proposal.kind == "pack" else skill
    return f"number {card.choices.index(choice) + 1}"


def _evidence(card: Card, page: Page, height: int) -> Lines:
    edge, sources = card.pairs[card.pair], card.findings.analysis.sources
    claim, order = edge.claim, 1 if card.sides[0] == edge.a else -1
    column = (page.width - _ROW_LABEL - 2) // 2
    which = f"pair {card.pair + 1} of {len(card.pairs):,} (Tab: next), " if len(card.pairs) > 1 else ""
    lines = [page.rule(f"{which}{claim.relation}")]
    lines += page.columns([], _ROW_LABEL, *((cut_in_front(one, column), "bold") for one in card.sides), most=1)
    aspects = [aspect for aspect in claim.aspects if aspect.line_a or aspect.line_b]
    room = height - len(lines)
    # Where not all fit, those that both skills speak of tell most.
    telling = sorted(aspects, key=lambda aspect: not (aspect.line_a and aspect.line_b))[: max(0, room)]
    spare = room - len(telling)
    for aspect in (one for one in aspects if one in telling):
        cited = zip(claim.pair, (aspect.line_a, aspect.line_b), strict=True)
        quotes = [f"{line}: {sources[skill].quotes[line]}" if line else "-" for skill, line in cited][::order]
        label: list[Part] = [f"{aspect.dimension} ", (aspect.state, STATE_STYLES.get(aspect.state, "dim"))]
        share = max(spare // len(telling), _MOST_LINES_A_ROW - 1 if aspect is aspects[0] else 1)
        row = page.columns(label, _ROW_LABEL, *quotes, most=1 + min(spare, share))
        spare -= len(row) - 1
        lines += row
    return lines
