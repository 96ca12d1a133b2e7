"""Choose the listing of each switchable skill, so that the list fits into the room there is."""

from collections.abc import Sequence
from typing import NamedTuple

from skillfolio.fit.priority import Priority, Rank
from skillfolio.fit.switches import Switchable
from skillfolio.providers.list_entries import Listing

_LISTINGS: tuple[Listing, ...] = ("full", "name-only", "off")


class Candidate(NamedTuple):
    switchable: Switchable
    priority: Priority
    # Its listing at present.
    now: Listing


def _order(candidate: Candidate) -> tuple[object, ...]:
    """Within a rank, what is listed now stays, so that a later fit changes little."""
    switchable, priority, now = candidate
    each = switchable.size("full") / len(switchable.members)
    return priority.rank, _LISTINGS.index(now), -priority.weight, each, switchable.skills[0].real


def choose(candidates: Sequence[Candidate], room: int | None, *, only_wanted: bool) -> list[Listing]:
    """Return a listing for each. With `only_wanted`, no room goes to a skill that is not pinned, used or called."""
    fits = room is None or sum(candidate.switchable.size("full") for candidate in candidates) <= room
    if fits and not only_wanted:
        return ["full"] * len(candidates)
    listings: list[Listing] = ["off"] * len(candidates)
    left = float("inf") if room is None else room

    def give(at: int, listing: Listing, *, regardless: bool = False) -> None:
        nonlocal left
        size = candidates[at].switchable.size
        if (needed := size(listing) - size(listings[at])) <= left or regardless:
            left, listings[at] = left - needed, listing

    def by_name_at_least(at: int) -> Listing:
        return "name-only" if candidates[at].switchable.mildest == "name-only" else "full"

    ranked = sorted(range(len(candidates)), key=lambda at: _order(candidates[at]))
    last_wanted = Rank.CALLED if only_wanted else Rank.KEPT
    wanted = [at for at in ranked if candidates[at].priority.rank <= last_wanted]
    others = [at for at in ranked if last_wanted < candidates[at].priority.rank < Rank.COPY]
    for at in wanted:
        rank = candidates[at].priority.rank
        give(at, "full" if rank is Rank.PINNED else by_name_at_least(at), regardless=rank <= Rank.USED)
    for at in wanted:
        give(at, "full")
    # A name costs little and keeps a skill within the model's reach, so all names come before further descriptions.
    for at in (at for at in others if by_name_at_least(at) == "name-only"):
        give(at, "name-only")
    # Then comes whatever has no listing by name, such as a plugin, unless it is known to be unused.
    for at in () if only_wanted else others:
        if by_name_at_least(at) == "full" and candidates[at].priority.rank < Rank.UNUSED:
            give(at, "full")
    for at in () if only_wanted else others:
        if listings[at] != "off" or by_name_at_least(at) == "full":
            give(at, "full")
    return listings
