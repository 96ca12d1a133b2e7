"""The report in a real browser, which is started once."""

import json
import re
from urllib.parse import urlencode

import pytest
from chromium import PROGRAM, launched
from reports import SHOWN, data_of, reported  # noqa: F401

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
    assert tab.texts("#details-title") == ["<b>harvest</b> and <b>harvest</b>"]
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
    originals = [{key: value for key, value in skill.items() if key != "copy_of"} for skill in data["skills"]]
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
