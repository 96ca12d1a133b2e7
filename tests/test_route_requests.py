"""`route` with expected skills: the shapes of a list, its faults, the figures and the thefts."""

import json

import pytest
from support import Owner, write_skill

ASK = "café invoices"
LINE = json.dumps({"prompt": ASK, "skill": "billing"}, ensure_ascii=False)
SHAPES = {
    "plain.jsonl": LINE.encode(),
    "marked.jsonl": f"\ufeff# A note\r\n\r\n{LINE}\r\n".encode(),
    "wide.jsonl": LINE.encode("utf-16"),
    "windows.jsonl": LINE.encode("cp1252"),
    "keys.jsonl": json.dumps({"Query": ASK, "expectedSkill": "/Billing"}).encode(),
    "id.jsonl": json.dumps({"request": ASK, "expected": ["skills:billing"]}).encode(),
    "plugin.jsonl": json.dumps({"input": ASK, "expected_skills": ["office:billing"]}).encode(),
    "array.json": json.dumps([json.loads(LINE)], indent=2).encode(),
    "evals.json": json.dumps({"skill_name": "billing", "evals": [{"prompt": ASK}]}, indent=2).encode(),
    "list.yaml": f"- prompt: {ASK}\n  skill: billing\n".encode(),
    "table.csv": f'prompt,skill\n"{ASK}",billing\n'.encode(),
    "semicolons.csv": f"Prompt;Skill\r\n{ASK};billing\r\n;\r\n".encode("cp1252"),
    "tabs.csv": f"prompt\tskill\n{ASK}\tbilling\n".encode(),
    "unicode.txt": f"prompt\tskill\r\n{ASK}\tbilling\r\n".encode("utf-16"),
    "declared.csv": f"sep=;\nprompt;skill\n{ASK};billing\n".encode(),
    "titled.csv": f"Request,,\n\n,prompt,skill\n,{ASK}, billing \n".encode(),
}
FAULTY = [
    LINE,
    '{"prompt": "cut short',
    '{"skill": "billing"}',
    "[1, 2]",
    '{"prompt": "x", "skill": {"a": 1}}',
    '{"prompt": "x", "should_trigger": "maybe"}',
    '{"prompt": "invoices", "skill": "nowhere"}',
    '{"prompt": "invoices", "skill": "manual"}',
    LINE,
]


@pytest.fixture
def skills(root):
    write_skill(root / "billing", description="Send invoices.")
    write_skill(root / "dunning", description="Chase late payments on invoices.")
    write_skill(root / "manual", fields="disable-model-invocation: true\n")
    return root


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("shapes")
    owner = Owner(folder)
    write_skill(folder / "skills" / "billing", description="Send invoices.")
    write_skill(folder / "skills" / "manual", fields="disable-model-invocation: true\n")
    files = SHAPES | {"faulty.jsonl": "\n".join(FAULTY).encode(), "cut.json": b'[\n{"a":\n}', "cut.yaml": b"a: [\n"}
    for name, data in files.items():
        (owner.cwd / name).write_bytes(data)
    return owner.json("route", "--root", folder / "skills", *(f"--prompts={name}" for name in files))


@pytest.mark.parametrize("name", SHAPES)
def test_every_shape_reads_alike(report, name):
    found = [
        (result["prompt"], result["expected"], result["rank"])
        for result in report["results"]
        if result["file"].endswith(name)
    ]
    assert found == [(ASK, ["skills:billing"], 1)]


def test_a_bad_line_is_named_and_the_rest_goes_on(report):
    assert [
        (problem["path"].rpartition("/")[2], problem["line"], problem["code"]) for problem in report["problems"]
    ] == [
        *(("faulty.jsonl", line, "bad-request") for line in range(2, 7)),
        ("cut.json", 3, "bad-request-file"),
        ("cut.yaml", 2, "bad-request-file"),
        ("faulty.jsonl", 7, "unknown-skill"),
        ("faulty.jsonl", 8, "unlisted-skill"),
    ]
    assert [result["line"] for result in report["results"] if result["file"].endswith("faulty.jsonl")] == [1, 7, 8, 9]
    assert (report["summary"]["judged"], report["summary"]["unjudged"]) == (len(SHAPES) + 2, 2)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("invoices;billing\n", "names the columns"),
        ("prompt,skill\n", "holds no request"),
        ("prompt,skill\nlate, unpaid invoices,billing\n", "more cells than the header"),
        ('prompt,skill\n"invoices,billing\nmore,billing\n', "cannot be read"),
    ],
)
def test_a_table_that_cannot_be_read_is_refused_with_its_cause(owner, skills, text, cause):
    (owner.cwd / "asked.csv").write_text(text)
    [problem] = owner.json("route", "invoices", "--root", skills, "--prompts=asked.csv")["problems"]
    assert cause in problem["message"]


@pytest.mark.parametrize(
    ("prompt", "expected", "first", "false_triggers"),
    [("chase late payments", "dunning", 1, 0), ("send it", "dunning", 0, 1), ("send it", "billing", 0, 1)],
)
def test_a_negative_eval_may_name_the_sibling_that_should_win(owner, skills, prompt, expected, first, false_triggers):
    case = {"query": prompt, "should_trigger": False, "expected_skill": expected}
    (skills / "billing/evals.json").write_text(json.dumps([case]))
    summary = owner.json("route", "--root", skills)["summary"]
    assert (summary["first"], len(summary["false_triggers"])) == (first, false_triggers)


def test_own_evals_give_figures_thefts_and_false_triggers(owner, skills):
    cases = [{"prompt": text, "expected": "A letter."} for text in ("send it", "late invoices", "late again", "hello")]
    unwanted = [{"query": text, "should_trigger": False} for text in ("send flowers", "late payments")]
    (evals := skills / "billing" / "evals").mkdir()
    (evals / "evals.json").write_text(json.dumps({"skill_name": "an-old-name", "evals": cases}))
    (evals / "trigger_evals.json").write_text(json.dumps(unwanted))
    (evals / "eval_results.json").write_text("[1]")

    report = owner.json("route", "--root", skills, "--top", 1)
    assert [(result["rank"], len(result["ranking"])) for result in report["results"][:4]] == [
        (1, 1),
        (2, 1),
        (None, 1),
        (None, 0),
    ]
    counts = {"judged": 4, "first": 1, "top_three": 2, "unanswered": 1, "negatives": 2, "unjudged": 0}
    assert report["summary"] == counts | {"top1": 0.25, "top3": 0.5, "false_triggers": [4]}
    [theft] = report["thefts"]
    assert (theft["thief"], theft["victim"], theft["requests"]) == ("skills:dunning", "skills:billing", [1, 2])
    assert report["problems"] == []

    (owner.cwd / "asked.jsonl").write_text('{"prompt": "chase late payments", "skill": "dunning"}')
    screen = " ".join(
        owner.run("route", "chase them", "--evals", "--prompts=asked.jsonl", "--root", skills).stdout.split()
    )
    for words in (
        "chase them",
        "40.0% first",
        "60.0% in the top three",
        "dunning 2 of 4 billing",
        "billing: send flow",
    ):
        assert words in screen
