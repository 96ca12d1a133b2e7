"""Where alerts are kept: beside each run's record, since they depend on the runs before it."""

from collections.abc import Mapping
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
    """A run without alerts has no such file."""
    try:
        return RunAlerts.model_validate_json(path.read_bytes()).alerts
    except (FileNotFoundError, NotADirectoryError):
        return ()
    except ValidationError:
        cause = f"{to_text(path)} is damaged, so the alerts that were open are lost."
        raise StageFailure(Failure.SCHEMA_MISMATCH, cause, "`skillfolio diff SKILL` still shows each change.") from None


def write_alerts(path: Path, alerts: tuple[Alert, ...]) -> None:
    if alerts:
        write_atomically(path, RunAlerts(alerts=alerts).model_dump_json().encode(), durable=True, private=True)


def inherited_alerts(workbench: Workbench, baselines: Mapping[str, Baseline]) -> tuple[Alert, ...]:
    """Return each root's alerts from its own baseline. The baselines come oldest first."""
    runs = {
        run: read_alerts(alerts_file(workbench, run)) for run in dict.fromkeys(old.run for old in baselines.values())
    }
    alerts: dict[str, Alert] = {}
    for baseline in baselines.values():
        alerts |= {alert.id: alert for alert in runs[baseline.run] if baseline.root.key in alert.roots}
    return tuple(sorted(alerts.values(), key=lambda alert: alert.rank))
