"""Which of two copies is the later one. File times are never evidence: a clone or a sync resets them.

The lengths of the text and of the description are not among them: later edits shorten them too often.
"""

import re
from collections.abc import Callable
from typing import NamedTuple

from skillfolio.contracts.analysis import ESTIMATES, NewerBy
from skillfolio.stages.boundary.pair import Pair
from skillfolio.stages.boundary.profile import Profile, is_deprecated, stated_version
from skillfolio.text.display import counted, listed
from skillfolio.text.purpose import backup_of, base_name, version_in_name

_LEAST_BYTES = 1000
# It starts with a literal, which makes the search fast.
_DATE_IN_BODY = re.compile(r"20(?<!\w20)\d\d(?:-[01]\d-[0-3]\d)?\b")
# Collections stamp their own date there.
_COMMENT = re.compile(r"<!--.{0,300}?-->")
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
    ours, theirs = (
        max(_DATE_IN_BODY.findall(_COMMENT.sub("", "\n".join(side.body_lines))), default="") for side in (new, old)
    )
    return f"a later date in its text ({ours})" if theirs and ours > theirs and not ours.startswith(theirs) else None


_SIGNS = (_files, _bundled_bytes, _fields, _inline_code, _dates)


def signs_of_growth(new: Profile, old: Profile) -> list[str]:
    """Return what the first copy has over the second, in words."""
    return [words for sign in _SIGNS if (words := sign(new, old))]


CONTAINED_FROM = 0.97
# Runs of words. A footer that a collection gives all its skills is boilerplate, and adds none.
_LEAST_ADDED = 5
_DAY = 24 * 3600

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_DATE_FIELDS = [f"{top}{key}" for top in ("", "metadata.") for key in ("updated", "last_updated", "last-updated")]


class Newer(NamedTuple):
    skill: str | None = None
    by: NewerBy | None = None
    because: str = ""


class _Shared(NamedTuple):
    runs: int
    in_old: int
    own_in_new: float


def _by_history(new: Profile, old: Profile, _: _Shared) -> str | None:
    ours, theirs = new.skill.history, old.skill.history
    if ours and theirs and theirs.blob in ours.earlier and ours.blob not in theirs.earlier:
        return "its git history holds the other's SKILL.md as an earlier version"
    return None


def _by_version(new: Profile, old: Profile, _: _Shared) -> str | None:
    # A fork by another author starts its own count.
    if len({side.document.value("author", "metadata.author") for side in (new, old)}) > 1:
        return None
    ours, theirs = stated_version(new.document), stated_version(old.document)
    return f"its version is {ours}, against {theirs}" if _order(theirs) and _order(ours) > _order(theirs) else None


def _order(version: str) -> tuple[int, ...]:
    match = re.fullmatch(r"v?(\d{1,9}(?:\.\d{1,9}){0,3})(-[\w.]+)?", version, re.IGNORECASE)
    return (*[*map(int, match[1].split(".")), 0, 0, 0][:4], not match[2]) if match else ()


def _by_date(new: Profile, old: Profile, _: _Shared) -> str | None:
    ours, theirs = (_DATE.match(side.document.value(*_DATE_FIELDS)) for side in (new, old))
    return (
        f"it says it was updated on {ours[0]}, against {theirs[0]}" if ours and theirs and ours[0] > theirs[0] else None
    )


def _by_name(new: Profile, old: Profile, _: _Shared) -> str | None:
    ours, theirs = new.skill.folder, old.skill.folder
    if backup_of(theirs) == ours:
        return "the other is named as its backup"
    if base_name(ours) == base_name(theirs) and (version_in_name(ours) or 0) > (version_in_name(theirs) or 1):
        return "its name marks it as a later version"
    return None


def _by_commit(new: Profile, old: Profile, _: _Shared) -> str | None:
    # An old copy can be committed late, so only an edit counts, and only against a copy that had none.
    ours, theirs = new.skill.history, old.skill.history
    if ours and theirs and ours.repository == theirs.repository and ours.earlier and not theirs.earlier:
        later = ours.committed and theirs.committed and ours.committed > theirs.committed
        return "git shows that it was edited after the other's only commit" if later else None
    return None


def _by_install(new: Profile, old: Profile, _: _Shared) -> str | None:
    ours, theirs = new.skill.origin, old.skill.origin
    if not (ours and theirs and ours.updated and theirs.updated) or old.skill.edited_since_install:
        return None
    later = (ours.source, ours.ref) == (theirs.source, theirs.ref) and ours.updated - theirs.updated >= _DAY
    return "it was fetched later from the same source" if later else None


def _by_growth(new: Profile, old: Profile, _: _Shared) -> str | None:
    signs = signs_of_growth(new, old)
    # A notice of deprecation is an addition too.
    return f"it has {listed(signs, 5)}" if signs and not signs_of_growth(old, new) and not is_deprecated(new) else None


def _by_containment(new: Profile, old: Profile, shared: _Shared) -> str | None:
    removed = {file.path for file in old.skill.files} - {file.path for file in new.skill.files}
    lines = len(new.body_lines - old.body_lines)
    if is_deprecated(new) or removed or shared.runs < CONTAINED_FROM * shared.in_old or signs_of_growth(old, new):
        return None
    if lines > 2 * len(old.body_lines - new.body_lines) and shared.own_in_new >= _LEAST_ADDED:
        whole = "all" if old.body_lines <= new.body_lines else "nearly all"
        return f"it holds {whole} of the other's text and adds {counted(lines, 'line')}"
    return None


# Strongest first.
_EVIDENCE: dict[NewerBy, Callable[[Profile, Profile, _Shared], str | None]] = {
    "history": _by_history,
    "version": _by_version,
    "date": _by_date,
    "name": _by_name,
    "commit": _by_commit,
    "install": _by_install,
    "growth": _by_growth,
    "containment": _by_containment,
}


def _admissible(pair: Pair) -> list[NewerBy]:
    """Return the kinds of evidence that may decide. History that was not read might have overruled any of them."""
    if pair.a.history_unreadable or pair.b.history_unreadable:
        repositories = {skill.history and skill.history.repository for skill in (pair.a, pair.b)}
        return [] if len(repositories) == 1 else ["version", "date"]
    # A translation grows or shrinks by its translator's choice.
    return [kind for kind in _EVIDENCE if not (pair.in_two_languages and kind in ESTIMATES)]


def find_newer(pair: Pair) -> Newer:
    (a, b), (shared, in_a, in_b) = pair.profiles, pair.overlap
    ways = (
        (a, b, _Shared(shared, in_b, pair.a_in_b.own_text**2 * in_a)),
        (b, a, _Shared(shared, in_a, pair.b_in_a.own_text**2 * in_b)),
    )
    for kind in _admissible(pair):
        for new, old, seen in ways:
            if because := _EVIDENCE[kind](new, old, seen):
                return Newer(new.skill.id, kind, because)
    return Newer()
