"""What `route` shows: the rankings of a few requests, or the figures and thefts of many."""

from skillfolio.contracts.inventory import Problem, SkillRecord
from skillfolio.contracts.skill_ids import distinct_names
from skillfolio.output.screen import Screen
from skillfolio.route.simulation import Simulation
from skillfolio.routing.ranking import SIMULATION, RankedSkill, Ranking, Tally
from skillfolio.text.display import counted, listed, shorten

_MOST_RANKINGS = 3
_MOST_REQUESTS = 20
_MOST_THEFTS = 8
_MOST_NOTES = 4
_PROMPT_WIDTH = 90


def print_route(simulation: Simulation, screen: Screen, *, everything: bool) -> None:
    view = _View(simulation, screen, everything)
    view.skills()
    results = simulation.results
    # Where there are figures, they speak for the requests from files.
    shown = [ranking for ranking in results if everything or not simulation.tally or ranking.request.path is None]
    if everything or len(shown) <= _MOST_RANKINGS:
        for result in shown:
            view.ranking(result)
    else:
        view.winners(shown)
    if simulation.tally:
        view.figures(simulation.tally)
        view.thefts(simulation.tally)
        view.misfires(simulation.tally)
    view.problems(simulation.problems)
    screen.line()
    screen.paragraph((SIMULATION, "dim"))


def print_search(simulation: Simulation, screen: Screen) -> None:
    for result in simulation.results:
        for skill in (match.entry.skill for match in result.ranking):
            screen.line((skill.name, "cyan"), f" {skill.path}/{skill.entry}")
            screen.paragraph(shorten(skill.description, 300), indent=2)
        if not result.ranking:
            screen.line(f"None of {counted(len(simulation.skills.entries), 'skill')} has those words.")
    _View(simulation, screen, everything=False).problems(simulation.problems)


def _reasons(match: RankedSkill) -> str:
    matched, trigger, against = match.why
    parts = (
        ", ".join(matched[:5]),
        trigger and f'trigger "{trigger}"',
        against and f"against: {', '.join(against[:3])}",
        match.closeness is not None and f"meaning {match.closeness:.2f}",
    )
    return "; ".join(part for part in parts if isinstance(part, str) and part)


class _View:
    def __init__(self, simulation: Simulation, screen: Screen, everything: bool) -> None:
        self._simulation = simulation
        self._screen = screen
        self._everything = everything
        self._names = distinct_names({entry.skill.id: entry.skill.name for entry in simulation.skills.entries})

    def _name(self, skill: SkillRecord) -> str:
        return self._names.get(skill.id, skill.id)

    def _limit(self, usual: int) -> int | None:
        return None if self._everything else usual

    def _more(self, count: int, usual: int) -> None:
        if not self._everything and count > usual:
            self._screen.line((f"and {count - usual:,} more; --all shows them.", "dim"), indent=2)

    def skills(self) -> None:
        skills, model = self._simulation.skills, self._simulation.model
        source = (
            f"of the audit {skills.run}" if skills.run else f"in {listed([root.label for root in skills.scope.roots])}"
        )
        method = f"by word matching and by meaning ({model.name})" if model else "by word matching"
        self._screen.paragraph(f"Routing among {counted(len(skills.entries), 'skill')} {source}, {method}.")
        if skills.left_out:
            count, names = counted(len(skills.left_out), "skill"), listed([entry.skill.id for entry in skills.left_out])
            self._screen.paragraph(f"{count} left out, which an agent would not list: {names}.")
        for skill, reason in skills.left_out if self._everything else ():
            self._screen.line((f"{skill.id}: ", "cyan"), reason, indent=2)
        for note in skills.notes:
            self._screen.paragraph(note)
        if not skills.complete:
            self._screen.line(("Not every skill could be read; see the problems.", "yellow"))

    def ranking(self, result: Ranking) -> None:
        self._screen.heading(shorten(result.request.prompt, _PROMPT_WIDTH))
        if result.expected:
            names = listed([self._name(entry.skill) for entry in result.expected])
            place = f"place {result.rank}" if result.rank else "not drawn"
            self._screen.line(f"{'Meant' if result.request.wanted else 'Not meant'} for {names}: {place}.", indent=2)
        if not result.ranking:
            self._screen.line("No skill's name or description matches it.", indent=2)
            return
        rows = (
            (str(place), (self._name(match.entry.skill), "cyan"), f"{match.score:.2f}", _reasons(match))
            for place, match in enumerate(result.ranking, 1)
        )
        self._screen.table(("", "skill", "score", "matching words"), rows)

    def winners(self, results: list[Ranking]) -> None:
        self._screen.line()
        rows = (
            (
                shorten(ranking.request.prompt, 45),
                (self._name(best.entry.skill), "cyan"),
                ", ".join(best.why.matched[:3]),
            )
            if (best := next(iter(ranking.ranking), None))
            else (shorten(ranking.request.prompt, 45), ("no skill", "dim"), "")
            for ranking in results[:_MOST_REQUESTS]
        )
        self._screen.table(("request", "draws", "matching words"), rows)
        self._more(len(results), _MOST_REQUESTS)

    def figures(self, tally: Tally) -> None:
        if tally.judged:
            self._screen.heading(f"{counted(tally.judged, 'request')} with an expected skill")
            for title, count in (("first", tally.first), ("in the top three", tally.top_three)):
                self._screen.line((f"{count / tally.judged:.1%}", "bold"), f" {title} ({count:,})", indent=2)
        if tally.unjudged:
            self._screen.line(f"Not counted: {counted(tally.unjudged, 'request')} naming no listed skill.", indent=2)

    def thefts(self, tally: Tally) -> None:
        if not tally.thefts:
            return
        self._screen.heading("Who steals whose requests")
        rows = (
            (
                (self._name(theft.thief), "cyan"),
                f"{len(theft.requests)} of {theft.of}",
                self._name(theft.victim),
                ", ".join(theft.words) or "meaning alone",
            )
            for theft in tally.thefts[: self._limit(_MOST_THEFTS)]
        )
        self._screen.table(("skill", "takes", "from", "by the words"), rows)
        self._more(len(tally.thefts), _MOST_THEFTS)
        example = self._simulation.results[tally.thefts[0].requests[0]].request.prompt
        self._screen.line(("For example: ", "dim"), shorten(example, _PROMPT_WIDTH), indent=2)
        advice = "Give the loser's description the words of its requests, and say in the taker's what it is not for."
        scope = self._simulation.skills.scope
        if not scope.shows_descriptions(agent for root in scope.roots for agent in root.agents):
            advice = "Give the loser a name with the words of its requests: no description is listed."
        self._screen.paragraph(advice, indent=2)

    def misfires(self, tally: Tally) -> None:
        results = self._simulation.results
        if tally.unanswered:
            unanswered = [
                ranking for ranking in results if ranking.expected and ranking.request.wanted and not ranking.ranking
            ]
            self._examples(f"{counted(tally.unanswered, 'request')} drew no skill", unanswered)
        if tally.negatives:
            title = f"{len(tally.false_triggers):,} of {counted(tally.negatives, 'request')} marked not to trigger"
            self._examples(f"{title} put that skill first", [results[at] for at in tally.false_triggers])

    def _examples(self, title: str, results: list[Ranking]) -> None:
        self._screen.heading(title)
        for ranking in results[: self._limit(_MOST_NOTES)]:
            name = self._name((ranking.ranking[0].entry if ranking.ranking else ranking.expected[0]).skill)
            self._screen.line((f"{name}: ", "cyan"), shorten(ranking.request.prompt, 70), indent=2)
        self._more(len(results), _MOST_NOTES)

    def problems(self, problems: list[Problem]) -> None:
        if problems:
            self._screen.heading(counted(len(problems), "problem"))
        for problem in problems[: self._limit(_MOST_NOTES)]:
            place = f"{problem.path}:{problem.line}" if problem.line else problem.path
            self._screen.line((f"{problem.code} ", "yellow"), f"{place}: {problem.message}", indent=2)
        self._more(len(problems), _MOST_NOTES)
