"""The static check's errors, as the inventory keeps them with a skill's hash."""

from collections.abc import Iterable

from skillfolio.checks.rule import Severity
from skillfolio.checks.static.catalog import STATIC
from skillfolio.checks.static.rules import Checked, Surface
from skillfolio.skill.model import Skill


def error_codes(skill: Skill, too_large: Iterable[str] = ()) -> tuple[str, ...]:
    """Bundled Markdown is not searched: it is most of a portfolio's text, and an audit must stay quick."""
    pages = {name for name in skill.found.files if name.endswith(".md") and name != skill.entry_name}
    checked = Checked(skill.passing_over(pages.union(too_large)), Surface.CLAUDE_CODE)
    return tuple(
        rule.code
        for rule in sorted(STATIC, key=lambda rule: rule.code)
        if rule.severity is Severity.ERROR
        and any(hit.severity in {None, Severity.ERROR} for hit in rule.detect(checked))
    )
