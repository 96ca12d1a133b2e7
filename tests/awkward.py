"""One tree of awkward names, and every command on it in the order that an owner would run them."""

import os
import re
import shlex
import unicodedata
from typing import NamedTuple

import warm
from migrating import invoices
from support import Owner, write_skill

COMPOSED = "café notes"
DECOMPOSED = unicodedata.normalize("NFD", COMPOSED)
NOT_UTF8 = os.fsdecode(b"r\xe9sum\xe9")


class Step(NamedTuple):
    line: str
    code: int
    # Part of what it prints with --json.
    says: str


# Every accent is typed in the form that the disk does not have. A new command needs a row.
STEPS = [
    Step("audit 'mes clés'", 0, '"complete":true'),
    Step("show {proposal}", 0, "r\\\\xe9sum\\\\xe9"),
    Step("compare 'mes clés/café notes' {not_utf8}", 0, '"relation":"identical"'),
    Step("providers 'mes clés'", 0, "Mail"),
    Step("route 'sort the mail, café' --root 'mes clés'", 0, "sort the mail, café"),
    Step("vet 'mes clés/café notes' --root 'mes clés'", 1, '"verdict"'),
    Step("verify", 0, '"valid":true'),
    Step("stage inventory 'mes clés'", 0, DECOMPOSED),
    Step("review", 0, '"packets":[{'),
    Step("decide {proposal} --decision accept --keep 'café notes' --rationale {latin} --owner Zoë", 0, "Déjà vu"),
    Step("decisions", 0, '"standing":"current"'),
    Step("wiki 'le wiki é'", 0, '"stale":false'),
    Step("report --html 'le wiki é/à voir.html'", 0, '"skills":4'),
    Step("migrate plan {decision}", 0, "r\\\\xe9sum\\\\xe9"),
    Step("migrate show {plan}", 0, DECOMPOSED),
    Step("migrate apply {plan} --yes", 0, '"status":"applied"'),
    Step("migrate list", 0, '"status":"applied"'),
    Step("migrate rollback {plan} --yes", 0, '"status":"rolled-back"'),
    Step("check 'mes clés' --fail-on warning", 1, DECOMPOSED),
    Step("scorecard 'café notes'", 0, DECOMPOSED),
    Step("lifecycle --canonical 'mes clés' --no-mirrors", 1, "r\\\\xe9sum\\\\xe9"),
    Step("rate 'mes clés' --output 'noté.md'", 0, '"name":"Mail"'),
    Step("fix 'mes clés' --apply", 0, "fix --undo"),
    Step("fit --budget 20000 --pin 'thé*' --all", 0, "It is pinned."),
    Step("diff", 0, '"diff":"--- a/'),
    Step("restore 'café notes'", 0, '"status":'),
    Step("rules broken_link", 0, "broken_link"),
    Step("bundle 'le wiki é/skillfolio'", 0, "SKILL.md"),
]


class Awkward(Owner):
    def __init__(self, folder):
        super().__init__(folder / f"à {NOT_UTF8}")
        self.root = self.cwd / unicodedata.normalize("NFD", "mes clés")
        for name in (DECOMPOSED, NOT_UTF8):
            invoices(self.root / name, "invoice-export")
        write_skill(self.root / "Mail", body="# Mail\n\nSort the inbox by sender, and archive what is answered.\n")
        write_skill(self.root / "mail", body="# Post\n\nWeigh each parcel, then print its label.\n")
        entry = self.root / "mail" / "SKILL.md"
        entry.write_bytes(entry.read_text("utf-8").encode("utf-16"))
        self.env["CLAUDE_CONFIG_DIR"] = str(write_skill(self.home / "claude é/skills/thé vert").parents[1])
        self._proposal = None

    def take(self, step, *flags, surroundings="", env=None, code=None):
        values = {
            "proposal": "{proposal}" in step.line and self._copies(),
            "decision": self._newest("decisions", "d"),
            "plan": self._newest("plans", "m"),
            "not_utf8": f"mes clés/{NOT_UTF8}",
            "latin": os.fsdecode("Déjà vu".encode("cp1252")),
        }
        words = [word.format(**values) for word in shlex.split(step.line)]
        env = {"PYTHONPATH": warm.FAULTS_PATH, "SURROUNDINGS": surroundings} | (env or {})
        return self.run(*words, *flags, env=env, code=step.code if code is None else code)

    def _copies(self):
        if not self._proposal and self.workbench.exists():
            self._proposal = self.json("show")["proposals"][0]["id"]
        return self._proposal

    def _newest(self, folder, letter):
        names = " ".join(sorted(path.name for path in (self.workbench / folder).rglob("*")))
        return next(iter(re.findall(rf"\b{letter}-[0-9a-f]{{4,}}", names)), None)
