"""One simulation: from a selection of skills and some requests to rankings."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from skillfolio.audit.layout import check_layout
from skillfolio.audit.scope import Selection
from skillfolio.audit.skill_lists import SkillList, every_skill, skill_list
from skillfolio.audit.stage_runner import Progress
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import Problem
from skillfolio.contracts.paths import to_text
from skillfolio.routing.expectations import read_own_evals, resolve
from skillfolio.routing.model_files import DEFAULT_MODEL, find_model, require_extra
from skillfolio.routing.ranking import Ranking, Router, Tally, tally
from skillfolio.routing.requests import Request, Requests
from skillfolio.secrets.redaction import redact
from skillfolio.workbench.cache import Cache
from skillfolio.workbench.files import read_input
from skillfolio.workbench.workbench import Workbench

_HOW_TO_ASK = 'Give a request in quotes, or --prompts with a {"prompt": "…", "skill": "…"} on each line.'


@dataclass(frozen=True)
class RouteQuery:
    selection: Selection
    prompt: str | None
    files: Sequence[Path]
    own_evals: bool
    top: int
    semantic: bool
    model: str | None
    search: bool = False


class ModelUse(NamedTuple):
    name: str
    sha256: str
    # Texts of skills that the cache did not hold.
    embedded: int


@dataclass(frozen=True)
class Simulation:
    skills: SkillList
    results: list[Ranking]
    tally: Tally | None
    problems: list[Problem]
    model: ModelUse | None


def simulate(question: RouteQuery, workbench: Workbench, progress: Progress) -> Simulation:
    if question.semantic:
        require_extra()
    requests = _given_requests(question)
    selection = question.selection
    skills = every_skill(selection, progress) if question.search else skill_list(selection, workbench, progress)
    if question.own_evals or (question.prompt is None and not question.files):
        read_own_evals(skills.entries, requests)
    if not requests.found:
        raise _no_requests(question, requests.problems)
    model, closeness = _meanings(question, skills, workbench, progress) if question.semantic else (None, lambda _: [])
    progress("Ranking skills")
    router = Router(skills.entries, skills.bodies)
    expected, unresolved = resolve(requests.found, skills.entries, skills.left_out)
    results = [
        router.route(request, places, question.top, closeness(request.prompt))
        for request, places in zip(requests.found, expected, strict=True)
    ]
    # What leaves the list incomplete comes first, since a screen shows only a few.
    problems = sorted([*requests.problems, *unresolved, *skills.problems], key=lambda problem: not problem.blocking)
    return Simulation(skills, results, tally(results), problems, model)


def _given_requests(question: RouteQuery) -> Requests:
    requests = Requests()
    if question.prompt is not None:
        if not question.prompt.strip():
            raise SkillfolioError("The request is empty.", _HOW_TO_ASK)
        requests.found.append(Request(redact(to_text(question.prompt))))
    for path in dict.fromkeys(question.files):
        try:
            data = read_input(path)
        except OSError as error:
            raise SkillfolioError(f"{path} cannot be read: {error.strerror}.", _HOW_TO_ASK) from None
        requests.read(data, to_text(path.absolute()))
    return requests


def _no_requests(question: RouteQuery, problems: list[Problem]) -> SkillfolioError:
    if problems:
        first = problems[0]
        place = f"{first.path}:{first.line}" if first.line else first.path
        return SkillfolioError("No request could be read.", f"{place}: {first.message}")
    if question.files:
        return SkillfolioError(f"There is no request in {', '.join(map(str, question.files))}.", _HOW_TO_ASK)
    return SkillfolioError("No request was given, and no listed skill has an evals/evals.json.", _HOW_TO_ASK)


def _meanings(
    question: RouteQuery, skills: SkillList, workbench: Workbench, progress: Progress
) -> tuple[ModelUse, Callable[[str], list[float]]]:
    # The cache is the one thing that outlasts this command.
    check_layout(skills.scope, workbench.path, None)
    files = find_model(question.model or DEFAULT_MODEL, progress)
    # It brings numpy with it.
    from skillfolio.routing.embedding import Embedder, Meanings

    embedder = Embedder(files)
    with workbench.writing(progress):
        meanings = Meanings(embedder, skills.entries, Cache(workbench.path, "embeddings"), progress)
    return ModelUse(to_text(files.name), embedder.sha256, meanings.embedded), meanings.closeness
