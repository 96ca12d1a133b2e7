import pytest
from inventories import link
from support import snapshot, write_skill

from skillfolio.audit.layout import check_layout
from skillfolio.audit.scope import Selection, pin
from skillfolio.contracts.failures import RefusedLayout
from skillfolio.workbench.settings import real_path


@pytest.fixture
def check(root, tmp_path):
    write_skill(root / "one")
    link(tmp_path / "door", root)
    link(root / "linked", write_skill(tmp_path / "source/linked"))
    link(root / "one/later", tmp_path / "not-yet")
    link(tmp_path / "linked-wiki/_staging", tmp_path / "elsewhere")

    def check(workbench, wiki):
        scope = pin(Selection([tmp_path / "door"], link_roots=[tmp_path]), {}).scope
        return check_layout(scope, real_path(tmp_path / workbench), wiki and real_path(tmp_path / wiki))

    return check


@pytest.mark.parametrize(
    ("workbench", "wiki", "words"),
    [
        ("skills", None, "inside the root"),
        ("skills/one/.state", None, "inside the root"),
        ("door/new/state", None, "inside the root"),
        (".", None, "inside the workbench"),
        ("source/linked/state", None, "The link"),
        ("not-yet", None, "The link"),
        ("state", "skills", "inside the root"),
        ("state", "door/wiki", "inside the root"),
        ("state", "source/linked", "The link"),
        ("state", "linked-wiki", "is a link"),
    ],
)
def test_a_layout_that_would_scan_itself_is_refused(check, workbench, wiki, words):
    with pytest.raises(RefusedLayout, match=words):
        check(workbench, wiki)


@pytest.mark.parametrize(("workbench", "wiki"), [("skills-state", "skills.wiki"), ("source/state", ".")])
def test_neighbours_of_a_root_are_fine(check, tmp_path, workbench, wiki):
    assert check(workbench, wiki) == (tmp_path / workbench, tmp_path / wiki / "_staging")


@pytest.mark.parametrize("flag", ["--workbench", "--wiki"])
def test_the_refusal_comes_before_any_write(owner, root, tmp_path, flag):
    link(root / "linked", write_skill(tmp_path / "source/linked"))
    folder = {"--workbench": tmp_path / "source/linked", "--wiki": link(tmp_path / "door", root)}[flag] / "new"
    before = snapshot(tmp_path)
    error = owner.json("audit", root, flag, folder, "--allow-link-root", tmp_path / "source", code=2)["error"]
    assert error["code"] == "security_blocked"
    assert flag in error["message"]
    assert snapshot(tmp_path) == before
