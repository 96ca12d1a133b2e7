"""A candidate pair, with its documents read only if the judgment needs them."""

from collections import defaultdict
from collections.abc import Callable
from functools import cached_property, lru_cache

from skillfolio.contracts.analysis import Naming
from skillfolio.contracts.candidates import Candidate, Candidates
from skillfolio.contracts.document import Document
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.stages.boundary.dimensions import Dimensions, dimensions_of
from skillfolio.stages.boundary.mentions import read_namings
from skillfolio.stages.boundary.profile import Profile
from skillfolio.text.language import UNKNOWN
from skillfolio.text.purpose import base_name
from skillfolio.workbench.store import Store

PROFILES_HELD = 400

# By the skill that has the lines, and the name in them.
Namings = dict[tuple[str, str], list[Naming]]


class RunSkills:
    """The skills of a run, and what the similarity stage found out about each."""

    def __init__(self, store: Store, skills: dict[str, SkillRecord], candidates: Candidates) -> None:
        self.store = store
        self.skills = skills
        self.languages = candidates.languages
        self.mentions = {(mention.source, mention.target): mention for mention in candidates.mentions}
        # By skill, the names of other skills in its text.
        self.tokens: dict[str, set[str]] = defaultdict(set)
        for mention in candidates.mentions:
            self.tokens[mention.source].add(mention.token)
        self.read_namings: Namings = {}
        self.read_dimensions: dict[str, Dimensions] = {}

    @cached_property
    def profile(self) -> Callable[[str], Profile]:
        @lru_cache(maxsize=PROFILES_HELD)
        def load(skill_id: str) -> Profile:
            skill = self.skills[skill_id]
            return Profile(skill, self.store.get(skill.document, Document))

        return load

    @cached_property
    def by_name(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for skill in self.skills.values():
            found.setdefault(skill.name, []).append(skill.id)
        return found

    def namings(self, source: str, target: str) -> list[Naming]:
        mention = self.mentions.get((source, target))
        if mention is None:
            return []
        if (source, mention.token) not in self.read_namings:
            self.read_namings[source, mention.token] = read_namings(self.profile(source), mention.token)
        return self.read_namings[source, mention.token]

    def dimensions(self, skill: str) -> Dimensions:
        if skill not in self.read_dimensions:
            self.read_dimensions[skill] = dimensions_of(self.profile(skill))
        return self.read_dimensions[skill]


class Pair:
    def __init__(self, candidate: Candidate, run_skills: RunSkills) -> None:
        self.candidate = candidate
        self.overlap = candidate.overlap
        self.signals, self.a_in_b, self.b_in_a = candidate.measures()
        self.a, self.b = run_skills.skills[candidate.a], run_skills.skills[candidate.b]
        self.languages = tuple(run_skills.languages.get(skill, "English") for skill in candidate[:2])
        self.in_two_languages = self.languages[0] != self.languages[1] and UNKNOWN not in self.languages
        self.namings = [*run_skills.namings(candidate.a, candidate.b), *run_skills.namings(candidate.b, candidate.a)]
        self._run_skills = run_skills

    @property
    def profiles(self) -> tuple[Profile, Profile]:
        return self._run_skills.profile(self.a.id), self._run_skills.profile(self.b.id)

    @property
    def dimensions(self) -> tuple[Dimensions, Dimensions]:
        return self._run_skills.dimensions(self.a.id), self._run_skills.dimensions(self.b.id)

    @property
    def same_name(self) -> bool:
        return base_name(self.a.name) == base_name(self.b.name)

    def with_first(self, skill_id: str) -> tuple[SkillRecord, SkillRecord]:
        return (self.a, self.b) if skill_id == self.a.id else (self.b, self.a)
