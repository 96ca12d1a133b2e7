import pytest
from support import PROJECT

from skillfolio.checks.rule_docs import manual_page, rules_called


@pytest.mark.parametrize("audit", ["check", "scorecard", "lifecycle"])
def test_the_manual_is_current(audit):
    page = PROJECT / "references" / f"rules-{audit}.md"
    assert page.read_text(encoding="utf-8") == manual_page(rules_called(audit)), f"skillfolio rules {audit} --markdown"


@pytest.mark.parametrize(
    ("typed", "code"), [("Broken-Link", "broken_link"), ("d5-e1", "D5-E1"), ("name-mismatch", "SKA-NAME-MISMATCH")]
)
def test_a_code_is_found_as_people_type_it(typed, code):
    assert [rule.code for rule in rules_called(typed)] == [code]


def test_a_rule_is_explained_with_both_examples(owner):
    text = owner.run("rules", "broken_link").stdout
    assert text.index("Why:") < text.index("Bad") < text.index("Good")


def test_a_mistyped_code_gets_a_guess(owner):
    assert "Did you mean broken_link?" in owner.run("rules", "brokn_link", code=2).stderr
