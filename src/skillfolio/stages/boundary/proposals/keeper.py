"""Which of several redundant skills to keep. Where the evidence favours none, none is named."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from skillfolio.contracts.analysis import Claim, Edge, Extras, Replacement
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.relations import Relation
from skillfolio.stages.boundary import claims
from skillfolio.stages.boundary.proposals.portfolio import Portfolio
from skillfolio.stages.boundary.proposals.usage import (
    CLEAR_LEAD,
    clearly_more_used,
    comparable_counts,
    describe_lead,
    standing,
    with_copies,
)
from skillfolio.text.display import counted, listed
from skillfolio.text.purpose import backup_of, slug

LIVE = "it is the live one, not a backup"
# A copy that arrived within this many seconds of another is no fresher.
_WEEK = 7 * 24 * 3600
_CLEARLY_MORE_REFERRERS = 3


class Established(NamedTuple):
    skill: str
    because: str
    by_usage: bool = False


def find_established(members: Sequence[str], portfolio: Portfolio, leaving: Collection[str] = ()) -> Established | None:
    """Return the copy that is used, is referred to or came first. References from `leaving` skills do not count."""
    folders = {portfolio.skills[member].folder for member in members}
    live = [member for member in members if backup_of(portfolio.skills[member].folder) not in folders]
    if len(live) == 1:
        return Established(live[0], LIVE)
    if used := _most_used(live, portfolio):
        return used
    skills = [portfolio.skills[member] for member in live]
    return _referred_to(skills, portfolio, {*members, *leaving}) or _first_committed(skills) or _first_installed(skills)


def _most_used(members: Sequence[str], portfolio: Portfolio) -> Established | None:
    """Identical members count as one against the others, and the most used of them stands for all."""
    if (usage := portfolio.usage) is None:
        return None

    def rank(skill: str) -> tuple[int, int]:
        uses = usage.total(skill)
        return uses.count if uses else 0, len(portfolio.skills[skill].agents)

    by_text = {portfolio.index.first_of(skill): skill for skill in sorted(members, key=rank)}
    rivals = [skill for skill in members if len(by_text) == 1 or skill in by_text.values()]
    joint = with_copies(rivals, portfolio)
    used = clearly_more_used(rivals, joint)
    return Established(used, _describe_use(used, rivals, portfolio), by_usage=True) if used else None


def _describe_use(leader: str, members: Sequence[str], portfolio: Portfolio) -> str:
    joint = with_copies(members, portfolio)
    with_others = comparable_counts(members, joint) != comparable_counts(members, portfolio.usage)
    return describe_lead(leader, members, joint) + ", counting identical copies" * with_others


def _referred_to(skills: Sequence[SkillRecord], portfolio: Portfolio, ignored: set[str]) -> Established | None:
    # A reference still resolves if another skill of that name stays.
    names = {skill.name for skill in skills}
    namesakes = (other for name in names for other in portfolio.run_skills.by_name[name] if other not in ignored)
    if len(names) == 1 or any(portfolio.loaded_together(skills[0].id, other) for other in namesakes):
        return None
    ignored = {*map(portfolio.index.first_of, ignored)}
    counts = sorted((len({*portfolio.referrers(skill.id)} - ignored), skill.id) for skill in skills)
    (second, _), (most, leader) = counts[-2:]
    if most - second >= (_CLEARLY_MORE_REFERRERS if second else 1):
        return Established(
            leader, f"it is named by {counted(most, 'other skill')}{f', the next by {second}' * bool(second)}"
        )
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


SUPPLIED = "it is kept up to date for you, and a plain copy is not"
UNREADABLE = "git history that might show which is newer cannot be read"
_EDITED = "it was edited since its install"


class Choice(NamedTuple):
    keeper: str | None
    because: str
    # The keeper; without one, any of the equals, against which the others are described.
    stays: str
    # The copy whose newer text the keeper should take, and why that one.
    text_from: str | None = None
    text_because: str = ""


class _Test(NamedTuple):
    # The skills with the highest score go on to the next test.
    score: Callable[[str], float]
    because: Callable[[str], str]
    # A smaller lead than this is no reason.
    margin: float = 1


def _by_usage(members: Sequence[str], portfolio: Portfolio) -> list[_Test]:
    counts = comparable_counts(members, with_copies(members, portfolio))
    if counts is None:
        return []
    return [
        _Test(
            lambda skill: standing(counts[skill]),
            lambda skill: _describe_use(skill, members, portfolio),
            CLEAR_LEAD,
        )
    ]


def _installed_as(skill: SkillRecord) -> str | None:
    return skill.origin.digest if skill.origin else None


def lacks_history(edge: Edge, portfolio: Portfolio) -> bool:
    """Whether git history that cannot be read might have told two different copies apart."""
    unreadable = any(portfolio.skills[skill].history_unreadable for skill in edge.pair)
    return unreadable and edge.claim.relation is Relation.VARIANT and not edge.claim.newer


def _age_tests(members: Sequence[str], edges: Sequence[Edge], portfolio: Portfolio) -> Iterator[_Test]:
    """Yield the tests for the latest text."""
    skills, first = portfolio.skills, portfolio.index.first_of
    # An edit that only cuts text looks older than the install that it was made from.
    edited_from = {_installed_as(skills[skill]) for skill in members if skills[skill].edited_since_install}
    yield _Test(
        lambda skill: (
            skills[skill].edited_since_install is not False or _installed_as(skills[skill]) not in edited_from
        ),
        lambda _: _EDITED,
    )
    claims = [edge.claim for edge in edges if edge.claim.newer]
    # An estimate never outweighs a record.
    yield _by_age([claim for claim in claims if not claim.newer_is_estimate], first)
    yield _by_age(claims, first)


def _by_age(claims: Sequence[Claim], first: Callable[[str], str]) -> _Test:
    older = {claim.other(claim.newer) for claim in claims if claim.newer}
    newer = {claim.newer: f"it is {claim.newer_wording}, as {claim.newer_because}" for claim in claims}
    return _Test(
        lambda skill: (first(skill) in newer) - 2 * (first(skill) in older),
        lambda skill: newer.get(first(skill), "the others seem to be older copies"),
    )


def _tests(members: Sequence[str], edges: Sequence[Edge], portfolio: Portfolio) -> Iterator[_Test]:
    skills, sources, first = portfolio.skills, portfolio.sources, portfolio.index.first_of
    folders = {skills[skill].folder for skill in members}
    by_usage = _by_usage(members, portfolio)
    current = _Test(lambda skill: not sources[skill].deprecated, lambda _: "it is not deprecated")
    yield _Test(lambda skill: backup_of(skills[skill].folder) not in folders, lambda _: LIVE)
    # Of two ways to do one job, habit is the best guide.
    are_copies = any(edge.claim.relation is not Relation.OVERLAP for edge in edges)
    if by_usage and not are_copies:
        yield from (current, *by_usage)
    yield from _age_tests(members, edges, portfolio)
    yield current
    if any(lacks_history(edge, portfolio) for edge in edges):
        return
    if are_copies:
        yield _Test(lambda skill: bool(skills[skill].edited_since_install), lambda _: _EDITED)
    yield from by_usage
    yield _Test(lambda skill: "admin" in portfolio.scopes(skill), lambda _: "your administrator provides it")
    yield _Test(lambda skill: not skills[skill].notes, lambda _: "every agent can read its frontmatter")
    yield _Test(lambda skill: -len(skills[skill].check_errors or ()), lambda _: "`check` finds fewer errors in it")
    yield _Test(portfolio.in_main_language, lambda _: "it is in the language of most of your skills")
    yield _Test(lambda skill: len(skills[skill].agents), lambda _: "more of your agents load it")
    if len({skills[skill].name for skill in members}) > 1:
        yield _Test(
            lambda skill: len(set(portfolio.referrers(skill)) - {*map(first, members)}),
            lambda skill: f"more skills refer to it ({len(portfolio.referrers(skill))})",
            margin=3,
        )
    # Among versions of one text, these signs favour the older in a third of the cases.
    if not any(edge.claim.relation is Relation.VARIANT for edge in edges):
        yield _by_maturity(members, portfolio)
    yield _Test(
        lambda skill: slug(skills[skill].folder) == slug(skills[skill].name), lambda _: "its folder has the same name"
    )
    yield _Test(portfolio.is_maintained, lambda _: SUPPLIED)


def _by_maturity(members: Sequence[str], portfolio: Portfolio) -> _Test:
    signs = {skill: portfolio.sources[skill].maturity for skill in members}
    common = set.intersection(*map(set, signs.values()))
    return _Test(
        lambda skill: len(signs[skill]),
        lambda skill: f"it shows more care, with {listed([sign for sign in signs[skill] if sign not in common])}",
    )


def _best(members: Sequence[str], tests: Iterable[_Test], same: Callable[[str], str] = str) -> tuple[list[str], str]:
    """Return the skills that the tests leave, and the reason once all of them are the `same`."""
    left = list(members)
    for test in tests:
        scores = {skill: test.score(skill) for skill in left}
        best = max(scores.values())
        left = [skill for skill in left if scores[skill] > best - test.margin]
        if len(left) < len(scores) and len(set(map(same, left))) == 1:
            return left, test.because(left[0])
    return left, ""


def _keep_established(members: Sequence[str], edges: Sequence[Edge], portfolio: Portfolio) -> Choice | None:
    """Keep the established copy, with the text of a newer one. None if there is none, or it cannot serve."""
    if not {edge.claim.relation for edge in edges} <= {Relation.IDENTICAL, Relation.VARIANT}:
        return None
    established = find_established(members, portfolio)
    if established is None or portfolio.sources[established.skill].deprecated:
        return None
    keeper, reason, by_usage = established
    newest, because = _best(members, _age_tests(members, edges, portfolio), portfolio.index.first_of)
    if because and keeper in newest and reason != LIVE:
        reason += f", and {because}"
    elif because and _has_later_text(newest[0], keeper, portfolio, edited=because == _EDITED):
        if not portfolio.supplier(keeper):
            return Choice(keeper, reason, keeper, newest[0], because)
        # Whoever supplies a skill would put its old text back, so it stays only as it is, and only if it is in use.
        if not by_usage:
            return None
        reason += f", though {portfolio.label(newest[0])} seems to have later text"
    loads_worse = portfolio.skills[keeper].notes and not all(portfolio.skills[skill].notes for skill in members)
    return None if loads_worse else Choice(keeper, reason, keeper)


def _has_later_text(source: str, keeper: str, portfolio: Portfolio, *, edited: bool) -> bool:
    edge = portfolio.index.edge(keeper, source)
    if edge is None or edge.claim.relation is not Relation.VARIANT or portfolio.sources[source].deprecated:
        return False
    return edge.own(edge.claim.newer) == source or (edited and bool(portfolio.skills[source].edited_since_install))


def choose_keeper(members: Sequence[str], edges: Sequence[Edge], portfolio: Portfolio) -> Choice:
    if choice := _keep_established(members, edges, portfolio):
        return choice
    left, because = _best(members, _tests(members, edges, portfolio))
    if because:
        return Choice(left[0], because, left[0])
    among = "them" if len(left) == len(members) else listed([portfolio.label(skill) for skill in left])
    if len(set(map(portfolio.index.first_of, left))) == 1:
        return Choice(None, f"any one of {among} will do", left[0])
    unreadable = any(lacks_history(edge, portfolio) for edge in edges)
    return Choice(None, UNREADABLE if unreadable else f"the files give no reason to prefer one of {among}", left[0])


def only_in(skill: str, other: str, portfolio: Portfolio) -> Extras:
    """Return what a skill has that another lacks. Two members of a set may have no claim between them."""
    edge = portfolio.index.edge(skill, other)
    if known := edge and (edge.claim.only_a if edge.a == skill else edge.claim.only_b):
        return known
    if portfolio.skills[skill].hash == portfolio.skills[other].hash:
        return Extras()
    return claims.only_in(portfolio.run_skills.profile(skill), portfolio.run_skills.profile(other))


def replacement(skill: str, by: str, portfolio: Portfolio, text_from: str | None = None) -> Replacement:
    claim = portfolio.index.find(skill, by)
    # A reference is by name, so it still resolves if the keeper has the same one.
    renamed = portfolio.skills[skill].name != portfolio.skills[by].name
    lost = only_in(by if skill == text_from else skill, text_from or by, portfolio)
    if skill == text_from:
        # The keeper's other files stay.
        replaced = {file.path for file in portfolio.skills[skill].files}
        lost = lost._replace(files=tuple(name for name in lost.files if name in replaced))
    return Replacement(
        skill=skill,
        by=by,
        relation=claim.relation if claim else Relation.VARIANT,
        would_lose=lost,
        referred_to_by=portfolio.referrers(skill) if renamed else (),
    )
