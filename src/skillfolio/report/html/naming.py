"""How the page refers to skills and folders."""

import re

from skillfolio.contracts.inventory import Manifest


class Naming:
    """Where there is one root, its label tells nothing apart and is left off."""

    def __init__(self, manifest: Manifest) -> None:
        labels = [root.label for root in manifest.scope.roots]
        self._label = re.compile(rf"(?<![^\s(]){re.escape(labels[0])}:(?=\w)") if len(labels) == 1 else None
        self.number = {skill.id: at for at, skill in enumerate(manifest.skills)}
        self.folders = {skill.id: self.short(skill.pack).removesuffix(":") for skill in manifest.skills}

    def short(self, sentence: str) -> str:
        return self._label.sub("", sentence) if self._label else sentence
