import html
import re
import shlex
import shutil

import pytest
from reports import HOSTILE, KEY, SHOWN, data_of, reported  # noqa: F401
from support import EXAMPLE, snapshot, write_skill

from skillfolio.contracts.failures import StageFailure
from skillfolio.html_report.page import build_page
from skillfolio.html_report.privacy import Privacy
from skillfolio.html_report.report_data import ReportData
from skillfolio.workbench.settings import Settings
from skillfolio.workbench.workbench import Workbench

# ruff: noqa: F811


def words_of(page):
    """What a reader without scripts sees."""
    without_code = re.sub(r"<(script|style)\b.*?</\1>", "", page, flags=re.DOTALL)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", " ", without_code)).split())


def skill(page, ending):
    return next(skill for skill in data_of(page)["skills"] if skill["id"].endswith(ending))


def test_the_answer_names_the_page_and_counts_what_it_holds(reported):
    answer, audit = reported.answer, reported.audit
    assert (answer["path"], answer["run"]) == (str(reported.path), audit["run"])
    assert answer["bytes"] == reported.path.stat().st_size
    assert answer["counts"]["skills"] == len(audit["skills"])
    assert answer["counts"]["open_proposals"] == sum(bool(proposal["gain"]) for proposal in audit["proposals"]) - 1
    assert list(reported.path.parent.iterdir()) == [reported.path]


def test_the_summary_needs_no_script(reported):
    words = words_of(reported.page)
    waiting = [
        proposal for proposal in reported.audit["proposals"] if proposal["gain"] and proposal["id"] != reported.rejected
    ]
    assert re.findall(r"skillfolio show (p-\w+)", words.partition("Start here")[2]) == [
        entry["id"] for entry in waiting[:5]
    ]
    saved = sum(entry["tokens_saved"] for entry in waiting if entry["action"] == "merge-evaluate")
    for expected in (
        f"Tokens to save {saved:,}",
        f"Open proposals {len(waiting)} 1 decided",
        "No agent's budget applies",
        "complete Every skill was read",
        "2 added",
        "1 changed edited SKILL.md (description)",
        "1 removed own/leaves",
        "2 skills have changed or gone since this audit",
        "The link is broken (…/lost)",
        "Review the advice before you act on it",
    ):
        assert expected in words


def test_nothing_private_reaches_the_page(reported):
    page = reported.page
    # The start of the folder alone would be what a cut quote leaves of it.
    for private in (KEY, str(reported.owner.home)[:14], "private place", "mallory", "Secret Client", "acme"):
        assert private not in page
    text = data_of(page)["texts"][skill(page, "twins/one")["text"]]["text"]
    assert "Use [redacted] with ~/notes.md, ~/keys and portfolio:data." in text


def test_a_skills_text_is_never_markup(reported):
    page = reported.page
    assert SHOWN in skill(page, "twins/one")["description"]
    assert page.count("<script") == page.count("</script") == 2
    for active in ("<img", "<b>", "<!--", "\x1b"):
        assert active not in page
    assert "default-src 'none'" in page
    assert "unsafe-" not in re.search(r'Content-Security-Policy" content="([^"]*)', page)[1]


def test_findings_are_given_only_for_the_skill_that_was_audited(reported):
    page = reported.page
    twin = skill(page, "twins/one")["check"]
    assert not twin["passed"]
    assert ["error", "hardcoded_secret", "SKILL.md:3"] in [finding[:3] for finding in twin["findings"]]
    for ending, why in (("edited-later", "changed since"), ("leaves-later", "gone")):
        assert skill(page, ending)["unchecked"] == why
        assert "check" not in skill(page, ending)


def test_a_decided_proposal_is_listed_with_its_decision(reported):
    data = data_of(reported.page)
    [decision] = data["decisions"]
    assert (decision["about"], decision["decision"], decision["standing"]) == (reported.rejected, "reject", "current")
    assert decision["rationale"] == f"Both are wanted, says …/notes.md {HOSTILE[:40]}"
    assert [proposal["id"] for proposal in data["proposals"] if proposal["state"] == "decided"] == [reported.rejected]


@pytest.mark.parametrize("env", [{}, pytest.param({"PYTHONHASHSEED": "7"}, marks=pytest.mark.slow)])
def test_the_same_run_gives_the_same_bytes(reported, tmp_path, env):
    before = snapshot(reported.root)
    reported.owner.run("report", "--html", "again.html", cwd=tmp_path, env=env)
    assert (tmp_path / "again.html").read_bytes() == reported.path.read_bytes()
    assert snapshot(reported.root) == before


def test_an_earlier_run_without_text_or_checks(reported, tmp_path):
    first = min(path.name for path in (reported.owner.workbench / "runs").iterdir())
    path = tmp_path / "bare.html"
    counts = reported.owner.json("report", "--html", path, "--run", first, "--max-text", "0", "--no-check")["counts"]
    page = path.read_text()
    assert (counts["texts"], counts["skills_checked"], data_of(page)["texts"]) == (0, 0, [])
    assert counts["texts_left_out"] > 0
    for expected in (f"without the text of its {counts['texts_left_out']} ", "A later audit", f"--run {first}"):
        assert expected in words_of(page)


@pytest.mark.parametrize(
    ("file", "code"),
    [
        ("door/report.html", "security_blocked"),
        ("door/new/r.html", "security_blocked"),
        (".", "usage"),
        ("a/b", "usage"),
    ],
)
def test_a_file_that_cannot_be_the_page_is_refused(reported, tmp_path, file, code):
    (tmp_path / "door").symlink_to(reported.root)
    (tmp_path / "a").write_text("kept")
    before = snapshot(reported.root)
    assert reported.owner.json("report", "--html", tmp_path / file, code=2)["error"]["code"] == code
    assert snapshot(reported.root) == before


def test_without_a_run_it_says_what_to_do(owner):
    assert "skillfolio audit" in owner.run("report", "--html", "report.html", code=2).stderr
    assert not list(owner.cwd.iterdir())


def test_each_agents_budget_is_that_of_the_audited_project_and_mirrors_are_no_repeats(owner, tmp_path):
    for folder in (owner.home / ".claude/skills", owner.home / ".codex/skills"):
        write_skill(folder / "mirrored")
    shutil.copytree(EXAMPLE / "csv-cleanup", owner.cwd / ".claude/skills/csv-cleanup")
    (owner.home / ".claude/settings.json").write_text('{"skillListingBudgetFraction": 0.0001}')
    agents = ["--provider", "claude-code", "--provider", "codex"]
    owner.run("audit", *agents)
    owner.run("report", "--html", "report.html", cwd=tmp_path)
    page = (tmp_path / "report.html").read_text()
    claude, codex = (provider["budget"] for provider in owner.json("providers", *agents)["providers"])
    for expected in (
        f"claude-code over budget {claude['size']:,} of 300 characters, for 2 listed skills",
        f"codex within budget {codex['size']} of 21,760 characters",
        "It lists names only.",
        "claude-code is over budget",
        "3 skills, and none was found to repeat another",
    ):
        assert expected in words_of(page)
    assert [cluster["kind"] for cluster in data_of(page)["clusters"]] == ["mirrors"]
    assert data_of(page)["grid"]["cells"] == [[0, 1], [1, 0]]
    assert str(tmp_path) not in page


def test_an_incomplete_run_and_a_broken_record_are_said_to_be_so(owner, root, tmp_path):
    write_skill(root / "one")
    (root / "out").symlink_to(write_skill(tmp_path / "not ours/two"))
    run = owner.json("audit", root, code=1)["run"]
    (owner.workbench / "decisions").mkdir(exist_ok=True)
    (owner.workbench / "decisions/d-1.md").write_text("---\nid: d-1\ndecision: perhaps\n---\n")
    owner.run("report", "--html", "report.html", "--run", run)
    page = (owner.cwd / "report.html").read_text()
    for expected in ("This run is incomplete", "1 decision record cannot be read", "…/d-1.md", "to …/two, and was not"):
        assert expected in words_of(page)
    assert "not ours" not in page


def test_text_goes_to_the_best_proposals_until_the_cap(reported):
    workbench = Workbench(reported.owner.workbench)
    page = build_page(ReportData(workbench, workbench.load_run(), Settings()), 8000, check=False, progress=print)
    data = data_of(page.content.decode())
    assert 0 < sum(len(text["text"].encode()) for text in data["texts"]) <= 8000
    assert all("text" in data["skills"][at] for at in data["proposals"][0]["pairs"][0])
    assert page.counts["texts_left_out"] == reported.answer["counts"]["texts"] - page.counts["texts"] > 0


@pytest.mark.parametrize(
    "page",
    [
        f"<p>{KEY}</p>",
        '<a title="&#47;home/mallory/notes">x</a>',
        '<script type="application/json">{"texts": ["one\\n/Users/mallory/notes"]}</script>',
        "<p>See /srv/team/skills/pdf</p>",
    ],
    ids=["secret", "attribute", "data", "root"],
)
def test_the_last_scan_refuses_a_leak(page):
    privacy = Privacy({"/srv/team/skills": "skills:"})
    privacy.require_clean("<p>Run /usr/bin/env on skills:pdf and ~/notes.</p>")
    with pytest.raises(StageFailure, match="nothing was written"):
        privacy.require_clean(page)


def test_every_answer_of_a_proposal_runs_as_it_is(returning, tmp_path):
    returning.run("report", "--html", tmp_path / "page.html", "--no-check")
    proposals = {proposal["kind"]: proposal for proposal in data_of((tmp_path / "page.html").read_text())["proposals"]}
    backup, question = proposals["backup"]["answers"], proposals["possible-overlap"]["answers"]
    assert [words for words, _ in backup] == [
        "Accept, and keep commit-messages (proposed)",
        "Accept, and keep commit-messages.backup-20260101",
        "Reject, and leave them as they are",
        "Defer",
    ]
    for _, command in (*backup, question[0]):
        returning.run(*shlex.split(command)[1:])


def test_the_headline_does_not_count_an_overlap_that_the_owner_rejected(returning, tmp_path):
    def written():
        returning.run("report", "--html", tmp_path / "page.html", "--no-check")
        page = (tmp_path / "page.html").read_text()
        return int(re.search(r"(\d+) of \d+ skills do the same job", page)[1]), data_of(page)

    before, data = written()
    overlap = next([a, b] for a, b, relation in data["links"] if relation == "overlap")
    proposal = next(proposal for proposal in data["proposals"] if set(overlap) <= set(proposal["skills"]))
    returning.run(*shlex.split(proposal["answers"][-2][1])[1:])
    assert written()[0] == before - 2


def test_an_answer_says_when_it_gives_up_several_skills(owner, root, tmp_path):
    for folder in ("one", "two", "three"):
        write_skill(root / folder, "travel", "Books trains for the team.", "# Travel\n\nBook the train.\n")
    owner.run("audit", root)
    owner.run("report", "--html", tmp_path / "page.html", "--no-check")
    words, command = data_of((tmp_path / "page.html").read_text())["proposals"][0]["answers"][0]
    assert words.endswith("The other 2 are to go; add --spare ID for each that stays.")
    owner.run(*shlex.split(command)[1:], "--spare", "two")


def test_the_budget_card_shows_what_fit_would_cut_or_why_it_cannot(owner):
    for number in range(12):
        write_skill(
            owner.home / f".claude/skills/s{number}",
            description=f"Sorts crate {number}. " * 30,
            body=f"Crate {number}.",
        )
    settings = owner.home / ".claude/settings.json"
    settings.write_text('{"env": {"SLASH_COMMAND_TOOL_CHAR_BUDGET": "9000"}}')
    owner.run("audit", "--provider", "claude-code")
    (fit,) = owner.json("fit")["providers"]
    cut = [skill["name"] for skill in fit["skills"] if skill["listing"] == "name-only"]
    owner.run("report", "--html", "page.html", "--no-check")
    words = words_of((owner.cwd / "page.html").read_text())
    assert f"would bring it to {fit['after']:,} characters. {len(cut)} listed by name only, such as {cut[0]}" in words
    assert "Tokens to save 0" in words

    write_skill(owner.cwd / "other/.claude/skills/elsewhere")
    owner.run(
        "report", "--html", "../page.html", "--no-check", "--run", owner.json("verify")["run"], cwd=owner.cwd / "other"
    )
    assert "would cut cannot be worked out" in words_of((owner.cwd / "page.html").read_text())


def test_the_headline_promises_no_tokens_that_an_agent_would_cut_anyway(owner, root):
    shutil.copytree(EXAMPLE, root, dirs_exist_ok=True)
    for number in range(40):
        write_skill(root / f"s{number}", description=" ".join(f"word{number}x{at}" for at in range(90)))
    owner.run("audit", root)
    owner.run("report", "--html", "page.html", "--no-check")
    words = words_of((owner.cwd / "page.html").read_text())
    assert ("prompts would not get shorter" in words, "Tokens to save" in words) == (True, False)
