"""What a skill means when it names another."""

import re
from collections.abc import Iterable
from typing import get_args

from skillfolio.contracts.analysis import Naming, Role
from skillfolio.contracts.candidates import Mention
from skillfolio.stages.boundary.profile import Profile

ROLES: tuple[Role, ...] = get_args(Role)
STUB_LINES = 14

_REDIRECT = re.compile(
    r"\b(?:redirect|deprecated|renamed|moved|replaced|superseded|merged into|alias|no longer|retired|is now|shortcut)"
    r"|已(?:弃用|合并|迁移|更名)"
)
_RETIRED = re.compile(r"\W*(?:this skill (?:is|has been) )?(?:deprecated|superseded|retired|alias (?:for|of))\b")
# In the patterns for a clause, ◆ stands where the name was.
_EXCLUDES = re.compile(
    r"\binstead\b|\bnot for\b|\b(?:do not|don't|never) use\b|\bnot (?:this|the same)\b|\brather than\b|\bunlike\b"
    r"|\b(?:distinct|different) from\b|\bwhen not\b|\bout of scope\b|\bis not$|不适用|不负责|不要用"
)
_REQUIRES = re.compile(
    r"\b(?:required|requires?|prerequisites?|depends? on|dependenc(?:y|ies)|must (?:\w+ )?(?:use|load|read|invoke)"
    r"|mandatory|sub-?skills?|(?:builds?|built) on|powered by|foundation skill|delegates? )\b|必须|前置|依赖|\bmust 先"
)
_HANDS_OVER = re.compile(
    r"\b(?:afterwards|next steps?|precedes?|followed by|follow-up|upstream|downstream|hand(?:s|ed)?[ -]?(?:off|over|to)"
    r"|feeds?|outputs? (?:of|from)|(?:produced|created|generated|written) by|consume[sd]?|(?:after|before) this)\b"
    r"|◆\W*(?:skill )?(?:output|first|next|before|after)\b|\b(?:before|after|next|then)\W+(?:\w+\W+)?◆|下一步"
)
_INVOKES = re.compile(
    r"\b(?:invok\w+|call(?:s|ed)?|load(?:s|ed)?|dispatch(?:es)?|spawns?|runs?|trigger|uses?|using|via|through|apply"
    r"|read|skill)\W+(?:\w+\W+){0,2}◆|调用|使用"
)
# "For that, use the other" sends a request away; it does not call for help with one's own.
_SENDS_AWAY = re.compile(
    r"^\W*(?:for|if|when|you need|user)\b.*\b(?:use|see)\b.*◆|→\W*(?:\w+\W+)?◆|\((?:use|see)\W+(?:the )?\W*◆"
)
_IN_ORDER = re.compile(r"\b(?:before|after|once|prior to)\b|之前|之后|然后")
# What the heading above, or the frontmatter's key, says of the skills named there.
_LISTS_HELPERS = re.compile(
    r"requir|prerequisite|depend|stack|to invoke|sub-?skill|controlled|workers|^(?:\S+\.)?skills$"
)
_LISTS_STEPS = re.compile(r"next step|hand-?off|upstream|downstream")
_LISTS_NEIGHBOURS = re.compile(
    r"related|see also|references|resources|further|cross-|other skills|integration|when to use|相关|関連|参考"
)
_SKILL_WORD = re.compile(r"skill|技能|スキル|스킬")
_REACH = 120


def _clause(line: str, token: str) -> str:
    at = max(0, line.replace("_", "-").find(token))
    before = re.split(r"\.\s|。", line[max(0, at - _REACH) : at])[-1]
    after = re.split(r"\.\s|。", line[at + len(token) : at + len(token) + _REACH])[0]
    # Names are left out, since their own words would pass for cues.
    return re.sub(r"\w+(?:-\w+)+:|\w+(?:-\w+){2,}", " ", f"{before} ◆ {after}")


def _is_a_name(token: str, line: str, context: str) -> bool:
    """Prose has hyphens too ("real-time") and code has backticks (`init`)."""
    name = re.escape(token).replace(r"\-", "[-_]")
    if re.search(rf"(?<![\w/.])[/$@]{name}(?![\w/-])|\w:{name}\b|{name}/skill\.md", line):
        return True
    if not re.search(rf"(?<![\w/.-]){name}(?![\w/-]|\.\w)|\.\./{name}\b|skills/{name}\b", line):
        return False
    set_off = bool(re.search(rf"[`*\[\"]{name}[`*\]\"]|(?:^|\|) *(?:- )?{name} *(?:\||$)", line))
    of_skills = bool(_SKILL_WORD.search(line + context))
    if "-" not in token:
        return (of_skills and set_off) or f"the {token} skill" in line
    return set_off or of_skills or token.count("-") > 1 or bool(re.search(rf"\b(?:see|use|run|to) {name}", line))


def _role(profile: Profile, number: int, token: str) -> Role | None:
    line = profile.lines[number - 1].lower()
    in_frontmatter = number < profile.document.body_line
    context = _key_above(profile, number) if in_frontmatter else profile.heading_above(number).lower()
    if not _is_a_name(token, line, context):
        return None
    clause = _clause(line, token)
    if (is_stub(profile) and _REDIRECT.search(line)) or _RETIRED.match(line.removeprefix("description:")):
        return "redirects"
    if _EXCLUDES.search(clause) or _EXCLUDES.search(context) or _is_excluded_in_description(profile, token, context):
        return "excludes"
    return _role_in(clause, context)


def _role_in(clause: str, context: str) -> Role:
    if _HANDS_OVER.search(clause) or _LISTS_STEPS.search(context):
        return "follows"
    if _REQUIRES.search(clause) or _LISTS_HELPERS.search(context):
        return "requires"
    if _INVOKES.search(clause) and not (_LISTS_NEIGHBOURS.search(context) or _SENDS_AWAY.search(clause)):
        return "calls"
    return "follows" if _IN_ORDER.search(clause) else "mentions"


def _key_above(profile: Profile, number: int) -> str:
    return max(
        ((field.line, key) for key, field in profile.document.fields.items() if field.line <= number), default=(0, "")
    )[1]


def _is_excluded_in_description(profile: Profile, token: str, context: str) -> bool:
    return context == "description" and any(token in clause.lower() for clause in profile.purpose.exclusions)


def is_stub(profile: Profile) -> bool:
    return len(profile.body_lines) <= STUB_LINES and sum(map(len, profile.body_lines)) < 1000


def read_namings(profile: Profile, mention: Mention) -> list[Naming]:
    roles = ((number, _role(profile, number, mention.token)) for number in mention.lines)
    return [
        Naming(mention.source, number, mention.token, role, profile.quote(number, mention.token))
        for number, role in roles
        if role
    ]


def strongest(namings: Iterable[Naming], preferred: str | None = None) -> Naming | None:
    return min(namings, key=lambda naming: (naming.role != preferred, ROLES.index(naming.role)), default=None)
