"""The change log: the latest days on one page, and a page for each month before them."""

from itertools import groupby

from skillfolio.contracts.wiki import LogEntry
from skillfolio.stages.wiki.markup import Book, Link
from skillfolio.stages.wiki.portfolio import Portfolio

_RECENT_DAYS = 30


def _day(entries: list[LogEntry], portfolio: Portfolio) -> dict[str, object]:
    events = [event for entry in entries for event in entry.events]
    return {
        "date": entries[0].date,
        "events": [
            (change, Link(portfolio.short(skill), None) if change == "removed" else portfolio.skill(skill), detail)
            for change, skill, detail in events
        ],
        "more": sum(sum(entry.counts.values()) for entry in entries) - len(events),
    }


def add_change_log(portfolio: Portfolio, book: Book) -> None:
    log = portfolio.annals.log
    dated = sorted((entry for entry in reversed(log) if entry.date), key=lambda entry: str(entry.date), reverse=True)
    days = [_day(list(entries), portfolio) for _, entries in groupby(dated, lambda entry: entry.date)]
    months = []
    for month, own in groupby(days[_RECENT_DAYS:], lambda day: str(day["date"])[:7]):
        months.append(Link(month, page := f"changes/{month}.md"))
        book.add(page, "changelog", month=month, days=list(own), months=(), beginnings=())
    beginnings = [(entry.label, entry.counts["added"]) for entry in log if not entry.date]
    book.add("changelog.md", "changelog", month="", days=days[:_RECENT_DAYS], months=months, beginnings=beginnings)
