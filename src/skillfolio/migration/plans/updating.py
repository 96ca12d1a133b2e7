"""Giving a keeper the text of a newer copy, under its own name and in its own place."""

from skillfolio.contracts.failures import SkillfolioError
from skillfolio.migration.plans import kinds
from skillfolio.migration.plans.authority import member
from skillfolio.migration.plans.referrers import repointed
from skillfolio.migration.plans.work import Work
from skillfolio.skill.editing import with_fields


def update(work: Work) -> None:
    authority = work.authority
    decided = authority.decided_moves
    if not (source_id := authority.text_from or (len(decided) == 1 and min(decided))):
        cause = f"{authority.decision.id} does not say whose text the keeper should take."
        raise SkillfolioError(cause, "Decide on two copies with --keep, or use --kind draft.")
    source, keeper = member(work.skills[source_id]), member(work.skills[decided[source_id]])
    if refusal := work.caches.refusal(keeper.folder):
        raise refusal
    work.redrafted, work.text_from = [keeper], source
    work.notes.append(f"{keeper.id} keeps its name, and takes the text of {source.id}.")
    for move in sorted(work.moves, key=lambda move: move.skill.folder):
        kinds.retire(work, move)
    files = {keeper.entry if name == source.entry else name: name for name in work.packages[source.folder].files}
    for name, theirs in files.items():
        work.copy(source.folder / theirs, keeper.folder / name, work.packages[source.folder].files[theirs].data)
    outlook, own_name = work.outlook(), work.entry_of(keeper).frontmatter.values.get("name", keeper.folder.name)
    for name, theirs in files.items():
        file = work.packages[source.folder].files[theirs].content
        if name == keeper.entry and file.frontmatter.values.get("name", own_name) != own_name:
            file = with_fields(file, source.id, {"name": own_name})
        work.copy(source.folder / theirs, keeper.folder / name, repointed(work, outlook, keeper, file.data, name))
