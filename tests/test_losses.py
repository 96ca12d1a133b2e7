"""What a plan counts as lost, each case beside one that goes through."""

import pytest
from migrating import BODY, DESCRIPTION, EXTRA, invoices, losses, planned
from support import commit_all, git, write_skill

from skillfolio.text.rewording import is_rewording

RULES = "\n## Always\n\n- Round to cents.\n- Email the customer.\n\n## Never\n\n- Guess a rate.\n"
CODE = "\n## Run\n\n```python\nif booked:\n    skip()\nexport()\n```\n"
TABLE = "\n## Rates\n\n| country | rate |\n|---|---|\n| the Netherlands | standard |\n"
STEPS = BODY.split("\n")[4:8]


def versions(root, old, new, old_files=None, new_files=None, old_fields="", new_fields=""):
    """The keeper states the higher version, so it is allowed to reword."""
    write_skill(root / "old-invoices", None, DESCRIPTION, old, f"version: 1.0.0\n{old_fields}", old_files)
    write_skill(root / "invoice-export", None, DESCRIPTION, new, f"version: 2.0.0\n{new_fields}", new_files)


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        pytest.param(
            BODY, BODY.replace("\n".join(STEPS[1:3]), f"{STEPS[2]}\n{STEPS[1]}"), {"Steps"}, id="swapped-steps"
        ),
        pytest.param(
            BODY + RULES,
            BODY + RULES.replace("- Email the customer.\n", "") + "- Email the customer.\n",
            {"Always"},
            id="from-always-to-never",
        ),
        pytest.param(
            BODY + RULES,
            BODY + RULES.replace("Always", "?").replace("Never", "Always").replace("?", "Never"),
            {"Never"},
            id="swapped-headings",
        ),
        pytest.param(BODY + RULES + "- Round to cents.\n", BODY + RULES, {"Never"}, id="also-stands-elsewhere"),
        pytest.param(BODY, BODY.replace("Never change", "Always change"), {"Risks"}, id="reversed"),
        pytest.param(BODY, BODY.replace("Tell the", "Do not tell the"), {"Output"}, id="negated"),
        pytest.param(BODY + CODE, BODY + CODE.replace("\nexport", "\n    export"), {"Run"}, id="indented-code"),
        pytest.param(BODY + TABLE, BODY + TABLE.replace("standard", "standard now"), {"Rates"}, id="table-row"),
        pytest.param(BODY, BODY.replace("select every invoice", "pick each invoice"), set(), id="reworded"),
        pytest.param(
            BODY, BODY.replace(" that was", "\n   that was").replace("date.\n", "date. "), set(), id="wrapped"
        ),
        pytest.param(BODY, BODY.replace("2. Convert", "2. Check the dates.\n3. Convert") + EXTRA, set(), id="added-to"),
    ],
)
def test_lines_count_in_their_order_and_under_their_heading(owner, root, old, new, lost):
    versions(root, old, new)
    plan = planned(owner, root, blocked=bool(lost))
    assert {what for _, what in losses(plan)} >= lost
    (proposal,) = owner.json("audit", root)["proposals"]
    listed = {loss["what"] for loss in plan["losses"] if loss["kind"] == "section"}
    assert set(proposal["replacements"][0]["would_lose"]["sections"]) == listed


@pytest.mark.parametrize(
    ("name", "old", "new", "blocks"),
    [
        ("rates.csv", "country,rate\nNetherlands,21\n", "country,rate\nNetherlands,19\n", True),
        (".env", "LEDGER_HOST=ledger-one.internal\n", "LEDGER_HOST=ledger-two.internal\n", True),
        ("run.sh", "backup\nwipe\n", "wipe\nbackup\n", True),
        ("guide.md", "Always keep the original file.\n", "Never keep the original file.\n", True),
        ("guide.md", "Check the total of every invoice.\n", "Verify the total of each invoice.\n", False),
        ("rates.csv", "country,rate\nNetherlands,21\n", "country,rate\r\nBelgium,21\r\nNetherlands,21\r\n", False),
    ],
)
def test_only_prose_can_be_reworded(owner, root, name, old, new, blocks):
    versions(root, BODY, BODY, {name: old}, {name: new})
    assert losses(planned(owner, root, blocked=blocks)) == ({("file", name)} if blocks else set())


@pytest.mark.parametrize(
    ("old", "new", "same"),
    [
        ("Check the total of every invoice", "Verify the total of each invoice", True),
        ("Send the file to the accountent", "Send the finished file to the accountant", True),
        ("Keep the backups after the run", "Delete the backups after the run", False),
        ("Copy the draft over the original", "Copy the original over the draft", False),
        ("Run the tests before the deploy", "Run the tests after the deploy", False),
        ("Wait for 30 seconds at the most", "Wait for 300 seconds at the most", False),
        ("Push with the `--dry-run` flag", "Push with the `--force` flag", False),
        ("Delete the branch", "Don't delete the branch", False),
        ("Delete the old branch", "Delete the old branch if asked", False),
        ("Lösche die Datei nach dem Lauf", "Lösche die Datei nicht nach dem Lauf", False),
        ("运行之后删除这个文件", "运行之后不要删除这个文件", False),
    ],
)
def test_a_rewording_keeps_the_meaning(old, new, same):
    assert is_rewording(old, new) is same


@pytest.mark.parametrize(
    ("old", "new", "lost"),
    [
        ("allowed-tools: Read, Bash(git:*)\n", "allowed-tools: Read\n", {"allowed-tools"}),
        ("", "disable-model-invocation: true\n", {"disable-model-invocation"}),
        ("allowed-tools: Read\n", "allowed-tools: [Grep, Read]\n", set()),
    ],
)
def test_a_keeper_that_behaves_otherwise_blocks(owner, root, old, new, lost):
    versions(root, BODY, BODY, old_fields=old, new_fields=new)
    assert {what for kind, what in losses(planned(owner, root, blocked=bool(lost))) if kind == "field"} == lost
    assert set(owner.json("audit", root)["proposals"][0]["replacements"][0]["would_lose"]["fields"]) == lost


@pytest.mark.parametrize("keeper_has_them", [False, True])
@pytest.mark.parametrize("package", ["node_modules/left-pad", ".venv/lib/python3.11/site-packages/openpyxl"])
def test_installed_dependencies_are_a_loss(owner, root, package, keeper_has_them):
    keeper, old = invoices(root / "invoice-export"), invoices(root / "old-invoices")
    for skill in (old, keeper)[: 1 + keeper_has_them]:
        (skill / package).mkdir(parents=True)
    expected = set() if keeper_has_them else {("file", f"{package.partition('/')[0]}/")}
    assert losses(planned(owner, root, blocked=not keeper_has_them)) == expected


@pytest.mark.parametrize("pushed", [False, True])
def test_unpushed_work_is_a_loss(owner, root, tmp_path, pushed):
    invoices(root / "invoice-export")
    git(tmp_path, "clone", commit_all(invoices(tmp_path / "old-invoices")), root / "old-invoices")
    if not pushed:
        git(root / "old-invoices", "commit", "--allow-empty", "-m", "Try something")
    assert losses(planned(owner, root, blocked=not pushed)) == (set() if pushed else {("file", ".git/")})


def test_the_text_of_a_translation_is_a_loss(owner, example, tmp_path):
    report = owner.json("audit", example)
    (proposal,) = (proposal for proposal in report["proposals"] if proposal["kind"] == "translation")
    lost = proposal["replacements"][0]["would_lose"]
    assert lost["lines"] > 10
    owner.run("report", "--html", tmp_path / "report.html")
    assert f"{lost['lines']} lines" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize(
    ("body", "blocks"),
    [
        ("This skill has moved. Use the `invoice-export` skill instead.\n", False),
        (
            "This skill has moved. Use the `invoice-export` skill instead.\n\nThe French ledger closes on the 25th.\n",
            True,
        ),
    ],
)
def test_a_redirect_loses_what_it_says_besides(owner, root, body, blocks):
    invoices(root / "invoice-export")
    write_skill(root / "old-invoices", description="Deprecated: use invoice-export.", body=body)
    assert losses(planned(owner, root, blocked=blocks)) == ({("section", "(opening)")} if blocks else set())
