"""One report with every awkward thing in it, for the tests of the page and those in a browser."""

import json
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from support import EXAMPLE, Owner, write_skill

KEY = "gh" + "p_" + "Zq8Lm3Vx7Rt2Nb6Kd9Wy4Hs1Fc5Jg0Pe8Ua3"
HOSTILE = "</script><img src=x onerror=alert(1)><!-- {{ 7*191 }} {% raw %} | \x1b[31m"
SHOWN = HOSTILE.replace("\x1b", "\\x1b")


class Reported(NamedTuple):
    owner: Owner
    root: Path
    path: Path
    answer: dict
    audit: dict
    rejected: str

    @property
    def page(self):
        return self.path.read_text()


def data_of(page):
    return json.loads(re.search(r'<script type="application/json" id="data">(.*?)</script>', page)[1])


def _write_twins(root, owner):
    private = f"Use {KEY} with {owner.home}/notes.md, /Users/mallory/keys and {root}/data."
    # So long that a quote of it ends within the path.
    padded = f"1. Input: {'word ' * 36}{owner.home}/far.md"
    steps = "".join(f"{n}. Weigh sack {n} of the harvest and note its moisture in the ledger.\n" for n in range(2, 20))
    body = f"# Harvest\n\n## Steps\n\n{padded}\n{steps}\n{HOSTILE}\n\n{private}\n"
    for folder, more in (("one", ""), ("two", "\nOnly the second twin sweeps the barn afterwards.\n")):
        write_skill(root / "twins" / folder, "'<b>harvest</b>'", f"Weighs a harvest. {HOSTILE} {private}", body + more)


@pytest.fixture(scope="session")
def reported(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reported")
    owner, root = Owner(folder), shutil.copytree(EXAMPLE, folder / "private place" / "portfolio")
    for name in ("leaves", "edited", "edited-later", "leaves-later"):
        write_skill(root / "own" / name)
    owner.run("audit", root)
    _write_twins(root, owner)
    shutil.rmtree(root / "own/leaves")
    write_skill(root / "own/edited", description="Edits a café's menu. Use when the menu changes.")
    (root / "own/nowhere").symlink_to("/srv/Secret Client/skills/lost")
    audit = owner.json("audit", root)
    rejected = next(proposal["id"] for proposal in audit["proposals"] if "twins" not in proposal["skills"][0])
    rationale = f"Both are wanted, says /srv/clients/acme/notes.md {HOSTILE[:40]}"
    owner.run("decide", rejected, "--decision", "reject", "--rationale", rationale, "--owner", "platform")
    write_skill(root / "own/edited-later", body="See [nothing](gone.md).\n")
    shutil.rmtree(root / "own/leaves-later")
    path = folder / "out" / "report.html"
    return Reported(owner, root, path, owner.json("report", "--html", path), audit, rejected)
