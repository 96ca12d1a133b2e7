"""What state the frontmatter is in."""

from skillfolio.checks.fact import fact
from skillfolio.skill.frontmatter import Note
from skillfolio.skill.model import Skill


def note(skill: Skill, *codes: str) -> Note | None:
    """The reader's first note with one of these codes. A file that could not be read or checked out has none."""
    if skill.entry_name in skill.unread or skill.header_fault:
        return None
    return next((one for one in skill.frontmatter.notes if one.code in codes), None)


def breakage(skill: Skill) -> Note | None:
    """Why it was not found, or not parsed."""
    return note(skill, "no-frontmatter", "frontmatter-unclosed", "invalid-yaml")


@fact
def is_sound(skill: Skill) -> bool:
    """Whether it was found and parsed. Where not, whatever seems wrong with a field has that one cause."""
    return skill.entry_name not in skill.unread and not (skill.header_fault or breakage(skill))


def text_of(skill: Skill, key: str) -> str:
    """Empty unless the frontmatter is sound and YAML reads this field as text."""
    return skill.value(key) if is_sound(skill) and skill.frontmatter.kinds.get(key) == "text" else ""


def is_manual(value_of_switch: str) -> bool:
    """Whether `disable-model-invocation` keeps the agent from choosing the skill by its description."""
    return value_of_switch.lower() in {"true", "yes", "on", "1"}
