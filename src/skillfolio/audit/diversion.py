"""The installed skills' own requests, routed without the incoming skills and with them."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from skillfolio.audit.skill_lists import MANUAL_ONLY, AgentListing
from skillfolio.contracts.inventory import Manifest
from skillfolio.routing.entries import ListEntry, entries_of
from skillfolio.routing.expectations import read_own_evals, resolve
from skillfolio.routing.lexical import Index, Query, WholeList
from skillfolio.routing.requests import Requests
from skillfolio.text.purpose import triggers
from skillfolio.text.words import terms
from skillfolio.workbench.store import Store

# A longer list is indexed only for the skills that share two words with a request.
_INDEXED_WHOLE = 300
_LEAD_IN = frozenset(terms("use this skill when the user asks, wants, needs or mentions trigger phrases, keywords"))
_QUOTE = re.compile(r"(?<!\w)[\"“「'‘]")


class Diverted(NamedTuple):
    """A request that reaches its own skill today, and then would not."""

    prompt: str
    # "trigger" or "eval".
    source: str
    meant_for: str
    # None if it would draw no skill.
    goes_to: str | None


class _Asked(NamedTuple):
    prompt: str
    source: str
    places: Collection[int]


class _PartialIndex:
    """Of some entries, with each word as rare as it is in the whole list."""

    def __init__(self, entries: Sequence[ListEntry], places: list[int], holders: Mapping[str, Collection[int]]) -> None:
        whole = WholeList(len(entries), {stem: len(found) for stem, found in holders.items()})
        self._places = places
        self._index = Index([(entries[at].skill.name, entries[at].skill.description) for at in places], whole)

    def drawn(self, prompt: str) -> dict[int, float]:
        scores = zip(self._places, self._index.scores(Query(prompt)), strict=True)
        return {at: round(score, 4) for at, score in scores if score > 0}


class RequestDiversion:
    """One index serves both lists, so that only the newcomers move a request, and no shift in the weights of words."""

    def __init__(self, manifest: Manifest, incoming: Collection[str], store: Store) -> None:
        agents_roots = {root.key for root in manifest.scope.roots if root.scope != "path"}
        # Only these can be off the list, and the listing reads the document of each skill that it is given.
        doubtful = tuple(
            skill for skill in manifest.skills if MANUAL_ONLY in skill.fields or agents_roots & {*skill.roots}
        )
        listing = AgentListing(manifest.model_copy(update={"skills": doubtful}), store)
        self.unlisted = {entry.skill.id for entry in listing.left_out()}
        listed = [skill for skill in manifest.skills if skill.id not in self.unlisted]
        installed = [
            listing.as_seen(entry) for entry in entries_of(skill for skill in listed if skill.id not in incoming)
        ]
        self._entries = [*installed, *(ListEntry(skill) for skill in listed if skill.id in incoming)]
        self._installed = len(installed)
        self._stems = [set(terms(f"{entry.skill.name}, {entry.skill.description}")) for entry in self._entries]
        self._newcomers_with: dict[str, list[int]] = defaultdict(list)
        for at in range(self._installed, len(self._entries)):
            for stem in self._stems[at]:
                self._newcomers_with[stem].append(at)
        self._own_evals = list(_own_evals(installed))
        contested = filter(self._may_lose_a_trigger, range(self._installed))
        self._phrases = {at: triggers(installed[at].skill.description) for at in contested}

    def diverted(self, copies: Mapping[str, Collection[str]], replaced: Collection[str]) -> list[Diverted]:
        """`copies` holds, for each incoming skill, the installed ones whose requests it rightly answers."""
        entries, size = self._entries, self._installed
        gone = {at for at, entry in enumerate(entries[:size]) if any(copy.id in replaced for copy in entry.copies)}
        asked = [asked for asked in self._own_evals if gone & {*asked.places} or self._most_shared(terms(asked.prompt))]
        asked += self._triggers(gone)
        index, found = self._index_for(asked), []
        for prompt, source, places in asked:
            scores = index.drawn(prompt)
            owner = max(places, key=lambda at: scores.get(at, 0))
            if owner not in scores or scores[owner] < max(score for at, score in scores.items() if at < size):
                continue
            meant = {copy.id for at in places for copy in entries[at].copies}
            scores = {at: score for at, score in scores.items() if at not in gone}
            rightful = [at for at in scores if at in places or meant & {*copies.get(entries[at].skill.id, ())}]
            winner = max([*rightful, *scores], key=scores.__getitem__, default=None)
            if winner not in rightful:
                goes_to = None if winner is None else entries[winner].skill.id
                found.append(Diverted(prompt, source, entries[owner].skill.id, goes_to))
        return found

    def _index_for(self, asked: list[_Asked]) -> _PartialIndex:
        everyone = range(len(self._entries))
        if self._installed <= _INDEXED_WHOLE:
            return _PartialIndex(self._entries, [*everyone], {})
        holders: dict[str, list[int]] = defaultdict(list)
        for at, own in enumerate(self._stems):
            for stem in own:
                holders[stem].append(at)
        rivals = {*everyone[self._installed :]}
        for other in asked:
            stems = set(terms(other.prompt))
            shared = Counter(at for stem in stems for at in holders.get(stem, ()))
            rivals.update(other.places, (at for at, count in shared.items() if count >= min(2, len(stems))))
        return _PartialIndex(self._entries, sorted(rivals), holders)

    def _most_shared(self, stems: Collection[str]) -> int:
        """With any one incoming skill."""
        holders = [at for stem in self._newcomers_with.keys() & stems for at in self._newcomers_with[stem]]
        return max(Counter(holders).values()) if holders else 0

    def _may_lose_a_trigger(self, at: int) -> bool:
        least = 1 if _QUOTE.search(self._entries[at].skill.description) else 2
        return self._most_shared(self._stems[at] - _LEAD_IN) >= least

    def _triggers(self, gone: set[int]) -> Iterator[_Asked]:
        """A phrase is its author's word for word, so only a skill with most of its words can take it."""
        claimants: dict[frozenset[str], list[tuple[int, str]]] = defaultdict(list)
        phrases = self._phrases | {at: triggers(self._entries[at].skill.description) for at in gone}
        for at in sorted(phrases):
            for stems, trigger in phrases[at].items():
                # One loose word, cut from a list, is no request that anyone would make.
                is_request = (trigger.quoted or len(stems) > 1) and not stems <= _LEAD_IN
                if is_request and (at in gone or 2 * self._most_shared(stems) > len(stems)):
                    claimants[stems].append((at, trigger.phrase))
        for claims in claimants.values():
            yield _Asked(claims[0][1], "trigger", [at for at, _ in claims])


def _own_evals(entries: Sequence[ListEntry]) -> Iterator[_Asked]:
    evals = Requests()
    read_own_evals(entries, evals)
    wanted = [request for request in evals.found if request.wanted]
    for request, places in zip(wanted, resolve(wanted, entries, ())[0] if wanted else (), strict=True):
        if places:
            yield _Asked(request.prompt, "eval", places)
