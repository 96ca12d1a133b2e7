"""The instructions after the frontmatter."""

from collections.abc import Iterator

from skillfolio.checks.facts.header import is_sound
from skillfolio.checks.rule import Hit, Severity
from skillfolio.checks.static.phrasing import example
from skillfolio.checks.static.rules import STATIC, Checked
from skillfolio.skill.place import Context, Place

MAX_LINES = 500


@STATIC.rule("missing_body", "body", Severity.ERROR, bad=example(body=""), good=example())
def missing_body(checked: Checked) -> Iterator[Hit]:
    """Nothing follows the frontmatter.

    Why: the agent chooses the skill, loads it and is told nothing.
    """
    skill = checked.skill
    if is_sound(skill) and not any(map(str.strip, skill.body)):
        place = Place(skill.entry_name, skill.frontmatter.body_line - 1, Context.FRONTMATTER)
        yield Hit(place, "It has no instructions.", "Write the steps to follow below the frontmatter.")


@STATIC.rule(
    "body_too_long", "body", Severity.WARNING, bad="Check a row.\n" * (MAX_LINES + 1), good="Check each row.\n"
)
def body_too_long(checked: Checked) -> Iterator[Hit]:
    """The body has more than 500 lines.

    Why: all of it enters the context at each use, whichever part the task needs.
    Limits: blank lines before and after it are not counted.
    """
    skill = checked.skill
    if len(skill.body) <= MAX_LINES or not is_sound(skill):
        return
    filled = [index for index, line in enumerate(skill.body) if line.strip()]
    if filled and (length := filled[-1] - filled[0] + 1) > MAX_LINES:
        yield Hit(
            Place(skill.entry_name, skill.frontmatter.body_line + filled[0], Context.PROSE),
            f"The body has {length:,} lines, over the advised {MAX_LINES}.",
            f"Move {length - MAX_LINES:,} or more to files under references/, and link each where it is needed.",
        )
