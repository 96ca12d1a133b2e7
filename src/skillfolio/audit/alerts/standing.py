"""Which alerts are open, given the owner's decision records."""

import datetime
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from skillfolio.audit.alerts.storage import alerts_file, base_alerts_file, read_alerts
from skillfolio.contracts.alerts import ALERT_PREFIX, Alert, AlertKind
from skillfolio.contracts.decisions import Decision, Standing, StoredRecord
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.decisions.records import Records
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.workbench.workbench import Workbench

_ERRORS_TOGETHER_FROM = 3


def _has_lapsed(stored: StoredRecord) -> bool:
    until = stored.record.until
    return until is not None and until <= datetime.datetime.now(datetime.UTC).date()


def answers_to(alerts: Iterable[Alert], records: Records) -> dict[str, StoredRecord]:
    """Return, by alert id, the newest record that answers it, unless that is a deferral that has ended."""
    newest = {stored.record.proposal: stored for stored in records.alert_answers}
    return {alert.id: newest[alert.id] for alert in alerts if alert.id in newest and not _has_lapsed(newest[alert.id])}


def open_alerts(alerts: Sequence[Alert], findings: VerifiedAnalysis) -> list[Alert]:
    """Return those without an answer. An answer to a near-duplicate's proposal counts too."""
    answered = answers_to(alerts, findings.ledger.records)
    return [
        alert
        for alert in alerts
        if alert.id not in answered and (alert.kind is not AlertKind.DUPLICATE or proposal_of(alert, findings))
    ]


def known_alerts(workbench: Workbench, run: str | None) -> list[Alert]:
    """Return the alerts of one run, or by default those of every baseline and of the last `audit --base`."""
    runs = [workbench.find_run(run)] if run else sorted(workbench.pointers().runs)
    files = [*[base_alerts_file(workbench)] * (run is None), *(alerts_file(workbench, name) for name in runs)]
    return [alert for file in files for alert in read_alerts(file)]


def stored_open_alerts(workbench: Workbench, run: str, findings: VerifiedAnalysis) -> list[Alert]:
    return open_alerts(read_alerts(alerts_file(workbench, run)), findings)


def proposal_of(alert: Alert, findings: VerifiedAnalysis) -> str | None:
    """Return the id of the open proposal that deals with a near-duplicate."""
    others = {cause.other for cause in alert.causes}
    proposals = (proposal for proposal in findings.proposals if alert.skill in proposal.skills)
    found = (proposal for proposal in proposals if others.intersection(proposal.skills))
    return next((proposal.id for proposal in found if findings.ledger.is_open(proposal)), None)


def grouped(alerts: Iterable[Alert]) -> list[list[Alert]]:
    """Put together the alerts that say the same of several skills, as those of mirrors or of a pack's update do."""
    alerts, groups = list(alerts), defaultdict(list)
    # Errors of one rule are one matter once a few skills have them, though each message is different.
    errors = Counter(alert.summary for alert in alerts if alert.kind is AlertKind.ERROR)
    for alert in alerts:
        groups[alert.kind, alert.summary if errors[alert.summary] >= _ERRORS_TOGETHER_FROM else alert.new].append(alert)
    return list(groups.values())


def is_alert_id(reference: str) -> bool:
    return reference.strip().lower().startswith(ALERT_PREFIX)


def find_alert(reference: str, alerts: Iterable[Alert]) -> Alert:
    """Return the alert with this id, or the only one whose id begins so."""
    start = reference.strip().lower()
    matches = list({alert.id: alert for alert in alerts if alert.id.startswith(start)}.values())
    if len(matches) != 1:
        fault = f"{len(matches)} alerts begin with {start}" if matches else f"There is no alert {reference}"
        remedy = "`skillfolio show` lists them. For a pull request's, run `skillfolio audit --base REF` first."
        raise SkillfolioError(f"{fault}.", remedy)
    return matches[0]


def alert_decisions(records: Records, alerts: Iterable[Alert]) -> list[Decision]:
    """Return each answer with its standing. One whose alert is not among these is closed."""
    present, newest = (
        {alert.id: alert for alert in alerts},
        {stored.record.proposal: stored for stored in records.alert_answers},
    )
    decisions = []
    for stored in records.alert_answers:
        alert, latest = present.get(stored.record.proposal), newest[stored.record.proposal]
        standing = Standing.CLOSED if alert is None else Standing.REOPENED if _has_lapsed(stored) else Standing.CURRENT
        decisions.append(
            Decision(
                **stored._asdict(),
                standing=standing if latest is stored else Standing.SUPERSEDED,
                members=dict.fromkeys(stored.record.source_hashes, alert.skill if alert else None),
                superseded_by=None if latest is stored else latest.record.id,
            )
        )
    return decisions
