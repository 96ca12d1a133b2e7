"""What a name and a description say a skill is for, and the phrases by which it asks to be chosen."""

import re
from functools import lru_cache
from typing import NamedTuple

from skillfolio.text.words import spelled_terms, terms, weight

_SENTENCE_END = re.compile(r"(?<=[.!?;])(?<!e\.g\.)(?<!i\.e\.)\s+|(?<=[.!?][\"'”])\s+(?=[A-Z])|(?<=[。！？；])")
# From here to the end of the sentence, the text is about some other skill's job.
_EXCLUSION = re.compile(
    r"\b(?:not (?:intended |meant |suitable |to be used )?(?:for|when)\b"
    r"|(?:do not|don't|never|not) (?:use|trigger|invoke|activate|load)\b"
    r"|does not (?:cover|handle|apply)\b|distinct from\b|skip (?:this )?(?:for|when|if)\b)"
    r"|不适用|不要用|不用于|不负责|请勿",
    re.IGNORECASE,
)
_POINTS_ELSEWHERE = re.compile(
    r"^(?:for|to|if)\b.{3,200}(?:\bsee|, (?:use|prefer)|\binstead)\b|^see (?:also )?\S+"
    r"|^(?:use|prefer) \S+ .{0,80}\binstead\b",
    re.IGNORECASE,
)
_MARK = r"backup|bak|old|orig|original|copy|legacy|deprecated|archived?"
_STAMP = r"(?:[-_. ]*\(?\d[\d_.T-]*\)?)"
_BACKUP = re.compile(rf"(?:[-_. ]+\(?(?:{_MARK})\)?{_STAMP}?|[-_.]20\d\d-?\d\d-?\d\d[\d_T-]*| \(?\d+\)?|~)$", re.I)
_VERSION = re.compile(r"(?:[-_. ]v(\d{1,4})(?:\.\d+)*|[-_. ](new|beta|alpha|experimental|preview))$", re.IGNORECASE)
_LANGUAGE = re.compile(r"[-_.](?:zh|cn|tw|ja|jp|ko|kr|es|pt|br|fr|de|it|ru|tr|vi|en)(?:[-_][a-z]{2,4})?$", re.I)
_ROLES = frozenset(terms("pro expert specialist engineer architect senior developer advisor master consultant"))
FRAME = _ROLES | frozenset(
    terms(
        "pattern best practice guide guideline skill implementation workflow helper toolkit tool assistant fundamental"
        " basic essential principle modern strategy excellence mastery kit"
    )
)


class Purpose(NamedTuple):
    stated: str
    exclusions: tuple[str, ...]


@lru_cache(maxsize=20_000)
def split_purpose(description: str) -> Purpose:
    """Part what a skill is for from what it says it is not for."""
    stated, exclusions = [], []
    for sentence in _SENTENCE_END.split(description):
        if match := _EXCLUSION.search(sentence):
            stated.append(sentence[: match.start()])
            exclusions.append(sentence[match.start() :])
        elif stated and _POINTS_ELSEWHERE.search(sentence):
            exclusions.append(sentence)
        else:
            stated.append(sentence)
    return Purpose(" ".join(stated).strip(), tuple(exclusions))


def slug(name: str) -> str:
    return re.sub(r"[\W_]+", "-", name.lower()).strip("-")


def backup_of(folder: str) -> str | None:
    """The folder that this one is named as a backup of: `demo` for `demo.backup-20260101`."""
    return _BACKUP.sub("", folder) if _BACKUP.search(folder) else None


def version_in_name(name: str) -> int | None:
    match = _VERSION.search(name)
    return int(match[1] or 2) if match else None


@lru_cache(maxsize=50_000)
def base_name(name: str) -> str:
    """A name without its namespace, or a mark of a backup, a version or a language."""
    name = name.rpartition(":")[2] or name
    return slug(_LANGUAGE.sub("", _VERSION.sub("", _BACKUP.sub("", name)))) or slug(name)


@lru_cache(maxsize=50_000)
def subject_of(name: str) -> frozenset[str]:
    """The terms of a name, less those that only say what kind of skill it is: `python` for `python-pro`."""
    named = frozenset(terms(base_name(name)))
    return named - FRAME or named


@lru_cache(maxsize=50_000)
def names_a_role(name: str) -> bool:
    return not _ROLES.isdisjoint(terms(name))


@lru_cache(maxsize=50_000)
def affixes(name: str) -> frozenset[str]:
    """The patterns by which a name could belong to a family: `azure-*` and `*-java` for `azure-blob-java`."""
    parts = base_name(name).split("-")
    return frozenset({f"{parts[0]}-*", f"*-{parts[-1]}"} if len(parts) > 1 else ())


@lru_cache(maxsize=20_000)
def stated_terms(description: str) -> frozenset[str]:
    return frozenset(terms(split_purpose(description).stated))


@lru_cache(maxsize=50_000)
def initials(name: str) -> str:
    """Empty for a name too short to be abbreviated."""
    parts = base_name(name).split("-")
    return "".join(part[:1] for part in parts) if len(parts) > 2 else ""


def subjects_of(name: str, other: str) -> tuple[frozenset[str], frozenset[str]]:
    """Where one name abbreviates the other, both are taken as abbreviated."""
    ours, theirs = subject_of(name), subject_of(other)
    if initials(name) in theirs:
        return frozenset({initials(name)}), theirs
    return ours, frozenset({initials(other)}) if initials(other) in ours else theirs


_QUOTED = re.compile(r"(?<!\w)[\"“「'‘]([^\"“”「」\n]{2,70}?)[,.?!]?[\"”」'’](?!\w)")
_OPENING = re.compile(
    r"\b(?:use (?:this |it )?(?:skill )?(?:proactively )?(?:when(?:ever)?|for)|triggers?|invoke|activate)\b", re.I
)
_BREAK = re.compile(r"[,;:、，；。()]|\.(?:\s|$)| [—–-] |\bor\b")
_LEAD_IN = re.compile(
    r"^(?:\W*(?:and|also|use|this|skill|when|whenever|for|on|if|the|a|an|users?|you|wants?|needs?|asks?|asked|to|about"
    r"|mentions?|says?|is|are|working|with|includes?)\b)*\W*",
    re.IGNORECASE,
)
_MOST_TERMS = 5
_LEAST_WEIGHT = 0.45
_TELLING = 0.35
_MOST_TRIGGERS = 80


class Trigger(NamedTuple):
    phrase: str
    # Whether the author wrote it in quotes, as something that a user would say.
    quoted: bool


@lru_cache(maxsize=20_000)
def triggers(description: str) -> dict[frozenset[str], Trigger]:
    """By their terms, so that two wordings of one phrase are the same trigger."""
    stated = split_purpose(description).stated
    found = [Trigger(phrase, True) for phrase in _QUOTED.findall(stated)]
    if opening := _OPENING.search(unquoted := _QUOTED.sub(",", stated)):
        found += [Trigger(_LEAD_IN.sub("", part).strip(), False) for part in _BREAK.split(unquoted[opening.end() :])]
    by_terms: dict[frozenset[str], Trigger] = {}
    for trigger in found[:_MOST_TRIGGERS]:
        stems = frozenset(terms(trigger.phrase))
        if len(stems) <= _MOST_TERMS and sum(map(weight, sorted(stems))) >= _LEAST_WEIGHT:
            by_terms.setdefault(stems, trigger)
    return by_terms


def stated_requests(description: str) -> list[str]:
    """Return the triggers that are quoted, or are in a sentence on when to use the skill. Others only describe it."""
    sentences = re.split(r"(?<!;)(?:" + _SENTENCE_END.pattern + ")", split_purpose(description).stated)
    return [trigger.phrase for sentence in sentences for trigger in triggers(sentence).values()]


def own_words(text: str, other: str, count: int = 3) -> list[str]:
    """The most telling words of a text that the other lacks, in their order."""
    from_other = FRAME | set(terms(other))
    own = {stem: word for stem, word in spelled_terms(text) if stem not in from_other}
    chosen = sorted(own, key=weight, reverse=True)[:count]
    return [own[stem] for stem in own if stem in chosen]


def common_words(name: str, text: str, other_name: str, other_text: str, count: int = 3) -> list[str]:
    """The most telling words of both texts; those of the names' subjects come first."""
    named, from_other = subject_of(name) | subject_of(other_name), set(terms(other_text)) - FRAME
    shared = {stem: word for stem, word in reversed(spelled_terms(text)) if stem in from_other}
    scores = {stem: weight(stem) + (stem in named) for stem in shared}
    ranked = sorted(shared, key=scores.__getitem__, reverse=True)[:count]
    return [shared[stem] for stem in ranked if scores[stem] >= _TELLING]
