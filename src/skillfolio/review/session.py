"""A review at the terminal: a card at a time, a key an answer."""

import datetime
from collections.abc import Callable
from contextlib import suppress
from functools import partial

from rich.text import Text

from skillfolio.audit.decided import can_spare, proposed_keeper
from skillfolio.contracts.decisions import PAST, Answer, Decision
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.decisions.view import tally
from skillfolio.output.screen import Part, text_of
from skillfolio.review.deciding import DecisionRecorder, OwnersAnswer
from skillfolio.review.terminal import Terminal
from skillfolio.review.view import (
    FixedWidthPage,
    Lines,
    ReviewCard,
    card_lines,
    cut_in_front,
    diff_lines,
    help_lines,
    loss_lines,
    packet_lines,
)

DEFERRAL_DAYS = 30

_KEY_LINES = (
    {"a": "accept", "r": "reject", "d": "defer", "*": "same for all", "s": "skip", "b": "back", "q": "quit"},
    {"k": "keeper", "x": "leave out", "l": "losses", "v": "diff", "e": "evidence", "n": "note", "?": "help"},
)
_DRAFT_KEY = {"w": "accept, and have the reviewer write the draft"}


def _key_line(keys: dict[str, str]) -> Text:
    return Text("  ").join(text_of((key, "bold cyan"), f" {meaning}") for key, meaning in keys.items())


def _default_rationale(card: ReviewCard, answer: Answer) -> str:
    """It claims no reason that the owner did not give."""
    said = f"{PAST[answer].capitalize()} in `skillfolio review`, with no note."
    if answer is not Answer.ACCEPT:
        return said
    picked = " The owner picked the keeper." * (card.keep != proposed_keeper(card.proposal))
    return f"{said}{picked} The audit's reason: {card.proposal.reason}"


class Session:
    def __init__(self, recorder: DecisionRecorder, cards: list[ReviewCard], *, has_reviewer: bool = False) -> None:
        self._recorder, self._cards, self._has_reviewer = recorder, cards, has_reviewer
        # The places of the cards that were answered with `w`.
        self._to_draft: set[int] = set()
        # By the place of its card, the newest decision of this session and the ruling that made it.
        self._given: dict[int, tuple[Decision, OwnersAnswer]] = {}
        # The places of the cards that were answered with `*`, and the kind and answer that it repeats.
        self._passed: set[int] = set()
        self._last: tuple[str, Answer] | None = None
        self._at = 0
        self._message: Part = ""

    @property
    def decisions(self) -> list[Decision]:
        return [decision for decision, _ in self._given.values()]

    @property
    def to_draft(self) -> list[Decision]:
        return [self._given[at][0] for at in sorted(self._to_draft)]

    @property
    def _card(self) -> ReviewCard:
        return self._cards[self._at]

    def run(self, terminal: Terminal) -> None:
        self._terminal = terminal
        actions: dict[str, Callable[[], None]] = {
            **{answer[0]: partial(self._answer, answer) for answer in Answer},
            **dict.fromkeys(("s", " ", "right"), partial(self._move, 1)),
            **dict.fromkeys(("b", "left", "backspace"), partial(self._move, -1)),
            **{str(number): partial(self._pick, number - 1) for number in range(1, 10)},
            "w": self._accept_for_draft,
            "k": self._pick,
            "x": self._spare,
            "*": self._repeat,
            "l": lambda: self._scroll(partial(loss_lines, self._card)),
            "tab": self._next_pair,
            "n": self._write_note,
            "v": lambda: self._scroll(partial(diff_lines, self._card, self._recorder.workbench.store)),
            "e": lambda: self._scroll(partial(packet_lines, self._card)),
            **dict.fromkeys("?h", lambda: self._scroll(partial(help_lines, deferral_days=DEFERRAL_DAYS))),
        }
        self._move(0)
        while self._at < len(self._cards):
            self._draw_card(self._message, *map(_key_line, (*_KEY_LINES, *[_DRAFT_KEY] * self._has_reviewer)))
            if (name := terminal.key().name.lower()) == "q":
                return
            if name in actions:
                self._message = ""
                try:
                    actions[name]()
                except SkillfolioError as error:
                    self._message = (f"Not done: {error}", "red")
            elif len(name) == 1 and name.isprintable():
                self._message = (f"Nothing was done: {name} is none of the keys below.", "yellow")

    def _draw(self, body: Callable[[FixedWidthPage, int], Lines], *footer: Text) -> None:
        """`body` fills a page of the height that it is given."""
        width, height = self._terminal.size
        proposal = self._card.proposal
        place = f"{self._at + 1} of {len(self._cards):,}"
        header = text_of((place, "bold"), (f" {proposal.id}", "dim"), (f" [{proposal.action}] ", "cyan"))
        room = max(1, height - 1 - len(footer))
        lines = body(FixedWidthPage(width), room)[:room]
        header += text_of((tally(self.decisions), "dim"))
        self._terminal.draw([header, *lines, *(Text() for _ in range(room - len(lines))), *footer])

    def _draw_card(self, message: Part, *keys: Text) -> None:
        page = FixedWidthPage(self._terminal.size.columns)
        self._draw(partial(card_lines, self._card), *(page.wrap(message, most=3) or [page.rule()]), *keys)

    def _move(self, step: int) -> None:
        self._at = max(0, self._at + step)
        while step > 0 and self._at in self._passed:
            self._at += 1
        if self._at < len(self._cards):
            try:
                self._recorder.check(self._card.proposal)
            except SkillfolioError as error:
                self._message = (f"This one can only be skipped: {error}", "red")

    def _accept_for_draft(self) -> None:
        if not self._has_reviewer:
            self._message = ("Nothing was done: w needs `review --reviewer AGENT`.", "yellow")
        elif self._card.proposal.is_about_packs or self._card.proposal.kind == "mirror-drift":
            self._message = ("Nothing was done: packs and mirrors need no draft.", "yellow")
        else:
            self._answer(Answer.ACCEPT, for_draft=True)

    def _answer(self, answer: Answer, *, for_draft: bool = False) -> None:
        if answer is Answer.ACCEPT and self._card.choices and not self._card.keep:
            self._message = ("Which one stays? Press its number, then a.", "yellow")
            return
        self._record(self._at, answer, for_draft=for_draft)
        self._last = self._card.proposal.kind, answer
        self._message = (f"Saved: number {self._at + 1} {PAST[answer]}.", "green")
        self._move(1)

    def _record(self, at: int, answer: Answer, *, for_draft: bool = False) -> None:
        card = self._cards[at]
        until = datetime.date.today() + datetime.timedelta(DEFERRAL_DAYS) if answer is Answer.DEFER else None
        saw_losses = answer is Answer.ACCEPT and bool(card.choices) and not for_draft
        rationale = card.note or _default_rationale(card, answer)
        ruling = OwnersAnswer(answer, rationale, card.keep, until, card.spared, saw_losses)
        if at not in self._given or self._given[at][1] != ruling:
            self._given[at] = self._recorder.decide(card.proposal, ruling), ruling
        self._to_draft = self._to_draft | {at} if for_draft else self._to_draft - {at}

    def _repeat(self) -> None:
        """Give the last answer to the later proposals of its kind. No loss is accepted unseen."""
        if self._last is None:
            self._message = "Answer one proposal first."
            return
        kind, answer = self._last
        alike = [at for at in range(self._at, len(self._cards)) if self._cards[at].proposal.kind == kind]
        for at in (at for at in alike if at not in self._given):
            card = self._cards[at]
            with suppress(SkillfolioError):
                if answer is not Answer.ACCEPT or not card.choices or (card.keep and not card.losses(card.keep)):
                    self._record(at, answer)
                    self._passed.add(at)
        left = sum(at not in self._given for at in alike)
        self._message = (
            f"Saved: {len(alike) - left} more {PAST[answer]}.{f' {left} need a look.' * bool(left)}",
            "green",
        )
        self._move(int(self._at in self._passed))

    def _spare(self) -> None:
        """Leave the ticked skill out of the merge, or take it back in."""
        card = self._card
        if not (can_spare(card.proposal) and card.keep):
            self._message = "To leave a skill out of a merge of three or more, press its number and then x."
            return
        card.spared = tuple(sorted({*card.spared} ^ {card.keep}))
        card.keep = None if proposed_keeper(card.proposal) in card.spared else proposed_keeper(card.proposal)

    def _pick(self, number: int | None = None) -> None:
        card = self._card
        if not card.choices:
            self._message = "Every skill stays here, so there is no keeper to pick."
            return
        if number is None:
            number = (card.choices.index(card.keep) + 1) % len(card.choices) if card.keep else 0
        if number < len(card.choices):
            card.keep = card.choices[number]
            self._message = "Press a to accept with this keeper."
        else:
            self._message = (f"Nothing was done: the keepers are 1 to {len(card.choices)}.", "yellow")

    def _next_pair(self) -> None:
        self._card.pair = (self._card.pair + 1) % len(self._card.pairs)

    def _write_note(self) -> None:
        typed, keys = self._card.note, _key_line({"Enter": "keep the note", "Esc": "drop it"})
        while True:
            self._draw_card("", text_of("Note: ", cut_in_front(typed, self._terminal.size.columns - 8), "▌"), keys)
            key = self._terminal.key()
            if key.name == "escape":
                return
            if key.name == "enter":
                break
            typed = {"backspace": typed[:-1], "clear": ""}.get(key.name, typed + key.text)
        self._card.note = typed.strip()
        if self._at in self._given:
            self._answer(self._given[self._at][1].answer, for_draft=self._at in self._to_draft)
        elif self._card.note:
            self._message = "The note is saved with your answer: a, r or d."

    def _scroll(self, content: Callable[[FixedWidthPage], Lines]) -> None:
        """Any key that does not scroll closes it, and decides nothing."""
        top, width, lines = 0, 0, Lines()
        while True:
            if width != self._terminal.size.columns:
                lines = content(FixedWidthPage(width := self._terminal.size.columns))
            room = max(1, self._terminal.size.lines - 2)
            top = max(0, min(top, len(lines) - room))
            seen = f"  {min(top + room, len(lines)):,} of {len(lines):,} lines"
            keys = _key_line({"↑ ↓": "scroll", "Space": "page", "q": "close"}) + Text(seen, "dim")
            self._draw(partial(_from_line, lines, top), keys)
            steps = {"down": 1, "j": 1, "up": -1, "k": -1, " ": room, "page-down": room, "page-up": -room, "b": -room}
            key = self._terminal.key()
            if key.name and key.name not in steps:
                return
            top += steps.get(key.name, 0)


def _from_line(lines: Lines, top: int, _: FixedWidthPage, height: int) -> Lines:
    return lines[top : top + height]
