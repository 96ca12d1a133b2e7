"""D7-W1 and D7-W2: whether the skill, and the skills that it needs, can be had."""

from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from skillfolio.checks.rule import Confidence, Hit, Severity
from skillfolio.checks.scorecard.dependencies import SkillUse, uses
from skillfolio.checks.scorecard.rules import ALWAYS, Applicability, Depth, Subject, scored, unless, unsure
from skillfolio.skill.place import Place
from skillfolio.text.display import listed

MANY_DEPENDENCIES = 5
CANNOT_VERIFY = "Cannot verify"
_SET_A_HUB = "Pass --hub-command, or set hub_command, to a command that works."


class Availability(StrEnum):
    INSTALLED = "installed"
    ON_HUB = "on-hub"
    NOT_FOUND = "not-found"
    # Not installed, and the hub was not asked or could not say.
    UNVERIFIED = "unverified"
    AMBIGUOUS = "ambiguous"


class Dependency(NamedTuple):
    skill: str
    purpose: str
    how: str
    place: Place
    is_soft: bool
    status: Availability


def dependencies(subject: Subject) -> list[Dependency]:
    by_skills: dict[tuple[str, ...], list[SkillUse]] = {}
    for use in uses(subject):
        by_skills.setdefault(use.skills, []).append(use)
    found = []
    for skills, all_uses in sorted(by_skills.items()):
        first = min(all_uses, key=lambda use: use.is_soft)
        how = ", ".join(dict.fromkeys(use.how for use in all_uses if use.purpose != "its scripts") or [first.how])
        found.append(
            Dependency(" or ".join(skills), first.purpose, how, first.place, first.is_soft, _status(subject, skills))
        )
    return found


def _status(subject: Subject, skills: tuple[str, ...]) -> Availability:
    if len(skills) > 1:
        return Availability.AMBIGUOUS
    if subject.is_installed(skills[0]):
        return Availability.INSTALLED
    published = subject.hub.ask(skills[0]).published if subject.depth is Depth.L2 else None
    return (
        Availability.UNVERIFIED if published is None else Availability.ON_HUB if published else Availability.NOT_FOUND
    )


def _unverified(place: Place, what: str, reason: str) -> Hit:
    return Hit(place, f"{CANNOT_VERIFY} {what}: {reason}.", _SET_A_HUB, Confidence.LOW, Severity.WARNING)


@scored(
    "D7-W1",
    "The skill is on the hub",
    1,
    ALWAYS,
    bad={"SKILL.md": "---\nname: never-published\n---\n"},
    good={"SKILL.md": "---\nname: demo\n---\n"},
    depth=Depth.L2,
)
def unpublished(subject: Subject) -> Iterator[Hit]:
    """The hub command does not know the skill's name.

    Why: others cannot install it, or depend on it.
    Limits: without a hub command that works it cannot be verified, which warns and costs nothing.
    """
    answer, place = subject.hub.ask(subject.skill.name), Place("")
    if answer.published is None:
        yield _unverified(place, "that the skill is on the hub", answer.reason)
    elif not answer.published:
        yield Hit(place, "The skill is not on the hub.", "Publish it, if others are meant to use it.")


@scored(
    "D7-W2",
    "Dependencies are few, and there",
    2,
    Applicability(lambda _: True),
    bad={"SKILL.md": "---\nname: demo\nmetadata:\n  requires: [mail, diary, maps, notes, bills]\n---\n"},
    good={"SKILL.md": "---\nname: demo\nmetadata:\n  requires: [mail]\n---\n", "../mail/SKILL.md": "# Mail\n"},
)
def fragile_dependencies(subject: Subject) -> Iterator[Hit]:
    """The skill depends on five or more skills or, at L2, on one that is not installed.

    Why: it breaks when any of them is missing or changes. One that is found nowhere is an ERR.
    Limits: an import that several skills could own takes a reader, and so does an absent skill that is optional.
    """
    found = dependencies(subject)
    certain = [dependency.skill for dependency in found if dependency.status is not Availability.AMBIGUOUS]
    if len(certain) >= MANY_DEPENDENCIES:
        yield Hit(Place(""), f"It depends on {len(certain)} skills: {listed(certain)}.", "Drop those that it can.")
    for dependency in found:
        doubt = "The skill may work without it." if dependency.is_soft else ""
        if dependency.status is Availability.AMBIGUOUS:
            yield unsure(
                dependency.place, f"This import may be from {dependency.skill}.", "Name the skill in the path."
            )
        elif dependency.status is Availability.ON_HUB:
            yield unless(
                doubt, Hit(dependency.place, f"{dependency.skill} is on the hub, but not installed.", "Install it.")
            )
        elif dependency.status is Availability.NOT_FOUND:
            message = f"{dependency.skill} is neither installed nor on the hub."
            yield unless(doubt, Hit(dependency.place, message, "Mend its name, or drop it.", severity=Severity.ERROR))
        elif dependency.status is Availability.UNVERIFIED and subject.depth is Depth.L2:
            yield _unverified(
                dependency.place,
                f"{dependency.skill}, which is not installed",
                subject.hub.ask(dependency.skill).reason,
            )
