"""Telling the owner that the proposals before them are not those of the audit that they just ran."""

from collections.abc import Callable
from contextlib import suppress

from skillfolio.cli import shell
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.workbench.workbench import Workbench


def warn_of_later_audit(workbench: Workbench, shown: str, command: Callable[[str], str]) -> None:
    newest = max(filter(workbench.has_run, workbench.run_ids()), default=shown)
    if newest <= shown:
        return
    # A damaged record of another run is no reason to withhold this one.
    with suppress(SkillfolioError):
        if (status := workbench.read_run(newest).status) != "accepted":
            way = f" To read its own: {command(f'show --run {newest}')}" * (status == "incomplete")
            shell.warn(f"The last audit was {status}, so these proposals are from an earlier one, {shown}.{way}")
