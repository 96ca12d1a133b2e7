"""The words that name a skill's job: how much each says, which mean the same, and which are actions.

A job is named by words that many skills use, such as "commit", "image" or "search". The commonest words say nothing,
and the rarest are mostly the names of products, in which two authors' skills for one job differ. `job_terms.tsv` holds
how many in 100,000 public skills use each term in their name or description. evals/job_terms.py writes it.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from operator import itemgetter

from skillfolio.text.purpose import base_name, split_purpose, stated_terms, subjects_of, triggers
from skillfolio.text.words import terms

# The share of skills at which a term weighs most, and that of a term which the table lacks.
BEST_SHARE, UNKNOWN_SHARE = 0.017, 0.0002


def _by_first(groups: str) -> dict[str, str]:
    return {stem: group[0] for group in map(terms, groups.split(";")) for stem in group}


_SYNONYMS = _by_first(
    """create generate make build; analyze analysis analyse; summarize summary summarise; optimize optimise;
    verify verification; debug troubleshoot diagnose; image picture photo; slide presentation ppt pptx powerpoint deck;
    spreadsheet excel xlsx; transcribe transcription stt asr; speech tts; scrape crawl; email mail; todo task;
    memory remember recall; frontend ui"""
)
# What a skill does to its subject. Two skills on one subject with different actions are usually steps, not rivals.
_ACTIONS = _by_first(
    """create generate make build write author draft scaffold add new init; review audit check analyze assess evaluate
    validate verify lint inspect critique; fix debug repair resolve; plan; implement execute run apply; test;
    update edit improve optimize refactor upgrade maintain; remove delete uninstall clean; install setup configure;
    deploy publish release post send upload; read fetch get download extract list; search find discover research;
    convert migrate translate; monitor track watch; summarize explain"""
)
_SUFFIXES = ("r", "er", "or", "ion")
_COMMON_ROOT, _TOO_COMMON = 0.003, 0.1
_DIRECTION = re.compile(r"([a-z0-9]+)(?:-to-|2(?=[a-z]{2}))([a-z0-9]+)")
_FORMATS = {"md": "markdown", "docx": "word", "txt": "text", "img": "image", "yml": "yaml"}
_SENTENCE = re.compile(r"(?<=[.!?])\s|[。！？\n]| [—–] ")
_CLAUSE = re.compile(r"[,;:(，；：（]| (?:with|using|via|by|for|that|which|following|based) ")
_SAYS_WHEN = re.compile(r"(?i)use |when |this skill ")
_LEAD_TERMS = 3


@cache
def _stem_shares() -> dict[str, float]:
    rows = (line.split("\t") for line in files(__package__).joinpath("job_terms.tsv").read_text("utf-8").splitlines())
    return {stem: int(count) / 100_000 for count, stems in rows for stem in stems.split()}


@lru_cache(maxsize=50_000)
def root(stem: str) -> str:
    """Return one term for a word's forms and synonyms: `merg` for "merger", and `creat` for "builder"."""
    if stem.endswith(_SUFFIXES):
        for short in (stem.removesuffix(suffix) for suffix in _SUFFIXES):
            for form in (short, short[:-1] * (short[-1:] == short[-2:-1])):
                if form != stem and len(form) > 3 and _stem_shares().get(form, 0) >= _COMMON_ROOT:
                    return _SYNONYMS.get(form, form)
    return _SYNONYMS.get(stem, stem)


def other_forms() -> dict[str, str]:
    """Return the root of each known term that is not its own."""
    return {stem: root(stem) for stem in {*_stem_shares(), *_SYNONYMS} if root(stem) != stem}


def root_shares() -> dict[str, float]:
    shares: dict[str, float] = defaultdict(float)
    for stem, share in _stem_shares().items():
        shares[root(stem)] += share
    return shares


def named_jobs(name: str, other: str) -> tuple[frozenset[str], ...]:
    """Return the roots of each name's subject."""
    return tuple(map(_roots, subjects_of(name, other)))


@lru_cache(maxsize=50_000)
def _roots(stems: frozenset[str]) -> frozenset[str]:
    return frozenset(map(root, stems))


def narrows(name: str, description: str, broad_name: str) -> bool:
    """Return whether a name adds a subject to another, and its description states that subject."""
    narrow, broad = named_jobs(name, broad_name)
    return broad < narrow and not _roots(stated_terms(description)).isdisjoint(narrow - broad - _ACTIONS.keys())


def descriptions_meet(description: str, other: str) -> bool:
    """Return whether two descriptions share a word that could name a job."""
    shared = _roots(stated_terms(description)) & _roots(stated_terms(other))
    return any(_stem_shares().get(stem, 0) < _TOO_COMMON for stem in shared)


def _actions(stems: list[str]) -> frozenset[str]:
    return frozenset(action for stem in stems if (action := _ACTIONS.get(stem) or _ACTIONS.get(root(stem))))


@lru_cache(maxsize=50_000)
def named_actions(name: str) -> frozenset[str]:
    return _actions(terms(base_name(name)))


@lru_cache(maxsize=50_000)
def stated_actions(description: str) -> frozenset[str]:
    """Return the actions among the first words of a description."""
    return _actions([stem for stem in terms(description) if stem not in {"use", "user", "ask"}][:_LEAD_TERMS])


@lru_cache(maxsize=50_000)
def _direction(name: str) -> tuple[frozenset[str], ...]:
    match = _DIRECTION.search(base_name(name))
    return tuple(frozenset(map(root, terms(_FORMATS.get(word, word)))) for word in match.groups()) if match else ()


def convert_differently(name: str, other: str) -> bool:
    """Return whether both names say "this to that", with different inputs or different outputs."""
    ours, theirs = _direction(name), _direction(other)
    return bool(ours and theirs) and ours != theirs


@lru_cache(maxsize=20_000)
def stated_job(description: str) -> str:
    """Return the first sentence of a description."""
    return _SENTENCE.split(" ".join(split_purpose(description).stated.split()))[0].rstrip(".")


def shared_request(name: str, description: str, other_name: str, other_description: str) -> str:
    """Return a phrase from either description whose words the other skill has too. Empty if there is none."""
    found = [
        *_requests_matching(description, f"{other_name} {split_purpose(other_description).stated}"),
        *_requests_matching(other_description, f"{name} {split_purpose(description).stated}"),
    ]
    return max(found, key=itemgetter(0), default=(0, ""))[1]


def _requests_matching(description: str, text: str) -> Iterator[tuple[float, str]]:
    """Return each phrase of a description whose words are all in a text, with a score that favours quoted ones."""
    offered = _text_roots(text)
    return ((score, phrase) for asked, score, phrase in _requests(description) if asked <= offered)


@lru_cache(maxsize=20_000)
def _text_roots(text: str) -> frozenset[str]:
    return frozenset(map(root, terms(text)))


@lru_cache(maxsize=20_000)
def _requests(description: str) -> list[tuple[frozenset[str], float, str]]:
    opening = _CLAUSE.split(stated_job(description))[0]
    phrases = [(1.5 * trigger.quoted, trigger.phrase) for trigger in triggers(description).values()]
    return [
        (asked, min(len(asked), 4) + bonus, phrase)
        for bonus, phrase in [*phrases, *[(0.5, opening)] * (not _SAYS_WHEN.match(opening))]
        if len(asked := frozenset(map(root, terms(phrase)))) > 1 and (" " in phrase or not phrase.isascii())
    ]
