"""Have the reviewer write a decision's drafts, and send the plan's regressions back to it within the retry budgets."""

import os
import re
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from string import ascii_uppercase

from skillfolio.audit.skill_lists import budgets_of
from skillfolio.contracts.failures import Failure, SkillfolioError, StageFailure
from skillfolio.contracts.hashing import digest, sha256
from skillfolio.contracts.paths import to_text
from skillfolio.contracts.relations import Action
from skillfolio.migration.plan import Handover, Loss, Plan, PlanMember
from skillfolio.migration.planner.allowed_changes import member
from skillfolio.migration.planner.edits.absorbing import LONGEST_DESCRIPTION
from skillfolio.migration.planner.edits.draft_record import DraftRecord, read_record, write_record
from skillfolio.migration.planner.edits.drafts import MARK
from skillfolio.migration.planner.safety.losses import is_meant
from skillfolio.migration.planner.workspace import DraftFile, Workspace
from skillfolio.reviewer.answers import BadAnswer
from skillfolio.reviewer.consulting import Consulting
from skillfolio.reviewer.draft_packets import (
    DESCRIPTION_TASKS,
    REQUESTS_A_SKILL,
    Task,
    draft_packet,
    files_of,
    requests_packet,
)
from skillfolio.reviewer.packet import first_few, plain
from skillfolio.skill.editing import with_fields
from skillfolio.skill.folders import ENTRY
from skillfolio.skill.model import Skill
from skillfolio.skill.text_file import TextFile
from skillfolio.workbench.files import write_atomically
from skillfolio.workers.process import RetryBudget

Attempt = tuple[Workspace, Plan]

_MOST_NAMES = 40
_LIST_MARKER = re.compile(r"^\s*(?:[-*]|\d+[.)])\s+")


def drafted(
    first: Attempt, plan_again: Callable[[], Attempt], consulting: Consulting, accepted: Sequence[str]
) -> Attempt:
    """Return the plan of the last draft. One that is finished and passes already costs no call."""
    work, plan = first
    if not work.drafts:
        return first
    writer, budget = _Writer(work, consulting), RetryBudget()
    faults = writer.faults(plan, accepted)
    if plan.redrafted and not faults:
        return first
    writer.require_unedited()
    while True:
        try:
            writer.write(faults)
        except BadAnswer as fault:
            if not budget.allows_retry_after(fault.failure):
                cause = f"The reviewer's draft cannot be used: {plain(fault.reason, 300)}."
                raise StageFailure(fault.failure, cause, "Plan without --reviewer, and edit the draft.") from None
            faults = [fault.reason]
            continue
        work, plan = plan_again()
        faults = writer.faults(plan, accepted)
        if not faults or not budget.allows_retry_after(Failure.REGRESSION_DETECTED):
            return work, plan


def _task_of(work: Workspace) -> Task:
    record, skills = work.allowed.decision.record, work.allowed.skills
    if work.allowed.decided_moves:
        return "modes" if record.kind == "modes" else "merge"
    if record.action is Action.ORCHESTRATOR_WORKER:
        return "orchestrate"
    over = {
        entry.agent.name for entry in budgets_of(work.allowed.findings.manifest) if entry.budget and entry.budget.over
    }
    return "shorten" if any(over.intersection(skill.agents) for skill in skills) else "sharpen"


class _Writer:
    def __init__(self, work: Workspace, consulting: Consulting) -> None:
        self._work, self._consulting, self._task = work, consulting, _task_of(work)
        going = work.allowed.decided_moves
        members = [draft.keeper for draft in work.drafts]
        members += (member(skill) for skill in work.allowed.skills if skill.id in going)
        if len(members) > len(ascii_uppercase) or (going and len(work.drafts) > 1):
            cause = f"{work.allowed.decision.id} covers too many skills for one draft."
            raise SkillfolioError(cause, "Plan without --reviewer, or decide on fewer skills.")
        self._members: dict[str, PlanMember] = dict(zip(ascii_uppercase, members, strict=False))
        self._drafts: dict[str, DraftFile] = dict(zip(ascii_uppercase, work.drafts, strict=False))
        self._skills = {word: Skill.of_entry(str(skill.folder), skill.entry) for word, skill in self._members.items()}
        self._folder = work.drafts[0].path.parents[1]
        self._record = read_record(self._folder) or DraftRecord(reviewer="")

    def _on_disk(self) -> dict[Path, bytes]:
        paths = (path for draft in self._drafts.values() for path in sorted(draft.path.parent.rglob("*")))
        return {path: path.read_bytes() for path in paths if path.is_file()}

    def _digest(self) -> str:
        return digest([sha256(data) for data in self._on_disk().values()])

    def require_unedited(self) -> None:
        untouched = {draft.path: draft.start.encode() for draft in self._drafts.values()}
        if self._on_disk() != untouched and self._digest() != self._record.sha256:
            cause = f"You have edited the drafts in {to_text(self._folder)}, and the reviewer would replace them."
            raise SkillfolioError(cause, "Plan without --reviewer, or delete that folder.")

    def write(self, faults: Sequence[str]) -> None:
        requests = self._record.requests or self._requests()
        facts = {word: self._facts(skill) for word, skill in self._members.items()}
        packet = draft_packet(self._task, self._skills, [*self._drafts], facts, self._record.answers, faults)
        (reply,) = self._consulting.require([packet])
        if declined := next((view for view in reply.views if view.verdict == "declined"), None):
            cause = f"{reply.reviewer} declined to write the draft: {declined.reason}"
            raise SkillfolioError(cause, "Plan without --reviewer and edit the draft, or decide again.")
        answers = {view.question: view.text for view in reply.views}
        self._record = self._record.model_copy(
            update={"reviewer": reply.reviewer, "answers": answers, "requests": requests}
        )
        files = {word: self._files(word, answers[word]) for word in self._drafts}
        # The record comes first, so that no draft of a model is ever taken for the owner's.
        write_record(self._folder, self._record)
        for word, draft in self._drafts.items():
            shutil.rmtree(draft.path.parent)
            for name, text in files[word].items():
                write_atomically(draft.path.parent / name, draft.secrets.hidden(text).encode())
        self._record = self._record.model_copy(update={"sha256": self._digest()})
        write_record(self._folder, self._record)

    def _requests(self) -> dict[str, tuple[str, ...]]:
        (reply,) = self._consulting.require([requests_packet(self._skills)])
        lines = {view.question: filter(str.strip, view.text.splitlines()) for view in reply.views}
        return {
            skill.id: tuple(plain(_LIST_MARKER.sub("", line), 300) for line in lines[word])[:REQUESTS_A_SKILL]
            for word, skill in self._members.items()
        }

    def _facts(self, skill: PlanMember) -> dict[str, object]:
        files = [*self._work.packages[skill.folder].files]
        facts: dict[str, object] = {"files": first_few(files, _MOST_NAMES)}
        if skill.id in self._work.allowed.decided_moves:
            names = self._work.names_in_keeper(Handover(skill=skill, keeper=self._members["A"]))
            facts["files_to_name"] = first_few([*names.values()], _MOST_NAMES)
        if self._task == "orchestrate":
            facts["path_to_A"] = plain(to_text(os.path.relpath(self._members["A"].folder, skill.folder)), 200)
        return facts

    def _files(self, word: str, text: str) -> dict[str, str]:
        keeper, entry = self._members[word], self._work.entry_of(self._members[word])
        if not text.strip() or MARK in text:
            raise BadAnswer(Failure.SCHEMA_MISMATCH, f"the `text` for {word} is no finished draft")
        if self._task in DESCRIPTION_TASKS:
            description, old = " ".join(text.split()), entry.frontmatter.values.get("description", "")
            if len(description) > (most := len(old) if self._task == "shorten" and old else LONGEST_DESCRIPTION):
                raise BadAnswer(Failure.SCHEMA_MISMATCH, f"the description of {word} is over {most:,} characters")
            return {ENTRY: with_fields(entry, keeper.id, {"description": description}).text}
        files = files_of(text, {other: self._work.entry_of(skill).lines for other, skill in self._members.items()})
        if not TextFile(ENTRY, files[ENTRY].encode()).frontmatter.values.get("description"):
            raise BadAnswer(Failure.SCHEMA_MISMATCH, f"the draft of {word} has no frontmatter with a description")
        present = {name.lower() for skill in self._members.values() for name in self._work.packages[skill.folder].files}
        for name in sorted(files.keys() - {ENTRY}):
            if name in present or name not in files[ENTRY]:
                raise BadAnswer(Failure.SCHEMA_MISMATCH, f"{name} exists already, or SKILL.md does not link to it")
        return files

    def faults(self, plan: Plan, accepted: Sequence[str]) -> list[str]:
        """Return the regressions that another draft could end."""
        blocking = (
            loss for loss in plan.losses if loss.blocking and not any(is_meant(loss, name) for name in accepted)
        )
        return list(dict.fromkeys(fault for loss in blocking for fault in self._in_words(loss)))

    def _in_words(self, loss: Loss) -> Iterator[str]:
        word = next((word for word, skill in self._members.items() if skill.id == loss.skill), "another skill")
        if loss.kind == "request":
            # The request itself stays unseen, or the next description could be written to pass it.
            yield f"A request that reached {word} would now go elsewhere. Keep to the words of the old descriptions."
        elif loss.kind == "section":
            yield f"Lines {', '.join(map(str, loss.lines))} of {word} are changed or missing: {loss.detail}"
        elif loss.kind in {"file", "field", "check", "addition"}:
            yield f"{word}, {loss.kind} “{loss.what}”: {loss.detail}"
