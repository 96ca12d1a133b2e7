"""The skills as a teammate looks for them: one entry for a skill and its copies, with its topic and neighbours."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from typing import Literal, NamedTuple

import networkx as nx

from skillfolio.contracts.document import Document
from skillfolio.contracts.relations import COPIES, Relation
from skillfolio.output.sharing import sanitized
from skillfolio.stages.wiki.calling import Availability, availability_of
from skillfolio.stages.wiki.markup import PageLink, file_name
from skillfolio.stages.wiki.portfolio import WikiPortfolio
from skillfolio.stages.wiki.topics import OTHER, place_in_topics
from skillfolio.text.display import shorten
from skillfolio.text.purpose import backup_of, base_name, split_purpose
from skillfolio.text.words import UNSPACED_RUN

Role = Literal["excluded", "same job", "similar", "narrower", "broader", "family", "calls", "called by", "workflow"]

# What the second skill of a relation is to the first, and the first to the second.
_ROLES: dict[Relation, tuple[Role, Role]] = dict.fromkeys(COPIES, ("same job", "same job")) | {
    # Whether they do the same job is the owner's to say.
    Relation.OVERLAP: ("similar", "similar"),
    Relation.SPECIALIZATION: ("narrower", "broader"),
    Relation.SIBLING: ("family", "family"),
    Relation.SHARED_WORKER: ("calls", "called by"),
    Relation.SEQUENTIAL: ("workflow", "workflow"),
}
_SENTENCE_END = re.compile(r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)(?<!\bvs\.)\s+(?![a-z])|(?<=[。！？])")
_NAME = re.compile(r"\w+(?:-\w+)+|(?:(?<=\buse )|(?<=\bsee ))\w+(?=[.,;)]|$| instead| skill)")
_LONGEST_SUMMARY = 500
# A first sentence such as "Deprecated." says too little.
_SHORTEST_SUMMARY = 25


@cache
def summary(description: str) -> str:
    """Return the first sentence, whole."""
    text = sanitized(description).strip()
    end = _SENTENCE_END.search(text, _SHORTEST_SUMMARY)
    return shorten(text[: end.start()] if end else text, _LONGEST_SUMMARY)


class Entry(NamedTuple):
    link: PageLink
    summary: str
    copies: list[PageLink]


class Catalogue:
    def __init__(self, portfolio: WikiPortfolio, documents: Mapping[str, Document]) -> None:
        self.portfolio, self.documents = portfolio, documents
        self._by_name = defaultdict(list)
        for skill in portfolio.skills.values():
            self._by_name[skill.name.lower()].append(skill.id)
        # By skill: it and its copies of the same name, led by the one that the catalogue lists.
        self.copies = {skill: members for members in self._copy_sets() for skill in members}
        leads = sorted({members[0] for members in self.copies.values()}, key=self._by_title)
        self.placements = place_in_topics([portfolio.skills[lead] for lead in leads], documents)
        topics = {lead: placement.topic for lead, placement in self.placements.items()}
        self.topic = {skill: topics[members[0]] for skill, members in self.copies.items()}
        self.deprecated = [lead for lead in leads if self.is_deprecated(lead)]
        self.topics: dict[str, list[str]] = {}
        for lead in sorted(leads, key=lambda lead: (topics[lead] == OTHER, topics[lead].casefold())):
            if not self.is_deprecated(lead):
                self.topics.setdefault(topics[lead], []).append(lead)
        self._ties: dict[str, list[tuple[Role, str]]] = defaultdict(list)
        for tie in portfolio.ties:
            forward, backward = _ROLES[tie.relation]
            self._ties[tie.a].append((forward, tie.b))
            self._ties[tie.b].append((backward, tie.a))

    def _by_title(self, skill: str) -> tuple[str, str]:
        return self.portfolio.skills[skill].name.casefold(), skill

    def _copy_sets(self) -> Iterator[list[str]]:
        skills = self.portfolio.skills
        graph: nx.Graph[str] = nx.Graph()
        graph.add_nodes_from(skills)
        copies = (tie for tie in self.portfolio.ties if tie.relation in COPIES)
        graph.add_edges_from(
            tie[:2] for tie in copies if base_name(skills[tie.a].name) == base_name(skills[tie.b].name)
        )
        older = {claim.other(claim.newer) for claim in self.portfolio.claims if claim.newer}
        is_unspaced = {skill.id: bool(UNSPACED_RUN.search(summary(skill.description))) for skill in skills.values()}
        mostly_unspaced = 2 * sum(is_unspaced.values()) > len(skills)

        decisions = self.portfolio.history.decisions
        to_go = {skill for decision in decisions if not decision.superseded_by for skill in decision.replacements}

        def rank(skill: str) -> tuple[bool, bool, bool, bool, bool, bool, str]:
            is_backup = bool(backup_of(skills[skill].folder))
            is_other_script = is_unspaced[skill] != mostly_unspaced
            is_installed = bool(self.availability(skill).agents)
            return (
                self.is_deprecated(skill),
                skill in to_go,
                is_backup,
                is_other_script,
                not is_installed,
                skill in older,
                skill,
            )

        return (
            sorted(members, key=rank) if len(members) > 1 else [*members] for members in nx.connected_components(graph)
        )

    def availability(self, skill: str) -> Availability:
        record = self.portfolio.skills[skill]
        return availability_of(record, [self.portfolio.roots[key] for key in record.roots], self.portfolio.machine)

    def is_deprecated(self, skill: str) -> bool:
        return self.portfolio.analysis.sources[skill].deprecated or skill in self.portfolio.history.successors

    def topic_link(self, topic: str) -> PageLink:
        page = f"topics/{file_name(topic, topic, 'topic')}.md"
        return PageLink(topic, page if topic in self.topics else None)

    def entry(self, skill: str) -> Entry:
        record = self.portfolio.skills[skill]
        copies = [self.portfolio.skill(copy) for copy in self.copies[skill] if copy != skill]
        # Its name is enough where only its own copies have it too.
        is_alone = set(self._by_name[record.name.lower()]) <= set(self.copies[skill])
        return Entry(
            self.portfolio.skill(skill, record.name if is_alone else None), summary(record.description), copies
        )

    def leads(self, skills: Iterable[str]) -> list[str]:
        leads = {self.copies[skill][0] for skill in skills}
        return sorted((lead for lead in leads if not self.is_deprecated(lead)), key=self._by_title)

    def named(self, name: str) -> list[str]:
        return self._by_name.get(name.lower(), [])

    def neighbours(self, skill: str) -> dict[Role, list[str]]:
        """Return each neighbour once. Of its copies, one in the same folder as the skill comes first."""
        record, skills = self.portfolio.skills[skill], self.portfolio.skills
        names = _NAME.findall(" ".join(split_purpose(record.description).exclusions))
        found: list[tuple[Role, str]] = []
        for namesakes in map(self.named, names):
            beside = [other for other in namesakes if skills[other].pack == record.pack]
            found += (("excluded", other) for other in beside or namesakes)
        # Of identical skills, only the first has the relations.
        found += self._ties[self.portfolio.copies.get(skill, (skill,))[0]]
        by_role: dict[Role, list[str]] = defaultdict(list)
        seen = set()
        for role, other in sorted(
            found, key=lambda entry: (skills[entry[1]].pack != record.pack, entry[0] != "excluded")
        ):
            key = (role if role in {"calls", "called by", "workflow"} else "", self.copies[other][0])
            if other not in self.copies[skill] and key not in seen and not self.is_deprecated(other):
                seen.add(key)
                by_role[role].append(other)
        return {role: sorted(others, key=self._by_title) for role, others in by_role.items()}
