"""An audit on one screen."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence

from skillfolio.audit.alerts.view import Command, print_alerts
from skillfolio.audit.delta_view import print_delta
from skillfolio.audit.results import Results
from skillfolio.audit.wiki_view import print_sync
from skillfolio.contracts.analysis import Proposal
from skillfolio.contracts.inventory import Delta, Manifest, Problem
from skillfolio.contracts.run import FailOn, Mode
from skillfolio.contracts.verdicts import MEANING
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.decisions.view import describe_status, next_step, pending_decisions, print_disagreements
from skillfolio.output.screen import Screen
from skillfolio.providers.agents import CUSTOM
from skillfolio.providers.usage.view import summarize_usage
from skillfolio.secrets.redaction import redact
from skillfolio.text.display import counted, listed, shorten

TOP = 5
_MOST_LINES = 5


def print_audit(results: Results, screen: Screen, command: Command) -> None:
    run, manifest, delta, findings = results.run, results.manifest, results.delta, results.findings
    # `show` reads the last accepted run unless it is told another.
    run_flag = "" if run.status == "accepted" else f" --run {run.id}"

    def show_command(proposal: str) -> str:
        return command(f"show {proposal}".strip() + run_flag)

    if manifest and delta and findings and _is_quiet(results, manifest, delta):
        waiting = [counted(len(results.alerts), "alert")] * bool(results.alerts)
        waiting += [counted(len(findings.open_proposals), "proposal")] * bool(findings.open_proposals)
        still = f"; {listed(waiting)} still open ({show_command('')})" if waiting else ""
        # A run's id begins with its time, which dates the line in a scheduled run's log.
        screen.line(f"No changes in {counted(len(manifest.skills), 'skill')}{still}.", (f" Run {run.id}.", "dim"))
        print_alerts(results.alerts, run.id, findings, screen, command)
        _print_usage(findings, screen)
        _print_problems((*results.log_problems, *results.news.problems, *results.broken_records), screen)
        _print_pending(results, findings, screen, command)
        _print_decisions(results, findings, screen, show_command)
        return
    if manifest and delta:
        about = f"against {results.base.commit[:12]}" if results.base else f"run {run.id}"
        screen.line(
            (f"{counted(len(manifest.skills), 'skill')} in {_name_roots(manifest)}", "bold"),
            (f" ({about}, {run.status})", "dim"),
        )
        if findings and results.alerts:
            print_alerts(results.alerts, run.id, findings, screen, None if results.base else command)
            screen.line()
        if results.base:
            print_delta(delta, manifest, screen, results.base.ref, f"git diff {results.base.commit[:12]}")
        else:
            diff = f"diff --run {results.news.since}" if results.news.since else "diff"
            print_delta(delta, manifest, screen, "the last audit", command(diff))
        _print_usage(findings, screen)
        _print_new_problems(results, screen)
    if findings and results.base:
        _print_new_proposals(results, screen)
    elif findings and delta:
        _print_proposals(results, findings, delta, screen, show_command, "" if run_flag else command("review"))
    if findings:
        _print_pending(results, findings, screen, command)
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
        and not (run.blockage or results.base)
        and all(alert.raised != run.id for alert in results.alerts)
        and run.mode is Mode.DAILY
        and delta.quiet
        and (reused or len(manifest.skills) < 2)
        and not (sync and (sync.report.left_alone or sync.other_roots or sync.changes.days_dropped))
        and not results.wiki_withheld
    )


def _print_usage(findings: VerifiedAnalysis | None, screen: Screen) -> None:
    if findings and findings.usage:
        screen.line(summarize_usage(findings.usage, len(findings.skills)))


def _print_new_problems(results: Results, screen: Screen) -> None:
    """A daily run only counts the problems that its baseline had, unless they leave it incomplete."""
    earlier = results.news.comparable if results.run.mode is Mode.DAILY else None
    known = {(problem.path, problem.code) for problem in earlier.problems} if earlier else set()
    new = [problem for problem in results.problems if problem.blocking or (problem.path, problem.code) not in known]
    _print_problems(new, screen)
    if old := len(results.problems) - len(new):
        screen.line((f"{counted(old, 'earlier problem')} still there; --mode weekly shows them.", "dim"))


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
    is_touched = delta.added or delta.changed or delta.moved
    # Where no skill changed but all were judged again, as with a new budget, any proposal may be new.
    judged_anew = not is_touched and results.run.coverage is not None and results.run.coverage.examined is None
    is_news = results.run.mode is Mode.DAILY and delta.has_baseline and not judged_anew
    shown = results.new_proposals if is_news else waiting
    actions = ", ".join(
        f"{count:,} {action}" for action, count in Counter(proposal.action for proposal in waiting).most_common()
    )
    screen.heading(
        f"{counted(len(waiting), 'open proposal')}: {actions}" + f" ({decided:,} more decided)" * bool(decided)
    )
    if is_news:
        screen.line(
            f"{len(shown):,} of them {'is' if len(shown) == 1 else 'are'} new." if shown else "None of them is new."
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
    if shown:
        screen.line((MEANING, "dim"))


def _print_new_proposals(results: Results, screen: Screen) -> None:
    if results.new_proposals:
        screen.heading(counted(len(results.new_proposals), "new proposal"))
    for number, proposal in enumerate(results.new_proposals[:TOP], 1):
        print_proposal(proposal, screen, f"{number}. ")
    for proposal in results.new_proposals[TOP:]:
        screen.line((proposal.id, "dim"), f" {proposal.title}")


def print_status(proposal: Proposal, findings: VerifiedAnalysis, screen: Screen, indent: int = 0) -> None:
    status = findings.ledger.status(proposal)
    if said := describe_status(status):
        screen.paragraph((said, "green" if status.answer else "yellow"), indent=indent)


def _print_pending(results: Results, findings: VerifiedAnalysis, screen: Screen, command: Command) -> None:
    if results.base or results.run.status != "accepted":
        return
    pending = pending_decisions(findings.ledger.decisions)
    for decision in pending[:_MOST_LINES]:
        title = shorten(redact(decision.record.title), 60) or listed(decision.skills, 2)
        screen.line(("Accepted, not yet carried out: ", "yellow"), f"{title}. ", command(next_step(decision) or ""))
    if len(pending) > _MOST_LINES:
        screen.line(f"And {len(pending) - _MOST_LINES:,} more. To plan them all: {command('migrate plan --accepted')}")


def _print_decisions(
    results: Results, findings: VerifiedAnalysis, screen: Screen, show_command: Callable[[str], str]
) -> None:
    """What needs the owner even when no skill has changed."""
    ledger = findings.ledger
    print_disagreements(ledger.decisions, screen)
    waiting = filter(ledger.is_open, results.proposals)
    if again := [proposal for proposal in waiting if not ledger.status(proposal).new]:
        screen.line(
            (f"Decided before, and open again: {listed([proposal.id for proposal in again], _MOST_LINES)}.", "yellow")
        )
    if alerts := results.failing_alerts:
        screen.line((f"--fail-on risk: {counted(len(alerts), 'open alert')}.", "red"))
    if failing := results.failing:
        gate = FailOn.OPEN if FailOn.OPEN in results.fail_on else FailOn.NEW
        lacking = "no decision record" if gate is FailOn.NEW else "no decision that holds"
        screen.line((f"--fail-on {gate}: {counted(len(failing), 'proposal')} with {lacking}.", "red"))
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
