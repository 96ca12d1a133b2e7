"""The directed graph of which skill names which."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np

from skillfolio.contracts.candidates import Mention
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.stages.similarity.corpus import Corpus
from skillfolio.stages.similarity.features import text_id
from skillfolio.stages.similarity.vectors import is_among
from skillfolio.text.purpose import slug

MOST_NAMESAKES = 6
_MOST_BEARERS = 200
# A longer one would not fit in a quote.
_LONGEST_NAME = 100


def _tokens(skills: Sequence[SkillRecord]) -> set[str]:
    return {slug(name.rpartition(":")[2]) for skill in skills for name in {skill.name, skill.folder}}


def find_mentions(corpus: Corpus, copies: Mapping[str, Sequence[SkillRecord]]) -> list[Mention]:
    """`copies` holds, by id, every skill that one in the corpus stands for."""
    own = [_tokens(copies[skill.id]) for skill in corpus.skills]
    bearers: dict[str, list[SkillRecord]] = defaultdict(list)
    for skill, tokens in zip(corpus.skills, own, strict=True):
        for token in tokens:
            bearers[token].append(skill)
    by_id = {text_id(token): token for token in sorted(bearers) if len(token) <= _LONGEST_NAME}
    known = np.array(sorted(by_id), np.uint32)
    packs = {skill.id: skill.pack for skill in corpus.skills}
    mentions: dict[tuple[str, str], Mention] = {}
    for skill, features, own_tokens in zip(corpus.skills, corpus.features, own, strict=True):
        named = features.references[is_among(features.references, known)].tolist()
        for token in sorted({*map(by_id.__getitem__, named)} - own_tokens):
            # Among many of one name, those beside it are the ones that it most likely means.
            targets = sorted(bearers[token][:_MOST_BEARERS], key=lambda other: packs[other.id] != packs[skill.id])
            for target in targets[:MOST_NAMESAKES]:
                mentions.setdefault((skill.id, target.id), Mention(skill.id, target.id, token))
    return list(mentions.values())
