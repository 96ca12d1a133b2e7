"""What a sync of the wiki did, or would do."""

from skillfolio.audit.checkout import changed_since_audit
from skillfolio.audit.results import Sync
from skillfolio.output.screen import Screen
from skillfolio.text.display import counted

_MOST_NAMED = 12


def print_sync(sync: Sync, screen: Screen) -> None:
    changes = {"added": sync.changes.added, "updated": sync.changes.updated, "removed": sync.changes.removed}
    done = ", ".join(f"{len(names):,} {word}" for word, names in changes.items() if names) or "none changed"
    screen.line(f"The wiki has {counted(len(sync.report.pages), 'page')} in {sync.staging}: {done}.")
    _print_cautions(sync, screen, "were removed")


def print_check(sync: Sync, screen: Screen, command: str) -> None:
    changes = sync.changes
    if sync.is_stale:
        screen.line((f"The wiki in {sync.staging} is stale.", "red"))
    else:
        screen.line(f"The wiki in {sync.staging} is up to date: {counted(len(sync.report.pages), 'page')}.")
    for words, names in (("missing", changes.added), ("out of date", changes.updated), ("obsolete", changes.removed)):
        _print_names(f"{counted(len(names), 'page')} {words}:", names, screen)
    _print_cautions(sync, screen, "would be removed")
    if changes.any and not (sync.behind or sync.outdated):
        screen.line(f"To bring it up to date: {command}")


def _print_cautions(sync: Sync, screen: Screen, result_use: str) -> None:
    _print_names("Added or edited by a person, and left alone:", sync.report.left_alone, screen)
    _print_names(
        "These hold conflict markers. Resolve them, or delete them and sync again:", sync.changes.conflicted, screen
    )
    if not sync.is_current:
        way = "To show other roots in it, run `skillfolio audit ROOT --wiki DIR`."
        screen.paragraph(f"It shows the last audit of its own roots, {sync.run}. {way}")
    if sync.later:
        screen.paragraph((sync.later.warning, "yellow"))
    if skills := {*sync.behind, *sync.outdated}:
        remedy = "Pages made from it are out of date. Run `skillfolio audit`, and sync again before you publish."
        screen.paragraph((f"{changed_since_audit(skills)} {remedy}", "yellow"))
    if sync.hidden:
        left_out = f"It leaves out {counted(sync.hidden, 'skill')} that its repository does not hold."
        screen.paragraph(f"{left_out} To publish every skill, pass --all-skills.")
    for root, count in sync.other_roots.items():
        screen.line(
            (f"The pages of {counted(count, 'skill')} in {root} {result_use}: the last audit left it out.", "yellow")
        )
    if sync.other_roots:
        screen.line("A wiki shows one audit. Audit those roots together, or give each a wiki of its own.")
    if days := sync.changes.days_dropped:
        screen.line(
            (f"The change log's entries for {counted(days, 'day')} {result_use}: they are of other roots.", "yellow")
        )


def _print_names(heading: str, names: tuple[str, ...], screen: Screen) -> None:
    if names:
        screen.line((heading, "yellow"))
    for name in names[:_MOST_NAMED]:
        screen.line(name, indent=2)
    if len(names) > _MOST_NAMED:
        screen.line((f"and {len(names) - _MOST_NAMED:,} more (--json lists them)", "dim"), indent=2)
