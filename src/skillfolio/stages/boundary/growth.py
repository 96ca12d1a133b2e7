"""Signs of what later edits tend to add to a skill. `evals/keepers.py` measures them on authors' git histories.

The lengths of the text and of the description are not among them: later edits shorten them too often.
"""

import re

from skillfolio.stages.boundary.maturity import stated_version
from skillfolio.stages.boundary.profile import Profile
from skillfolio.text.display import counted

_LEAST_BYTES = 1000
_DATE = re.compile(r"\b20\d\d(?:-[01]\d-[0-3]\d)?\b")
_INLINE_CODE = re.compile(r"`[^`\n]+`")
# Agents read these. Installers and collections add fields of their own to a copy of any age.
_FIELDS = (
    *("name", "description", "when_to_use", "license", "compatibility", "argument-hint", "allowed-tools"),
    *("disallowed-tools", "disable-model-invocation", "user-invocable", "model", "context", "agent"),
)


def _more(lead: int, thing: str) -> str | None:
    return counted(lead, f"more {thing}") if lead > 0 else None


def _files(new: Profile, old: Profile) -> str | None:
    return _more(len(new.skill.files) - len(old.skill.files), "file")


def _bundled_bytes(new: Profile, old: Profile) -> str | None:
    # Sizes count line endings, so a file with CRLF is left out on both sides.
    skipped = {file.path for side in (new, old) for file in side.skill.files if file.lf_sha256}
    skipped |= {new.skill.entry, old.skill.entry}
    ours, theirs = (sum(file.size for file in side.skill.files if file.path not in skipped) for side in (new, old))
    return "larger bundled files" if ours - theirs > _LEAST_BYTES else None


def _fields(new: Profile, old: Profile) -> str | None:
    ours, theirs = (
        sum(map(bool, [*map(side.document.value, _FIELDS), stated_version(side.document)])) for side in (new, old)
    )
    return _more(ours - theirs, "frontmatter field")


def _inline_code(new: Profile, old: Profile) -> str | None:
    ours, theirs = ({code for line in side.body_lines for code in _INLINE_CODE.findall(line)} for side in (new, old))
    return _more(len(ours) - len(theirs), "inline code span")


def _dates(new: Profile, old: Profile) -> str | None:
    ours, theirs = (max(_DATE.findall("\n".join(side.body_lines)), default="") for side in (new, old))
    return f"a later date in its text ({ours})" if theirs and ours > theirs and not ours.startswith(theirs) else None


_SIGNS = (_files, _bundled_bytes, _fields, _inline_code, _dates)


def signs_of_growth(new: Profile, old: Profile) -> list[str]:
    """Return what the first copy has over the second, in words."""
    return [words for sign in _SIGNS if (words := sign(new, old))]
