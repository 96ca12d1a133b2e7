"""How the page refers to skills and folders."""

from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.skill_ids import lone_label


class Naming:
    """Where there is one root, its label tells nothing apart and is left off."""

    def __init__(self, manifest: Manifest) -> None:
        self._label = lone_label([root.label for root in manifest.scope.roots])
        self.number = {skill.id: at for at, skill in enumerate(manifest.skills)}
        self.folders = {skill.id: self.short(skill.pack).removesuffix(":") for skill in manifest.skills}

    def short(self, sentence: str) -> str:
        return self._label.sub("", sentence) if self._label else sentence
