"""Rate the skills of one folder, find the patterns across them, and choose where the report is saved."""

import os
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from skillfolio.checks.locate import holder_of
from skillfolio.checks.ratings import scales
from skillfolio.checks.ratings.behaviour import Effects, read_effects, read_work, stops
from skillfolio.checks.ratings.interface import StatedOutput, read_contract
from skillfolio.checks.ratings.page import SearchablePage
from skillfolio.checks.ratings.rating import Determinism, Rating
from skillfolio.contracts.failures import RefusedLayout
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.paths import to_text
from skillfolio.secrets.redaction import redact
from skillfolio.skill.discovery import Discovery, Found
from skillfolio.skill.model import Skill
from skillfolio.text.display import counted, listed, shorten
from skillfolio.text.language import UNKNOWN, language_of
from skillfolio.workbench.files import require_replaceable
from skillfolio.workbench.settings import real_path
from skillfolio.workers.pool import in_batches

DIMENSIONS = ("visibility", "determinism", "composability")
_BATCH = 50


class Rated(NamedTuple):
    name: str
    folder: str
    # By dimension.
    ratings: dict[str, Rating]
    output: StatedOutput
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
    page = SearchablePage(skill)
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
    chosen = set(discovery.skills) if recursive else {top, *children.values()} & discovery.skills.keys()
    problems = [problem for problem in discovery.remarks.problems if recursive or _concerns(problem, top, chosen)]
    skills = [discovery.skills[folder] for folder in sorted(chosen)]
    results = [result for batch in in_batches(_rate_batch, skills, _BATCH) for result in batch]
    rated = tuple(result for result in results if isinstance(result, Rated))
    problems += (result for result in results if isinstance(result, Problem))
    faulty = {problem.path for problem in problems}
    places = {*discovery.skills, *(link for link, target in discovery.links.items() if target in discovery.skills)}
    below = Counter(str(folder) for place in map(Path, places) for folder in (place, *place.parents))
    entries = [
        Unstructured(redact(to_text(name)), folder, below[folder])
        for name, folder in children.items()
        if folder not in discovery.skills and to_text(folder) not in faulty
    ]
    unstructured = tuple(entry for entry in entries if not (recursive and entry.skills_below))
    return Collection(top, rated, unstructured, tuple(problems))


def _rate_batch(batch: Sequence[Found]) -> list[Rated | Problem]:
    results: list[Rated | Problem] = []
    for found in batch:
        skill = Skill(_without_documents(found))
        if reason := skill.unread.get(found.entry):
            message = f"It was not rated: its {found.entry} was not read ({reason})."
            results.append(Problem(path=to_text(found.folder), code="unreadable", message=message, blocking=True))
        else:
            results.append(rate_skill(skill, tuple(found.files)))
    return results


def _children(root: str, discovery: Discovery) -> dict[str, str]:
    """Real paths by name, less clutter, exclusions and links that were not followed."""
    passed_over = {skipped.path for skipped in discovery.remarks.skipped if skipped.reason in {"clutter", "excluded"}}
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


class Pattern(NamedTuple):
    category: str
    finding: str
    affected: tuple[Rated, ...]
    impact: str
    recommendation: str


def cross_cutting(skills: Sequence[Rated]) -> list[Pattern]:
    found = [detect(skills) for detect in (_output_gaps, _judgment, _coupling, _state, _interfaces)]
    return [
        pattern if pattern.affected else pattern._replace(impact="None here.", recommendation="Nothing to do.")
        for pattern in found
    ]


def _share(some: Sequence[Rated], skills: Sequence[Rated]) -> str:
    return f"{len(some):,} of {counted(len(skills), 'skill')}"


def _output_gaps(skills: Sequence[Rated]) -> Pattern:
    loose = tuple(skill for skill in skills if not (skill.output.machine_readable or skill.output.shown))
    data = sum(skill.output.machine_readable for skill in skills)
    return Pattern(
        "Structured output gaps",
        f"No data format or strict template is given for the output of {_share(loose, skills)}."
        f" Machine-readable output: {data:,}. A template: {len(skills) - len(loose) - data:,}.",
        loose,
        "A later step has to interpret free text, whose shape changes from run to run.",
        "Add an Output section with a JSON sample or a fixed template, first to the skills that others build on.",
    )


def _judgment(skills: Sequence[Rated]) -> Pattern:
    varying = tuple(
        skill for skill in skills if skill.ratings["determinism"].level in {Determinism.MIXED, Determinism.NON}
    )
    free = sum(skill.ratings["determinism"].level is Determinism.NON for skill in varying)
    return Pattern(
        "LLM judgment as hidden variable",
        f"The model's reasoning shapes the result of {_share(varying, skills)}, with no guardrail in {free:,}."
        f" A model, seed or temperature is fixed in {sum(skill.pinned for skill in varying):,} of them.",
        varying,
        "The same request can get another answer tomorrow, or from another model, with no change to the skill.",
        "Give each judgment a rubric, move mechanical steps into scripts, and name the model that it was tried with.",
    )


def _coupling(skills: Sequence[Rated]) -> Pattern:
    bound = tuple(skill for skill in skills if skill.effects.tools)
    tools = Counter(name for skill in bound for name in skill.effects.tools)
    commonest = listed([f"{name} ({count:,})" for name, count in tools.most_common(5)], 5)
    wrapped = sum("scripts" in skill.supplementary for skill in bound)
    detail = (
        f" Most used: {commonest}. Scripts that could hide the tool come with {wrapped:,} of them." if bound else ""
    )
    return Pattern(
        "Tool coupling",
        f"An outside program or MCP server is called by name in {_share(bound, skills)}.{detail}",
        bound,
        "Such a skill fails midway wherever its tool is missing, signed out or of another version.",
        "Declare each tool under compatibility, check for it in the first step, and call it from one script.",
    )


def _state(skills: Sequence[Rated]) -> Pattern:
    changing = tuple(skill for skill in skills if skill.effects.change)
    return Pattern(
        "Statefulness vs. purity",
        f"Files or outside systems are changed by {_share(changing, skills)}, and a second run may repeat the change in"
        f" {sum(skill.effects.compounds for skill in changing):,}."
        f" No change was seen in the other {len(skills) - len(changing):,}.",
        changing,
        "A pipeline cannot safely retry or reorder a step that changes something.",
        "Say what each skill changes, look before creating, and offer a dry run.",
    )


def _interfaces(skills: Sequence[Rated]) -> Pattern:
    styles = Counter(skill.input_style for skill in skills if skill.input_style)
    usual = styles.most_common(1)[0][0] if styles else "argument-hint"
    ways = [f"{count:,} by {style}" for style, count in styles.most_common()]
    ways += [f"{silent:,} not at all"] if (silent := len(skills) - styles.total()) else []
    return Pattern(
        "Interface inconsistency",
        f"How the skills declare their inputs: {listed(ways) or 'there are none'}.",
        tuple(skill for skill in skills if skill.input_style != usual),
        "A caller has to read each skill through to learn what to give it.",
        f"Declare inputs and their defaults in one way throughout, such as by {usual}.",
    )


TITLE = "# Skill Audit: "
RATINGS_HEADING = "## Per-Skill Ratings"
_REPORT_START = re.compile(f"{TITLE}.*{RATINGS_HEADING}", re.DOTALL)


def report_path(wanted: Path, root: Path) -> Path:
    """Its real path, unless that is among the skills or holds something other than an earlier report."""
    path, remedy = real_path(wanted), "Choose another file with --output."
    if any(os.path.exists(folder) and os.path.samefile(folder, root) for folder in (path, *path.parents)):
        raise RefusedLayout(f"{to_text(path)} is inside the folder being rated.", remedy)
    if holder := holder_of(path):
        raise RefusedLayout(f"{to_text(path)} is inside the skill {to_text(holder)}.", remedy)
    require_replaceable(path, _REPORT_START, "a report of ratings", "--output")
    return path
