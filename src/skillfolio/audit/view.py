"""An audit on one screen."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from skillfolio.audit.results import Results
from skillfolio.audit.wiki_view import print_sync
from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.inventory import Change, Delta, Manifest, Problem
from skillfolio.contracts.run import FailOn, Mode
from skillfolio.contracts.verdicts import MEANING
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.decisions.view import describe_status, print_disagreements
from skillfolio.output.screen import Screen
from skillfolio.providers.agents import CUSTOM
from skillfolio.providers.usage.view import summarize_usage
from skillfolio.text.display import counted, listed

TOP = 5
_MOST_LINES = 5
_FILE_CHANGES = {
    "added": "{} added",
    "removed": "{} removed",
    "content": "{}",
    "line-endings": "{} (line endings only)",
    "run-bit": "{} (run bit)",
}


def print_audit(results: Results, screen: Screen, show_command: Callable[[str], str], review_command: str = "") -> None:
    """`show_command` gives the command that shows a proposal, or with no id lists them all."""
    manifest, delta, findings = results.manifest, results.delta, results.findings
    if manifest and delta and findings and _is_quiet(results, manifest, delta):
        waiting = counted(len(findings.open_proposals), "proposal")
        still = f"; {waiting} still open ({show_command('')})" if findings.open_proposals else ""
        # A run's id begins with its time, which dates the line in a scheduled run's log.
        screen.line(
            f"No changes in {counted(len(manifest.skills), 'skill')}{still}.", (f" Run {results.run.id}.", "dim")
        )
        _print_usage(findings, screen)
        _print_problems((*results.log_problems, *results.broken_records), screen)
        _print_decisions(results, findings, screen, show_command)
        return
    if manifest and delta:
        screen.line(
            (f"{counted(len(manifest.skills), 'skill')} in {_name_roots(manifest)}", "bold"),
            (f" (run {results.run.id}, {results.run.status})", "dim"),
        )
        _print_delta(delta, screen)
        _print_usage(findings, screen)
        _print_problems((*manifest.problems, *results.log_problems, *results.broken_records), screen)
    if findings and delta:
        _print_proposals(results, findings, delta, screen, show_command, review_command)
        _print_decisions(results, findings, screen, show_command)
    _print_ending(results, screen)


def _name_roots(manifest: Manifest) -> str:
    """Each linked skill is a root of its own, and their names would crowd out those of the agents' folders."""
    roots = [root for root in manifest.scope.roots if not root.retired]
    named = [root.label for root in roots if root.scope != "link"]
    linked = len(roots) - len(named)
    return listed(named) + f", with {counted(linked, 'linked folder')}" * bool(linked)


def _is_quiet(results: Results, manifest: Manifest, delta: Delta) -> bool:
    run = results.run
    reused = run.coverage is not None and run.coverage.examined == 0 and not run.coverage.cut_by_budget
    sync = results.sync
    return (
        run.status == "accepted"
        and not run.blockage
        and run.mode is Mode.DAILY
        and delta.quiet
        and (reused or len(manifest.skills) < 2)
        and not (sync and (sync.report.left_alone or sync.other_roots or sync.changes.days_dropped))
        and not results.wiki_withheld
    )


def what_changed(change: Change) -> str:
    files = [_FILE_CHANGES[file.change].format(file.path) for file in change.files]
    fields = f" ({listed(change.fields)})" if change.fields else ""
    return listed([file + fields * (file.upper() == "SKILL.MD") for file in files])


def _print_delta(delta: Delta, screen: Screen) -> None:
    if not delta.has_baseline:
        screen.line("No earlier audit to compare with. The next one will show what changed.")
        return
    sets = {
        "added": list(delta.added),
        "changed": [f"{change.id}: {what_changed(change)}" for change in delta.changed],
        "moved": [f"{move.old} → {move.new}" for move in delta.moved],
        "removed": list(delta.removed),
        "unread": list(delta.unread),
    }
    counts = [f"{len(lines):,} {name}" for name, lines in sets.items() if lines]
    screen.line(
        f"Since the last audit: {', '.join(counts)}." if counts else "No skill has changed since the last audit."
    )
    room = max(2, 10 // max(1, len(counts)))
    for name, lines in sets.items():
        for line in (
            lines[:room]
            if len(lines) <= room
            else [*lines[: room - 1], f"and {len(lines) - room + 1:,} more (--json lists them)"]
        ):
            screen.line((name, "cyan"), f" {line}", indent=2)


def _print_usage(findings: VerifiedAnalysis | None, screen: Screen) -> None:
    if findings and findings.usage:
        screen.line(summarize_usage(findings.usage, len(findings.skills)))


def _print_problems(problems: Sequence[Problem], screen: Screen) -> None:
    by_code = defaultdict(list)
    for problem in problems:
        by_code[problem.code].append(problem)
    if problems:
        screen.heading(counted(len(problems), "problem"))
    for alike in by_code.values():
        shown = alike[: _MOST_LINES if alike[0].blocking else 1 if len(problems) > _MOST_LINES else None]
        for problem in shown:
            place = f"{problem.path}, line {problem.line}" if problem.line else problem.path
            screen.line((place, "red" if problem.blocking else "yellow"), f": {problem.message}", indent=2)
        if len(alike) > len(shown):
            screen.line((f"and {len(alike) - len(shown):,} more of this kind (--json lists them)", "dim"), indent=4)


def print_proposal(proposal: Proposal, screen: Screen, number: str = "") -> None:
    indent = len(number)
    screen.paragraph(number, (proposal.title, "bold"), (f" [{proposal.action}]", "cyan"))
    screen.paragraph(proposal.reason, indent=indent)
    screen.paragraph(proposal.advice, (describe_saving(proposal), "green"), indent=indent)


def describe_saving(proposal: Proposal) -> str:
    by_tokens: dict[int, list[str]] = defaultdict(list)
    for agent, tokens in sorted(proposal.savings.items(), key=lambda item: (-item[1], item[0])):
        by_tokens[tokens].append(agent)
    if not any(by_tokens):
        return ""
    (most, agents), *others = by_tokens.items()
    where = "" if agents == [CUSTOM.name] and not others else f" in {listed(agents, 6)}"
    rest = "".join(f"; {f'{tokens:,}' if tokens else 'none'} in {listed(names, 6)}" for tokens, names in others)
    return f" Saves about {counted(most, 'token')} per prompt{where}{rest}."


def _print_proposals(
    results: Results,
    findings: VerifiedAnalysis,
    delta: Delta,
    screen: Screen,
    show_command: Callable[[str], str],
    review: str,
) -> None:
    waiting = findings.open_proposals
    decided = sum(
        findings.ledger.status(proposal).answer is not None for proposal in findings.proposals if proposal.gain
    )
    if not waiting:
        nothing = f"Nothing is open; {counted(decided, 'proposal')} decided." if decided else "Nothing to propose."
        screen.heading(nothing if findings.skills else "No folder here holds a SKILL.md.")
        return
    touched = {*delta.added, *(change.id for change in delta.changed), *(move.new for move in delta.moved)}
    # Where no skill changed but all were judged again, as with a new budget, any proposal may be new.
    judged_anew = not touched and results.run.coverage is not None and results.run.coverage.examined is None
    is_news = results.run.mode is Mode.DAILY and delta.has_baseline and not judged_anew
    shown = [proposal for proposal in waiting if not is_news or not touched.isdisjoint(proposal.skills)]
    actions = ", ".join(
        f"{count:,} {action}" for action, count in Counter(proposal.action for proposal in waiting).most_common()
    )
    screen.heading(
        f"{counted(len(waiting), 'open proposal')}: {actions}" + f" ({decided:,} more decided)" * bool(decided)
    )
    if is_news:
        screen.line(
            f"{len(shown):,} of them {'concerns' if len(shown) == 1 else 'concern'} what changed."
            if shown
            else "None of them involves a changed skill."
        )
    for number, proposal in enumerate(shown[:TOP], 1):
        screen.line()
        print_proposal(proposal, screen, f"{number}. ")
        print_status(proposal, findings, screen, indent=3)
        screen.line((show_command(proposal.id), "dim"), indent=3)
    screen.line()
    if len(waiting) > len(shown[:TOP]):
        screen.line(f"To list them all: {show_command('')}")
    if review:
        screen.line(f"To decide on them: {review}")
    screen.line((MEANING, "dim"))


def print_status(proposal: Proposal, findings: VerifiedAnalysis, screen: Screen, indent: int = 0) -> None:
    status = findings.ledger.status(proposal)
    if said := describe_status(status):
        screen.paragraph((said, "green" if status.answer else "yellow"), indent=indent)


def _print_decisions(
    results: Results, findings: VerifiedAnalysis, screen: Screen, show_command: Callable[[str], str]
) -> None:
    """What needs the owner even when no skill has changed."""
    ledger = findings.ledger
    print_disagreements(ledger.decisions, screen)
    if again := [proposal for proposal in findings.open_proposals if not ledger.status(proposal).new]:
        screen.line(
            (f"Decided before, and open again: {listed([proposal.id for proposal in again], _MOST_LINES)}.", "yellow")
        )
    if failing := results.failing:
        lacking = "no decision record" if results.fail_on is FailOn.NEW else "no decision that holds"
        screen.line((f"--fail-on {results.fail_on}: {counted(len(failing), 'proposal')} with {lacking}.", "red"))
        for proposal in failing[: 2 * _MOST_LINES]:
            screen.line((proposal.id, "dim"), f" {proposal.title}", indent=2)
        if len(failing) > 2 * _MOST_LINES:
            screen.line(f"and {len(failing) - 2 * _MOST_LINES:,} more ({show_command('')})", indent=2)
        screen.line("Change the skills, or record an answer with `skillfolio review` or `skillfolio decide`.")


def _print_ending(results: Results, screen: Screen) -> None:
    run = results.run
    if run.coverage and run.coverage.cut_by_budget:
        cut = counted(run.coverage.cut_by_budget, "candidate pair")
        screen.line(
            (
                f"The budget of {run.coverage.pair_budget:,} left {cut} unjudged, the weakest first. "
                "Raise --pair-budget to judge them.",
                "yellow",
            )
        )
    if results.sync:
        print_sync(results.sync, screen)
    if results.wiki_withheld:
        screen.line(("The wiki stays as it is until every decision record can be read.", "yellow"))
    if run.status == "incomplete":
        screen.line(("Incomplete: something could not be read, so the baseline stays and no wiki is staged.", "red"))
    if blockage := run.blockage:
        screen.line(
            (f"The {blockage.stage} stage is blocked ({blockage.failure}). ", "red"),
            f"{blockage.cause} {blockage.remedy}",
        )
