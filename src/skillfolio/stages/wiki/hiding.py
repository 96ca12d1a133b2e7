"""Taking skills that may not be shown out of what a run found."""

import re
from collections.abc import Iterable, Iterator

from skillfolio.contracts.analysis import Claim, Group
from skillfolio.contracts.inventory import SkillRecord


def groups_without(
    hidden: frozenset[str], groups: Iterable[Group], copies: dict[str, tuple[str, ...]]
) -> Iterator[Group]:
    for group in groups:
        members = group.members
        if not hidden.isdisjoint(members):
            members = tuple(sorted(set(filter(None, (_shown_copy(skill, hidden, copies) for skill in members)))))
        if len(members) > 1:
            yield group.model_copy(update={"members": members}) if members != group.members else group


def claims_without(
    hidden: frozenset[str], claims: Iterable[Claim], copies: dict[str, tuple[str, ...]]
) -> Iterator[Claim]:
    """A claim about a hidden skill passes to an identical one that is shown."""
    for claim in claims:
        if hidden.isdisjoint(claim.pair):
            yield claim
            continue
        shown = {skill: copy for skill in claim.pair if (copy := _shown_copy(skill, hidden, copies))}
        if len(shown) == 2:
            a, b = sorted(shown.values())
            if a == b:
                a, b, *_ = [*(copy for copy in copies[a] if copy not in hidden), a]
            if a != b:
                yield claim.model_copy(update={"a": a, "b": b, "lead": shown.get(claim.lead or "")})


def _shown_copy(skill: str, hidden: frozenset[str], copies: dict[str, tuple[str, ...]]) -> str | None:
    return skill if skill not in hidden else next((copy for copy in copies.get(skill, ()) if copy not in hidden), None)


def hidden_names(hidden: frozenset[str], skills: Iterable[SkillRecord]) -> re.Pattern[str] | None:
    """Match the ids and names by which a sentence could give a hidden skill away."""
    names = {skill.name: skill.id in hidden for skill in sorted(skills, key=lambda skill: skill.id not in hidden)}
    secret = sorted(
        {*hidden, *(name for name, is_hidden in names.items() if is_hidden and name)}, key=len, reverse=True
    )
    return re.compile(rf"(?<![\w:/-])(?:{'|'.join(map(re.escape, secret))})(?![\w/-])") if hidden else None
