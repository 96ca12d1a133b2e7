"""The report in a real browser, which is started once."""

import json
import re
import shutil
from urllib.parse import urlencode

import pytest
from chromium import PROGRAM, launched
from reports import SHOWN, data_of, reported  # noqa: F401
from support import EXAMPLE, write_skill

# ruff: noqa: F811

pytestmark = pytest.mark.skipif(PROGRAM is None, reason="No chromium on PATH.")

TWINS = urlencode({"a": "portfolio:twins/one", "b": "portfolio:twins/two"})
VIEWS = [f"view={name}" for name in ("overview", "proposals", "map", "skills", "decisions", "problems")]
FOCUSED = "document.activeElement"
# The lowest contrast of any visible text with what lies behind it.
LOWEST_CONTRAST = """(() => {
  const paint = document.createElement("canvas").getContext("2d", { willReadFrequently: true });
  const light = (...colours) => {
    for (const colour of colours) { paint.fillStyle = colour; paint.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map((byte) => ((byte / 255 + 0.055) / 1.055) ** 2.4);
    return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
  };
  const behind = (one) => (one ? [...behind(one.parentElement), getComputedStyle(one).backgroundColor] : []);
  const hasText = (one) => [...one.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  return Math.min(...[...document.querySelectorAll("body *")].filter((one) => hasText(one) && one.checkVisibility())
    .map((one) => light(getComputedStyle(one).color) / light(...behind(one)))
    .map((ratio) => Math.max(ratio, 1 / ratio)));
})()"""


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    with launched(tmp_path_factory.mktemp("profile")) as tab:
        yield tab


@pytest.fixture
def tab(browser):
    browser.events.clear()
    yield browser
    assert browser.complaints() == []


@pytest.mark.parametrize(("scheme", "width"), [("light", 1280), ("dark", 360)])
def test_every_view_fits_can_be_read_and_holds_no_foreign_element(tab, reported, scheme, width):
    data = data_of(reported.page)
    details = [
        {"proposal": reported.rejected},
        {"skill": "portfolio:twins/one"},
        {"cluster": data["clusters"][0]["key"]},
    ]
    tab.open(reported.path, width=width, scheme=scheme)
    for state in [*VIEWS, *map(urlencode, details), TWINS, "skill=nobody&view=constructor&page=-1"]:
        tab.go(state)
        assert tab.value("document.querySelector('dialog').open") == (state not in VIEWS)
        boxes = "[document.documentElement, document.querySelector('dialog')]"
        assert tab.value(f"{boxes}.every((box) => box.scrollWidth <= box.clientWidth)"), state
        assert tab.value(LOWEST_CONTRAST) >= 4.5, state
        assert tab.texts("img, b") == []
        assert not re.search(r"undefined|\bnull\b|NaN|\[object", tab.value("document.body.innerText")), state


def test_by_keyboard_from_a_search_to_a_skill_and_back(tab, reported):
    tab.open(reported.path)
    tab.press("Tab")
    assert tab.value(f"[{FOCUSED}.id, getComputedStyle({FOCUSED}).outlineStyle]") == ["skip", "solid"]
    tab.press("Enter")
    assert tab.value(f"{FOCUSED}.id") == "main"
    tab.press("/", *"CAFE")
    assert tab.texts(".skills tbody a") == ["edited"]
    assert tab.value("location.hash") == "#view=skills&q=CAFE"
    for _ in range(25):
        if tab.value(f"{FOCUSED}.matches('.skills a')"):
            break
        tab.press("Tab")
    tab.press("Enter")
    tab.until("document.querySelector('dialog:modal')")
    assert tab.value(f"[{FOCUSED}.id, {FOCUSED}.textContent]") == ["details-title", "edited"]
    tab.press("Escape")
    tab.until("location.hash === '#view=skills&q=CAFE'")
    assert tab.value(f"{FOCUSED}.matches('.skills a')")


def test_a_linked_comparison_marks_what_is_shared_and_shows_hostile_text_as_it_is(tab, reported):
    tab.open(reported.path, TWINS)
    assert tab.texts("#details-title") == ["one and two"]
    assert tab.texts(".line").count(SHOWN) == 2
    marked = " ".join(tab.texts(".texts mark"))
    assert "note its moisture" in marked
    assert "sweeps" not in marked
    tab.value("document.getElementById('fold').click()")
    shown = " ".join(tab.texts(".line"))
    assert "sweeps" in shown
    assert "moisture" not in shown


def test_ten_thousand_skills_are_paged_and_searched(tab, reported, tmp_path):
    page, data = reported.page, data_of(reported.page)
    originals = [
        {key: value for key, value in skill.items() if key not in {"copy_of", "label"}} for skill in data["skills"]
    ]
    data["skills"] += [
        originals[at % len(originals)] | {"id": f"grown:n{at}x", "name": f"n{at}x"}
        for at in range(len(originals), 10_000)
    ]
    start = page.index('id="data">') + len('id="data">')
    grown = page[:start] + json.dumps(data).replace("<", r"\u003c") + page[page.index("</script>", start) :]
    (tmp_path / "grown.html").write_text(grown)
    tab.open(tmp_path / "grown.html", "view=skills&page=199")
    assert tab.texts(".found") == ["10,000 skills "]
    tab.value("document.getElementById('next').click()")
    assert tab.texts(".skills tbody a") == [f"n{at}x" for at in range(9950, 10_000)]
    assert tab.value("document.querySelectorAll('*').length") < 2000
    tab.press("/", *"n7777")
    assert tab.texts(".skills tbody a") == ["n7777x"]


def test_namesakes_are_told_apart_and_a_comparison_gives_both_losses(tab, reported):
    backup = next(proposal for proposal in data_of(reported.page)["proposals"] if proposal["kind"] == "backup")
    tab.open(reported.path, f"proposal={backup['id']}")
    assert "commit-messages.backup-20260101 gives way to commit-messages " in tab.texts("dialog li .spread")[0]
    assert tab.texts("dialog dd")[0] == "commit-messages"
    for a, b, order in (("one", "two", 1), ("two", "one", -1)):
        tab.go(urlencode({"a": f"portfolio:twins/{a}", "b": f"portfolio:twins/{b}"}))
        assert [text.partition(" has")[2][:6] for text in tab.texts(".only")][::order] == [
            "Nothin",
            "Lines1",
        ]
    tab.go(urlencode({"a": "portfolio:incident-postmortem", "b": "portfolio:outage-review"}))
    assert "shows which is newer" in tab.texts("dialog")[0]
    undecided = next(
        one for one in data_of(reported.page)["proposals"] if one["replacements"] and one["keeper"] is None
    )
    tab.go(f"proposal={undecided['id']}")
    assert len(tab.texts(".only")) == 2


def test_every_related_pair_has_its_texts(reported):
    data = data_of(reported.page)
    assert all("text" in data["skills"][at] for *pair, _ in data["links"] for at in pair)


def test_a_search_finds_skills_from_any_tab_and_back_undoes_it(tab, reported):
    tab.open(reported.path, "view=decisions")
    tab.press("/", *"leaves")
    skills, removed = tab.texts(".elsewhere p")
    assert ("leaves-later" in skills, removed.startswith("removed own/leaves on 20")) == (True, True)
    tab.value("history.back()")
    tab.until("location.hash === '#view=decisions' && !document.getElementById('search').value")


def test_the_theme_outlasts_a_reload(tab, reported):
    tab.open(reported.path)
    tab.value("document.getElementById('theme').click()")
    tab.open(reported.path)
    assert tab.value("document.documentElement.dataset.theme") == "dark"
    tab.value("localStorage.clear()")


def test_the_grid_is_one_tab_stop_and_keeps_its_row_names_in_sight(tab, owner, root):
    for pack in "abcdef":
        shutil.copytree(EXAMPLE / "csv-cleanup", root / f"collection-{pack}" / "csv-cleanup")
    owner.run("audit", root)
    owner.run("report", "--html", "page.html", "--no-check")
    tab.open(owner.cwd / "page.html", "view=map", width=360)
    tab.value("document.querySelector('.grid a').focus()")
    tab.press(*["ArrowRight"] * 4)
    assert tab.value(f"{FOCUSED}.parentElement.cellIndex") == 6
    assert tab.value("document.querySelector('.scrolls').scrollLeft") > 0
    assert tab.value("document.querySelector('.grid tbody th').getBoundingClientRect().left") > 0
    tab.press("Tab")
    assert not tab.value(f"{FOCUSED}.matches('.grid a')")


def test_on_a_phone_the_heading_of_the_alerts_is_not_broken(tab, owner, root, tmp_path):
    write_skill(root / "travel")
    owner.run("audit", root)
    write_skill(root / "travel", fields="allowed-tools: Bash(*)\n")
    owner.run("audit", root)
    owner.run("report", "--html", tmp_path / "page.html", "--no-check")
    tab.open(tmp_path / "page.html", width=360)
    lines = "(range => (range.selectNodeContents(alerts), range.getClientRects().length))(new Range())"
    assert tab.value(lines) == 1
