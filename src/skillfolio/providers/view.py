"""What each agent loads: a row an agent, then only what needs attention."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.paths import to_text
from skillfolio.output.screen import Part, Screen
from skillfolio.providers.agents import TRUSTED
from skillfolio.providers.loaded import AgentView
from skillfolio.providers.output import note_on
from skillfolio.providers.skill_state import STATES, SkillState
from skillfolio.providers.survey import NOT_INSTALLED, AgentViews, id_in
from skillfolio.providers.usage.view import describe_uses, describe_windows
from skillfolio.text.display import counted, listed, shorten

_MOST_OF_A_KIND = 3
_MOST_OF_A_KIND_ASKED_FOR = 8
_MOST_COSTS = 3
_MOST_NAME = 60
_KINDS = {
    "unloadable": "Cannot be loaded",
    "conflict": "One name, several skills",
    "shadowed": "Shadowed",
    "misread": "Read only in part",
    "unconfirmed": "May not load",
}


class _Item(NamedTuple):
    kind: str
    subject: str
    words: str


def print_providers(survey: AgentViews, screen: Screen, *, asked_for: bool, everything: bool) -> None:
    """`asked_for`: the owner named these agents, so each is shown with its roots, installed or not."""
    _Page(survey, screen, asked_for, everything).print()


class _Page:
    def __init__(self, survey: AgentViews, screen: Screen, asked_for: bool, everything: bool) -> None:
        self._survey, self._screen, self._asked_for, self._everything = survey, screen, asked_for, everything
        self._views = sorted(
            (view for view in survey.views if asked_for or view.installed), key=lambda v: not v.installed
        )
        self._most = None if everything else _MOST_OF_A_KIND_ASKED_FOR if asked_for else _MOST_OF_A_KIND
        # The inner folder first, since either may lie in the other.
        folders = sorted({Path.cwd(): ".", Path.home(): "~"}.items(), key=lambda item: -len(item[0].parts))
        self._signs = [
            (re.compile(rf"(?<!\S){re.escape(to_text(path) + os.sep)}"), f"{sign}/") for path, sign in folders
        ]

    def print(self) -> None:
        screen = self._screen
        if self._views:
            screen.table(["agent", *STATES, "list, in characters (estimate)"], map(_row, self._views))
        else:
            screen.line("No agent was found on this machine. For any folder of skills: skillfolio providers FOLDER")
        self._print_versions()
        self._print_answers()
        self._print_budgets()
        self._print_items()
        self._print_usage()
        if self._survey.problems:
            screen.heading("Problems")
        for problem in self._survey.problems[: self._most]:
            line = f", line {problem.line}" if problem.line else ""
            screen.line((self._short(problem.path), "yellow"), f"{line}: {problem.message}", indent=2)
        self._print_rest(len(self._survey.problems))
        for view in self._views if self._asked_for or self._everything else ():
            self._print_details(view)
        screen.line()
        for view in () if self._asked_for or self._everything else self._views:
            if any(place.note == TRUSTED and place.exists for place in view.places):
                screen.paragraph((f"{view.agent.name}, project skills: {TRUSTED}", "dim"))
        absent = [
            agent_view.agent.name
            for agent_view in self._survey.views
            if agent_view.agent.tier == "native" and not agent_view.installed
        ]
        if absent and not self._asked_for:
            screen.paragraph((f"Not found here: {', '.join(absent)}.", "dim"))
        screen.paragraph((note_on(self._survey), "dim"))
        if not self._everything:
            one_agent = "" if self._asked_for else " --provider NAME shows one agent, with its roots."
            screen.line((f"--all lists every skill.{one_agent}", "dim"))

    def _short(self, text: Path | str) -> str:
        text = self._survey.shown(text)
        for folder, sign in self._signs:
            text = folder.sub(sign, text)
        return text

    def _print_rest(self, total: int) -> None:
        if self._most is not None and total > self._most:
            self._screen.line((f"and {total - self._most:,} more", "dim"), indent=2)

    def _print_versions(self) -> None:
        for view in self._views:
            name, program = view.agent.name, view.agent.program
            if (version := self._survey.versions.get(name)) and version.is_newer:
                can_ask = program and program.list_format and name not in self._survey.answers
                advice = " To compare: skillfolio providers --ask" if can_ask else ""
                words = f" {version.installed} is newer than {version.known}, which these facts describe.{advice}"
                self._screen.paragraph((name, "yellow"), words)

    def _print_answers(self) -> None:
        if self._survey.answers:
            self._screen.heading("What the agents say")
        for name, answer in self._survey.answers.items():
            summary = {
                "agrees": f"agrees on {counted(answer.skills or 0, 'skill')}.",
                "differs": f"differs on {counted(len(answer.differences), 'skill')}.",
                "failed": f"`{answer.command}` failed. {answer.reason}",
                "not-asked": f"not asked. {answer.reason}",
            }[answer.outcome]
            self._screen.paragraph((name, "bold"), f": {summary}", indent=2)
            for found in answer.differences[: self._most]:
                where = f" {self._short(found.path)} {self._short(found.reason)}".rstrip() if found.path else ""
                counts = f": it has {found.agent or 'none'}, and skillfolio predicts {found.predicted or 'none'}."
                self._screen.line((shorten(found.name, _MOST_NAME), "yellow"), counts, (where, "dim"), indent=4)
            self._print_rest(len(answer.differences))

    def _print_budgets(self) -> None:
        over = [view for view in self._views if view.budget.over]
        if over:
            self._screen.heading("Over the list budget")
        for view in over:
            self._screen.paragraph((view.agent.name, "yellow"), f": {view.agent.listing.past_budget}", indent=2)
            self._screen.paragraph((_costliest(view), "dim"), indent=4)
        if over:
            self._screen.line("To make the lists fit: skillfolio fit --usage", indent=2)

    def _print_usage(self) -> None:
        if (usage := self._survey.usage) is None:
            return
        self._screen.heading(f"Usage ({describe_windows(usage) or 'no logs'})")
        for view in self._views:
            known = [(skill.name, uses) for skill in view.skills if (uses := usage.total(id_in(view, skill)))]
            known.sort(key=lambda item: (-item[1].count, item[0]))
            used = sum(uses.count > 0 for _, uses in known)
            summary = f"{used:,} of {counted(len(known), 'skill')} used" if known else "no data"
            self._screen.line((view.agent.name, "bold"), f": {summary}", indent=2)
            for name, uses in known[: self._most]:
                self._screen.line(f"{shorten(name, _MOST_NAME)}: {describe_uses(uses)}", indent=4)
            self._print_rest(len(known))

    def _print_items(self) -> None:
        # Agents share folders, so one fault is told once, with every agent that it concerns.
        agents: dict[_Item, list[str]] = defaultdict(list)
        for view in (view for view in self._views if view.on_machine or self._asked_for):
            for item in self._items(view):
                agents[item].append(view.agent.name)
        for kind, title in _KINDS.items():
            items = sorted((item for item in agents if item.kind == kind), key=lambda item: -len(agents[item]))
            if items:
                self._screen.heading(title)
            for item in items[: self._most]:
                whose = f" ({', '.join(agents[item])})" if len(self._views) > 1 else ""
                self._screen.line((item.subject, "yellow"), (whose, "dim"), f": {item.words}", indent=2)
            self._print_rest(len(items))

    def _items(self, view: AgentView) -> Iterator[_Item]:
        for skill in view.skills:
            if skill.state == "unloadable":
                yield _Item("unloadable", self._short(skill.path), f"{skill.reason} {skill.fix}")
            elif skill.shadowed_by:
                yield _Item("shadowed", self._short(skill.path), f"{self._short(skill.shadowed_by)} wins.")
            elif skill.misread:
                yield _Item("misread", self._short(skill.path), skill.misread)
            elif skill.unconfirmed:
                yield _Item("unconfirmed", self._short(skill.path), skill.unconfirmed[0])
        for conflict in view.conflicts:
            paths = listed(list(map(self._short, conflict.paths)), 1000 if self._everything else 3)
            yield _Item("conflict", shorten(conflict.name, _MOST_NAME), f"{paths}. {conflict.consequence}")

    def _print_details(self, view: AgentView) -> None:
        screen, agent, budget = self._screen, view.agent, view.budget
        screen.heading(f"{agent.name} ({agent.tier}; facts as of {agent.facts_as_of})")
        cut = sum(skill.cut_from is not None for skill in view.skills)
        unlisted = [skill.name for skill in view.skills if skill.state == "live" and not skill.listed]
        for remark in (
            agent.note,
            f"Unconfirmed: {', '.join(agent.unconfirmed)}." if agent.unconfirmed else "",
            self._short(f"Budget: {budget.basis}. The list takes about {budget.tokens:,} tokens.")
            if view.skills and budget.entries
            else "",
            f"Its built-in skills take {budget.built_in:,} characters." if budget.built_in else "",
            _costliest(view) if budget.skills and not budget.over else "",
            f"The list cuts {counted(cut, 'description')} short." if cut else "",
            f"Live, but not on its list: {listed(unlisted)}." if unlisted else "",
        ):
            if remark:
                screen.paragraph(remark, indent=2)
        counts = Counter(skill.place.path for skill in view.skills)
        places = [place for place in view.places if self._everything or not place.plugin]
        for place in places:
            there = place.exists or place.path in self._survey.zips
            holds = f"{counted(counts[place.path], 'skill')}. {self._short(place.note)}" if there else "not there"
            screen.line((f"{place.scope} {self._short(place.path)}: {holds}".strip(), "" if there else "dim"), indent=2)
        if plugins := {place.plugin.label for place in view.places if place.plugin and place not in places}:
            screen.paragraph(f"plugins: {listed(sorted(plugins), _MOST_OF_A_KIND_ASKED_FOR)}", indent=2)
        self._print_skills([skill for skill in view.skills if self._everything or skill.state == "disabled"])

    def _print_skills(self, skills: list[SkillState]) -> None:
        for skill in sorted(skills, key=lambda state: (STATES.index(state.state), state.name))[: self._most]:
            where = f" {self._short(skill.path)} {self._short(skill.reason)}".rstrip()
            self._screen.line(f"{skill.state}: ", (shorten(skill.name, _MOST_NAME), "bold"), (where, "dim"), indent=2)
        self._print_rest(len(skills))


def _row(view: AgentView) -> list[Part]:
    counts, budget = Counter(skill.state for skill in view.skills), view.budget
    if budget.limit is None:
        against = ", budget unconfirmed" if budget.basis == "unconfirmed" else ", no budget"
    else:
        against = f" of {budget.limit:,} ({budget.size / budget.limit:.0%})"
    names_only = "" if budget.has_descriptions else ", names only"
    size = (f"{budget.size:,}{against}{names_only}", "yellow" if budget.over else "")
    return [
        (view.agent.name, "bold"),
        *(f"{counts[state]:,}" if counts[state] else ("-", "dim") for state in STATES),
        (NOT_INSTALLED, "dim") if budget.basis == NOT_INSTALLED else size,
    ]


def _costliest(view: AgentView) -> str:
    skills, plugins = (
        ", ".join(f"{shorten(cost.name, _MOST_NAME)} {cost.size:,}" for cost in costs[:_MOST_COSTS])
        for costs in (view.budget.skills, view.budget.plugins)
    )
    return f"Costliest skills: {skills}." + (f" Plugins: {plugins}." if plugins else "")
