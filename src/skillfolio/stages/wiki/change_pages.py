"""The change log: the latest days on one page, and a page for each month before them."""

from collections import Counter
from itertools import groupby

from skillfolio.contracts.wiki import SkillEvent
from skillfolio.stages.wiki.markup import PageLink, Renderer
from skillfolio.stages.wiki.portfolio import WikiPortfolio

_RECENT_DAYS = 30
# Of each kind, on one day. The rest are counted.
_MOST_EVENTS = 200
_ORDER = ("alert", "added", "changed", "moved", "removed")


def _day(events: list[SkillEvent], portfolio: WikiPortfolio) -> dict[str, object]:
    counts, rows = Counter[str](), []
    # A skill's changes stay together, in the order in which they happened.
    first = {(event.skill, event.change == "alert"): _ORDER.index(event.change) for event in reversed(events)}
    for event in sorted(events, key=lambda event: (first[event.skill, event.change == "alert"], event.skill)):
        counts[event.change] += 1
        if counts[event.change] <= _MOST_EVENTS:
            # By its path, which a later skill of the same name does not change.
            link = portfolio.skill(event.skill, portfolio.short(event.skill))
            rows.append((event.change, link, event.detail, event.notes))
    return {"date": events[0].date, "events": rows, "more": len(events) - len(rows)}


def add_change_log(portfolio: WikiPortfolio, book: Renderer) -> None:
    timeline = portfolio.timeline
    dated = (event for event in timeline.events if event.date and event.change != "found")
    newest_first = sorted(dated, key=lambda event: str(event.date), reverse=True)
    days = [_day(list(events), portfolio) for _, events in groupby(newest_first, lambda event: event.date)]
    months = []
    for month, own in groupby(days[_RECENT_DAYS:], lambda day: str(day["date"])[:7]):
        months.append(PageLink(month, page := f"changes/{month}.md"))
        book.add(page, "changelog", month=month, days=list(own), months=(), beginnings=())
    beginnings = sorted((label, size) for label, size in timeline.starts.items() if size)
    book.add("changelog.md", "changelog", month="", days=days[:_RECENT_DAYS], months=months, beginnings=beginnings)
