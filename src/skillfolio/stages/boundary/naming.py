"""What a skill means when it names another."""

import re
from collections.abc import Iterable
from typing import Literal

from skillfolio.contracts.analysis import Naming
from skillfolio.contracts.candidates import Mention
from skillfolio.stages.boundary.profile import Profile

Role = Literal["redirects", "calls", "follows", "excludes", "mentions"]

# Strongest first.
ROLES: tuple[Role, ...] = ("redirects", "calls", "follows", "excludes", "mentions")
STUB_LINES = 14

_REDIRECT = re.compile(
    r"\b(?:redirect|deprecated|renamed|moved|replaced|superseded|merged into|alias|no longer|retired|is now|shortcut)"
    r"|已(?:弃用|合并|迁移|更名)"
)
_RETIRED = re.compile(r"\W*(?:this skill (?:is|has been) )?(?:deprecated|superseded|retired|alias (?:for|of))\b")
_EXCLUDES = re.compile(
    r"\binstead\b|\bnot for\b|\b(?:do not|don't|never) use\b|\bnot (?:this|the same)\b|\brather than\b|\bunlike\b"
    r"|\b(?:distinct|different) from\b|\bwhen not\b|\bout of scope\b|不适用|不负责|不要用"
)
_SEE_ALSO = re.compile(r"related|see also|references|resources|further|cross-ref|other skills|相关|関連|参考")
_REQUIRES = re.compile(
    r"\b(?:required|requires?|prerequisites?|depends? on|dependenc(?:y|ies)|must (?:use|load|read|invoke|run)"
    r"|sub-?skills?|skill stack|builds? on|built on|powered by|foundation)\b|必须|前置|依赖"
)
_FOLLOWS = re.compile(
    r"\b(?:before|after|afterwards|next|then|once|previous(?:ly)?|prior|precedes?|follows?|followed|follow-up|upstream"
    r"|downstream|hand(?:s|ed)?[ -]?(?:off|over|to)|feeds?|output (?:of|from)|(?:produced|created|generated|written) by"
    r"|consume[sd]|proceed|first|transition)\b|之前|之后|下一步|然后"
)
_CALLS = re.compile(
    r"\b(?:invoke[sd]?|call(?:s|ed)?|load(?:s|ed)?|delegate[sd]?|dispatch(?:es)?|spawns?|runs?|uses?|using|via|through"
    r"|appl(?:y|ies)|read|route[sd]?|routing)\b|调用|使用"
)
_SKILL_WORD = re.compile(r"skill|技能|スキル|스킬")
_REACH = 120


def _clause(line: str, token: str) -> str:
    at = max(0, line.replace("_", "-").find(token))
    before = re.split(r"\.\s|。", line[max(0, at - _REACH) : at])[-1]
    after = re.split(r"\.\s|。", line[at + len(token) : at + len(token) + _REACH])[0]
    # Names are left out, since their own words would pass for cues.
    return re.sub(r"\w+(?:-\w+){2,}", " ", f"{before} ◆ {after}")


def _is_a_name(token: str, line: str, context: str) -> bool:
    """Prose has hyphens too ("real-time") and code has backticks (`init`)."""
    name = re.escape(token).replace(r"\-", "[-_]")
    if re.search(rf"(?<![\w/.])[/$@]{name}(?![\w/-])|\w:{name}\b|{name}/skill\.md", line):
        return True
    if not re.search(rf"(?<![\w/.-]){name}(?![\w/-]|\.\w)|\.\./{name}\b|skills/{name}\b", line):
        return False
    set_off = bool(re.search(rf"[`*\[]{name}[`*\]]", line))
    of_skills = bool(_SKILL_WORD.search(line + context))
    if "-" not in token:
        return of_skills and set_off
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
    if _REQUIRES.search(clause) or _REQUIRES.search(context):
        return "calls"
    if _FOLLOWS.search(clause) or re.search(r"next step|hand-?off|upstream|downstream", context):
        return "follows"
    return "calls" if _CALLS.search(clause) and not _SEE_ALSO.search(context) else "mentions"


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


def strongest(namings: Iterable[Naming], preferred: Role | None = None) -> Naming | None:
    return min(namings, key=lambda naming: (naming.role != preferred, ROLES.index(naming.role)), default=None)
