"""An owner who accepts every proposal, and no loss, keeps all that they had. Nothing here uses the planner's code."""

import json
import random
import re
import tarfile

import pytest
from homes import write
from migrating import accept_all
from support import BODY, EXAMPLE, SHARED, commit_all, git, snapshot

JOBS = ("commit-messages", "sql-query-tuning", "outage-review")
PLACES = (
    "home/.claude/skills",
    "home/.codex/skills",
    "home/.agents/skills",
    "cwd/.claude/skills",
    "cwd/.claude/skills",
    "cwd/.agents/skills",
)
ARCHIVE = SHARED / "data/portfolio.tar.xz"


def lay_out(owner, chance):
    """Copies of a few jobs in random folders, with flaws and references at random. Added lines are marked."""
    top, skills = owner.home.parent, []
    for job in JOBS:
        home = chance.choice(PLACES)
        for suffix in chance.sample(["", "-old", "-copy", "-v2"], chance.randint(2, 3)):
            folder = top / (home if chance.random() < 0.7 else chance.choice(PLACES)) / f"{job}{suffix}"
            text = (EXAMPLE / job / "SKILL.md").read_text().replace(f"name: {job}", f"name: {folder.name}")
            text += f"\nJOB {job}.\n" + f"\nOWN remark {chance.randrange(1000)}.\n" * (chance.random() < 0.25)
            write(folder / "SKILL.md", "\ufeff" * (chance.random() < 0.15) + text)
            write(folder / "scripts/run.sh", "true\n")
            skills.append(folder)
    for number, target in enumerate(chance.sample(skills, 3)):
        file, text = chance.choice(
            [
                (owner.cwd / f".claude/hooks/{number}.sh", f"sh {target}/scripts/run.sh\n"),
                (owner.cwd / f".claude/agents/{number}.md", f"First run /{target.name}.\n"),
                *[
                    (
                        target.parent / f"caller-{number}/SKILL.md",
                        f"---\nname: caller-{number}\ndescription: Chore {number}.\n---\n\n"
                        f"{BODY.format(name=f'chore {number}')}\n"
                        f"Run /{target.name}, and read [this](../{target.name}/SKILL.md).\n",
                    )
                ]
                * 3,
            ]
        )
        write(file, text)
    write(owner.home / ".claude/settings.json", {"skillOverrides": {chance.choice(skills).name: "off"}})
    write(owner.cwd / ".gitignore", f"{chance.choice(skills).name}/\n")
    commit_all(owner.cwd)


def holdings(owner):
    """Who has which job, in the project, outside it and in a clone; each remark; and each reference that resolves."""
    found, names = set(), set()
    for place in (owner.cwd, owner.home):
        for agent in owner.json("providers", "--provider", "claude-code", "--provider", "codex", cwd=place)[
            "providers"
        ]:
            for skill in (skill for skill in agent["skills"] if skill["state"] == "live"):
                text = (place / skill["path"] / "SKILL.md").read_text()
                found |= {(place.name, agent["name"], job) for job in re.findall("JOB .*", text)}
                names.add(skill["name"])
    tracked = (owner.cwd / name for name in git(owner.cwd, "ls-files").decode().split())
    found |= {("team", job) for path in tracked if path.is_file() for job in re.findall("JOB .*", path.read_text())}
    for path in (path for top in (owner.home, owner.cwd) for path in top.glob(".[ac]*/**/*.*") if path.is_file()):
        text = path.read_text()
        found |= set(re.findall("OWN .*", text))
        targets = re.findall(r"(?:\]\(|^sh )([^\s)]*(?:SKILL\.md|run\.sh))", text, re.MULTILINE)
        found |= {(path, "path") for target in targets if (path.parent / target).exists()}
        found |= {(path, "name") for name in re.findall(r"[Rr]un /([\w-]+)", text) if name in names}
    return found


def decide(owner, proposal, keep):
    choice = () if proposal["keeper"] or proposal["keeper_pack"] else ("--keep", keep)
    return owner.json("decide", proposal["id"], "--decision", "accept", "--rationale", "One is enough.", *choice)["id"]


def follow_the_advice(owner, chance):
    """Return the plans that were applied."""
    applied, seen = [], set()
    while True:
        proposals = (proposal for proposal in owner.json("audit")["proposals"] if proposal["id"] not in seen)
        useful = (
            proposal
            for proposal in proposals
            if proposal["action"] == "merge-evaluate" or proposal["kind"] == "mirror-drift"
        )
        if (proposal := next(useful, None)) is None:
            return applied
        seen.add(proposal["id"])
        decision = decide(owner, proposal, chance.choice(proposal["skills"]))
        kind = chance.choice([(), (), ("--kind", "link")])
        plan = json.loads(owner.run("migrate", "plan", decision, *kind, "--json", code=(0, 1)).stdout)
        if plan["status"] == "planned":
            owner.run("migrate", "apply", plan["id"], "--yes")
            applied.append(plan["id"])


@pytest.mark.parametrize("seeds", [range(start, start + 3) for start in range(0, 12, 3)], ids=str)
def test_every_agent_keeps_each_job_and_every_reference_resolves(owner, tmp_path, seeds):
    applied = 0
    for seed in seeds:
        user, chance = type(owner)(tmp_path / str(seed)), random.Random(seed)
        lay_out(user, chance)
        had, before = holdings(user), snapshot(user.home) | snapshot(user.cwd)
        plans = follow_the_advice(user, chance)
        assert had - holdings(user) == set(), f"seed {seed}"
        for plan in reversed(plans):
            user.run("migrate", "rollback", plan, "--yes")
        assert snapshot(user.home) | snapshot(user.cwd) == before, f"seed {seed}"
        applied += len(plans)
    assert applied


@pytest.mark.slow
@pytest.mark.skipif(not ARCHIVE.exists(), reason="The real portfolios are not part of the project.")
def test_the_copy_proposals_of_a_real_portfolio_are_carried_out_and_rolled_back(owner, tmp_path):
    with tarfile.open(ARCHIVE) as archive:
        archive.extractall(tmp_path, filter="data")
    root = tmp_path / "portfolio"
    before, applied, seen = snapshot(root), [], set()
    while True:
        report = owner.json("audit", root)
        copies = [
            proposal
            for proposal in report["proposals"]
            if proposal["kind"] in {"pack", "copies", "backup", "successor", "translation", "redirect"}
            and (proposal["id"] not in seen and proposal["verification"] == "accepted")
        ]
        if not copies:
            break
        seen.add(copies[0]["id"])
        decision = decide(owner, copies[0], copies[0]["replacements"][0]["by"])
        plan = json.loads(owner.run("migrate", "plan", decision, "--json", code=(0, 1)).stdout)
        assert plan["review"]["faults"] == []
        owner.run("migrate", "apply", plan["id"], "--yes", *accept_all(plan))
        applied.append(plan["id"])
    assert len(report["skills"]) < 1000
    for plan in reversed(applied):
        owner.run("migrate", "rollback", plan, "--yes")
    assert snapshot(root) == before
