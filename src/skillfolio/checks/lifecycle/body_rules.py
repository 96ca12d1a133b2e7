"""What can be counted in a body. A retired skill's is left alone."""

from collections.abc import Iterator

from skillfolio.checks.facts.scaffold import scaffold_lines
from skillfolio.checks.lifecycle import schema
from skillfolio.checks.lifecycle.examples import BODY, skill
from skillfolio.checks.lifecycle.oversized import CEILINGS
from skillfolio.checks.lifecycle.rules import DECLARED, Audited
from skillfolio.checks.rule import Hit, Severity


@DECLARED.rule("SKA-BODY-OVERSIZED", "body", Severity.ERROR, bad=skill(BODY * 301), good=skill())
def oversized(one: Audited) -> Iterator[Hit]:
    """The body is over 300 lines.

    Why: all of it enters the agent's context each time that the skill is used.
    Limits: retired skills are exempt. The few on the packaged list only warn, up to their own ceilings.
    """
    body, limit = one.member.skill.body, schema.MAX_BODY_LINES
    # One empty line at the very end is not counted, so that the figure equals py-gzkit's.
    lines = len(body) - (body[-1:] == [""])
    if lines > limit and one.member.state != "retired":
        ceiling = CEILINGS.get(one.member.value("name"), limit)
        listed_at = f" (this skill is listed with a ceiling of {ceiling})" if ceiling > limit else ""
        yield one.hit(
            f"The body has {lines} lines, and the limit is {limit}{listed_at}.",
            "Move reference material to files beside it.",
            severity=Severity.WARNING if lines <= ceiling else None,
        )


@DECLARED.rule(
    "SKA-BODY-UNFINISHED",
    "body",
    Severity.ERROR,
    bad=skill(f"{BODY}2.\n3. TODO: say what to report\n"),
    good=skill(f"{BODY}2. Report each TODO comment.\n"),
)
def unfinished(one: Audited) -> Iterator[Hit]:
    """A line is an empty numbered step or a template's bare label, or opens with TODO, TBD or FIXME.

    Why: the agent reaches that step and makes something up.
    Limits: it goes by form alone. Fences and block quotes are skipped, a draft only warns, retired skills are exempt.
    """
    if one.member.state != "retired" and (lines := scaffold_lines(one.member.skill)):
        yield one.hit(
            f"The body is unfinished at line{'s' * (len(lines) > 1)} {', '.join(map(str, lines))}.",
            "Write what belongs there, or fence it if it is an example.",
            severity=Severity.WARNING if one.member.state == "draft" else None,
        )
