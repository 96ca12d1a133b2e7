"""Whether a phrase is something that the agent is told to do."""

import re
from collections.abc import Iterator

from skillfolio.checks.ratings.page import Mention, Page, says

# The start of a line, a list item or a clause, where a verb is an order.
OPENING = r"(?:^[\x20\t>]*(?:(?:[-+]|\d+[.)])\x20+)?|[.:;—]\x20|\b(?:then|and|always|must|should|to) )"

_NEGATION = re.compile(
    r"\b(?:not|never|no|nor|neither|nothing|avoid\w*|skip\w*|instead of|rather than)\b|n't\b|❌|不要|无需|不需|禁止"
    r"|不得|勿"
)
# What comes after one of these is out of the reach of a negation before it.
_NEW_CLAUSE = re.compile(
    r"^\W*(?:if|when|once|unless|for)\b[^,]*,|[,:] (?:and )?(?:but|then|just|so|always|instead)\b|[—–→，]| - | --? "
)
_FORBIDDING = r"\b(?:don'?ts?|do not|must not|never|anti.?patterns?|red flags?|mistakes|when not|not to|out of scope)\b"
# These sections say when the skill is chosen or where else to look, not what it does.
_ASIDE = (
    r"^\W*(?:when to|use (?:this skill )?when|related|see also|references?$|(?:\w+ )?resources|further|triggers?\b"
    r"|table of)"
)


def clause_before(mention: Mention) -> str:
    return _NEW_CLAUSE.split(" ".join(mention.before.split()) + " ")[-1]


def is_denied(text: str) -> bool:
    return bool(_NEGATION.search(text))


def is_forbidden(page: Page, mention: Mention) -> bool:
    """Whether it stands in a list of what not to do, as an item with no verdict of its own."""
    own_verdict = says(r"\b(?:always|must|first|instead)\b|[—→]", mention.before)
    return not own_verdict and says(_FORBIDDING, page.title_at(mention.line))


def is_aside(page: Page, line: int) -> bool:
    return says(_ASIDE, page.title_at(line))


def orders(page: Page, pattern: str) -> Iterator[Mention]:
    """The mentions that are neither negated, forbidden nor beside the point."""
    for one in page.mentions(pattern):
        fresh = one.text[:1] in ".;—" or says(r"^\s*(?:[-+]|\d+[.)]) ", one.text)
        negated = not fresh and (is_denied(clause := clause_before(one)) or says(r"\bwithout\b", clause))
        if not (
            negated or says(r"^\s*(?:nothing|no)\b", one.after) or is_forbidden(page, one) or is_aside(page, one.line)
        ):
            yield one


def first_order(page: Page, pattern: str) -> Mention | None:
    return next(orders(page, pattern), None)
