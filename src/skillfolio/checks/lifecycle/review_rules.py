"""When a skill was last reviewed."""

from collections.abc import Iterator

from skillfolio.checks.lifecycle import schema
from skillfolio.checks.lifecycle.examples import skill
from skillfolio.checks.lifecycle.rules import DECLARED, Audited, not_a_date
from skillfolio.checks.rule import Hit, Severity
from skillfolio.text.display import counted


def _age(one: Audited) -> int:
    reviewed = schema.read_date(one.member.value("last_reviewed"))
    return (one.today - reviewed).days if reviewed else 0


@DECLARED.rule("SKA-LAST-REVIEWED-INVALID", "review", Severity.ERROR, bad=skill(last_reviewed="May 2026"), good=skill())
def review_invalid(one: Audited) -> Iterator[Hit]:
    """`last_reviewed` is not a real day written YYYY-MM-DD.

    Why: the review's age cannot be measured.
    Limits: a day in the future passes.
    """
    return not_a_date(one, "last_reviewed")


@DECLARED.rule("SKA-LAST-REVIEWED-STALE", "review", Severity.ERROR, bad=skill(last_reviewed="2025-06-01"), good=skill())
def review_stale(one: Audited) -> Iterator[Hit]:
    """The last review is older than the ceiling: 90 days, or --max-review-age-days.

    Why: the tools that a skill describes change under it, and the agent follows it all the same.
    Limits: the examples are judged on 2026-06-01.
    """
    if _age(one) > one.max_review_age_days:
        age = f"last_reviewed is {one.member.value('last_reviewed')}, {counted(_age(one), 'day')} ago"
        yield one.hit(f"{age}; the ceiling is {one.max_review_age_days}.", "Review the skill, then set the date.")


@DECLARED.rule(
    "SKA-LAST-REVIEWED-AGING", "review", Severity.WARNING, bad=skill(last_reviewed="2026-03-10"), good=skill()
)
def review_aging(one: Audited) -> Iterator[Hit]:
    """The last review is more than 75 days old, but not yet past the ceiling.

    Why: skills that were reviewed together go stale on the same day, and this is the notice.
    Limits: a ceiling of 75 days or less leaves no time for it. The examples are judged on 2026-06-01.
    """
    if schema.WARN_REVIEW_AGE_DAYS < _age(one) <= one.max_review_age_days:
        left = counted(one.max_review_age_days - _age(one), "day")
        message = f"last_reviewed is {one.member.value('last_reviewed')}, with {left} left before it blocks."
        yield one.hit(message, "Review the skill, then set the date.")
