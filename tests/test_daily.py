"""After any series of edits, a daily run says what a full one would."""

import shutil
import tempfile
from dataclasses import replace
from pathlib import Path

import grow
from hypothesis import Phase, given, settings
from hypothesis import strategies as st
from support import EXAMPLE

from skillfolio.audit.scope import Selection, pin
from skillfolio.contracts.analysis import Analysis, ClaimIndex
from skillfolio.contracts.candidates import Candidates
from skillfolio.contracts.jobs import BoundaryOptions, InventoryOptions, SimilarityOptions
from skillfolio.contracts.relations import COPIES, Relation
from skillfolio.stages.boundary import stage as boundary
from skillfolio.stages.inventory import stage as inventory
from skillfolio.stages.similarity import stage as similarity
from skillfolio.workbench.store import Store

MATERIAL = grow.Material(EXAMPLE)
SIZE = 110
EDITS = st.tuples(st.sampled_from(["copy", "fork", "add", "rewrite", "remove", "move"]), st.integers(0, 10_000))


def take_inventory(root, workbench):
    options = InventoryOptions(scope=pin(Selection([root]), {}).scope, baselines={})
    return inventory.run(inventory.JOB(workbench=workbench, inputs={}, options=options))["manifest"]


def analyse(manifest, workbench, earlier):
    """The stages' own entry points, without the processes that would make dozens of runs slow."""
    inputs = {"manifest": manifest} | {f"earlier_{kind}": address for kind, address in earlier.items()}
    made = similarity.run(
        similarity.JOB(workbench=workbench, inputs=inputs, options=SimilarityOptions(pair_budget=9999))
    )
    return (
        {"manifest": manifest}
        | made
        | boundary.run(boundary.JOB(workbench=workbench, inputs=inputs | made, options=BoundaryOptions()))
    )


def relations(analysis):
    found = {
        (a, b): group.relation
        for group in reversed(analysis.groups)
        for a in group.members
        for b in group.members
        if a < b and (a, b) not in group.apart
    }
    return found | {claim.pair: claim.relation for claim in analysis.claims}


def apply(edit, number, root, skills, author):
    """The two folders that are now copies of each other, if the edit made such."""
    old = sorted(skills)[number % len(skills)]
    new, source = f"new/{edit}-{number}-{len(skills)}", skills[old]
    made = {
        "copy": source,
        "move": source,
        "fork": replace(source, body=f"{source.body}\nAsk first, {number} times.\n"),
    }
    if edit in {"remove", "move", "rewrite"}:
        shutil.rmtree(root / old)
        del skills[old]
    if edit != "remove":
        place = old if edit == "rewrite" else new
        skills[place] = made.get(edit) or author.new()
        write(root / place, skills[place])
    return [(old, new)] if edit in {"copy", "fork"} else []


def write(folder, skill):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "SKILL.md").write_text(skill.files()["SKILL.md"], "utf-8")


@settings(derandomize=True, database=None, max_examples=2, deadline=None, phases=[Phase.generate])
@given(st.integers(0, 99), st.lists(st.lists(EDITS, min_size=1, max_size=2, unique=True), min_size=2, max_size=3))
def test_daily_finds_every_new_copy_and_agrees_with_a_full_run(seed, days):
    with tempfile.TemporaryDirectory() as folder:
        root, workbench, store = Path(folder, "skills"), folder, Store(folder)
        skills = {f"{pack}/{skill.name}": skill for pack, skill in grow.mixed(MATERIAL, SIZE, seed)}
        for place, skill in skills.items():
            write(root / place, skill)
        author, run, partial_runs = (
            grow.Author(MATERIAL, seed + 1),
            analyse(take_inventory(root, workbench), workbench, {}),
            0,
        )
        for edits in days:
            before = dict(skills)
            copies = [pair for edit in edits for pair in apply(*edit, root, skills, author)]
            run = analyse(take_inventory(root, workbench), workbench, run)
            partial_runs += store.get(run["candidates"], Candidates).examined is not None
            daily = store.get(run["analysis"], Analysis)
            index = ClaimIndex(daily.claims, daily.copies())
            for old, new in copies:
                if new in skills and skills.get(old) == before.get(old) is not None:
                    assert index.find(f"skills:{old}", f"skills:{new}").relation in COPIES
        full = relations(store.get(analyse(run["manifest"], workbench, {})["analysis"], Analysis))
        said = relations(daily)
        # Only the pairs that either run relates count; the rest would agree by default.
        related = [pair for pair in said | full if {said.get(pair), full.get(pair)} - {None, Relation.DISTINCT}]
        assert partial_runs
        assert len(related) > 10
        assert sum(said.get(pair) == full.get(pair) for pair in related) >= 0.98 * len(related)
