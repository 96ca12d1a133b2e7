"""An audit's news as one short Markdown comment. A skill's text appears only in code spans, where nothing acts."""

from collections.abc import Iterator, Sequence

from skillfolio.audit.alerts.standing import answers_to, grouped
from skillfolio.audit.list_sizes import ListSize, list_sizes
from skillfolio.audit.results import Results
from skillfolio.contracts.alerts import TITLES, Alert, AlertKind
from skillfolio.contracts.decisions import PAST
from skillfolio.output.sharing import code_span, sanitized
from skillfolio.providers.agents import CUSTOM
from skillfolio.text.display import counted, listed, shorten

# A workflow finds its own comment by this line.
MARKER = "<!-- skillfolio -->"

# With these, a comment stays under GitHub's 65,536 characters.
_MOST_ITEMS = 12
_LONGEST = 240


def _text(text: str, limit: int = _LONGEST) -> str:
    return code_span(shorten(sanitized(text), limit))


def _section(title: str, items: Sequence[str]) -> Iterator[str]:
    if items:
        yield from ("", f"### {title}", "", *(f"- {item}" for item in items[:_MOST_ITEMS]))
    if len(items) > _MOST_ITEMS:
        yield f"- And {len(items) - _MOST_ITEMS:,} more."


def _alert(group: Sequence[Alert]) -> str:
    first = group[0]
    skills = listed([_text(alert.skill, 80) for alert in group])
    old = f" Before: {_text(first.old)}." * bool(first.old)
    return f"**{TITLES[first.kind]}** in {skills}: {_text(first.new)}.{old} ({listed([alert.id for alert in group])})"


def _requests(alerts: Sequence[Alert]) -> list[str]:
    causes = ((alert, cause) for alert in alerts if alert.kind is AlertKind.REQUESTS for cause in alert.causes)
    return [f"{_text(cause.text)} goes to {_text(alert.skill, 80)}" for alert, cause in causes if cause.other]


def _size(own: ListSize) -> str:
    budget = f", {own.share:.0%} of its budget" if own.share is not None else ""
    return f"{counted(own.skills, 'skill')}, about {counted(own.tokens, 'token')}{budget}"


def _lists(results: Results) -> Iterator[str]:
    earlier = list_sizes(results.news.comparable)
    for agent, own in list_sizes(results.manifest).items():
        before = earlier.get(agent)
        if before and (before.skills, before.tokens) != (own.skills, own.tokens):
            name = "The skill list" if agent == CUSTOM.name else agent
            yield f"{name}: {_size(own)} ({own.tokens - before.tokens:+,} tokens). Before: {_size(before)}."


def _summary(results: Results) -> str:
    delta, base = results.delta, results.base
    if not (delta and delta.has_baseline):
        return "There is no earlier audit to compare with."
    sets = {"added": delta.added, "changed": delta.changed, "moved": delta.moved, "removed": delta.removed}
    counts = ", ".join(f"{len(skills):,} {name}" for name, skills in sets.items() if skills) or "no skill has changed"
    return f"Against {_text(base.commit[:12]) if base else 'the last audit'}: {counts}."


def markdown_of(results: Results) -> str:
    alerts, findings = results.alerts, results.findings
    answers = answers_to(results.news.alerts, findings.ledger.records) if findings and results.base else {}
    headline = counted(len(alerts), "alert") if alerts else "no alerts"
    lines = [MARKER, f"## Skill audit: {headline if results.run.status == 'accepted' else results.run.status}", ""]
    lines.append(_summary(results))
    stops = [f"{problem.path}: {problem.message}" for problem in results.problems if problem.blocking]
    stops += [f"{blockage.cause} {blockage.remedy}" for blockage in filter(None, [results.run.blockage])]
    lines += _section("Not audited", list(map(_text, stops)))
    lines += _section("Alerts", [_alert(group) for group in grouped(alerts)])
    lines += _section(
        "New overlaps", [f"{_text(proposal.title)} ({proposal.id})" for proposal in results.new_proposals]
    )
    lines += _section("Requests that move", _requests(results.news.alerts))
    lines += _section("Skill lists", list(_lists(results)))
    # A change can bring its own answers, which its reviewer should see.
    answered = [
        f"{_alert([alert])}, {PAST[stored.record.decision]} by {_text(stored.record.owner or 'unknown', 60)}: "
        f"{_text(stored.record.rationale)}"
        for alert in results.news.alerts
        if (stored := answers.get(alert.id))
    ]
    lines += _section("Answered", answered)
    if alerts:
        audit = f"run `skillfolio audit --base {results.base.commit[:12]}`, then" if results.base else "run"
        decide = "`skillfolio decide ID --decision accept --rationale TEXT`"
        lines += [
            "",
            f"To keep a change that is meant, {audit} {decide}{', and commit the record' * bool(results.base)}.",
        ]
    if results.failing:
        lines += ["", "An overlap fails the gate until it is answered: `skillfolio audit`, then `skillfolio review`."]
    return "\n".join(lines) + "\n"
