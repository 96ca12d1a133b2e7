"""The index, and the lists that keep it short."""

import unicodedata
from collections import defaultdict
from string import ascii_uppercase

from skillfolio.contracts.verdicts import MEANING
from skillfolio.secrets.markdown import sanitized
from skillfolio.stages.wiki import words
from skillfolio.stages.wiki.decision_pages import decision_row
from skillfolio.stages.wiki.markup import Book, Link, cut, file_name
from skillfolio.stages.wiki.portfolio import Portfolio

# Up to so many skills are listed on the index itself.
_FEW_SKILLS = 100
_MOST_FOLDERS = 40
_ON_THE_INDEX = 10
# GitHub stops rendering a page at about half a megabyte.
_ROWS_A_PAGE = 500


def _add_list(title: str, name: str, skills: list[str], portfolio: Portfolio, book: Book) -> str:
    """Its first page."""
    starts = range(0, len(skills), _ROWS_A_PAGE)
    parts = [Link(f"Part {at + 1}", f"lists/{name}{f'-{at + 1}' * bool(at)}.md") for at in range(len(starts))]
    for start, part in zip(starts, parts, strict=True):
        rows = _rows(skills[start : start + _ROWS_A_PAGE], portfolio)
        book.add(str(part.page), "list", title=title, total=len(skills), named=rows, parts=parts * (len(parts) > 1))
    return str(parts[0].page)


def _rows(skills: list[str], portfolio: Portfolio) -> list[tuple[Link, str, str]]:
    records = map(portfolio.skills.__getitem__, skills)
    return [(portfolio.skill(one.id, one.name), portfolio.short(one.id), cut(one.description, 120)) for one in records]


def _add_letters(skills: list[str], portfolio: Portfolio, book: Book) -> list[Link]:
    by_letter = defaultdict(list)
    for skill in skills:
        letter = unicodedata.normalize("NFKD", sanitized(portfolio.skills[skill].name))[:1].upper()
        by_letter[letter if len(letter) == 1 and letter in ascii_uppercase else "other"].append(skill)
    return [
        Link(letter, _add_list(f"Skills by name: {letter}", f"names-{letter.lower()}", own, portfolio, book))
        for letter, own in sorted(by_letter.items())
    ]


def _add_folders(skills: list[str], repeated: set[str], portfolio: Portfolio, book: Book) -> dict[str, object]:
    by_folder = defaultdict(list)
    for skill in skills:
        by_folder[portfolio.skills[skill].pack].append(skill)
    largest = sorted(by_folder, key=lambda pack: (-len(by_folder[pack]), pack))[:_MOST_FOLDERS]
    rows = []
    for pack in sorted(largest) if len(by_folder) > 1 else ():
        own, title = by_folder[pack], cut(portfolio.short(pack).removesuffix(":"), 120)
        page = _add_list(f"Skills in {title}", file_name(title, pack, "folder"), own, portfolio, book)
        rows.append((Link(title, page), len(own), len(repeated.intersection(own))))
    return {"folders": rows, "more_folders": len(by_folder) - len(largest)}


def add_indexes(portfolio: Portfolio, book: Book) -> None:
    skills = sorted(portfolio.skills, key=lambda skill: (portfolio.skills[skill].name.casefold(), skill))
    repeated = {skill for cluster in portfolio.clusters if cluster.kind == "repeats" for skill in cluster.members}
    waiting = [portfolio.proposal_row(one) for one in portfolio.proposals if portfolio.is_open(one)]
    decided = [portfolio.proposal_row(one) for one in portfolio.proposals if not portfolio.is_open(one)]
    decisions = [decision_row(one, portfolio) for one in reversed(portfolio.annals.decisions)]
    kinds = [
        (*texts, [(one.link, len(one.members)) for one in portfolio.clusters if one.kind == kind])
        for kind, texts in words.CLUSTERS.items()
    ]
    book.add("proposals.md", "proposals", waiting=waiting, decided=decided)
    book.add("clusters.md", "clusters", kinds=[kind for kind in kinds if kind[2]])
    book.add("decisions.md", "decisions", decisions=decisions)
    few = len(skills) <= _FEW_SKILLS
    book.add(
        "index.md",
        "index",
        labels=portfolio.labels,
        total=len(skills),
        hidden=len(portfolio.annals.hidden),
        repeated=len(repeated),
        open=len(waiting),
        decided=len(decisions),
        clusters=len(portfolio.clusters),
        proposals=waiting[:_ON_THE_INDEX],
        decisions=decisions[:_ON_THE_INDEX],
        named=_rows(skills, portfolio) if few else (),
        letters=() if few else _add_letters(skills, portfolio, book),
        **({"folders": (), "more_folders": 0} if few else _add_folders(skills, repeated, portfolio, book)),
        terms={"relation": words.RELATIONS, "proposed action": words.ACTIONS, "standing": words.STANDINGS},
        meaning=MEANING,
    )
