"""Telling a removal from a loss: an unmounted root or a broken link must not look like a clean-up."""

from collections.abc import Sequence

from skillfolio.contracts.inventory import Problem, Root, SkillRecord
from skillfolio.skill.discovery import is_present
from skillfolio.stages.inventory.delta import lies_under
from skillfolio.text.display import counted

_REMEDY = "Restore it, or pass --accept-removals if that is what you meant."


def lost_roots(
    roots: Sequence[Root], earlier: dict[str, list[SkillRecord]], skills: Sequence[SkillRecord], blocked: set[str]
) -> list[Problem]:
    """`blocked` holds the paths that already leave the run incomplete."""
    occupied = {key for skill in skills for key in skill.roots}
    problems = []
    for root in roots:
        held = [skill for skill in earlier.get(root.key, []) if not lies_under(skill, blocked)]
        if held and root.key not in occupied and not root.retired:
            state = "empty" if is_present(root) else "missing"
            message = f"This root held {counted(len(held), 'skill')} and is now {state}. {_REMEDY}"
            problems.append(Problem(path=root.path, code=f"root-{state}", message=message, blocking=True))
    return problems


def with_lost_links(problems: Sequence[Problem], missing: Sequence[SkillRecord]) -> list[Problem]:
    """A dangling link blocks if it led to a skill that is now nowhere to be found."""
    return [
        problem.model_copy(update={"blocking": True, "message": f"The link to a skill now leads nowhere. {_REMEDY}"})
        if problem.code == "dangling-link" and any(lies_under(skill, [problem.path]) for skill in missing)
        else problem
        for problem in problems
    ]
