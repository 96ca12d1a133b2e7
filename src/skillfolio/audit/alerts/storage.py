"""Where alerts are kept: beside each run's record, since they depend on the runs before it."""

from collections.abc import Iterable, Mapping
from pathlib import Path

from pydantic import ValidationError

from skillfolio.contracts.alerts import Alert, RunAlerts
from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.paths import to_text
from skillfolio.workbench.files import write_atomically
from skillfolio.workbench.pointers import Baseline
from skillfolio.workbench.workbench import BASE_ALERTS, Workbench


def alerts_file(workbench: Workbench, run: str) -> Path:
    return workbench.run_folder(run) / "alerts.json"


def base_alerts_file(workbench: Workbench) -> Path:
    """Return where the last `audit --base` left its alerts, for `decide`."""
    return workbench.path / BASE_ALERTS


def read_alerts(path: Path) -> tuple[Alert, ...]:
    return _read(path).alerts


def _read(path: Path) -> RunAlerts:
    """A run with nothing to hand on has no such file."""
    try:
        return RunAlerts.model_validate_json(path.read_bytes())
    except (FileNotFoundError, NotADirectoryError):
        return RunAlerts()
    except ValidationError:
        cause = f"{to_text(path)} is damaged, so the alerts that were open are lost."
        raise StageFailure(Failure.SCHEMA_MISMATCH, cause, "`skillfolio diff SKILL` still shows each change.") from None


def write_alerts(path: Path, found: RunAlerts) -> None:
    if found != RunAlerts():
        write_atomically(path, found.model_dump_json().encode(), durable=True, private=True)


def ranked(alerts: Iterable[Alert]) -> tuple[Alert, ...]:
    """Return the alerts worst first. Of several with one id, the last counts."""
    return tuple(sorted({alert.id: alert for alert in alerts}.values(), key=lambda alert: alert.rank))


def inherited_alerts(workbench: Workbench, baselines: Mapping[str, Baseline]) -> RunAlerts:
    """Return each root's share from its own baseline. The baselines come oldest first."""
    runs = {run: _read(alerts_file(workbench, run)) for run in {old.run for old in baselines.values()}}
    sources = [(baseline.root.key, runs[baseline.run]) for baseline in baselines.values()]
    return RunAlerts(
        alerts=ranked(alert for root, run in sources for alert in run.alerts if root in alert.roots),
        dormant=ranked(alert for root, run in sources for alert in run.dormant if root in alert.roots),
        plugin_hooks={
            key: hooks
            for key, old in baselines.items()
            if (hooks := runs[old.run].plugin_hooks.get(old.root.key)) is not None
        },
    )
