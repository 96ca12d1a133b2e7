"""Which of several copies is the established one, whose name and place the owner relies on."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from skillfolio.contracts.inventory import SkillRecord
from skillfolio.stages.boundary.proposals.portfolio import Portfolio
from skillfolio.stages.boundary.proposals.usage import clearly_more_used, describe_lead
from skillfolio.text.display import counted
from skillfolio.text.purpose import backup_of

LIVE = "it is the live one, not a backup"
# A copy that arrived within so many seconds of another is no fresher.
_WEEK = 7 * 24 * 3600
_CLEARLY_MORE_REFERRERS = 3


class Established(NamedTuple):
    skill: str
    because: str


def find_established(members: Sequence[str], portfolio: Portfolio, leaving: Collection[str] = ()) -> Established | None:
    """Return the copy that is used, is referred to or came first. References from `leaving` skills do not count."""
    folders = {portfolio.skills[member].folder for member in members}
    live = [member for member in members if backup_of(portfolio.skills[member].folder) not in folders]
    if len(live) == 1:
        return Established(live[0], LIVE)
    if used := clearly_more_used(live, portfolio.usage):
        return Established(used, describe_lead(used, live, portfolio.usage))
    skills = [portfolio.skills[member] for member in live]
    return _referred_to(skills, portfolio, {*members, *leaving}) or _first_committed(skills) or _first_installed(skills)


def _referred_to(skills: Sequence[SkillRecord], portfolio: Portfolio, ignored: set[str]) -> Established | None:
    # A reference still resolves if another skill of that name stays.
    names = {skill.name for skill in skills}
    namesakes = (other for name in names for other in portfolio.shelf.by_name[name] if other not in ignored)
    if len(names) == 1 or any(portfolio.loaded_together(skills[0].id, other) for other in namesakes):
        return None
    ignored = {*map(portfolio.index.first_of, ignored)}
    counts = sorted((len({*portfolio.referrers(skill.id)} - ignored), skill.id) for skill in skills)
    (second, _), (most, leader) = counts[-2:]
    if most - second >= (_CLEARLY_MORE_REFERRERS if second else 1):
        return Established(leader, f"it is named by {counted(most, 'other skill')}, against {second}")
    return None


def _first_committed(skills: Sequence[SkillRecord]) -> Established | None:
    histories = {skill.id: skill.history for skill in skills if skill.history}
    if len(histories) < len(skills) or len({history.repository for history in histories.values()}) > 1:
        return None
    added = {skill: history.added for skill, history in histories.items() if history.added is not None}
    first = _first(added)
    return Established(first, "it was in git first") if first else None


def _first_installed(skills: Sequence[SkillRecord]) -> Established | None:
    installed = {skill.id: skill.origin.installed for skill in skills if skill.origin and skill.origin.installed}
    first = _first(installed) if len(installed) == len(skills) else None
    return Established(first, "it was installed first") if first else None


def _first(times: dict[str, int]) -> str | None:
    earliest = min(times.values(), default=0)
    early = [skill for skill, time in times.items() if time < earliest + _WEEK]
    return early[0] if len(early) == 1 else None
