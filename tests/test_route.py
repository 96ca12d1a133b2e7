"""`route` with a request: where its skills come from, how it ranks them, and what it shows."""

import json
import os

import pytest
from support import Owner, snapshot, write_skill

SKILLS = {
    "invoices": "Draft and send invoices to clients. Not for refunds or chargebacks.",
    "returns": "Handle refunds for clients.",
    "lantern": "Plan the migration of a database.",
    "arrange": "Pressure for tyres, and blood for donors.",
    "cardio": "Blood pressure, for tyres and donors.",
    "jotter": "Keeps minutes. Use when the user says wrap things up, or rain check.",
    "scribe": 'Keeps minutes. Use when the user says "wrap things up" or "take a note".',
    "bundler": "Finds clashing OutputPath settings.",
    "zh": "优化数据库的慢查询。不适用于备份。",
    "zh-other": "定时备份文件。",
    "ja": "プルリクエストをレビューしてください。",
}
# The request, the skill that it draws first, and the words that show why.
CASES = {
    "stems": ("migrating databases", "lantern", ["migrating databases"]),
    "name": ("light the lantern", "lantern", ["lantern"]),
    "pair": ("my blood pressure", "cardio", ["blood pressure"]),
    "exclusion": ("refunds, clients", "returns", ["refunds", "clients"]),
    "identifier": ("path", "bundler", ["path"]),
    "full-width": ("ｉｎｖｏｉｃｅ", "invoices", ["invoice"]),
    "chinese": ("这个慢查询怎么办", "zh", ["慢查询"]),
    "chinese-exclusion": ("帮我备份", "zh-other", ["备份"]),
    "japanese": ("レビューをお願い", "ja", ["レビュー"]),
    "trigger": ("please take a note", "scribe", ["take note"]),
}
UNMATCHED = ("what is the", "chargebacks", "掃除してください")
KEY = "ghp_" + "aB3dE5fG7hJ9kL1mN2pQ4rS6tU8vW0xY1z2C"


def names(result):
    return [match["name"] for match in result["ranking"]]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ranked")
    for name, description in SKILLS.items():
        write_skill(folder / "skills" / name, description=description, body="What is the body? Chargebacks.")
    prompts = [*(prompt for prompt, *_ in CASES.values()), *UNMATCHED]
    (folder / "asked.jsonl").write_text("\n".join(json.dumps({"prompt": prompt}) for prompt in prompts))
    flags = ("--root", folder / "skills", "--prompts", folder / "asked.jsonl", "--json")
    done = Owner(folder).run("route", *flags, env={"PYTHONPROFILEIMPORTTIME": "1"})
    # Ranking by words must not pay for the model's libraries.
    assert {"typer", "numpy", "onnxruntime", "huggingface_hub"} & set(done.stderr.split()) == {"typer"}
    report = json.loads(done.stdout)
    assert (report["simulation"], report["summary"], report["problems"]) == (True, None, [])
    return {result["prompt"]: result for result in report["results"]}


@pytest.mark.parametrize(("prompt", "name", "words"), CASES.values(), ids=CASES)
def test_the_winner_and_its_words(results, prompt, name, words):
    best = results[prompt]["ranking"][0]
    assert (best["name"], best["matched"]) == (name, words)


@pytest.mark.parametrize("prompt", UNMATCHED)
def test_grammar_exclusions_and_bodies_draw_nothing(results, prompt):
    assert results[prompt]["ranking"] == []


def test_triggers_and_exclusions_are_named(results):
    assert results["please take a note"]["ranking"][0]["trigger"] == "take a note"
    loser = results["refunds, clients"]["ranking"][1]
    assert (loser["name"], loser["matched"], loser["against"]) == ("invoices", ["clients"], ["refunds"])


def test_roots_give_the_ids_of_the_audit_and_leave_its_run_alone(owner, tmp_path):
    first, other = tmp_path / "a" / "skills", tmp_path / "b" / "skills"
    edited = write_skill(first / "billing", description="Send invoices.")
    write_skill(other / "billing", description="Send invoices.")
    write_skill(other / "manual", description="Send invoices.", fields="disable-model-invocation: Yes\n")
    write_skill(other / "garden", fields="disable-model-invocation: false\n")
    audit = owner.json("audit", first, other)
    write_skill(edited, description="Water plants.")
    before = snapshot(tmp_path)

    stored = owner.json("route", "invoices")
    copies = [(skill["id"], skill["path"]) for skill in audit["skills"] if skill["name"] == "billing"]
    assert [(match["id"], match["path"]) for match in stored["results"][0]["ranking"]] == copies
    assert (stored["run"], stored["listed"]) == (audit["run"], 3)
    assert [skill["name"] for skill in stored["left_out"]] == ["manual"]
    assert [(problem["code"], problem["path"]) for problem in stored["problems"]] == [
        ("changed-since-audit", str(edited))
    ]

    fresh = owner.json("route", "invoices", "--root", first, "--root", other)
    assert (fresh["run"], [match["id"] for match in fresh["results"][0]["ranking"]]) == (None, [copies[1][0]])
    assert snapshot(tmp_path) == before


def test_without_a_run_it_reads_the_agents_and_a_mirror_does_not_compete(owner):
    for agent in (".claude", ".codex"):
        write_skill(owner.home / agent / "skills" / "billing", description="Send invoices.")
    write_skill(owner.home / ".codex" / "skills" / "dunning", description="Chase invoices that are late.")
    write_skill(owner.home / ".claude" / "skills" / "off", description="Send invoices now.")
    write_skill(owner.home / ".claude" / "skills" / "terse", description="Send invoices unseen.")
    (owner.home / ".claude" / "settings.json").write_text('{"skillOverrides": {"off": "off", "terse": "name-only"}}')
    by_name = owner.json("route", "send invoices")
    assert names(by_name["results"][0]) == ["billing"]
    assert by_name["notes"][0].startswith("codex lists no descriptions")
    (owner.home / ".codex" / "config.toml").write_text("features.omit_skill_descriptions = false")
    report = owner.json("route", "send invoices")
    assert report["notes"] == []
    [everywhere], [left_out] = report["results"], report["left_out"]
    assert (names(everywhere), len(everywhere["ranking"][0]["mirrors"])) == (["billing", "dunning"], 1)
    assert (left_out["name"], "skillOverrides" in left_out["reason"]) == ("off", True)
    assert names(owner.json("route", "send invoices", "--provider", "claude-code")["results"][0]) == ["billing"]
    assert not owner.workbench.exists()


def test_the_screen_is_plain_redacted_and_says_what_it_could_not_read(owner, root, tmp_path):
    write_skill(root / "billing", name='"[bold]pay\\e[2J"', description=f'Send invoices. Use for "invoices {KEY}".')
    write_skill(root / "manual", fields="disable-model-invocation: true\n")
    (root / "outside").symlink_to(write_skill(tmp_path / "elsewhere"))
    prompt = f"[red]invoices\x1b[0m {KEY} " + os.fsdecode(b"\xff")
    screen = owner.run("route", prompt, "--root", root, code=1).stdout
    for words in ("[red]invoices\\x1b[0m", "[bold]pay\\x1b[2J", "simulation", "1 skill left out", "outside"):
        assert words in screen
    assert "\x1b" not in screen
    assert KEY[4:20].lower() not in screen.lower()
