"""Stopping a YAML parser at the event that takes it past a limit, before anything is built."""

from collections.abc import Iterator
from typing import Any

import yaml

from skillfolio.contracts.limits import Name, how_to_raise, in_force, the_limit


class PastLimit(yaml.YAMLError):
    def __init__(self, name: Name, mark: Any = None) -> None:
        super().__init__(name)
        self.limit, self.remedy = the_limit(name), how_to_raise(name)
        # Within the text that was parsed, from 1.
        self.line: int = mark.line + 1 if mark else 1


class Gauge:
    """Is shown each event of one text in turn. No alias is expanded: its size is only added up."""

    def __init__(self) -> None:
        self._limits = in_force()
        self._size = self._repeated = 0
        self._anchored: dict[str | None, int] = {}
        # The anchor of each collection that is still open, and the size at its start.
        self._open: list[tuple[str | None, int]] = []

    def admit(self, event: yaml.Event) -> None:
        if isinstance(event, yaml.ScalarEvent):
            self._anchored[event.anchor] = len(event.value) + 1
            self._size += len(event.value) + 1
        elif isinstance(event, yaml.AliasEvent):
            self._size += (size := self._anchored.get(event.anchor, 1))
            self._repeated += size
            if self._repeated > self._limits.yaml_alias_characters:
                raise PastLimit("yaml_alias_characters", event.start_mark)
        elif isinstance(event, yaml.CollectionStartEvent):
            self._open.append((event.anchor, self._size))
            self._size += 1
            if len(self._open) > self._limits.yaml_depth:
                raise PastLimit("yaml_depth", event.start_mark)
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = self._open.pop()
            self._anchored[anchor] = self._size - before


def gauged(events: Iterator[yaml.Event]) -> Iterator[yaml.Event]:
    gauge = Gauge()
    try:
        for event in events:
            gauge.admit(event)
            yield event
    except yaml.MarkedYAMLError as error:
        # The C parser reads ahead, and may meet a limit of its own before it gives the events that would show ours.
        if "nesting depth" not in (error.problem or ""):
            raise
        raise PastLimit("yaml_depth", error.problem_mark) from None


class _GaugedLoader(yaml.BaseLoader):
    def __init__(self, text: str) -> None:
        super().__init__(text)
        self._gauge = Gauge()

    def get_event(self) -> yaml.Event:
        event: yaml.Event = super().get_event()  # type: ignore[no-untyped-call]
        self._gauge.admit(event)
        return event


def load_as_text(text: str) -> object:
    """Every value stays text, as it was typed."""
    return yaml.load(text, _GaugedLoader)
