"""A skill's state, how it got there, and what a deprecation must say."""

from collections.abc import Iterator

from skillfolio.checks.lifecycle import schema
from skillfolio.checks.lifecycle.examples import ACTIVATED, DEPRECATED, RETIRED, skill
from skillfolio.checks.lifecycle.rules import DECLARED, Audited, not_a_date, quoted
from skillfolio.checks.rule import Hit, Severity
from skillfolio.text.display import listed

_FROM = "lifecycle_transition_from"
_REQUIRED_BY_STATE = {"deprecated": schema.DEPRECATION, "retired": schema.RETIREMENT}


def _unknown_state(one: Audited, key: str) -> Iterator[Hit]:
    if (state := one.member.value(key)) and state not in schema.STATES:
        yield one.hit(f"{key} is {quoted(state)}.", f"Use one of {', '.join(schema.STATES)}.")


@DECLARED.rule("SKA-LIFECYCLE-STATE-INVALID", "state", Severity.ERROR, bad=skill(lifecycle_state="beta"), good=skill())
def state_invalid(one: Audited) -> Iterator[Hit]:
    """`lifecycle_state` is not draft, active, deprecated or retired.

    Why: what else a skill must declare depends on its state.
    """
    return _unknown_state(one, "lifecycle_state")


@DECLARED.rule(
    "SKA-LIFECYCLE-TRANSITION-FIELDS-INCOMPLETE",
    "transition",
    Severity.ERROR,
    bad=skill(lifecycle_transition_from="draft"),
    good=skill(**ACTIVATED),
)
def transition_incomplete(one: Audited) -> Iterator[Hit]:
    """Some of the four `lifecycle_transition_` fields are declared, but not all have a value.

    Why: a change of state can be checked only with its origin, date, reason and evidence.
    """
    missing = [key for key in schema.TRANSITION if not one.member.value(key)]
    if missing and any(key in one.member.fields for key in schema.TRANSITION):
        yield one.hit(f"The transition lacks {listed(missing)}.", "Declare all four fields, or none.")


@DECLARED.rule(
    "SKA-LIFECYCLE-TRANSITION-FROM-INVALID",
    "transition",
    Severity.ERROR,
    bad=skill(**ACTIVATED | {_FROM: "new"}),
    good=skill(**ACTIVATED),
)
def origin_invalid(one: Audited) -> Iterator[Hit]:
    """`lifecycle_transition_from` is not a known state.

    Why: the record does not say where the skill came from.
    """
    return _unknown_state(one, _FROM)


@DECLARED.rule(
    "SKA-LIFECYCLE-TRANSITION-DATE-INVALID",
    "transition",
    Severity.ERROR,
    bad=skill(**ACTIVATED | {"lifecycle_transition_date": "2026-02-30"}),
    good=skill(**ACTIVATED),
)
def transition_date_invalid(one: Audited) -> Iterator[Hit]:
    """`lifecycle_transition_date` is not a real day written YYYY-MM-DD.

    Why: the change cannot be placed in the project's history.
    """
    return not_a_date(one, "lifecycle_transition_date")


@DECLARED.rule(
    "SKA-LIFECYCLE-TRANSITION-NOOP",
    "transition",
    Severity.ERROR,
    bad=skill(**ACTIVATED | {_FROM: "active"}),
    good=skill(**ACTIVATED),
)
def transition_noop(one: Audited) -> Iterator[Hit]:
    """The former state equals the present one.

    Why: usually one of the two fields was not updated.
    """
    if one.member.state and one.member.value(_FROM) == one.member.state:
        message = f"The transition begins and ends in {quoted(one.member.state)}."
        yield one.hit(message, f"Correct {_FROM} or lifecycle_state.")


@DECLARED.rule(
    "SKA-LIFECYCLE-TRANSITION-UNSUPPORTED",
    "transition",
    Severity.ERROR,
    bad=skill(**ACTIVATED | {_FROM: "retired"}),
    good=skill(**ACTIVATED),
)
def transition_unsupported(one: Audited) -> Iterator[Hit]:
    """The change is none of draft to active, active to deprecated, and deprecated to active or retired.

    Why: a skill that skips deprecation disappears without notice to those who use it.
    """
    former, state = one.member.value(_FROM), one.member.state
    allowed = schema.TRANSITIONS.get(former, ())
    if former and state and state not in {former, *allowed}:
        fix = f"From there it can become {' or '.join(allowed)}." if allowed else "No transition begins there."
        yield one.hit(f"A skill cannot go from {quoted(former)} to {quoted(state)}.", fix)


@DECLARED.rule(
    "SKA-DEPRECATION-FIELD-FORBIDDEN",
    "deprecation",
    Severity.ERROR,
    bad=skill(deprecation_replaced_by="table-stats"),
    good=skill(**DEPRECATED),
)
def deprecation_forbidden(one: Audited) -> Iterator[Hit]:
    """A draft or active skill declares a `deprecation_` field or `retired_on`, even an empty one.

    Why: the skill then says both that it is current and that it is on its way out.
    """
    for key in schema.RETIREMENT:
        if one.member.state in {"draft", "active"} and key in one.member.fields:
            yield one.hit(f"{key} is declared, but the skill is {one.member.state}.", "Delete it, or change the state.")


@DECLARED.rule(
    "SKA-DEPRECATION-FIELD-MISSING",
    "deprecation",
    Severity.ERROR,
    bad=skill(lifecycle_state="deprecated"),
    good=skill(**DEPRECATED),
)
def deprecation_missing(one: Audited) -> Iterator[Hit]:
    """A deprecated skill lacks one of the four `deprecation_` fields, or a retired one lacks those or `retired_on`.

    Why: its users need to know what replaces it, how to move, and since when.
    """
    for key in _REQUIRED_BY_STATE.get(one.member.state, ()):
        if not one.member.value(key):
            yield one.hit(f"A {one.member.state} skill needs {key}.", "Set it in the frontmatter.")


@DECLARED.rule(
    "SKA-DEPRECATION-DATE-INVALID",
    "deprecation",
    Severity.ERROR,
    bad=skill(**DEPRECATED | {"deprecation_announced_on": "soon"}),
    good=skill(**DEPRECATED),
)
def announcement_invalid(one: Audited) -> Iterator[Hit]:
    """`deprecation_announced_on` is not a real day written YYYY-MM-DD.

    Why: nobody can tell how much notice its users have had.
    """
    return not_a_date(one, "deprecation_announced_on")


@DECLARED.rule(
    "SKA-RETIREMENT-DATE-INVALID",
    "deprecation",
    Severity.ERROR,
    bad=skill(**RETIRED | {"retired_on": "20/05/2026"}),
    good=skill(**RETIRED),
)
def retirement_invalid(one: Audited) -> Iterator[Hit]:
    """`retired_on` is not a real day written YYYY-MM-DD.

    Why: nobody can tell since when it has been out of use.
    """
    return not_a_date(one, "retired_on")
