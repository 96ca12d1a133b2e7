"""One proposal on one screen, and the details that a key opens: the diff, the whole packet, the keys."""

import difflib
import io
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice, zip_longest

from rapidfuzz.distance import Prefix
from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from skillfolio.audit.decided import keeper_choices, moves, proposed_keeper
from skillfolio.audit.evidence_view import STATE_STYLES, describe_job, print_packet
from skillfolio.audit.view import describe_saving
from skillfolio.contracts.analysis import QUOTE_LENGTH, Aspect, Claim, Edge, Proposal
from skillfolio.contracts.decisions import Standing
from skillfolio.contracts.document import Document
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import file_changes
from skillfolio.contracts.opinions import Opinion
from skillfolio.contracts.relations import Dimension, Relation
from skillfolio.contracts.skill_ids import pack_of
from skillfolio.contracts.verdicts import MEANING
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.decisions.view import describe_status
from skillfolio.migration.plan import Loss
from skillfolio.migration.view import count_losses
from skillfolio.output.screen import Part, Screen, text_of
from skillfolio.providers.usage.view import describe_uses
from skillfolio.reviewer.view import in_a_line, print_beside
from skillfolio.text.display import listed, printable
from skillfolio.workbench.store import Store

Lines = list[Text]


def cut_in_front(name: str, width: int) -> str:
    """Ids differ at their end."""
    name = printable(name)
    if cell_len(name) <= width:
        return name
    name = name[-max(width, 1) :]
    while name and cell_len(name) >= width:
        name = name[1:]
    return f"…{name}"


def _padded(text: Text, width: int) -> Text:
    text.truncate(width, overflow="crop", pad=True)
    return text


class FixedWidthPage:
    def __init__(self, width: int) -> None:
        self.width = width
        self._console = Console(width=width)

    def wrap(self, *parts: Part, most: int | None = None, width: int | None = None) -> Lines:
        """No text gives no line. What is cut off leaves an ellipsis."""
        text, width = text_of(*parts), max(4, width or self.width)
        lines = list(text.wrap(self._console, width, overflow="fold")) if text else []
        for line in lines:
            line.rstrip()
        if most and len(lines) > most:
            last = Text(" ").join(lines[most - 1 : most + 1]) + Text(" …")
            last.truncate(width, overflow="ellipsis")
            lines[most - 1 :] = [last]
        return lines

    def labelled(self, label: str, indent: int, *parts: Part, most: int | None = None) -> Lines:
        lines = self.wrap(*parts, most=most, width=self.width - indent)
        return [_padded(text_of((label * (at == 0), "cyan")), indent) + line for at, line in enumerate(lines)]

    def columns(self, label: Sequence[Part], indent: int, *cells: Part, most: int | None = None) -> Lines:
        """Two cells side by side. Each part of the label takes a line."""
        width = max(4, (self.width - indent - 2) // 2)
        rows = zip_longest(map(text_of, label), *(self.wrap(cell, most=most, width=width) for cell in cells))
        return [
            _padded(head or Text(), indent) + Text("  ").join(_padded(cell or Text(), width) for cell in row)
            for head, *row in rows
        ]

    def rule(self, title: str = "") -> Text:
        words = printable(f"── {title} " if title else "")
        return text_of((words + "─" * (self.width - cell_len(words)), "dim"))


_LABEL = 7
_ROW_LABEL = 10
_MOST_CHOICES = 3
_TELLING = ("different", "similar", "one-sided", "same")
_LONG_START, _CONTEXT = 30, 10
# For each length that a piece of prose may have: the lines that this must leave for the evidence.
_ROOM_FOR_EVIDENCE = {6: 12, 3: 8, 2: 6, 1: 0}


@dataclass
class ReviewCard:
    """A proposal, with what the owner has chosen on it so far."""

    proposal: Proposal
    findings: VerifiedAnalysis
    # What the proposal loses with a keeper and some spared skills.
    losses_with: Callable[[Proposal, str | None, tuple[str, ...]], list[Loss]]
    note: str = ""
    # Which of its pairs is shown.
    pair: int = 0
    opinions: Sequence[Opinion] = ()
    keep: str | None = field(init=False)
    spared: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        proposal = self.proposal
        # Of identical copies, any one will do.
        are_identical = not proposal.is_about_packs and {move.relation for move in proposal.replacements} == {
            Relation.IDENTICAL
        }
        self.keep = proposed_keeper(proposal) or (proposal.replacements[0].by if are_identical else None)

    def losses(self, keep: str | None) -> list[Loss]:
        return self.losses_with(self.proposal, keep, tuple(skill for skill in self.spared if skill != keep))

    @property
    def is_question(self) -> bool:
        return self.proposal.kind == "possible-overlap"

    @cached_property
    def choices(self) -> list[str]:
        has_keeper = self.proposal.is_merge or self.proposal.kind == "mirror-drift"
        return keeper_choices(self.proposal) if has_keeper else []

    @cached_property
    def pairs(self) -> list[Edge]:
        """Identical ones last, since there is least to see in them."""
        found = self.findings.evidence(self.proposal)
        return sorted(
            found,
            key=lambda edge: (edge.claim.relation is Relation.IDENTICAL, -(edge.claim.same_job or edge.claim.strength)),
        )

    @property
    def sides(self) -> tuple[str, str]:
        """The skills of the pair that is shown, with the one that stays on the left."""
        a, b, _ = self.pairs[self.pair]
        return (b, a) if self.keep in (b, pack_of(b)) else (a, b)


def _relation_in_brief(claim: Claim, *, is_question: bool) -> str:
    if claim.review:
        return f"{claim.relation}, says {claim.review.reviewer}"
    return f"same job: {claim.same_job:.0%} likely" if is_question else claim.relation


def card_lines(card: ReviewCard, page: FixedWidthPage, height: int) -> Lines:
    """The prose gives way before the evidence does."""
    for most, room in _ROOM_FOR_EVIDENCE.items():
        lines = _summary(card, page, most)
        if height - len(lines) >= room:
            break
    return lines + (_evidence(card, page, height - len(lines)) if card.pairs else [])


def _summary(card: ReviewCard, page: FixedWidthPage, most: int) -> Lines:
    proposal = card.proposal
    lines = page.wrap((proposal.title, "bold"), most=min(most, 2))
    lines += page.wrap((describe_status(card.findings.ledger.status(proposal)), "yellow"), most=min(most, 2))
    lines += page.labelled("Why", _LABEL, proposal.reason, most=most)
    lines += page.labelled("Advice", _LABEL, proposal.advice, most=most)
    lines += _choices(card, page)
    saving = describe_saving(proposal).strip().removeprefix("Saves ")
    if card.keep != proposed_keeper(proposal) and saving:
        saving = f"as proposed, {saving}"
    facts: dict[str, Part] = {
        "Mind": (_clash(card), "yellow"),
        "Lost": _losses(card),
        "Saves": (saving, "green") if saving else ("no context.", "dim"),
        "Asked": in_a_line(card.opinions),
        "Note": (card.note, "italic"),
    }
    for label, part in facts.items():
        lines += page.labelled(label, _LABEL, part, most=most)
    return lines


def _clash(card: ReviewCard) -> str:
    """A proposal takes it that those before it were accepted with the keepers that they proposed."""
    staying = set(moves(card.proposal, card.keep, card.spared).values()) if card.keep else set()
    for decision in card.findings.ledger.decisions:
        holds = decision.standing in {Standing.CURRENT, Standing.CARRIED} and decision.skills != card.proposal.skills
        if holds and decision.record.is_merge and (going := sorted(staying & decision.replacements.keys())):
            return f"{decision.id} would retire {going[0] if len(going) == 1 else f'{len(going)} skills'}, kept here."
    return ""


def _choices(card: ReviewCard, page: FixedWidthPage) -> Lines:
    if not card.choices:
        skills = card.proposal.skills
        names = listed([card.findings.names[skill] for skill in skills], 12)
        return page.labelled("Skills", _LABEL, names, most=2) if len(skills) > 2 else []
    at = card.choices.index(card.keep) if card.keep else 0
    # A question cannot be answered without seeing every skill, and what each is for.
    most = len(card.choices) if card.is_question else _MOST_CHOICES
    first = max(0, at + 1 - most)
    lines: Lines = []
    for number, choice in enumerate(card.choices[first : first + most], first + 1):
        remarks = ["proposed"] * (choice == proposed_keeper(card.proposal))
        remarks += ["left out"] * (choice in card.spared)
        if card.findings.usage and choice in card.findings.skills:
            remarks.append(describe_uses(card.findings.usage.total(choice)))
        if number == first + most and len(card.choices) > most:
            remarks.append(f"of {len(card.choices):,}; k for the next")
        remark = f" ({'; '.join(remarks)})" if remarks else ""
        name = cut_in_front(choice.removesuffix(":"), page.width - _LABEL - len(remark) - 8)
        chosen = (f"[x] {number} {name}", "bold green") if choice == card.keep else f"[ ] {number} {name}"
        job = f" {describe_job(card.findings.skills[choice])}" if card.is_question else ""
        lines += page.labelled("Keep" * (not lines), _LABEL, chosen, (remark + job, "dim"), most=1)
    return lines


def _losses(card: ReviewCard) -> Part:
    """Say what is lost with the ticked keeper, and with the other of two."""
    if not card.choices:
        return ("nothing: every skill stays.", "dim")
    shown = sorted(card.choices, key=lambda choice: choice != card.keep) if len(card.choices) == 2 else [card.keep]
    if shown == [None]:
        return ("depends on the keeper. Press its number.", "dim")
    return " ".join(f"If {card.choices.index(keep) + 1} stays: {_summarize(card, keep)}" for keep in shown if keep)


def _summarize(card: ReviewCard, keep: str) -> str:
    try:
        losses = card.losses(keep)
    except SkillfolioError as error:
        return f"no plan can do that. {error.cause}"
    examples = f" ({listed([f'“{loss.what}”' for loss in losses], 3)})" if keep == card.keep and losses else ""
    blocks = " A reference blocks the plan." * any(loss.kind == "reference" for loss in losses)
    return f"{count_losses(losses) or 'nothing'}{examples}.{blocks}"


def loss_lines(card: ReviewCard, page: FixedWidthPage) -> Lines:
    """List every loss that accepting would accept, and those with each other keeper."""
    lines: Lines = []
    for keep in sorted(card.choices, key=lambda choice: choice != card.keep)[:_MOST_CHOICES]:
        lines += page.wrap((f"If {keep.removesuffix(':')} stays: {_summarize(card, keep)}", "bold"))
        with suppress(SkillfolioError):
            for loss in card.losses(keep):
                lines += page.labelled("", 2, (f"{loss.skill} {loss.kind} ", "cyan"), f"{loss.what}: {loss.detail}")
    return lines or page.wrap("Nothing is lost: every skill stays.")


def _evidence(card: ReviewCard, page: FixedWidthPage, height: int) -> Lines:
    edge = card.pairs[card.pair]
    column = (page.width - _ROW_LABEL - 2) // 2
    which = f"pair {card.pair + 1} of {len(card.pairs):,} (Tab: next), " if len(card.pairs) > 1 else ""
    lines = [page.rule(which + _relation_in_brief(edge.claim, is_question=card.is_question))]
    lines += page.columns([], _ROW_LABEL, *((cut_in_front(side, column), "bold") for side in card.sides), most=1)
    # Where not all fit, what draws a request and what differs tell most.
    aspects = [aspect for aspect in edge.claim.aspects if aspect.state in _TELLING]
    aspects.sort(key=lambda aspect: (aspect.dimension is not Dimension.TRIGGERS, _TELLING.index(aspect.state)))
    share = max(2, (height - len(lines)) // max(1, len(aspects)))
    while aspects and (room := height - len(lines) - (len(aspects) > 1)) >= 2:
        aspect = aspects.pop(0)
        label: list[Part] = [aspect.dimension, (aspect.state, STATE_STYLES.get(aspect.state, "dim"))]
        most = min(room, share + (aspect.dimension is Dimension.TRIGGERS))
        lines += page.columns(label, _ROW_LABEL, *_quotes(aspect, card), most=most)
    rest = {state: [aspect.dimension for aspect in aspects if aspect.state == state] for state in _TELLING}
    said = "; ".join(f"{state}: {', '.join(dimensions)}" for state, dimensions in rest.items() if dimensions)
    return lines + page.wrap((said, "dim"), most=1)


def _as_shown(quote: str) -> str:
    return quote.removeprefix("description:").strip() + "…" * (len(quote) >= QUOTE_LENGTH)


def _quotes(aspect: Aspect, card: ReviewCard) -> list[str]:
    """Two lines that begin alike are shown from where they part."""
    edge, sources = card.pairs[card.pair], card.findings.analysis.sources
    numbers = (aspect.line_a, aspect.line_b)
    cited = zip(edge.claim.pair, numbers, strict=True)
    quotes = [_as_shown(sources[skill].quotes[line]) if line else "" for skill, line in cited]
    alike = quotes[0][: Prefix.similarity(quotes[0], quotes[1])]
    if len(alike) > _LONG_START and alike not in quotes and (start := alike.rfind(" ", 0, -_CONTEXT)) > 0:
        quotes = [f"…{quote[start + 1 :]}" for quote in quotes]
    shown = [f"{line}: {quote}" if line else "-" for line, quote in zip(numbers, quotes, strict=True)]
    return shown if card.sides[0] == edge.a else shown[::-1]


# The comparison takes quadratic time at worst.
_MOST_LINES = 4000
_DIFF_STYLES = {"-": "red", "+": "green", "@": "cyan"}
_FILE_CHANGES = {
    "removed": ("- only this has {}", "red"),
    "added": ("+ only this has {}", "green"),
    "content": ("{} differs", ""),
    "line-endings": ("{} differs in line endings only", ""),
    "run-bit": ("{} differs in its run bit", ""),
}
_KEYS = {
    "a": "Accept, with the ticked keeper and the losses shown. No skill changes until you agree at the end.",
    "w": "With --reviewer: accept, and have it write the draft. You see the diff at the end.",
    "r": "Reject. It is not raised again while the skills relate as they do now.",
    "d": "Defer. It is raised again in {days} days.",
    "*": "Give your last answer to all later proposals of its kind. It accepts only those that lose nothing.",
    "s, Space, →": "Skip. Nothing is recorded.",
    "b, ←": "Go back. Another answer there supersedes the first.",
    "k, 1 to 9": "Pick the skill or the pack that stays.",
    "x": "Leave the ticked skill out of a merge, so that it stays too. Then pick the keeper.",
    "n": "Write a note, which becomes the rationale. Then answer.",
    "l": "List every loss.",
    "v": "Show the diff of the pair.",
    "e": "Show all the evidence.",
    "Tab": "Show the next pair.",
    "q, Ctrl-C": "Quit. Each answer was saved when you gave it.",
}


def diff_lines(card: ReviewCard, store: Store, page: FixedWidthPage) -> Lines:
    """From the run's stored text, which is redacted."""
    left, right = (card.findings.skills[side] for side in card.sides)
    lines = page.wrap((f"- {left.id}", "bold red")) + page.wrap((f"+ {right.id}", "bold green"))
    changes = file_changes(left.files, right.files)
    for change in changes:
        words, style = _FILE_CHANGES[change.change]
        lines += page.wrap((words.format(change.path), style))
    if not changes:
        return lines + page.wrap("Every file is the same in both.")
    old, new = (store.get(skill.document, Document).text.split("\n") for skill in (left, right))
    lines.append(page.rule(left.entry))
    for line in islice(difflib.unified_diff(old[:_MOST_LINES], new[:_MOST_LINES], n=2, lineterm=""), 2, None):
        style, content = _DIFF_STYLES.get(line[0], "dim"), line[1:].expandtabs(4)
        margin = line[0] + " " * min(len(content) - len(content.lstrip(" ")), page.width // 2)
        wrapped = page.wrap((content.lstrip(" "), style), width=page.width - len(margin)) or [Text()]
        lines += [Text.assemble((margin, style), text) for text in wrapped]
    if max(len(old), len(new)) > _MOST_LINES:
        lines += page.wrap((f"Only the first {_MOST_LINES:,} lines were compared.", "yellow"))
    return lines


def packet_lines(card: ReviewCard, page: FixedWidthPage) -> Lines:
    screen, written = Screen(), io.StringIO()
    screen.console = Console(file=written, width=page.width, force_terminal=True, color_system="standard")
    print_packet(card.proposal, card.findings, screen)
    print_beside(card.opinions, screen)
    return list(Text.from_ansi(written.getvalue()).wrap(screen.console, page.width, overflow="fold"))


def help_lines(page: FixedWidthPage, deferral_days: int) -> Lines:
    rows = (page.labelled(keys, 13, meaning.format(days=deferral_days)) for keys, meaning in _KEYS.items())
    return [*(line for row in rows for line in row), Text(), *page.wrap((MEANING, "dim"))]
