"""What one skill has that the other lacks, and where the two ask for the same requests."""

from skillfolio.contracts.analysis import Extras
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.skill.losses import PageComparison, Renames, changed_behaviour, lost_files, lost_triggers
from skillfolio.stages.boundary.profile import Profile
from skillfolio.text.triggers import triggers

MOST_LISTED = 30
_MOST_PLACES = 10


def only_in(own: Profile, other: Profile) -> Extras:
    skill, keeper = own.skill, other.skill
    renames = Renames({skill.folder: keeper.folder, skill.name: keeper.name})
    losses = [loss for loss in PageComparison(own.parts, other.parts, renames, explain=False).losses() if loss.changes]
    lines = [line for loss in losses for line in loss.changes]
    fields = ({key: field.value for key, field in side.document.fields.items()} for side in (own, other))
    return Extras(
        sections=tuple(loss.section.title[:80] for loss in losses[:MOST_LISTED]),
        files=tuple(dict.fromkeys(loss.name for loss in lost_files(skill.files, keeper.files, skill.entry))),
        triggers=tuple(lost_triggers(skill.description, f"{keeper.name} {keeper.description}")[:MOST_LISTED]),
        lines=len(lines),
        at_lines=tuple(lines[:_MOST_PLACES]),
        fields=tuple(changed_behaviour(next(fields), next(fields), renames)),
    )


def contested_phrases(a: SkillRecord, b: SkillRecord, *, from_one_template: bool) -> tuple[str, ...]:
    """Trigger phrases of both descriptions. A single loose one is chance, and a template's are its frame."""
    theirs = triggers(b.description)
    shared = [(trigger, theirs[stems]) for stems, trigger in triggers(a.description).items() if stems in theirs]
    weight = sum(2 if ours.quoted and other.quoted else not from_one_template for ours, other in shared)
    return tuple(trigger.phrase for trigger, _ in shared) if weight > 1 else ()
