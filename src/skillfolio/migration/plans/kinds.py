"""The writes that retire, link, sync or deprecate a skill."""

from collections.abc import Iterator
from pathlib import Path

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import relative_or_whole, to_text
from skillfolio.migration.plans.packages import under
from skillfolio.migration.plans.plan import Move
from skillfolio.migration.plans.work import Work
from skillfolio.skill.editing import with_fields, with_lines
from skillfolio.text.display import listed


def _staying_inside(work: Work, folder: Path) -> Iterator[Path]:
    for child in work.packages[folder].children:
        yield from _staying_inside(work, child) if work.move_at(child) else [child]


def _remove_around(work: Work, path: Path, spared: list[Path]) -> None:
    if not any(under(one, path) for one in spared):
        work.draft.remove(path)
    elif path not in spared:
        for child in sorted(path.iterdir()):
            _remove_around(work, child, spared)


def retire(work: Work, move: Move) -> None:
    if work.only_unlinks(move):
        return
    folder = move.skill.folder
    if children := list(_staying_inside(work, folder)):
        names = listed([to_text(child.relative_to(folder)) for child in children])
        work.notes.append(f"{move.skill.id} holds other skills, which stay where they are: {names}.")
    # A repository that also holds a skill which stays is that skill's too.
    _remove_around(work, folder, [*children, *work.packages[folder].clutter] if children else [])


def link(work: Work, move: Move) -> None:
    if work.only_unlinks(move):
        return
    folder = move.skill.folder
    if work.packages[folder].children or under(folder, move.keeper.folder):
        cause = f"{move.skill.id} holds another skill or lies in its keeper, so a link cannot take its place."
        raise SkillfolioError(cause, "Use --kind retire or --kind sync, which leave other skills where they are.")
    if not any(under(folder, root) and under(move.keeper.folder, root) for root in work.roots):
        work.notes.append("A link leads into another root, so audit the two together, or pass --allow-link-root.")
    work.draft.link(folder, relative_or_whole(move.keeper.folder, folder.parent))


def sync(work: Work, move: Move) -> None:
    folder, keeper = move.skill.folder, move.keeper.folder
    own, wanted = work.packages[folder], work.packages[keeper].files
    for name in own.files.keys() - wanted.keys():
        work.draft.remove(folder / name)
    for name, file in wanted.items():
        if any(under(folder / name, child) for child in own.children):
            cause = f"{name} of {move.keeper.id} would land in another skill, which lies in {move.skill.id}."
            raise SkillfolioError(cause, "Move that skill out first.")
        if not (old := own.files.get(name)) or (old.data, old.executable) != (file.data, file.executable):
            if not old:
                work.draft.remove(folder / name)
            work.copy(keeper / name, folder / name, file.data)


def deprecate(work: Work, move: Move) -> None:
    """Every value comes from the decision. No owner or review date is made up for `lifecycle`."""
    skill, record, entry = move.skill, work.authority.decision.record, work.entry_of(move.skill)
    former = entry.frontmatter.values.get("lifecycle_state")
    if former not in {None, "active"}:
        cause = f"The lifecycle_state of {skill.id} is “{former}”, and only an active skill can be deprecated."
        raise SkillfolioError(cause, "Use --kind retire.")
    successor = move.keeper.name if move.keeper.name != skill.name else move.keeper.id
    values = {
        "lifecycle_state": "deprecated",
        "deprecation_replaced_by": successor,
        "deprecation_migration": f"Use {successor} instead.",
        "deprecation_communication": f"The notice at the top of this file, after decision {record.id}.",
        "deprecation_announced_on": work.date.isoformat(),
    }
    if former:
        values |= {
            "lifecycle_transition_from": former,
            "lifecycle_transition_date": work.date.isoformat(),
            "lifecycle_transition_reason": " ".join(record.rationale.split()) or f"Replaced by {successor}.",
            "lifecycle_transition_evidence": f"Decision {record.id} of {record.date}.",
        }
    notice = f"> Deprecated since {work.date}. Use the `{successor}` skill instead."
    written = with_lines(with_fields(entry, skill.id, values), skill.id, [notice], first=True)
    work.draft.write(skill.folder / skill.entry, written, replacing=entry.data)
