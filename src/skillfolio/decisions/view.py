"""Decisions on the screen."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.decisions import PAST, Answer, Decision, Standing
from skillfolio.contracts.relations import Action
from skillfolio.decisions.ledger import Ledger, ProposalStatus, place_of_problem
from skillfolio.output.screen import Screen
from skillfolio.text.display import counted, listed, shorten

_MOST_CHANGES = 3
# Of skills that stay apart, a draft sharpens the descriptions and a sync ends the drift. No plan renames a skill.
_MENDED_BY_A_PLAN = frozenset({"collision", "mirror-drift"})
# What needs the owner comes first.
_STYLES = {
    Standing.REOPENED: "yellow",
    Standing.CURRENT: "green",
    Standing.CARRIED: "cyan",
    Standing.UNCHECKED: "dim",
    Standing.CLOSED: "dim",
    Standing.SUPERSEDED: "dim",
}


def what_was_decided(decision: Decision) -> str:
    """As in "accepted, keeping team:pdf"."""
    record = decision.record
    if decision.kept:
        return f"accepted, keeping {listed([decision.kept, *record.spared], 4)}"
    until = f" until {record.until}" if record.until and record.decision is Answer.DEFER else ""
    return PAST[record.decision] + until


def _by_whom(decision: Decision) -> str:
    record = decision.record
    return f"{what_was_decided(decision)} ({', '.join(filter(None, [record.owner, str(record.date)]))})"


def describe_status(status: ProposalStatus) -> str:
    decision = status.decision
    if status.broken:
        return f"Its decision record is broken: {place_of_problem(status.broken)}."
    if decision is None:
        return ""
    if status.answer is None:
        return f"{'Partly new' if status.new else f'Open again after {decision.id}'}: {status.open_because}"
    return f"{decision.id}, {decision.standing}: {_by_whom(decision)}. {decision.record.rationale}"


def next_step(decision: Decision) -> str | None:
    """The words of the command that carries it out, if one can."""
    record = decision.record
    keeps_all = record.action in {Action.KEEP_SEPARATE, Action.DEFER} and not record.is_merge
    has_a_plan = not keeps_all or record.kind in _MENDED_BY_A_PLAN
    return (
        f"migrate plan {decision.id}"
        if record.decision is Answer.ACCEPT and has_a_plan and not record.answers_alert
        else None
    )


def pending_decisions(decisions: Iterable[Decision]) -> list[Decision]:
    """Return the acceptances that a plan could still carry out."""
    standings = {Standing.CURRENT, Standing.CARRIED}
    accepted = (decision for decision in decisions if decision.record.decision is Answer.ACCEPT)
    return [decision for decision in accepted if decision.standing in standings and next_step(decision)]


def lacks_keeper(decision: Decision) -> bool:
    record = decision.record
    return record.decision is Answer.ACCEPT and record.is_merge and not decision.replacements


def print_recorded(
    decision: Decision, raised: Sequence[Proposal], screen: Screen, command: Callable[[str], str]
) -> None:
    record = decision.record
    screen.paragraph((decision.id, "bold"), f" {what_was_decided(decision)}: {record.title}")
    screen.line((decision.path, "dim"))
    if record.supersedes:
        screen.paragraph(f"It supersedes {listed(record.supersedes)}.")
    if decision.standing is Standing.REOPENED:
        screen.paragraph((f"{record.until} is not in the future, so the proposal is open again at once.", "yellow"))
    if lacks_keeper(decision):
        screen.paragraph(("No keeper was proposed. To retire a copy, decide again with --keep.", "yellow"))
    if words := next_step(decision):
        screen.line(f"Next: {command(words)}")
    if raised:
        screen.line((f"What you keep raises {counted(len(raised), 'more proposal')}:", "yellow"))
    for proposal in raised:
        screen.paragraph((proposal.id, "dim"), f" {proposal.title}", indent=2)


def tally(decisions: Sequence[Decision]) -> str:
    counts = Counter(decision.record.decision for decision in decisions)
    return ", ".join(f"{counts[answer]:,} {word}" for answer, word in PAST.items() if counts[answer])


def print_session(
    decisions: Sequence[Decision], still_open: int, screen: Screen, command: Callable[[str], str]
) -> None:
    left = f"{counted(still_open, 'proposal')} still open: {command('review')}" if still_open else "None is open."
    screen.line((f"Saved: {tally(decisions)}." if decisions else "Nothing was decided.", "bold"), f" {left}")


def print_disagreements(decisions: Sequence[Decision], screen: Screen) -> None:
    by_id = {decision.id: decision for decision in decisions}
    for decision in decisions:
        if decision.disagrees_with and decision.standing not in {Standing.SUPERSEDED, Standing.CLOSED}:
            others = "; ".join(f"{name} {_by_whom(by_id[name])}" for name in decision.disagrees_with)
            screen.paragraph(
                (f"Records disagree on {decision.record.proposal}: ", "yellow"),
                f"{decision.id} {_by_whom(decision)}; {others}. {decision.id} holds for now, but allows no migration. "
                "Decide once more to settle it.",
            )


def print_broken(ledger: Ledger, screen: Screen) -> None:
    for problem in ledger.broken:
        screen.line((place_of_problem(problem), "red"), f": {problem.message}")


def print_decisions(decisions: Sequence[Decision], screen: Screen) -> None:
    counts = []
    for standing, style in _STYLES.items():
        alike = [decision for decision in reversed(decisions) if decision.standing is standing]
        if alike:
            counts.append(f"{len(alike):,} {standing}")
        for decision in alike:
            title = decision.record.title or listed(tuple(decision.record.source_hashes), 3)
            screen.line((decision.id, "dim"), (f" [{standing}] ", style), (title, "bold"))
            successor = f" Superseded by {decision.superseded_by}." if decision.superseded_by else ""
            screen.paragraph(f"{_by_whom(decision)}.{successor} {shorten(decision.record.rationale, 200)}", indent=2)
            if changes := decision.changes:
                more = f" And {len(changes) - _MOST_CHANGES:,} more (--json lists them)."
                said = " ".join(changes[:_MOST_CHANGES]) + more * (len(changes) > _MOST_CHANGES)
                screen.paragraph((said, style), indent=2)
    screen.line()
    screen.line(f"{counted(len(decisions), 'decision')}: {', '.join(counts)}.")
    print_disagreements(decisions, screen)
