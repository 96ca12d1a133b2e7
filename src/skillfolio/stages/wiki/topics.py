"""Each skill's topic: the category in its frontmatter, or the built-in topic that its words point to."""

import tomllib
from collections import Counter, defaultdict
from collections.abc import Mapping
from functools import cache
from importlib.resources import files
from typing import NamedTuple

from skillfolio.contracts.document import Document
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.skill_ids import place_of
from skillfolio.stages.wiki.markup import cut
from skillfolio.text.jobs import stated_job
from skillfolio.text.purpose import split_purpose
from skillfolio.text.words import spelled_terms, terms, weight

OTHER = "Other"

# What a word counts in the name, the folders above it, the first sentence, and anywhere in the description.
_WEIGHTS = (3.0, 1.5, 1.0, 0.5)
# More than one common word in passing.
_LEAST_SCORE = 0.5
# What a skill does says more than the language that it does it in.
_FACTORS = {"Programming languages": 0.6}
# What a word counts that other subjects use too.
_AMBIGUOUS_SHARE = 0.5
# Where few skills have a category, one that fewer than this share is some other collection's.
_LEAST_SHARING = 3


class Placement(NamedTuple):
    topic: str
    # How strongly its words point to that topic.
    score: float


class _Cue(NamedTuple):
    topic: str
    # The only spellings that count. Empty if any word with its stem does.
    spellings: tuple[str, ...]
    # Whether it counts only beside another word of the topic.
    is_ambiguous: bool


@cache
def _cues_by_term() -> dict[str, list[_Cue]]:
    found = defaultdict(list)
    for topic, text in tomllib.loads(files(__package__).joinpath("topics.toml").read_text("utf-8")).items():
        for marked in text.split():
            for term, word in spelled_terms(marked.strip("=?")):
                found[term].append(_Cue(topic, (word, f"{word}s") if "=" in marked else (), "?" in marked))
    return dict(found)


def _cues_in(text: str) -> dict[tuple[str, str], _Cue]:
    """By term and topic."""
    return {
        (term, cue.topic): cue
        for term, word in spelled_terms(text)
        for cue in _cues_by_term().get(term, ())
        if not cue.spellings or word in cue.spellings
    }


@cache
def _title(category: str) -> str:
    """Return the built-in topic whose title has the category's words, or else the category as a title."""
    title, words = cut(category, 60).replace("-", " ").replace("_", " ").strip(), set(terms(category))
    built_in = sorted({cue.topic for cues in _cues_by_term().values() for cue in cues})
    titles = ((topic, {*terms(topic), *terms(topic.replace(" end", "end"))}) for topic in built_in)
    return next((topic for topic, own in titles if words and words <= own), title[:1].upper() + title[1:])


def _scores(skill: SkillRecord) -> dict[str, float]:
    scores: dict[str, float] = defaultdict(float)
    texts = (skill.name, place_of(skill.pack), stated_job(skill.description), split_purpose(skill.description).stated)
    found = [*map(_cues_in, texts)]
    distinct = Counter(topic for _, topic in {key for cues in found for key in cues})
    for cues, factor in zip(found, _WEIGHTS, strict=True):
        for (term, topic), cue in cues.items():
            if distinct[topic] > 1 or not cue.is_ambiguous:
                share = _AMBIGUOUS_SHARE if cue.is_ambiguous else 1
                scores[topic] += share * factor * _FACTORS.get(topic, 1) * (1 + weight(term)) / 2
    return scores


def place_in_topics(skills: list[SkillRecord], documents: Mapping[str, Document]) -> dict[str, Placement]:
    categories = (documents[skill.id].value("category", "metadata.category").partition(",")[0] for skill in skills)
    declared = [*map(_title, categories)]
    sharing, placements = Counter(declared), {}
    is_the_custom = 2 * sharing[""] <= len(skills)
    for skill, category in zip(skills, declared, strict=True):
        scores = _scores(skill)
        if category and (is_the_custom or sharing[category] >= _LEAST_SHARING or category in scores):
            topic = category
        else:
            likely = (topic for topic in sorted(scores) if scores[topic] >= _LEAST_SCORE)
            topic = max(likely, key=scores.__getitem__, default=OTHER)
        placements[skill.id] = Placement(topic, scores.get(topic, 0))
    return placements


def commonest(topics: list[str]) -> str:
    return Counter(sorted(topics, key=OTHER.__eq__)).most_common(1)[0][0]
