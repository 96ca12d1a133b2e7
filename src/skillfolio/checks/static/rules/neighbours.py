"""Coexistence: what can be said of a skill only beside the others in its root."""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from skillfolio.checks.facts.package.trigger_overlap import (
    Listed,
    Rival,
    TriggerOverlap,
    are_told_apart,
    claim_the_same,
    listed_from,
    members,
    root_of,
)
from skillfolio.checks.rule import Confidence, Hit, Rule, RuleSet, Severity
from skillfolio.checks.static.evaluation_gaps import Gap, Kind, gaps, kinds_covered
from skillfolio.checks.static.rule_set import DESCRIPTION, entry, quoted
from skillfolio.contracts.paths import relative_or_whole
from skillfolio.secrets.redaction import redact
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Place
from skillfolio.text.display import listed
from skillfolio.text.purpose import backup_of, common_words, split_purpose, triggers

# Likenesses: enough to draw test cases from, to mention, and to cost points.
_RELATED, _CLOSE, _SAME = 0.12, 0.45, 0.7
_SHARED_QUOTES = 2
_QUOTES = re.compile(r"[\"“‘「]| '")
_MOST_NAMESAKES = 50


class Neighbour(NamedTuple):
    listed: Listed
    name_place: Place
    description_place: Place
    covered: frozenset[Kind]


class Among(NamedTuple):
    card: Neighbour
    root: str
    namesakes: list[Listed]
    # Less its namesakes, the most alike first.
    rivals: list[Rival]

    def shown(self, other: Listed) -> str:
        return quoted(relative_or_whole(other.folder, self.root).replace(os.sep, "/"))


class NeighbourReport(NamedTuple):
    hits: list[tuple[Rule[Any], Hit]]
    gaps: list[Gap]


NEIGHBOUR_RULES: RuleSet[Among] = RuleSet("check")


def card(skill: Skill) -> Neighbour:
    own = listed_from(skill)
    return Neighbour(own, skill.field_place("name"), skill.field_place("description"), kinds_covered(skill))


def among_neighbours(
    cards: Sequence[Neighbour], excluded: Callable[[str], bool] = lambda _: False, *, with_gaps: bool = True
) -> dict[str, NeighbourReport]:
    """By folder. Neighbours that were not given are read, so one skill fares the same alone as with its root."""
    by_root = defaultdict(list)
    for neighbour in cards:
        by_root[root_of(neighbour.listed.folder)].append(neighbour)
    known = {card.listed.folder: card.listed for card in cards}
    standings: dict[str, NeighbourReport] = {}
    for root, given in by_root.items():
        everyone = members(root, known, excluded)
        folders = {member.folder for member in everyone}
        standings |= _standings(
            [neighbour for neighbour in given if neighbour.listed.folder in folders], everyone, root, with_gaps
        )
        for neighbour in given:
            if neighbour.listed.folder not in folders:
                standings |= _standings([neighbour], [neighbour.listed], root, with_gaps)
    return standings


def _standings(given: list[Neighbour], found: list[Listed], root: str, with_gaps: bool) -> dict[str, NeighbourReport]:
    if not given:
        return {}
    everyone = {member.folder: member for member in found}
    overlap, by_name = TriggerOverlap(list(everyone.values())), defaultdict(list)
    for member in everyone.values():
        by_name[member.name.lower()].append(member)
    standings = {}
    for neighbour in given:
        own = everyone[neighbour.listed.folder]
        namesakes = [other for other in by_name[own.name.lower()][:_MOST_NAMESAKES] if other.folder != own.folder]
        near = (rival for rival in overlap.nearest(own) if rival.likeness >= _RELATED)
        rivals = [rival for rival in near if rival.other.name.lower() != own.name.lower()]
        hits = list(NEIGHBOUR_RULES.apply(Among(neighbour._replace(listed=own), root, namesakes, rivals)))
        lacking = gaps(own, rivals[0].other if rivals else None, neighbour.covered) if with_gaps else []
        standings[own.folder] = NeighbourReport(hits, lacking)
    return standings


@NEIGHBOUR_RULES.rule(
    "duplicate_name",
    "coexistence",
    Severity.WARNING,
    bad={"../other/SKILL.md": entry("demo", "Plans a garden. Use when asked what to plant.")},
    good={"../other/SKILL.md": entry("other", "Plans a garden. Use when asked what to plant.")},
)
def duplicate_name(among: Among) -> Iterator[Hit]:
    """Another skill in the same root has the same name.

    Why: an agent keeps one of them, or lists both and cannot be told which is meant.
    """
    if not among.namesakes:
        return
    folders = {os.path.basename(skill.folder) for skill in (among.card.listed, *among.namesakes)}
    backups = [quoted(folder) for folder in sorted(folders) if backup_of(folder) in folders]
    fix = f"Move {listed(backups)} out of the root, since agents load backups too." if backups else ""
    yield Hit(
        among.card.name_place,
        f"It has the same name as the skill in {listed([among.shown(other) for other in among.namesakes])}.",
        fix or "Rename one of them, or remove it if it is a copy.",
    )


@NEIGHBOUR_RULES.rule(
    "competing_description",
    "coexistence",
    Severity.WARNING,
    bad={"SKILL.md": entry(), "../other/SKILL.md": entry("other")},
    good={"SKILL.md": entry(), "../other/SKILL.md": entry("other", f"{DESCRIPTION} Not for one invoice (use demo).")},
)
def competing_description(among: Among) -> Iterator[Hit]:
    """A skill in the same root asks for the same requests, and neither description says which to prefer.

    Why: the agent chooses between them by chance, or follows both.
    Limits: compares words, not meanings. It costs points where the descriptions are nearly the same or quote the same
    triggers. Skills of one family with different subjects pass, and `skillfolio audit` compares the bodies too.
    """
    own = among.card.listed
    found = []
    for other, likeness in among.rivals:
        if likeness < _CLOSE and not (_QUOTES.search(own.description) and _QUOTES.search(other.description)):
            continue
        ours, theirs = triggers(own.description), triggers(other.description)
        quotes = [stems for stems in ours if stems in theirs and ours[stems].quoted and theirs[stems].quoted]
        if (likeness >= _CLOSE or sum(map(len, quotes)) > 1) and not are_told_apart(own, other):
            found.append((len(quotes) >= _SHARED_QUOTES or (likeness >= _SAME and claim_the_same(own, other)), other))
    if not found:
        return
    is_sure, first = max(found, key=lambda entry: entry[0])
    others = listed([among.shown(other) for sure, other in found if sure == is_sure], 3)
    yield Hit(
        among.card.description_place,
        f"It competes with {others} for the same requests{_shared(own, first)}.",
        f"Say what sets it apart, and end the description with “Not for … (use {redact(first.name)})”.",
        Confidence.HIGH if is_sure else Confidence.MEDIUM,
        None if is_sure else Severity.INFO,
    )


def _shared(first: Listed, other: Listed) -> str:
    ours, theirs = first.description, other.description
    phrases = [trigger.phrase for stems, trigger in triggers(ours).items() if stems in triggers(theirs)]
    words = common_words(first.name, split_purpose(ours).stated, other.name, split_purpose(theirs).stated)
    phrases += [word for word in words if word not in " ".join(phrases).lower()]
    return f": both name {listed([f'“{phrase}”' for phrase in phrases[:3]])}" if phrases else ""
