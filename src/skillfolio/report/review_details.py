"""What a key opens during a review: the diff of a pair, the whole packet, the keys."""

import difflib
import io
from itertools import islice

from rich.console import Console
from rich.text import Text

from skillfolio.contracts.document import Document
from skillfolio.contracts.inventory import file_changes
from skillfolio.contracts.verdicts import MEANING
from skillfolio.report.evidence_screen import print_packet
from skillfolio.report.opinions_screen import print_beside
from skillfolio.report.page import Lines, Page
from skillfolio.report.review_card import Card
from skillfolio.report.screen import Screen
from skillfolio.workbench.store import Store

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
    "a": "Accept, with the keeper that is ticked. No skill changes until you run `skillfolio migrate`.",
    "r": "Reject. It is not raised again while the skills relate as they do now.",
    "d": "Defer. It is raised again in {days} days.",
    "s, Space, →": "Skip. Nothing is recorded.",
    "b, ←": "Go back. Another answer there supersedes the first.",
    "k, 1 to 9": "Pick the skill or the pack that stays.",
    "n": "Write a note, which becomes the rationale. Then answer.",
    "v": "Show the diff of the pair.",
    "e": "Show all the evidence.",
    "Tab": "Show the next pair.",
    "q, Ctrl-C": "Quit. Each answer was saved when you gave it.",
}


def diff_lines(card: Card, store: Store, page: Page) -> Lines:
    """From the run's stored text, which is redacted."""
    left, right = (card.findings.skills[one] for one in card.sides)
    lines = page.wrap((f"- {left.id}", "bold red")) + page.wrap((f"+ {right.id}", "bold green"))
    changes = file_changes(left.files, right.files)
    for change in changes:
        words, style = _FILE_CHANGES[change.change]
        lines += page.wrap((words.format(change.path), style))
    if not changes:
        return lines + page.wrap("Every file is the same in both.")
    old, new = (store.get(one.document, Document).text.split("\n") for one in (left, right))
    lines.append(page.rule(left.entry))
    for line in islice(difflib.unified_diff(old[:_MOST_LINES], new[:_MOST_LINES], n=2, lineterm=""), 2, None):
        style, content = _DIFF_STYLES.get(line[0], "dim"), line[1:].expandtabs(4)
        margin = line[0] + " " * min(len(content) - len(content.lstrip(" ")), page.width // 2)
        wrapped = page.wrap((content.lstrip(" "), style), width=page.width - len(margin)) or [Text()]
        lines += [Text.assemble((margin, style), one) for one in wrapped]
    if max(len(old), len(new)) > _MOST_LINES:
        lines += page.wrap((f"Only the first {_MOST_LINES:,} lines were compared.", "yellow"))
    return lines


def packet_lines(card: Card, page: Page) -> Lines:
    screen, written = Screen(), io.StringIO()
    screen.console = Console(file=written, width=page.width, force_terminal=True, color_system="standard")
    print_packet(card.proposal, card.findings, screen)
    print_beside(card.opinions, screen)
    return list(Text.from_ansi(written.getvalue()).wrap(screen.console, page.width, overflow="fold"))


def help_lines(page: Page, deferral_days: int) -> Lines:
    rows = (page.labelled(keys, 13, meaning.format(days=deferral_days)) for keys, meaning in _KEYS.items())
    return [*(line for row in rows for line in row), Text(), *page.wrap((MEANING, "dim"))]
