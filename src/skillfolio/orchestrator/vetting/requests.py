"""The installed skills' own requests, routed without the incoming skills and with them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from skillfolio.contracts.inventory import Manifest, SkillRecord
from skillfolio.orchestrator.listing import Listing
from skillfolio.routing.entries import Entry, entries_of
from skillfolio.routing.expectations import resolve
from skillfolio.routing.lexical import Index, Query
from skillfolio.routing.own_evals import read_own_evals
from skillfolio.routing.requests import Requests
from skillfolio.routing.signals import signals
from skillfolio.text.triggers import triggers
from skillfolio.text.words import terms
from skillfolio.workbench.store import Store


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


class Simulation:
    """One index serves both lists, so that only the newcomers move a request, and no shift in the weights of words."""

    def __init__(self, manifest: Manifest, incoming: Collection[str], store: Store) -> None:
        agents_roots = {root.key for root in manifest.scope.roots if root.scope != "path"}
        # Only these can be off the list, and the listing reads the document of each skill that it is given.
        doubtful = tuple(
            one for one in manifest.skills if "disable-model-invocation" in one.fields or agents_roots & {*one.roots}
        )
        listing = Listing(manifest.model_copy(update={"skills": doubtful}), store)
        self.unlisted = {one.skill.id for one in listing.left_out()}
        listed = [skill for skill in manifest.skills if skill.id not in self.unlisted]
        installed = [listing.as_seen(one) for one in entries_of(one for one in listed if one.id not in incoming)]
        self._entries = [*installed, *(Entry(skill) for skill in listed if skill.id in incoming)]
        self._installed = len(installed)
        self._index = Index([(entry.skill.name, entry.skill.description) for entry in self._entries])
        self._asked = list(_own_requests(installed))

    def diverted(self, copies: Mapping[str, Collection[str]], replaced: Collection[str]) -> list[Diverted]:
        """`copies` holds, for each incoming skill, the installed ones whose requests it rightly answers."""
        entries, size = self._entries, self._installed
        gone = {at for at, entry in enumerate(entries[:size]) if any(one.id in replaced for one in entry.copies)}
        stems = {one.key[0] for entry in entries[size:] for one in signals(_wording(entry.skill))}
        found = []
        for prompt, source, places in self._asked:
            if gone.isdisjoint(places) and prompt.isascii() and stems.isdisjoint(terms(prompt)):
                continue
            scores = [round(score, 4) for score in self._index.scores(Query(prompt))]
            owner = max(places, key=scores.__getitem__)
            if scores[owner] <= 0 or scores[owner] < max(scores[:size]):
                continue
            meant = {one.id for at in places for one in entries[at].copies}
            heirs = [at for at in range(size, len(entries)) if meant & {*copies.get(entries[at].skill.id, ())}]
            kept = max((scores[at] for at in (*places, *heirs) if at not in gone), default=0)
            for at in gone:
                scores[at] = 0
            best = max(scores)
            if best > kept or not best:
                winner = entries[scores.index(best)].skill.id if best else None
                found.append(Diverted(prompt, source, entries[owner].skill.id, winner))
        return found


def _wording(skill: SkillRecord) -> str:
    return f"{skill.name}, {skill.description}"


def _own_requests(entries: list[Entry]) -> Iterator[_Asked]:
    evals = Requests()
    read_own_evals(entries, evals)
    wanted = [request for request in evals.found if request.wanted]
    for request, places in zip(wanted, resolve(wanted, entries, ())[0] if wanted else (), strict=True):
        if places:
            yield _Asked(request.prompt, "eval", places)
    claimants: dict[frozenset[str], list[tuple[int, str]]] = defaultdict(list)
    for at, entry in enumerate(entries):
        for stems, trigger in triggers(entry.skill.description).items():
            # One loose word, cut from a list, is no request that anyone would make.
            if trigger.quoted or len(stems) > 1:
                claimants[stems].append((at, trigger.phrase))
    for claims in claimants.values():
        yield _Asked(claims[0][1], "trigger", [at for at, _ in claims])
