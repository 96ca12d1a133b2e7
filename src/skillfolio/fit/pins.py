"""The pins that `fit --pin … --apply` has stored in the workbench."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from skillfolio.contracts.base import Contract
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.migration.backups import read_stored, store
from skillfolio.text.display import listed
from skillfolio.workbench.successors import FITS
from skillfolio.workbench.workbench import Workbench


class StoredPins(Contract):
    format_version: Literal[1] = 1
    pins: tuple[str, ...]


def _path(workbench: Workbench) -> Path:
    return workbench.path / FITS / "pins.json"


def read_pins(workbench: Workbench) -> tuple[str, ...]:
    return read_stored(_path(workbench), StoredPins).pins if _path(workbench).exists() else ()


def save_pins(workbench: Workbench, pins: tuple[str, ...]) -> None:
    store(_path(workbench), StoredPins(pins=pins))


def edited_pins(stored: tuple[str, ...], added: Sequence[str], removed: Sequence[str]) -> tuple[str, ...]:
    """A pin is removed as it was given, in any case."""
    known, going = {pin.casefold() for pin in stored}, {pin.casefold() for pin in removed}
    if unknown := [pin for pin in removed if pin.casefold() not in known]:
        others = f"The stored pins are {listed(stored, 20)}." if stored else "No pin is stored."
        raise SkillfolioError(
            f"There is no stored pin {unknown[0]}.", f"{others} Those of the `pin` setting are in skillfolio.toml."
        )
    staying = (pin for pin in stored if pin.casefold() not in going)
    return tuple({pin.casefold(): pin for pin in (*staying, *added)}.values())
