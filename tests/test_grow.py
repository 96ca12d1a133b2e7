import ast
from collections import Counter
from itertools import combinations
from pathlib import Path

import baseline
import grow
import pytest
from support import EXAMPLE, snapshot, write_skill

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def material() -> grow.Material:
    return grow.Material(EXAMPLE)


def skills(portfolio: grow.Portfolio) -> list[grow.Skill]:
    return [skill for _, skill in portfolio]


def likeness(group: list[grow.Skill]) -> list[float]:
    runs = [set(baseline.shingles(skill.body.encode())) for skill in group]
    return [len(a & b) / len(a | b) for a, b in combinations(runs, 2)]


@pytest.mark.parametrize("kind", grow.KINDS)
def test_the_seed_decides_the_portfolio(material: grow.Material, kind: str) -> None:
    first, again, other = (list(grow.KINDS[kind](material, 5, seed)) for seed in (1, 1, 2))
    assert first == again != other
    assert len({(pack, skill.name) for pack, skill in first}) == 5


def test_a_mixed_portfolio_has_realistic_proportions(material: grow.Material) -> None:
    portfolio = list(grow.mixed(material, 400))
    texts = {skill.files()["SKILL.md"] for _, skill in portfolio}
    subjects = {skill.subject[0] for _, skill in portfolio}
    total = sum(len(text.encode()) for _, skill in portfolio for text in skill.files().values())
    assert len(portfolio) == 400
    assert 0.01 < (400 - len(texts)) / 400 < 0.06
    assert 0.05 < (len(texts) - len(subjects)) / 400 < 0.15
    assert 25_000 < total / 400 < 35_000
    assert all(15 <= size <= 70 for size in list(Counter(pack for pack, _ in portfolio).values())[:-1])


def test_new_skills_share_little_text(material: grow.Material) -> None:
    assert max(likeness(skills(grow.unrelated(material, 40)))) < 0.15


def test_a_fork_stays_close_to_its_original(material: grow.Material) -> None:
    author = grow.Author(material, 0)
    original = author.typical()
    assert 0.4 < likeness([original, author.fork(original)])[0] < 1


def test_scripts_are_python(material: grow.Material) -> None:
    files = [file for skill in skills(grow.unrelated(material, 10)) for file in skill.bundle.items()]
    scripts = [text for path, text in files if path.endswith(".py")]
    assert scripts
    assert all(ast.parse(text).body for text in scripts)


def test_copies_are_equal(material: grow.Material) -> None:
    a, b = skills(grow.copies(material, 2))
    assert a.files() == b.files()


def test_a_near_copy_has_its_own_name_and_one_changed_line(material: grow.Material) -> None:
    [original] = skills(grow.copies(material, 1))
    for skill in skills(grow.near_copies(material, 5)):
        assert skill.name != original.name
        assert sum(a != b for a, b in zip(skill.body.split("\n"), original.body.split("\n"), strict=True)) == 1


def test_fillings_differ_only_in_their_subject(material: grow.Material) -> None:
    a, b = skills(grow.fillings(material, 2))
    for first, other in ((a.name, b.name), (a.description, b.description), (a.body, b.body)):
        assert a.subject[0] in first.lower()
        assert set(grow.words_of(first)) - set(grow.words_of(other)) <= set(a.subject)


def test_one_short_skill_is_enough_and_is_left_alone(tmp_path: Path) -> None:
    source = write_skill(tmp_path / "source")
    before = snapshot(source)
    out = grow.write(grow.mixed(grow.Material(source), 3), tmp_path / "out")
    assert len(list(out.glob("*/*/SKILL.md"))) == 3
    assert snapshot(source) == before


def test_unfit_folders_are_refused(tmp_path: Path) -> None:
    with pytest.raises(ValueError, match="holds no SKILL"):
        grow.Material(tmp_path)
    source = write_skill(tmp_path / "source")
    with pytest.raises(ValueError, match="is inside"):
        grow.require_free(source / "out", source)
    with pytest.raises(ValueError, match="not an empty folder"):
        grow.require_free(tmp_path, source)
