"""With enough skills, commands share their work among processes. The results are those of one process."""

import pytest
from support import write_skill

from skillfolio.checks.locate import find_skills
from skillfolio.checks.ratings.collection import rate_collection
from skillfolio.checks.static.run import check_skills, checking
from skillfolio.fix.survey import Mirroring, find_subjects, survey
from skillfolio.workbench.settings import Settings
from skillfolio.workers import pool

SKILLS = 200


@pytest.fixture(scope="module")
def many(tmp_path_factory):
    root = tmp_path_factory.mktemp("many").resolve()
    for number in range(SKILLS):
        body = f"See [the guide]({'Guide.md' if number % 7 else 'guide.md'}).\n"
        write_skill(root / f"skill-{number}", body=body, files={"Guide.md": "Export it.\n"})
    return root


def checked(root):
    return check_skills(list(find_skills([root], Settings()).skills.values()))


def rated(root):
    return rate_collection(root, find_skills([root], Settings()), recursive=False).skills


def repairs(root):
    return survey(find_subjects([root], Mirroring(), Settings()), Settings(), lambda _: False).plan.taken


@pytest.mark.parametrize(("work", "count"), [(checked, SKILLS), (rated, SKILLS), (repairs, 29)])
def test_the_number_of_processes_changes_nothing(many, monkeypatch, work, count):
    shared = work(many)
    monkeypatch.setattr(pool, "MOST_PROCESSES", 1)
    assert shared == work(many)
    assert len(shared) == count


def test_leaving_out_the_advice_changes_no_finding(many):
    with checking(list(find_skills([many], Settings()).skills.values()), advice=False) as reports:
        assert reports() == [report._replace(efficiency_notes=(), evaluation_gaps=()) for report in checked(many)]
