"""Files that SKILL.md speaks of as its own and that the package lacks.

Most paths under scripts/ in a skill's text belong to the user's project, or to a lesson, so absence alone says little.
"""

import re

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.fences import SHELL_LANGUAGES, block_at, text_after, text_before
from skillfolio.checks.facts.links import Reference, missing_mentions, stray_links
from skillfolio.checks.facts.targets import resolve
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Context

_ILLUSTRATES = re.compile(r"\bexamples?\W*$|\bexamples?\W*:|\b(?:e\.g\.|for example|such as|say)\W|例", re.IGNORECASE)
_IS_MADE = re.compile(
    r"\b(?:creat|writ|sav|generat|output|add|stor|put|export|cop[yi]|mov|append|produc)\w{0,3}"
    r"(?:[^.:|—–]{0,60}\b(?:to|as|in|into|at|called|named))?(?: an?| the| file| new)*[ :`*]+(?:\./)?$"
    r"|(?:>|-o|--out\w*) $",
    re.IGNORECASE,
)
_IS_OPTIONAL = re.compile(r"\bif (?:\S+ ){0,3}(?:exists?|present|available)\b|\(optional\)", re.IGNORECASE)
_IS_ELSEWHERE = re.compile(
    r"\b(?:your|user's|target|the|this) (?:project|repo|repository|plugin|app)\b|\brepo(?:sitory)? root"
    r"|`['’]s\s|\bits\s+`(?:scripts|references|assets)/|`[\w-]+` (?:skill|技能)",
    re.IGNORECASE,
)
_RUNS = re.compile(r"(?:^\s*(?:\$ )?|\b(?:python3?|node|bash|sh|run|tsx|bun|ruby|source) +)`?(?:\./)?$", re.IGNORECASE)
_CHANGES_FOLDER = re.compile(r"\bcd |git clone")
_SAMPLE_NAME = re.compile(r"/(?:foo|bar|x|example|name|(?:file|script|topic)(?:[-_]?name)?)\.\w+$")


@fact
def absent_files(skill: Skill) -> list[Reference]:
    """The first mention of each. A path that a link also names is left to the link."""
    missing = missing_mentions(skill)
    if not missing:
        return []
    passed = {link.target.path for link in stray_links(skill) if link.place.file == skill.entry_name}
    passed |= {mention.target.path for mention in missing if _is_excused(skill, mention)}
    found: dict[str, Reference] = {}
    for mention in missing:
        if mention.target.path not in passed and _is_meant_as_bundled(skill, mention):
            found.setdefault(mention.target.path, mention)
    return list(found.values())


def _is_excused(skill: Skill, mention: Reference) -> bool:
    before, after = text_before(skill.entry.text, mention.offset), text_after(skill.entry.text, mention.offset)
    if _IS_MADE.search(before[-100:]) or _IS_OPTIONAL.search(before + after) or _SAMPLE_NAME.search(mention.written):
        return True
    # The sentence may have begun on the line above.
    lead = before if before.strip(" `\t") else skill.entry.text[max(mention.offset - 60, 0) : mention.offset]
    return not mention.anchored and bool(
        _ILLUSTRATES.search(before.rpartition(". ")[2]) or _IS_ELSEWHERE.search(lead + after[:120])
    )


def _is_meant_as_bundled(skill: Skill, mention: Reference) -> bool:
    if mention.anchored or mention.target.actual:
        return True
    text, folder = skill.entry.text, mention.target.path.partition("/")[0]
    if mention.place.context is Context.PROSE:
        return True
    block = block_at(skill.entry, mention.offset)
    if block is None or block.language not in {"", *SHELL_LANGUAGES} or folder != "scripts":
        return False
    before = text_before(text, mention.offset)
    changed_folder = _CHANGES_FOLDER.search(text, max(block.start, mention.offset - 2000), mention.offset)
    if changed_folder or not _RUNS.search(before):
        return False
    # In a skill without scripts, `./scripts/deploy.sh` is how people write their project's.
    return not before.endswith("./") or resolve(skill, folder).exists
