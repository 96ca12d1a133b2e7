"""Skills made from those of the example portfolio, and an audit's JSON read by folder name."""

import shutil
from pathlib import Path

from audits import Relations
from support import EXAMPLE


def fork(source, folder, *replacements, append="", files=None):
    """A copy of an example skill, with each `(old, new)` replaced throughout its SKILL.md."""
    shutil.copytree(EXAMPLE / source, folder)
    text = (folder / "SKILL.md").read_text("utf-8")
    for old, new in replacements:
        assert old in text
        text = text.replace(old, new)
    for name, content in {"SKILL.md": text + append, **(files or {})}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(content.encode())
    return folder


class Audit:
    """Skills are named by their path within the root."""

    def __init__(self, report):
        self.report = report
        self._relations = Relations(report)
        self._ids = {skill["id"].partition(":")[2]: skill["id"] for skill in report["skills"]}

    def id(self, name):
        return self._ids[name]

    def relation(self, a, b):
        return self._relations.between(self.id(a), self.id(b))

    def pair(self, a, b):
        return next(pair for pair in self.report["pairs"] if {pair["a"], pair["b"]} == {self.id(a), self.id(b)})

    def proposals(self, *names):
        return [proposal for proposal in self.report["proposals"] if {*map(self.id, names)} <= set(proposal["skills"])]

    def proposal(self, *names):
        [proposal] = self.proposals(*names)
        return proposal


def folder_names(report, ids):
    paths = {skill["id"]: Path(skill["path"]).name for skill in report["skills"]}
    return sorted(paths[skill_id] for skill_id in ids)
