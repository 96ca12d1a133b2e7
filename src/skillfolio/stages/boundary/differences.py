"""What one skill has that the other lacks, and where the two ask for the same requests."""

from itertools import islice

from skillfolio.contracts.analysis import Extras
from skillfolio.contracts.inventory import SkillRecord, file_changes
from skillfolio.stages.boundary.profile import Profile
from skillfolio.text.triggers import triggers
from skillfolio.text.words import terms

MOST_LISTED = 30
_MOST_PLACES = 10


def only_in(own: Profile, other: Profile, *, translated: bool = False) -> Extras:
    changes = file_changes(other.skill.files, own.skill.files)
    kept = {"added"} if translated else {"added", "content"}
    files = tuple(one.path for one in changes if one.change in kept and one.path != own.skill.entry)
    if translated:
        return Extras(files=files)
    sections = [text for key, text in own.sections.items() if key not in other.sections]
    covered = set(terms(f"{other.skill.name} {other.skill.description}"))
    phrases = [trigger.phrase for stems, trigger in triggers(own.skill.description).items() if not stems <= covered]
    lines = own.body_lines - other.body_lines
    places = (number for number, line in enumerate(own.lines, 1) if line.strip() in lines)
    listed = tuple(sections[:MOST_LISTED]), files, tuple(phrases[:MOST_LISTED])
    return Extras(*listed, len(lines), tuple(islice(places, _MOST_PLACES)))


def contested_phrases(a: SkillRecord, b: SkillRecord, *, from_one_template: bool) -> tuple[str, ...]:
    """Trigger phrases of both descriptions. A single loose one is chance, and a template's are its frame."""
    theirs = triggers(b.description)
    shared = [(trigger, theirs[stems]) for stems, trigger in triggers(a.description).items() if stems in theirs]
    weight = sum(2 if ours.quoted and other.quoted else not from_one_template for ours, other in shared)
    return tuple(trigger.phrase for trigger, _ in shared) if weight > 1 else ()
