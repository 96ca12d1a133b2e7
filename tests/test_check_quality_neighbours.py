"""What the static check says of a skill beside the others in its root."""

import json

import pytest
from support import write_skill

from skillfolio.checks.locate import find_skills
from skillfolio.checks.static.rules.neighbours import among_neighbours, card
from skillfolio.skill.model import Skill
from skillfolio.workbench.settings import Settings

INVOICES = "Converts supplier invoices and receipts to CSV ledgers. Use when the user asks to export an invoice."
GARDEN = "Plans a vegetable garden by season. Use when asked about sowing dates."
BLOBS = "Azure Blob Storage SDK for {0}. Use for uploading blobs, listing containers and leases in {0}."


def standings(*paths):
    cards = [card(Skill(found)) for found in find_skills(paths, Settings()).skills.values()]
    return {folder.rpartition("/")[2]: standing for folder, standing in among_neighbours(cards).items()}


def codes(standing):
    return [f"{rule.code} {hit.place.line} {hit.severity or rule.severity}" for rule, hit in standing.hits]


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        pytest.param({}, {"description": GARDEN}, [], id="unrelated"),
        pytest.param({}, {}, ["competing_description 3 warning"], id="same-description"),
        pytest.param({}, {"name": "one"}, ["duplicate_name 2 warning"], id="a-copy-is-one-finding"),
        pytest.param({}, {"name": "one", "description": GARDEN}, ["duplicate_name 2 warning"], id="only-the-name"),
        pytest.param({}, {"description": f"{INVOICES} Not for scans (use one)."}, [], id="exclusion"),
        pytest.param({}, {"fields": "disable-model-invocation: true\n"}, [], id="called-by-hand"),
        pytest.param(
            {"name": "blob-java", "description": BLOBS.format("Java")},
            {"name": "blob-rust", "description": BLOBS.format("Rust")},
            [],
            id="family",
        ),
        pytest.param(
            {"name": "azure-blob-node", "description": BLOBS.format("JavaScript")},
            {"name": "azure-blob-rust", "description": BLOBS.format("Rust")},
            [],
            id="family-with-a-synonym",
        ),
        pytest.param(
            {"description": 'Reviews a diff line by line. Use on "inspect my patch" or "check this merge request".'},
            {"description": 'Hunts vulnerabilities. Use on "check this merge request", "inspect my patch".'},
            ["competing_description 3 warning"],
            id="same-quoted-triggers",
        ),
        pytest.param(
            {"description": "把供应商发票转换成表格，导出账目。"},
            {"description": "把供应商发票转换成表格，并导出账目。"},
            ["competing_description 3 warning"],
            id="chinese",
        ),
    ],
)
def test_one_skill_fares_the_same_alone_as_with_its_root(tmp_path, ours, theirs, expected):
    write_skill(tmp_path / "one", **{"description": INVOICES} | ours)
    write_skill(tmp_path / "two", **{"description": INVOICES} | theirs)
    together = standings(tmp_path)
    assert codes(together["one"]) == codes(together["two"]) == expected
    assert standings(tmp_path / "one") == {"one": together["one"]}


def test_categories_of_a_skills_folder_are_one_root(tmp_path):
    write_skill(tmp_path / "skills/money/one", description=INVOICES)
    write_skill(tmp_path / "skills/office/two", description=INVOICES)
    [(_, hit)] = standings(tmp_path / "skills/money/one")["one"].hits
    assert hit.message.startswith("It competes with `office/two` for the same requests: both name “export an invoice”")


def test_a_backup_is_named_and_a_link_is_no_neighbour(tmp_path):
    write_skill(tmp_path / "demo", description=INVOICES)
    (tmp_path / "alias").symlink_to("demo")
    assert standings(tmp_path)["demo"].hits == []
    write_skill(tmp_path / "demo.backup-20260101", "demo", INVOICES)
    [(_, hit)] = standings(tmp_path / "demo")["demo"].hits
    assert hit.fix == "Move `demo.backup-20260101` out of the root, since agents load backups too."


def test_a_folder_of_other_things_is_no_root(tmp_path):
    for number in range(30):
        (tmp_path / f"project-{number}").mkdir()
    write_skill(tmp_path / "one", description=INVOICES)
    write_skill(tmp_path / "two", description=INVOICES)
    assert standings(tmp_path / "one")["one"].hits == []


def test_gaps_come_from_triggers_and_skip_what_evals_cover(tmp_path):
    write_skill(tmp_path / "one", description='Exports invoices to a ledger. Use on "export this invoice".')
    write_skill(tmp_path / "two", description='Chases invoices in a ledger. Use on "send a payment reminder".')
    assert standings(tmp_path / "one")["one"].gaps == [
        ("should-trigger", "export this invoice"),
        ("should-not-trigger", "send a payment reminder"),
        ("ambiguous", "I have a question about ledger and invoices"),
    ]
    cases = [{"query": "export it", "should_trigger": True}, {"query": "chase it", "should_trigger": False}]
    (tmp_path / "one/evals").mkdir()
    (tmp_path / "one/evals/evals.json").write_text(json.dumps(cases))
    assert [gap.kind for gap in standings(tmp_path / "one")["one"].gaps] == ["ambiguous"]


def test_no_part_of_a_secret_comes_back_as_a_shared_word(tmp_path):
    value = "".join(chr(97 + number * 7 % 26) + "Q" + str(number % 10) for number in range(12))
    for name in ("one", "two"):
        write_skill(tmp_path / name, description=f'{INVOICES} Use on "ghp_{value}".')
    standing = standings(tmp_path)["one"]
    assert codes(standing) == ["competing_description 3 warning"]
    assert value.lower() not in str([[hit for _, hit in standing.hits], standing.gaps]).lower()
