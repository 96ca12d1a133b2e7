"""A run's changes on a terminal: a line for each skill, or one for a pack's update."""

from collections import Counter, defaultdict
from typing import NamedTuple

from skillfolio.contracts.inventory import Change, Delta, Manifest
from skillfolio.contracts.skill_ids import label_of, place_of
from skillfolio.output.screen import Screen
from skillfolio.text.display import listed

# From this many changes, a pack gets one line. Skills that only share a root are more likely unrelated.
_PACK_FROM = 4
_ROOT_FROM = 13
_FILE_CHANGES = {
    "added": "{} added",
    "removed": "{} removed",
    "content": "{}",
    "line-endings": "{} (line endings only)",
    "run-bit": "{} (run bit)",
}


class _Line(NamedTuple):
    change: str
    skill: str
    detail: str = ""


def what_changed(change: Change) -> str:
    files = [_FILE_CHANGES[file.change].format(file.path) for file in change.files]
    # The keys below `hooks` are many, and the alert says what they mean.
    keys = list(dict.fromkeys("hooks" if key.startswith("hooks.") else key for key in change.fields))
    fields = f" ({listed(keys)})" if keys else ""
    return listed([file + fields * (file.upper() == "SKILL.MD") for file in files])


def _pack(skill: str, sources: dict[str, str]) -> str:
    """Return where a skill was installed from, or else its top folder in its root."""
    folder, slash, _ = place_of(skill).partition("/")
    return sources.get(skill) or f"{label_of(skill)}:{folder * bool(slash)}"


def print_delta(delta: Delta, manifest: Manifest, screen: Screen, since: str, diff_command: str) -> None:
    if not delta.has_baseline:
        screen.line("No earlier audit to compare with. The next one will show what changed.")
        return
    lines = [
        *(_Line("added", skill) for skill in delta.added),
        *(_Line("changed", change.id, f": {what_changed(change)}") for change in delta.changed),
        *(_Line("moved", move.old, f" → {move.new}") for move in delta.moved),
        *(_Line("removed", skill) for skill in delta.removed),
        *(_Line("unread", skill) for skill in delta.unread),
    ]
    screen.line(f"Since {since}: {_tally(lines)}." if lines else f"No skill has changed since {since}.")
    sources = {skill.id: skill.origin.source for skill in manifest.skills if skill.origin}
    packs = defaultdict(list)
    for line in lines:
        packs[_pack(line.skill, sources)].append(line)
    whole = {pack: own for pack, own in packs.items() if len(own) >= (_ROOT_FROM if pack.endswith(":") else _PACK_FROM)}
    for pack, own in whole.items():
        names = listed(list(dict.fromkeys(place_of(line.skill).rpartition("/")[2] for line in own)))
        screen.line(("updated", "cyan"), f" {pack.removesuffix(':')}: {_tally(own)} ({names})", indent=2)
    for line in lines:
        if _pack(line.skill, sources) not in whole:
            screen.line((line.change, "cyan"), f" {line.skill}{line.detail}", indent=2)
    if delta.changed or whole:
        screen.line((diff_command + " --stat" * bool(whole), "dim"), indent=2)


def _tally(lines: list[_Line]) -> str:
    return ", ".join(f"{count:,} {change}" for change, count in Counter(line.change for line in lines).items())
