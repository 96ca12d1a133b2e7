"""The wiki's own history, which travels with it. A sync that finds a change adds one file, so clones merge."""

import datetime
import html
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import Path

from pydantic import ValidationError

from skillfolio.contracts.base import describe_errors
from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.contracts.skill_ids import label_of, place_of
from skillfolio.contracts.wiki import RECORDS, SkillEvent, SyncRecord, Timeline
from skillfolio.output.sharing import sanitized


def read_records(staging: Path) -> list[SyncRecord]:
    records = []
    for path in sorted((staging / RECORDS).glob("*.json")):
        try:
            if path.is_file():
                records.append(SyncRecord.model_validate_json(path.read_bytes().removeprefix(b"\xef\xbb\xbf")))
        except ValidationError as error:
            remedy = "Restore it, or delete it: the change log then loses the entries of that one sync."
            cause = f"{path} is damaged ({describe_errors(error)})."
            raise StageFailure(Failure.SCHEMA_MISMATCH, cause, remedy) from None
    return records


_ID = re.compile(r"^- Id: (.+)$", re.MULTILINE)


def read_shown_skills(staging: Path) -> dict[str, set[str]]:
    """Return, by the label of each root that a wiki shows, the paths of the skills that have a page."""
    shown = defaultdict(set)
    for page in (*staging.glob("skills/*.md"), *staging.glob("skills-*.md")):
        if found := _ID.search(page.read_text("utf-8", "replace") if page.is_file() else ""):
            skill = html.unescape(found[1])
            shown[label_of(skill)].add(place_of(skill))
    known = Counter[str]()
    # The sync reports a damaged record.
    with suppress(StageFailure):
        known.update(map(label_of, Timeline(read_records(staging)).present))
    # A page that a person edited stays after its root has left the wiki.
    return {label: places for label, places in shown.items() if 0 < known[label] < 2 * len(places)} or dict(shown)


def limited(records: Iterable[SyncRecord], keeps: Callable[[str], bool]) -> Iterator[SyncRecord]:
    """Yield the records without the ids that `keeps` refuses. It is asked about a root as `label:`."""
    for record in records:
        starts = {label: size for label, size in record.starts.items() if keeps(f"{label}:")}
        events = tuple(
            event if not event.successor or keeps(event.successor) else event.model_copy(update={"successor": ""})
            for event in record.events
            if keeps(event.skill)
        )
        if starts or events:
            yield SyncRecord(at=record.at, starts=starts, events=events)


_LINE = re.compile(
    r"^## (?P<day>\d{4}-\d\d-\d\d)$"
    r"|^- The first audit of (?P<label>.+) found (?P<size>\d[\d,]*) skills?\.$"
    r"|^- (?:\*\*)?(?P<change>Alert|Added|Changed|Moved|Removed)(?:\*\* for)? \[?(?P<skill>.+?)(?:\]\(.+?\))?"
    r"(?:(?: from|:) (?P<rest>.+)| \((?P<what>.+)\))?$(?P<notes>(?:\n    - .+)*)",
    re.MULTILINE,
)


def read_change_pages(staging: Path, label: str) -> SyncRecord:
    """Read the history of a wiki that has pages but no records. A page leaves out the `label` of an only root."""
    starts, events, day = {}, [], ""
    for page in (staging / "changelog.md", *sorted(staging.glob("changes/*.md"))):
        for line in _LINE.finditer(page.read_text("utf-8", "replace") if page.is_file() else ""):
            found = {name: sanitized(html.unescape(value)) for name, value in line.groupdict("").items()}
            day = found["day"] or day
            if found["label"]:
                starts[found["label"]] = int(found["size"].replace(",", ""))
            elif found["change"] and (date := _date(day)):
                skill = found["skill"] if ":" in found["skill"] else f"{label}:{found['skill']}"
                notes = [sanitized(html.unescape(note)) for note in line["notes"].split("\n    - ")[1:]]
                event = {"change": found["change"].lower(), "detail": found["rest"] or found["what"], "notes": notes}
                events.append(SkillEvent.model_validate(event | {"skill": skill, "at": f"{date:%Y%m%d}", "date": date}))
    return SyncRecord(at="", starts=starts, events=tuple(events))


def _date(day: str) -> datetime.date | None:
    try:
        return datetime.date.fromisoformat(day)
    except ValueError:
        return None
