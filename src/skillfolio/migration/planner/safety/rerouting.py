"""Old against new: where requests go."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from heapq import nlargest
from pathlib import Path
from typing import NamedTuple

from skillfolio.audit.skill_lists import MANUAL_ONLY, YES, AgentListing
from skillfolio.contracts.failures import Failure, SkillfolioError, StageFailure
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.paths import to_text
from skillfolio.contracts.relations import COPIES
from skillfolio.migration.plan import Loss, PlanKind
from skillfolio.migration.planner.planned_files import PlannedFiles, folder_of
from skillfolio.migration.planner.workspace import Workspace
from skillfolio.reviewer.consulting import Consulting
from skillfolio.reviewer.picking import picks
from skillfolio.routing.entries import ListEntry
from skillfolio.routing.expectations import read_own_evals
from skillfolio.routing.lexical import Index, Query
from skillfolio.routing.requests import Request, Requests
from skillfolio.secrets.redaction import redact
from skillfolio.skill.folders import entry_among
from skillfolio.text.purpose import split_purpose, stated_requests
from skillfolio.workbench.files import read_input
from skillfolio.workbench.store import Store

# Taking any skill away shifts every score a little, so a skill this close to the first still counts as drawn.
_AS_GOOD = 0.95
_RIVALS = 8

# By id: a name and a description.
Wordings = dict[str, tuple[str, str]]


class Rerouted(NamedTuple):
    losses: list[Loss]
    requests: int
    reached: int


def read_prompts(files: Sequence[Path]) -> list[Request]:
    requests = Requests()
    remedy = 'Give --prompts a file with a {"prompt": "…"} on each line.'
    for path in files:
        try:
            requests.read(read_input(path), to_text(path))
        except OSError as error:
            raise SkillfolioError(f"{to_text(path)} cannot be read: {error.strerror}.", remedy) from None
    if requests.problems:
        problem = requests.problems[0]
        raise SkillfolioError(f"{problem.path}:{problem.line or 1}: {problem.message}", remedy)
    if files and not requests.found:
        raise SkillfolioError(f"There is no request in {to_text(files[0])}.", remedy)
    return requests.found


def try_routing(
    work: Workspace,
    planned: PlannedFiles,
    edited: Sequence[SkillRecord],
    given: Sequence[Request],
    store: Store,
    picker: Consulting | None,
) -> Rerouted:
    findings = work.allowed.findings
    members = [findings.skills[member.id] for member in (*(move.skill for move in work.moves), *work.keepers)]
    unlisted = {entry.skill.id for entry in AgentListing(findings.manifest, store).left_out()}
    wordings = {skill.id: (skill.name, skill.description) for skill in work.skills.values() if skill.id not in unlisted}
    afterwards = _afterwards(work, planned, edited, wordings)
    meant_for = {request.prompt: request.skills for request in given}
    losses: dict[tuple[str, str, bool], Loss] = {}
    tried: set[str] = set()
    reached: set[str] = set()
    for loaded in _lists(work, members):
        moves = [move for move in work.moves if move.skill.id in loaded]
        # A link or a mirror may bring the keeper to an agent. Whether it does is for the check of the agents to say.
        arriving = {move.keeper.id for move in moves if work.kind.removes}
        old = {skill: wording for skill, wording in wordings.items() if skill in loaded}
        new = {skill: wording for skill, wording in afterwards.items() if skill in loaded or skill in arriving}
        own = _own_prompts(work, [skill for skill in members if skill.id in loaded or skill.id in arriving])
        prompts = [*dict.fromkeys([*own, *(request.prompt for request in given if request.wanted)])]
        trial = _Trial(work, old, new)
        for loss in filter(None, (trial.astray(prompt, meant_for.get(prompt, ())) for prompt in prompts)):
            losses.setdefault((loss.skill, loss.what, False), loss)
        for loss in trial.astray_for(picker, prompts, meant_for) if picker else ():
            losses.setdefault((loss.skill, loss.what, True), loss)
        tried.update(prompts)
        reached |= trial.reached
    return Rerouted(list(losses.values()), len(tried), len(reached))


def _lists(work: Workspace, members: Sequence[SkillRecord]) -> list[frozenset[str]]:
    """Return each set of skills that one agent loads with a member. An installed agent goes before any other."""
    installed = (work.scope.lists or {}).keys()
    places = {
        (agent, skill.sites): skill
        for skill in members
        for agent in sorted(installed & {*skill.agents}) or skill.agents
    }
    lists = (
        frozenset(skill.id for skill in work.skills.values() if agent in skill.agents and skill.shares_a_site(member))
        for (agent, _), member in places.items()
    )
    return list(dict.fromkeys(lists))


def _own_prompts(work: Workspace, members: Sequence[SkillRecord]) -> Iterator[str]:
    for skill in members:
        yield from stated_requests(skill.description) or filter(None, [split_purpose(skill.description).stated])
    evals = Requests()
    read_own_evals(map(ListEntry, members), evals)
    yield from (request.prompt for request in evals.found if request.wanted)
    if evals.problems:
        first = evals.problems[0]
        work.notes.append(redact(f"Not every eval could be routed. {first.path}: {first.message}"))


def _afterwards(work: Workspace, planned: PlannedFiles, edited: Sequence[SkillRecord], old: Wordings) -> Wordings:
    gone = {move.skill.id for move in work.moves if work.kind.removes}
    new = {entry: wording for entry, wording in old.items() if entry not in gone}
    for skill in edited:
        files = planned.files(folder_of(skill))
        fields = files[entry_among(list(files)) or skill.entry].content.frontmatter.values
        if fields.get(MANUAL_ONLY, "").lower() in YES:
            new.pop(skill.id, None)
        elif skill.id in new:
            new[skill.id] = fields.get("name") or skill.name, redact(fields.get("description", ""))
    return new


def _picked(picker: Consulting, listed: Wordings, prompts: Sequence[str]) -> dict[str, str | None]:
    chosen, skills = picks(picker, list(listed.values()), prompts), list(listed)
    if missing := len(prompts) - len(chosen):
        causes = [problem.message for problem in picker.result.problems[:1]]
        cause = " ".join([f"The reviewer did not route {missing:,} of the {len(prompts):,} requests.", *causes])
        raise StageFailure(Failure.PARTIAL_OUTPUT, cause, "Plan without --reviewer-trial, or raise --max-packets.")
    return {prompt: None if at is None else skills[at] for prompt, at in chosen.items()}


class _Trial:
    def __init__(self, work: Workspace, old: Wordings, new: Wordings) -> None:
        self._findings, self._old, self._new = work.allowed.findings, old, new
        self._old_index = Index(list(old.values()))
        self._only_removes = new.items() <= old.items()
        # For each skill of the plan: those that may answer its requests afterwards.
        self._heirs = {keeper.id: {keeper.id} for keeper in work.keepers}
        for move in work.moves:
            self._heirs[move.skill.id] = {move.keeper.id, move.skill.id}
            self._heirs[move.keeper.id].add(move.skill.id)
        self._sharpens = work.kind is PlanKind.DRAFT and not work.moves
        if self._sharpens:
            # Sharpening is meant to move requests among them.
            skills = set(work.allowed.decision.skills)
            self._heirs = dict.fromkeys(skills, skills)
        self.reached: set[str] = set()

    @cached_property
    def _new_index(self) -> Index:
        return Index(list(self._new.values()))

    def _heirs_of(self, was: str, meant_for: Sequence[str]) -> set[str]:
        """A sharper description may move a request, but not away from the skill that it is meant for."""
        stays_right = was in self._new and {was, self._old[was][0]}.intersection(meant_for) and self._sharpens
        return {was} if stays_right else self._heirs.get(was, {was}) & self._new.keys()

    def astray_for(
        self, picker: Consulting, prompts: Sequence[str], meant_for: Mapping[str, Sequence[str]]
    ) -> Iterator[Loss]:
        """Ask the reviewer before and after. Its list has the plan's skills, and each request's nearest rivals."""
        shown = set(self._heirs)
        for prompt in prompts:
            scores = dict(zip(self._old, self._old_index.scores(Query(prompt)), strict=True))
            shown.update(nlargest(_RIVALS, scores, key=scores.__getitem__))
        before, after = (
            _picked(picker, {skill: side[skill] for skill in side if skill in shown}, prompts)
            for side in (self._old, self._new)
        )
        for prompt in prompts:
            was, now = before[prompt], after[prompt]
            if (
                was
                and (was in self._heirs or now in self._heirs)
                and now not in self._heirs_of(was, meant_for.get(prompt, ()))
            ):
                detail = f"The reviewer picked {was}, and would pick {now or 'no skill'}."
                yield Loss(kind="request", skill=was, what=prompt, detail=detail, blocking=True)

    def astray(self, prompt: str, meant_for: Sequence[str]) -> Loss | None:
        query = Query(prompt)
        before = self._old_index.scores(query)
        if (best := max(before, default=0)) <= 0:
            return None
        first = (entry for entry, score in zip(self._old, before, strict=True) if score == best)
        was = max(first, key=self._heirs.__contains__)
        if was in self._heirs:
            self.reached.add(prompt)
        heirs = self._heirs_of(was, meant_for)
        if self._only_removes and any(self._new[heir] == self._old[was] for heir in heirs):
            return None
        after = dict(zip(self._new, self._new_index.scores(query), strict=True))
        now = max(after, key=after.__getitem__, default=None)
        if now is None or after[now] <= 0:
            detail = f"It reached {was}, and would reach no skill."
        elif any(self._serves(heir, was, now, after) for heir in heirs):
            return None
        else:
            detail = f"It reached {was}, and would go to {now}."
        return Loss(kind="request", skill=was, what=prompt, detail=detail, blocking=True)

    def _serves(self, heir: str, was: str, now: str, after: dict[str, float]) -> bool:
        nothing_reworded = self._new[heir] == self._old[was] and self._new[now] == self._old.get(now)
        is_a_copy = heir != now and self._findings.relation(heir, now) in COPIES
        return after[heir] >= _AS_GOOD * after[now] or nothing_reworded or is_a_copy
