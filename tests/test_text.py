"""Reading names, descriptions and languages."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from skillfolio.stages.verification.sources import split_words
from skillfolio.text.language import language_of
from skillfolio.text.purpose import backup_of, base_name, split_purpose, subject_of, triggers
from skillfolio.text.references import references
from skillfolio.text.words import words


@settings(derandomize=True, database=None, max_examples=300, deadline=None)
@given(st.text(st.characters(exclude_categories=["Cs"]) | st.sampled_from("ab _-\n数据ア한İß")))
def test_the_verifier_finds_the_words_that_the_analysis_does(text):
    assert split_words(text) == words(text)


@pytest.mark.parametrize(
    ("folder", "original"),
    [("demo.backup-20260101", "demo"), ("demo copy", "demo"), ("demo (2)", "demo"), ("backup-manager", None)],
)
def test_a_backup_is_known_by_the_end_of_its_name(folder, original):
    assert backup_of(folder) == original


@pytest.mark.parametrize("name", ["plan", "Plan", "plan-v2", "plan-beta", "plan-zh", "pack:plan", "plan.bak"])
def test_marks_of_version_and_language_are_no_part_of_a_name(name):
    assert base_name(name) == "plan"


def test_a_subject_leaves_out_what_kind_of_skill_it_is():
    assert subject_of("golang-pro") == subject_of("go-patterns") < subject_of("go-concurrency-patterns")


def test_what_a_description_rules_out_is_not_its_purpose():
    purpose = split_purpose("Writes cold emails. Not for newsletters (use emails). For ads, see ad-copy.")
    assert purpose == ("Writes cold emails.", ("Not for newsletters (use emails).", "For ads, see ad-copy."))


def test_triggers_are_quoted_phrases_and_the_items_after_use_when():
    found = triggers('Tunes SQL. Use when the user mentions slow queries, or says "explain plan". Not for "backups".')
    assert sorted(found.values()) == [("explain plan", True), ("slow queries", False)]


def test_one_plain_word_is_a_reference_only_where_it_is_set_off():
    assert references("Review it, run `plan`, then /ship or pack:deploy. See code_review and src/main.") == {
        b"plan",
        b"ship",
        b"deploy",
        b"code-review",
    }


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("Read the plan and check it for gaps.", "English"),
        ("先阅读计划，再检查 API 是否有遗漏。", "Chinese"),
        ("計画を読んで、抜けがないか確認してください。", "Japanese"),
        (
            "Leia o plano com cuidado para que não falte uma etapa, e avise quando os testes da equipe passarem.",
            "Portuguese",
        ),
        ("npm ci", "unknown"),
    ],
)
def test_language(text, language):
    assert language_of(text) == language
