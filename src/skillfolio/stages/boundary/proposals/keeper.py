"""Which of several redundant skills to keep. Where the evidence favours none, none is named."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from skillfolio.contracts.analysis import Edge, Extras, Replacement
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.relations import Relation
from skillfolio.stages.boundary.proposals.portfolio import Portfolio
from skillfolio.stages.boundary.proposals.usage import CLEAR_LEAD, comparable_counts, standing
from skillfolio.text.display import counted, listed
from skillfolio.text.purpose import backup_of, slug

SUPPLIED = "it is kept up to date for you, and a plain copy is not"
_EDITED = "it was edited since its install"


class Choice(NamedTuple):
    keeper: str | None
    because: str
    # The keeper; without one, any of the equals, against which the others are described.
    stays: str


class _Test(NamedTuple):
    # The skills with the highest score go on to the next test.
    score: Callable[[str], float]
    because: Callable[[str], str]
    # A smaller lead than this is no reason.
    margin: float = 1


def _by_usage(members: Sequence[str], portfolio: Portfolio) -> list[_Test]:
    counts = comparable_counts(members, portfolio.usage)
    if counts is None:
        return []

    def because(keeper: str) -> str:
        others = [f"{counts[one]:,}" for one in members if one != keeper]
        return f"it is the one that you use ({counted(counts[keeper], 'time')} against {listed(others)})"

    return [_Test(lambda one: standing(counts[one]), because, CLEAR_LEAD)]


def _installed_as(skill: SkillRecord) -> str | None:
    return skill.origin.digest if skill.origin else None


def _tests(members: Sequence[str], edges: Sequence[Edge], portfolio: Portfolio) -> Iterator[_Test]:
    skills, sources, first = portfolio.skills, portfolio.sources, portfolio.index.first_of
    older = {edge.claim.other(edge.claim.newer) for edge in edges if edge.claim.newer}
    newer = {edge.claim.newer: edge.claim.newer_because for edge in edges if edge.claim.newer}
    folders = {skills[one].folder for one in members}
    by_usage = _by_usage(members, portfolio)
    current = _Test(lambda one: not sources[one].deprecated, lambda _: "it is not deprecated")
    yield _Test(lambda one: backup_of(skills[one].folder) not in folders, lambda _: "it is the live one, not a backup")
    # Of two ways to do one job, habit is the best guide. Of two copies, the older has had more time to be used.
    are_copies = any(edge.claim.relation is not Relation.OVERLAP for edge in edges)
    if by_usage and not are_copies:
        yield from (current, *by_usage)
    # An edit that only cuts text looks older than the install that it was made from.
    edited_from = {_installed_as(skills[one]) for one in members if skills[one].edited_since_install}
    yield _Test(
        lambda one: skills[one].edited_since_install is not False or _installed_as(skills[one]) not in edited_from,
        lambda _: _EDITED,
    )
    yield _Test(
        lambda one: (first(one) in newer) - 2 * (first(one) in older),
        lambda one: f"it is newer, as {newer[first(one)]}" if first(one) in newer else "the others are older copies",
    )
    yield current
    if are_copies:
        yield _Test(lambda one: bool(skills[one].edited_since_install), lambda _: _EDITED)
    yield from by_usage
    yield _Test(lambda one: "admin" in portfolio.scopes(one), lambda _: "your administrator provides it")
    yield _Test(lambda one: not skills[one].notes, lambda _: "every agent can read its frontmatter")
    yield _Test(lambda one: -len(skills[one].check_errors or ()), lambda _: "`check` finds fewer errors in it")
    yield _Test(portfolio.in_main_language, lambda _: "it is in the language of most of your skills")
    yield _Test(lambda one: len(skills[one].agents), lambda _: "more of your agents load it")
    if len({skills[one].name for one in members}) > 1:
        yield _Test(
            lambda one: len(set(portfolio.referrers(one)) - {*map(first, members)}),
            lambda one: f"more skills refer to it ({len(portfolio.referrers(one))})",
            margin=3,
        )
    common = set.intersection(*(set(sources[one].maturity) for one in members))
    yield _Test(
        lambda one: len(sources[one].maturity),
        lambda one: (
            f"it shows more care, with {listed([sign for sign in sources[one].maturity if sign not in common])}"
        ),
    )
    yield _Test(lambda one: slug(skills[one].folder) == slug(skills[one].name), lambda _: "its folder bears its name")
    yield _Test(portfolio.is_maintained, lambda _: SUPPLIED)


def choose_keeper(members: Sequence[str], edges: Sequence[Edge], portfolio: Portfolio) -> Choice:
    left = list(members)
    for test in _tests(members, edges, portfolio):
        scores = {one: test.score(one) for one in left}
        best = max(scores.values())
        left = [one for one in left if scores[one] > best - test.margin]
        if len(left) == 1:
            return Choice(left[0], test.because(left[0]), left[0])
    same = len({portfolio.index.first_of(one) for one in left}) == 1
    among = "them" if len(left) == len(members) else listed([portfolio.label(one) for one in left])
    return Choice(
        None, f"any one of {among} will do" if same else f"nothing in the files favours one of {among}", left[0]
    )


def replacement(skill: str, by: str, portfolio: Portfolio, fallback: Relation = Relation.VARIANT) -> Replacement:
    edge = portfolio.index.edge(skill, by)
    extras = edge and (edge.claim.only_a if edge.a == skill else edge.claim.only_b)
    # A reference is by name, so it still resolves if the keeper has the same one.
    renamed = portfolio.skills[skill].name != portfolio.skills[by].name
    return Replacement(
        skill=skill,
        by=by,
        relation=edge.claim.relation if edge else fallback,
        would_lose=extras or Extras(),
        referred_to_by=portfolio.referrers(skill) if renamed else (),
    )
