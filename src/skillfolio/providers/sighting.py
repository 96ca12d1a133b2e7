"""One skill in one of an agent's roots."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import TYPE_CHECKING

from skillfolio.contracts.paths import to_text
from skillfolio.providers.description import Naming
from skillfolio.providers.disk import Candidate, Disk
from skillfolio.providers.places import Place
from skillfolio.providers.plugins import name_of
from skillfolio.secrets.redaction import redact

if TYPE_CHECKING:
    from skillfolio.providers.entry_file import EntryFile


@cache
def shown(text: str) -> str:
    """On one line and without secrets. Agents share skills, so the same text comes often."""
    return " ".join(redact(text).split())


@dataclass(frozen=True)
class Sighting:
    """Its file is read only once something asks for what is in it."""

    skill: Candidate
    place: Place
    naming: Naming
    disk: Disk

    @cached_property
    def file(self) -> "EntryFile":
        return self.disk.entry(self.skill.entry)

    @cached_property
    def name(self) -> str:
        """What the agent calls it."""
        naming, plugin = self.naming, self.place.plugin
        declared = "" if naming.by_folder and not plugin else self.file.fields.get("name", "")
        name = shown(declared or to_text(self.skill.own_name))
        name = name.translate(dict.fromkeys(map(ord, naming.replaces), "-"))
        if plugin and naming.plugins == "prefixed":
            prefix = f"{shown(to_text(name_of(plugin, self.disk.files)))}:"
            return prefix + name.removeprefix(prefix)
        return name
