"""A pack that repeats another is one finding."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from skillfolio.contracts.analysis import PACK_FROM, Edge, Proposal
from skillfolio.contracts.relations import COPIES, REDUNDANT, Action, Relation
from skillfolio.stages.boundary.proposals.keeper import (
    SUPPLIED,
    UNREADABLE,
    find_established,
    lacks_history,
    only_in,
    replacement,
)
from skillfolio.stages.boundary.proposals.portfolio import CHOICE, Portfolio, make_proposal
from skillfolio.stages.boundary.proposals.usage import clearly_more_used
from skillfolio.text.display import counted, listed
from skillfolio.text.purpose import backup_of

# So many copies between two packs are no accident; nor are a few, if they are half of a pack.
MANY, FEW = 6, PACK_FROM
_WORDS = {
    Relation.IDENTICAL: "identical",
    Relation.TRANSLATION: "translated",
    Relation.VARIANT: "edited",
    Relation.OVERLAP: "rewritten",
}


def stale_packs(portfolio: Portfolio) -> Iterator[Proposal]:
    skills = portfolio.skills
    sizes = Counter(skill.pack for skill in skills.values())
    between: dict[tuple[str, str], list[Edge]] = defaultdict(list)
    namesakes: dict[tuple[str, str], list[Edge]] = defaultdict(list)
    for edge in portfolio.edges(REDUNDANT):
        first, other = sorted((skills[edge.a].pack, skills[edge.b].pack))
        if first == other or not portfolio.loaded_together(edge.a, edge.b) or edge.claim.newer_by == "redirect":
            continue
        if edge.claim.relation in COPIES:
            between[first, other].append(edge)
        elif skills[edge.a].name == skills[edge.b].name:
            namesakes[first, other].append(edge)
    # The closest packs go first, so that an old copy is matched with its own later version.
    for packs in sorted(between, key=lambda packs: (-len(between[packs]) / sum(sizes[pack] for pack in packs), packs)):
        edges = _one_to_one([edge for edge in between[packs] if portfolio.retired.isdisjoint(edge[:2])])
        if len(edges) >= MANY or (len(edges) >= FEW and 2 * len(edges) >= min(sizes[pack] for pack in packs)):
            # Between two such packs, a namesake with the same job is a copy too, rewritten past recognition.
            rewritten = [edge for edge in namesakes[packs] if portfolio.retired.isdisjoint(edge.pair)]
            repetition = _Repetition(packs, _one_to_one([*edges, *rewritten]), sizes, portfolio)
            if len(edges := repetition.without_displaced()) >= FEW:
                yield replace(repetition, edges=edges).proposal()


def _one_to_one(edges: Sequence[Edge]) -> list[Edge]:
    def closest_first(edge: Edge) -> tuple[object, ...]:
        relation = edge.claim.relation
        return relation is not Relation.IDENTICAL, relation not in COPIES, -edge.claim.overlap.of_larger, edge.pair

    matched: set[str] = set()
    kept = []
    for edge in sorted(edges, key=closest_first):
        if matched.isdisjoint(edge.pair):
            matched.update(edge.pair)
            kept.append(edge)
    return kept


def _title(pack: str) -> str:
    return pack.removesuffix(":")


@dataclass
class _Repetition:
    packs: tuple[str, str]
    edges: Sequence[Edge]
    sizes: Counter[str]
    portfolio: Portfolio

    def _ahead(self, winners: Iterable[str | None], voters: int = 0) -> tuple[str, int] | None:
        """The pack that clearly wins, pair by pair, and how often."""
        wins = Counter(self.portfolio.skills[skill].pack for skill in winners if skill)
        ahead, behind = sorted(self.packs, key=wins.__getitem__, reverse=True)
        clear = wins[ahead] > 2 * wins[behind] and 3 * wins[ahead] >= (voters or len(self.edges))
        return (ahead, wins[ahead]) if clear else None

    def _newer(self, edges: Iterable[Edge], differing: int, voters: int = 0) -> tuple[str, int] | None:
        """One pair's age says nothing of the other pairs that differ."""
        won = self._ahead((edge.own(edge.claim.newer) for edge in edges), voters)
        return won if won and won[1] >= min(2, differing) else None

    def _only(self, edge: Edge, holds: Callable[[str], object]) -> str | None:
        found = list(filter(holds, edge.pair))
        return found[0] if len(found) == 1 else None

    def _in_main_language(self, edge: Edge) -> str | None:
        return self._only(edge, self.portfolio.in_main_language)

    def _is_edited(self, skill: str) -> bool:
        return bool(self.portfolio.skills[skill].edited_since_install)

    def _choose(self) -> tuple[str | None, str]:
        edges, total = self.edges, len(self.edges)
        differing = sum(edge.claim.relation is not Relation.IDENTICAL for edge in edges)
        if won := self._newer((edge for edge in edges if not edge.claim.newer_is_estimate), differing):
            return won[0], f"its copy is the newer one in {won[1]} of the {total}"
        for live, backup in (self.packs, self.packs[::-1]):
            if backup_of(_title(backup)) == _title(live):
                return live, "the other is named as a copy of it"
        if any(lacks_history(edge, self.portfolio) for edge in edges):
            return None, UNREADABLE
        if won := self._ahead(clearly_more_used(edge.pair, self.portfolio.usage) for edge in edges):
            return won[0], f"its copy is the one that you use in {won[1]} of the {total}"
        if won := self._ahead(map(self._in_main_language, edges)):
            return won[0], "it is in the language of most of your skills"
        # An identical pair says nothing either way.
        if won := self._newer(edges, differing, voters=differing):
            return won[0], f"its copy is probably the newer one in {won[1]} of the {differing} that differ"
        if won := self._ahead(self._only(edge, self.portfolio.is_maintained) for edge in edges):
            return won[0], SUPPLIED
        smaller, larger = sorted(self.packs, key=self.sizes.__getitem__)
        if self.sizes[larger] > self.sizes[smaller] == total:
            return larger, f"it has every skill of the other, and {self.sizes[larger] - total} more"
        return None, "nothing in the files shows which is newer"

    def _move(self, edge: Edge, stays: str) -> tuple[str, str]:
        """The skill that would go, and the one that replaces it. A newer or edited copy stays, whatever its pack."""
        by = edge.a if self.portfolio.skills[edge.a].pack == stays else edge.b
        if edge.claim.relation is not Relation.IDENTICAL:
            by = self._only(edge, self._is_edited) or by
        if not edge.claim.newer_is_estimate:
            by = edge.own(edge.claim.newer) or by
        return edge.other(by), by

    def _standing(self, pack: str) -> tuple[int, int]:
        """Where nothing decides, the rest of the report is written as if the fuller or the larger pack stayed."""
        members = (skill for edge in self.edges for skill in edge.pair if self.portfolio.skills[skill].pack == pack)
        return sum(len(self.portfolio.skills[skill].files) for skill in members), self.sizes[pack]

    def without_displaced(self) -> list[Edge]:
        """Return the pairs, less those in which an established name would go. Each of those gets its own proposal."""
        skills, (kept, _) = self.portfolio.skills, self._choose()
        members = {skill for edge in self.edges for skill in edge.pair}

        def is_displaced(edge: Edge) -> bool:
            if not kept or edge.claim.relation is not Relation.VARIANT or skills[edge.a].name == skills[edge.b].name:
                return False
            established = find_established(edge.pair, self.portfolio, leaving=members)
            return established is not None and established.skill == self._move(edge, kept)[0]

        return [edge for edge in self.edges if not is_displaced(edge)]

    def proposal(self) -> Proposal:
        portfolio, count = self.portfolio, len(self.edges)
        kept, because = self._choose()
        stays = kept or max(self.packs, key=self._standing)
        goes = self.packs[self.packs[0] == stays]
        moves = sorted(self._move(edge, stays) for edge in self.edges)
        replacements = tuple(replacement(skill, by, portfolio) for skill, by in moves)
        portfolio.retired.update(skill for skill, _ in moves)
        tokens = portfolio.tokens(skill for skill, _ in moves)
        kinds = Counter(_WORDS[edge.claim.relation] for edge in self.edges).most_common()
        share = f"All {count}" if count == self.sizes[goes] else f"{count} of the {self.sizes[goes]}"
        advice = f"Keep those in {_title(stays)}: {because}." if kept else f"Keep one of the two sets; {because}."
        spared = [by for _, by in moves if portfolio.skills[by].pack == goes]
        if edited := [portfolio.label(skill) for skill in spared if self._is_edited(skill)]:
            advice += f" But keep {listed(edited)}, edited since the install."
        if newer := [portfolio.label(skill) for skill in spared if not self._is_edited(skill)]:
            advice += f" But keep {listed(newer)}, which {'is' if len(newer) == 1 else 'are'} newer."
        lost = {"line": sum(move.would_lose.lines for move in replacements)}
        lost["file"] = sum(len(move.would_lose.files) for move in replacements)
        if amount := listed([counted(count, noun) for noun, count in lost.items() if count]):
            advice += f" First look at the {amount} that only {_title(goes)} has in this version."
        if not kept and (files := sum(len(only_in(by, skill, portfolio).files) for skill, by in moves)):
            advice += f" Only {_title(stays)} has {counted(files, 'file')} in this version."
        return make_proposal(
            (skill for edge in self.edges for skill in edge.pair),
            self.edges,
            gain=tokens + sum(CHOICE * edge.claim.strength for edge in self.edges),
            action=Action.MERGE_EVALUATE,
            kind="pack",
            title=f"{_title(goes)} repeats {count} skills of {_title(stays)}"
            if kept
            else f"{_title(goes)} and {_title(stays)} have {count} skills in common",
            reason=f"{share} skills in {_title(goes)} have a copy in {_title(stays)} "
            f"({listed([f'{number} {word}' for word, number in kinds])}).",
            advice=advice,
            keeper_pack=kept,
            keeper_because=because,
            replacements=replacements,
            tokens_saved=tokens,
            savings=portfolio.savings(moves),
        )
