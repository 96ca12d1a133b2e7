"""Leaving in the store only what the kept runs need: the newer ones' artifacts as files, the others' in packs."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from skillfolio.orchestrator.history import StoredRun
from skillfolio.workbench.cache import trim_caches
from skillfolio.workbench.pointers import Pointers
from skillfolio.workbench.store import Store
from skillfolio.workbench.workbench import Workbench

# As a share of what the current artifacts take.
_STALE_CACHE = 0.15
# A pack is made in memory, so runs that are larger than this stay as they are.
_MOST_PACKED_BYTES = 400_000_000
_BLOCK = 4096
_DOCUMENT = re.compile(rb'"document":"([0-9a-f]{64})"')


def sweep(workbench: Workbench, kept: Sequence[StoredRun], current: Collection[str], pointers: Pointers) -> None:
    """`kept` is oldest first. No copy of an artifact is deleted before its other copy is on the disk."""
    # Only a whole manifest can name its documents.
    workbench.restore_manifests()
    store = _Weighed(workbench.store)
    named: dict[str, set[str]] = defaultdict(set)
    for run in reversed(kept):
        named[run.manifest] |= run.addresses
    live = {run.manifest for run in kept if run.id in current} | pointers.manifests
    live |= {"", pointers.by_hand.get("manifest", "")}
    needed = {*pointers.by_hand.values()}.union(*(store.with_documents(one, named.get(one, ())) for one in live))
    trim_caches(workbench.path, needed, int(store.weight(needed) * _STALE_CACHE))

    files, packed = set(needed), set()
    # Earlier runs stay as files, the newest first, until they and the packs take as much as the current ones.
    room = store.weight(needed) - workbench.store.packs.size()
    for manifest, addresses in named.items():
        if manifest in live:
            continue
        if workbench.store.packs.lists(manifest, addresses):
            packed.add(manifest)
            continue
        own = store.with_documents(manifest, addresses)
        room -= store.weight(own - files)
        if room >= 0 or store.weight(own) > _MOST_PACKED_BYTES:
            files |= own
        elif store.pack(manifest, own):
            packed.add(manifest)
    store.unpack(files)
    workbench.store.discard(store.sizes.keys() - files)
    workbench.store.packs.keep_only(packed)


class _Weighed:
    def __init__(self, store: Store) -> None:
        self._store = store
        self.sizes = store.sizes()

    def weight(self, addresses: Iterable[str]) -> int:
        """As the disk counts it. An artifact may need a folder of its own too."""
        return sum(self.sizes[address] + _BLOCK for address in addresses if address in self.sizes)

    def with_documents(self, manifest: str, addresses: Iterable[str]) -> set[str]:
        if not manifest:
            return set(addresses)
        data = self._store.intact_bytes(manifest)
        return {manifest, *addresses, *(address.decode() for address in _DOCUMENT.findall(data or b""))}

    def pack(self, manifest: str, addresses: Collection[str]) -> bool:
        # What is lost already is listed all the same, or every sweep would make the pack again.
        found = {address: self._store.intact_bytes(address) or b"" for address in sorted(addresses)}
        if has_any := any(found.values()):
            self._store.packs.write(manifest, found)
        return has_any

    def unpack(self, addresses: set[str]) -> None:
        """A skill that is changed back, or a run against `--previous`, may use what only a pack still has."""
        for address in addresses - self.sizes.keys():
            if data := self._store.packs.find(address):
                self._store.put_bytes(data)
