"""Rating the skills of one folder."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from skillfolio.checks.ratings import scales
from skillfolio.checks.ratings.contract import Output, read_contract
from skillfolio.checks.ratings.effects import Effects, read_effects
from skillfolio.checks.ratings.page import Page
from skillfolio.checks.ratings.people import stops
from skillfolio.checks.ratings.rating import Rating
from skillfolio.checks.ratings.work import read_work
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.paths import is_within, to_text
from skillfolio.secrets.redaction import redact
from skillfolio.skill.discovery import Discovery, Found
from skillfolio.skill.model import Skill
from skillfolio.text.display import shorten
from skillfolio.text.language import UNKNOWN, language_of

DIMENSIONS = ("visibility", "determinism", "composability")


class Rated(NamedTuple):
    name: str
    folder: str
    # By dimension.
    ratings: dict[str, Rating]
    output: Output
    effects: Effects
    input_style: str
    # Whether it fixes its model, seed or temperature.
    pinned: bool
    supplementary: tuple[str, ...]
    # Why the ratings are less sure than usual; empty if they are not.
    caveat: str


class Unstructured(NamedTuple):
    name: str
    folder: str
    # More than none makes it a folder of categories.
    skills_below: int


@dataclass(frozen=True)
class Collection:
    root: str
    skills: tuple[Rated, ...]
    unstructured: tuple[Unstructured, ...]
    problems: tuple[Problem, ...]

    @property
    def complete(self) -> bool:
        return not any(problem.blocking for problem in self.problems)


def rate_skill(skill: Skill, files: tuple[str, ...] = ()) -> Rated:
    page = Page(skill)
    contract, work, effects, waits = read_contract(page), read_work(page), read_effects(page), stops(page)
    ratings = (
        scales.visibility(page, contract, work),
        scales.determinism(page, contract, work, effects, waits),
        scales.composability(page, contract, work, effects, waits),
    )
    language = language_of("\n".join(page.lines)[:1500])
    is_foreign = language not in {"English", UNKNOWN}
    return Rated(
        shorten(redact(to_text(skill.name)), 100),
        skill.folder,
        dict(zip(DIMENSIONS, ratings, strict=True)),
        contract.output,
        effects,
        contract.input_style,
        bool(skill.value("model") or next(page.mentions(r"\b(?:fixed seed|--seed|temperature (?:of |to )?0\b)"), None)),
        tuple(top for top in ("references", "scripts") if any(name.startswith(f"{top}/") for name in files)),
        f"It is in {language}, and most cues are English, so it may deserve better." if is_foreign else "",
    )


def rate_collection(root: Path, discovery: Discovery, *, recursive: bool) -> Collection:
    """`root` is a real path. Its skills are the folders directly in it, or the root itself if that is one."""
    top = str(root)
    children = {} if top in discovery.skills else _children(top, discovery)
    chosen = discovery.skills if recursive else {top, *children.values()} & discovery.skills.keys()
    problems = [one for one in discovery.remarks.problems if recursive or _concerns(one, top, set(chosen))]
    rated = []
    for folder in sorted(chosen):
        found = discovery.skills[folder]
        skill = Skill(_without_documents(found))
        if reason := skill.unread.get(found.entry):
            message = f"It was not rated: its {found.entry} was not read ({reason})."
            problems.append(Problem(path=to_text(folder), code="unreadable", message=message, blocking=True))
        else:
            rated.append(rate_skill(skill, tuple(found.files)))
    faulty = {problem.path for problem in problems}
    places = {*discovery.skills, *(link for link, target in discovery.links.items() if target in discovery.skills)}
    entries = [
        Unstructured(redact(to_text(name)), folder, sum(is_within(place, folder) for place in places))
        for name, folder in children.items()
        if folder not in discovery.skills and to_text(folder) not in faulty
    ]
    unstructured = tuple(entry for entry in entries if not (recursive and entry.skills_below))
    return Collection(top, tuple(rated), unstructured, tuple(problems))


def _children(root: str, discovery: Discovery) -> dict[str, str]:
    """Real paths by name, less clutter, exclusions and links that were not followed."""
    passed_over = {one.path for one in discovery.remarks.skipped if one.reason in {"clutter", "excluded"}}
    paths = {name: os.path.join(root, name) for name in (sorted(os.listdir(root)))}
    return {
        name: discovery.links.get(path, path)
        for name, path in paths.items()
        if os.path.isdir(path)
        and to_text(path) not in passed_over
        and (path in discovery.links or not os.path.islink(path))
    }


def _concerns(problem: Problem, root: str, folders: set[str]) -> bool:
    """Only a candidate, or its SKILL.md, that is out of reach leaves a gap in the ratings."""
    parent, name = os.path.split(problem.path)
    if name.lower() == "skill.md":
        parent = os.path.dirname(parent)
    return to_text(root) in {parent, problem.path} and root not in folders


def _without_documents(found: Found) -> Found:
    """Only the SKILL.md and the scripts bear on a rating."""
    unneeded = (".md", ".txt", ".json", ".png", ".jpg", ".pdf", ".ttf", ".xsd", ".html", ".csv")
    kept = {name: path for name, path in found.files.items() if name == found.entry or not name.endswith(unneeded)}
    return replace(found, files=kept)
