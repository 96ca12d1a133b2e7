"""Rules for a skill's state, its transitions, its deprecation and its last review."""

from collections.abc import Iterator

from skillfolio.checks.lifecycle import schema
from skillfolio.checks.lifecycle.rules import (
    ACTIVATED,
    DECLARED,
    DEPRECATED,
    RETIRED,
    Audited,
    not_a_date,
    quoted,
    skill,
)
from skillfolio.checks.rule import Hit, Severity
from skillfolio.text.display import counted, listed

_FROM = "lifecycle_transition_from"
_REQUIRED_BY_STATE = {"deprecated": schema.DEPRECATION, "retired": schema.RETIREMENT}


def _unknown_state(audited: Audited, key: str) -> Iterator[Hit]:
    if (state := audited.member.value(key)) and state not in schema.STATES:
        yield audited.hit(f"{key} is {quoted(state)}.", f"Use one of {', '.join(schema.STATES)}.")


@DECLARED.rule("SKA-LIFECYCLE-STATE-INVALID", "state", Severity.ERROR, bad=skill(lifecycle_state="beta"), good=skill())
def state_invalid(audited: Audited) -> Iterator[Hit]:
    """`lifecycle_state` is not draft, active, deprecated or retired.

    Why: what else a skill must declare depends on its state.
    """
    return _unknown_state(audited, "lifecycle_state")


@DECLARED.rule(
    "SKA-LIFECYCLE-TRANSITION-FIELDS-INCOMPLETE",
    "transition",
    Severity.ERROR,
    bad=skill(lifecycle_transition_from="draft"),
    good=skill(**ACTIVATED),
)
def transition_incomplete(audited: Audited) -> Iterator[Hit]:
    """Some of the four `lifecycle_transition_` fields are declared, but not all have a value.

    Why: a change of state can be checked only with its origin, date, reason and evidence.
    """
    missing = [key for key in schema.TRANSITION if not audited.member.value(key)]
    if missing and any(key in audited.member.fields for key in schema.TRANSITION):
        yield audited.hit(f"The transition lacks {listed(missing)}.", "Declare all four fields, or none.")


@DECLARED.rule(
    "SKA-LIFECYCLE-TRANSITION-FROM-INVALID",
    "transition",
    Severity.ERROR,
    bad=skill(**ACTIVATED | {_FROM: "new"}),
    good=skill(**ACTIVATED),
)
def origin_invalid(audited: Audited) -> Iterator[Hit]:
    """`lifecycle_transition_from` is not a known state.

    Why: the record does not say where the skill came from.
    """
    return _unknown_state(audited, _FROM)


@DECLARED.rule(
    "SKA-LIFECYCLE-TRANSITION-DATE-INVALID",
    "transition",
    Severity.ERROR,
    bad=skill(**ACTIVATED | {"lifecycle_transition_date": "2026-02-30"}),
    good=skill(**ACTIVATED),
)
def transition_date_invalid(audited: Audited) -> Iterator[Hit]:
    """`lifecycle_transition_date` is not a real day written YYYY-MM-DD.

    Why: the change cannot be placed in the project's history.
    """
    return not_a_date(audited, "lifecycle_transition_date")


@DECLARED.rule(
    "SKA-LIFECYCLE-TRANSITION-NOOP",
    "transition",
    Severity.ERROR,
    bad=skill(**ACTIVATED | {_FROM: "active"}),
    good=skill(**ACTIVATED),
)
def transition_noop(audited: Audited) -> Iterator[Hit]:
    """The former state equals the present one.

    Why: usually one of the two fields was not updated.
    """
    if audited.member.state and audited.member.value(_FROM) == audited.member.state:
        message = f"The transition begins and ends in {quoted(audited.member.state)}."
        yield audited.hit(message, f"Correct {_FROM} or lifecycle_state.")


@DECLARED.rule(
    "SKA-LIFECYCLE-TRANSITION-UNSUPPORTED",
    "transition",
    Severity.ERROR,
    bad=skill(**ACTIVATED | {_FROM: "retired"}),
    good=skill(**ACTIVATED),
)
def transition_unsupported(audited: Audited) -> Iterator[Hit]:
    """The change is none of draft to active, active to deprecated, and deprecated to active or retired.

    Why: a skill that skips deprecation disappears without notice to those who use it.
    """
    former, state = audited.member.value(_FROM), audited.member.state
    allowed = schema.TRANSITIONS.get(former, ())
    if former and state and state not in {former, *allowed}:
        fix = f"From there it can become {' or '.join(allowed)}." if allowed else "No transition begins there."
        yield audited.hit(f"A skill cannot go from {quoted(former)} to {quoted(state)}.", fix)


@DECLARED.rule(
    "SKA-DEPRECATION-FIELD-FORBIDDEN",
    "deprecation",
    Severity.ERROR,
    bad=skill(deprecation_replaced_by="table-stats"),
    good=skill(**DEPRECATED),
)
def deprecation_forbidden(audited: Audited) -> Iterator[Hit]:
    """A draft or active skill declares a `deprecation_` field or `retired_on`, even an empty one.

    Why: the skill then says both that it is current and that it is on its way out.
    """
    for key in schema.RETIREMENT:
        if audited.member.state in {"draft", "active"} and key in audited.member.fields:
            yield audited.hit(
                f"{key} is declared, but the skill is {audited.member.state}.", "Delete it, or change the state."
            )


@DECLARED.rule(
    "SKA-DEPRECATION-FIELD-MISSING",
    "deprecation",
    Severity.ERROR,
    bad=skill(lifecycle_state="deprecated"),
    good=skill(**DEPRECATED),
)
def deprecation_missing(audited: Audited) -> Iterator[Hit]:
    """A deprecated skill lacks one of the four `deprecation_` fields, or a retired one lacks those or `retired_on`.

    Why: its users need to know what replaces it, how to move, and since when.
    """
    for key in _REQUIRED_BY_STATE.get(audited.member.state, ()):
        if not audited.member.value(key):
            yield audited.hit(f"A {audited.member.state} skill needs {key}.", "Set it in the frontmatter.")


@DECLARED.rule(
    "SKA-DEPRECATION-DATE-INVALID",
    "deprecation",
    Severity.ERROR,
    bad=skill(**DEPRECATED | {"deprecation_announced_on": "soon"}),
    good=skill(**DEPRECATED),
)
def announcement_invalid(audited: Audited) -> Iterator[Hit]:
    """`deprecation_announced_on` is not a real day written YYYY-MM-DD.

    Why: nobody can tell how much notice its users have had.
    """
    return not_a_date(audited, "deprecation_announced_on")


@DECLARED.rule(
    "SKA-RETIREMENT-DATE-INVALID",
    "deprecation",
    Severity.ERROR,
    bad=skill(**RETIRED | {"retired_on": "20/05/2026"}),
    good=skill(**RETIRED),
)
def retirement_invalid(audited: Audited) -> Iterator[Hit]:
    """`retired_on` is not a real day written YYYY-MM-DD.

    Why: nobody can tell since when it has been out of use.
    """
    return not_a_date(audited, "retired_on")


def _age(audited: Audited) -> int:
    reviewed = schema.read_date(audited.member.value("last_reviewed"))
    return (audited.today - reviewed).days if reviewed else 0


@DECLARED.rule("SKA-LAST-REVIEWED-INVALID", "review", Severity.ERROR, bad=skill(last_reviewed="May 2026"), good=skill())
def review_invalid(audited: Audited) -> Iterator[Hit]:
    """`last_reviewed` is not a real day written YYYY-MM-DD.

    Why: the review's age cannot be measured.
    Limits: a day in the future passes.
    """
    return not_a_date(audited, "last_reviewed")


@DECLARED.rule("SKA-LAST-REVIEWED-STALE", "review", Severity.ERROR, bad=skill(last_reviewed="2025-06-01"), good=skill())
def review_stale(audited: Audited) -> Iterator[Hit]:
    """The last review is older than the ceiling: 90 days, or --max-review-age-days.

    Why: the tools that a skill describes change under it, and the agent follows it all the same.
    Limits: the examples are judged on 2026-06-01.
    """
    if _age(audited) > audited.max_review_age_days:
        age = f"last_reviewed is {audited.member.value('last_reviewed')}, {counted(_age(audited), 'day')} ago"
        yield audited.hit(
            f"{age}; the ceiling is {audited.max_review_age_days}.", "Review the skill, then set the date."
        )


@DECLARED.rule(
    "SKA-LAST-REVIEWED-AGING", "review", Severity.WARNING, bad=skill(last_reviewed="2026-03-10"), good=skill()
)
def review_aging(audited: Audited) -> Iterator[Hit]:
    """The last review is more than 75 days old, but not yet past the ceiling.

    Why: skills that were reviewed together go stale on the same day, and this is the notice.
    Limits: a ceiling of 75 days or less leaves no time for it. The examples are judged on 2026-06-01.
    """
    if schema.WARN_REVIEW_AGE_DAYS < _age(audited) <= audited.max_review_age_days:
        left = counted(audited.max_review_age_days - _age(audited), "day")
        message = f"last_reviewed is {audited.member.value('last_reviewed')}, with {left} left before it blocks."
        yield audited.hit(message, "Review the skill, then set the date.")
