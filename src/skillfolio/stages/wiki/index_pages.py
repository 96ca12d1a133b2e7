"""The ways to a skill: the index, a page for each topic, and lists by name and by folder."""

import unicodedata
from collections import defaultdict
from string import ascii_uppercase
from typing import NamedTuple

from skillfolio.output.sharing import sanitized
from skillfolio.stages.wiki.catalogue import Catalogue, Entry, summary
from skillfolio.stages.wiki.markup import PageLink, Renderer, cut, file_name
from skillfolio.stages.wiki.topics import commonest
from skillfolio.text.display import listed

# Up to this many skills are listed on the index itself.
_FEW_SKILLS = 100
_MOST_FOLDERS = 40
_MOST_ROOTS = 8
_EXAMPLES = 6
# GitHub stops rendering a page at about half a megabyte.
_ROWS_A_PAGE = 500


class Topic(NamedTuple):
    link: PageLink
    size: int
    # Each with its page, and the skills that it joins. They may reach into other topics.
    journeys: list[tuple[PageLink, list[PageLink]]]
    families: list[tuple[PageLink, list[Entry]]]
    # Those in no family.
    entries: list[Entry]
    examples: list[PageLink]


def _journeys(catalogue: Catalogue) -> dict[str, list[tuple[PageLink, list[PageLink]]]]:
    """By topic. Copies of one journey are listed once."""
    portfolio, found, seen = catalogue.portfolio, defaultdict(list), set()
    for proposal in (proposal for proposal in portfolio.proposals if proposal.kind == "journey"):
        steps = tuple(catalogue.leads(proposal.skills))
        if len(steps) > 1 and steps not in seen:
            seen.add(steps)
            link = portfolio.proposal(proposal)._replace(text="diagram")
            topic = commonest([catalogue.topic[step] for step in steps])
            found[topic].append((link, [catalogue.entry(step).link for step in steps]))
    return found


def _topics(catalogue: Catalogue) -> list[Topic]:
    portfolio, journeys, topics = catalogue.portfolio, _journeys(catalogue), []
    families = [
        (cluster, catalogue.leads(cluster.members)) for cluster in portfolio.clusters if cluster.kind == "family"
    ]
    for topic, skills in catalogue.topics.items():
        rest, own = dict.fromkeys(skills), []
        for cluster, leads in families:
            if len(members := [lead for lead in leads if lead in rest]) > 1:
                title = _family_title([portfolio.skills[member].name for member in members])
                own.append((PageLink(title, cluster.link.page), [*map(catalogue.entry, members)]))
                rest = dict.fromkeys(skill for skill in rest if skill not in members)
        typical = sorted(skills, key=lambda skill: -catalogue.placements[skill].score)
        # One for each first word, so that a family does not take every place.
        varied = {portfolio.skills[skill].name.partition("-")[0]: skill for skill in reversed(typical)}
        examples = [catalogue.entry(skill).link for skill in sorted(varied.values(), key=typical.index)[:_EXAMPLES]]
        entries = [*map(catalogue.entry, rest)]
        topics.append(Topic(catalogue.topic_link(topic), len(skills), journeys[topic], own, entries, examples))
    return topics


def _family_title(names: list[str]) -> str:
    """Return `deploy-*` for names that begin alike, `*-expert` for those that end alike, or else the first two."""
    parts = [cut(name, 60).split("-") for name in names]
    for end, pattern in ((0, "{}-*"), (-1, "*-{}")):
        if len({words[end] for words in parts}) == 1:
            return pattern.format(parts[0][end])
    return ", ".join(map("-".join, parts[:2])) + ", …" * (len(parts) > 2)


def _add_list(title: str, name: str, skills: list[str], catalogue: Catalogue, book: Renderer) -> str:
    """Return its first page."""
    portfolio, starts = catalogue.portfolio, range(0, len(skills), _ROWS_A_PAGE)
    parts = [PageLink(f"Part {at + 1}", f"lists/{name}{f'-{at + 1}' * bool(at)}.md") for at in range(len(starts))]
    for start, part in zip(starts, parts, strict=True):
        own = skills[start : start + _ROWS_A_PAGE]
        entries = [Entry(portfolio.skill(skill), summary(portfolio.skills[skill].description), []) for skill in own]
        book.add(
            str(part.page), "list", title=title, total=len(skills), entries=entries, parts=parts * (len(parts) > 1)
        )
    return str(parts[0].page)


def _add_letters(skills: list[str], catalogue: Catalogue, book: Renderer) -> list[PageLink]:
    by_letter = defaultdict(list)
    for skill in skills:
        letter = unicodedata.normalize("NFKD", sanitized(catalogue.portfolio.skills[skill].name))[:1].upper()
        by_letter[letter if len(letter) == 1 and letter in ascii_uppercase else "other"].append(skill)
    return [
        PageLink(letter, _add_list(f"Skills by name: {letter}", f"names-{letter.lower()}", own, catalogue, book))
        for letter, own in sorted(by_letter.items())
    ]


def _add_folders(skills: list[str], catalogue: Catalogue, book: Renderer) -> list[PageLink]:
    by_folder = defaultdict(list)
    for skill in skills:
        by_folder[catalogue.portfolio.skills[skill].pack].append(skill)
    largest = sorted(by_folder, key=lambda pack: (-len(by_folder[pack]), pack))[:_MOST_FOLDERS]
    links = []
    for pack in sorted(largest) if len(by_folder) > 1 else ():
        title = cut(catalogue.portfolio.short(pack).removesuffix(":"), 120)
        name = file_name(title, pack, "folder")
        links.append(PageLink(title, _add_list(f"Skills in {title}", name, by_folder[pack], catalogue, book)))
    return links


def add_indexes(catalogue: Catalogue, book: Renderer) -> None:
    portfolio, topics = catalogue.portfolio, _topics(catalogue)
    for topic in topics:
        book.add(str(topic.link.page), "topic", topic=topic)
    skills = sorted(portfolio.skills, key=lambda skill: (portfolio.skills[skill].name.casefold(), skill))
    few, total = len(skills) <= _FEW_SKILLS, sum(topic.size for topic in topics)
    book.add(
        "index.md",
        "index",
        labels=listed(portfolio.labels, _MOST_ROOTS),
        total=total,
        unlisted=len(skills) - total,
        topics=topics,
        few=few,
        letters=() if few else _add_letters(skills, catalogue, book),
        folders=() if few else _add_folders(skills, catalogue, book),
        open=sum(map(portfolio.is_open, portfolio.proposals)),
        decided=len(portfolio.history.decisions),
        clusters=len(portfolio.clusters),
    )
    book.add_navigation([topic.link for topic in topics])
