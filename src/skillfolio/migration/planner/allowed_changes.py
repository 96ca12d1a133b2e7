"""What a decision allows: which kinds of plan, and which skill gives way to which."""

import shlex
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from skillfolio.contracts.analysis import is_about_packs
from skillfolio.contracts.decisions import Answer, Decision, Standing
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.skill_ids import pack_of
from skillfolio.decisions.members import changed_on_disk
from skillfolio.decisions.standing import moves_to, recorded_pairs
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.migration.guards import Edited
from skillfolio.migration.plan import Handover, PlanKind, PlanMember
from skillfolio.migration.planner.planned_files import folder_of
from skillfolio.text.display import listed
from skillfolio.text.purpose import slug

_OTHER_WORDS = {
    "remove": PlanKind.RETIRE,
    "symlink": PlanKind.LINK,
    "reference": PlanKind.ABSORB,
    "mirror": PlanKind.SYNC,
    "merge": PlanKind.DRAFT,
    "sharpen": PlanKind.DRAFT,
}
# By the kind of proposal; any other merge is of copies.
_USUAL = {"part": PlanKind.ABSORB, **dict.fromkeys(("overlap", "possible-overlap", "modes"), PlanKind.DRAFT)}
_AGAIN = "Audit the same roots again, and decide on what that finds."


def read_kind(typed: str) -> PlanKind:
    """Also by a longer name, such as `replace-with-link` or `install-draft`."""
    words = slug(typed).split("-")
    meant = [PlanKind(word) for word in words if word in list(PlanKind)] or [
        *filter(None, map(_OTHER_WORDS.get, words))
    ]
    if len(set(meant)) != 1:
        raise SkillfolioError(f"“{typed}” is no kind of plan.", f"Give one of {', '.join(PlanKind)}.")
    return meant[0]


def member(skill: SkillRecord) -> PlanMember:
    return PlanMember(id=skill.id, name=skill.name, path=skill.path, entry=skill.entry)


@dataclass(frozen=True)
class AllowedChanges:
    decision: Decision
    findings: VerifiedAnalysis

    def require_standing(self) -> None:
        decision, answer = self.decision, self.decision.record.decision
        if answer is not Answer.ACCEPT:
            raise SkillfolioError(f"{decision.id} is a decision to {answer}.", "Only an acceptance is carried out.")
        if decision.standing is Standing.SUPERSEDED:
            raise SkillfolioError(f"{decision.id} is superseded.", f"Plan {decision.superseded_by} instead.")
        if decision.standing is not Standing.CURRENT:
            cause = f"{decision.id} is {decision.standing}, and only a current decision is carried out."
            raise SkillfolioError(" ".join([cause, *decision.changes[:3]]), _AGAIN)
        if decision.disagrees_with:
            cause = f"{decision.id} disagrees with {listed(decision.disagrees_with)}."
            raise SkillfolioError(cause, f"Settle it: skillfolio decide {decision.record.proposal} --decision …")
        skills = self.findings.skills
        if changed := changed_on_disk(self.skills, self.findings.manifest.scope):
            raise Edited((folder_of(skills[entry]) for entry in changed), "the audit", _AGAIN)

    @property
    def skills(self) -> list[SkillRecord]:
        return [self.findings.skills[skill] for skill in self.decision.skills]

    @property
    def is_merge(self) -> bool:
        return self.decision.record.is_merge or self.decision.record.action is None

    @property
    def is_about_mirrors(self) -> bool:
        return self.decision.record.kind == "mirror-drift"

    @property
    def text_from(self) -> str | None:
        """The copy whose text the keeper is to take. Naming that copy as the keeper by hand cancels it."""
        source = self.decision.members.get(self.decision.record.text_from or "")
        return source if source in self.decision.replacements else None

    @property
    def kinds(self) -> list[PlanKind]:
        """The usual one comes first."""
        if self.is_merge:
            usual = PlanKind.UPDATE if self.text_from else _USUAL.get(self.decision.record.kind, PlanKind.RETIRE)
            return [*dict.fromkeys([usual, *PlanKind])]
        return [PlanKind.SYNC, PlanKind.LINK] if self.is_about_mirrors else [PlanKind.DRAFT]

    def kind(self, asked: PlanKind | None) -> PlanKind:
        if asked and asked not in self.kinds:
            cause = f"{self.decision.id} keeps all of its skills, so it does not allow --kind {asked}."
            raise SkillfolioError(cause, f"Give --kind {' or '.join(self.kinds)}.")
        return asked or self.kinds[0]

    @property
    def decided_moves(self) -> dict[str, str]:
        """Empty if the decision names no keeper."""
        decision = self.decision
        if decision.replacements or not (self.is_merge or self.is_about_mirrors):
            return decision.replacements
        spared = [decision.members.get(entry) or entry for entry in decision.record.spared]
        return moves_to(decision.keeper, decision.keeper_pack, spared, decision.skills, self._pairs)

    @property
    def _pairs(self) -> list[tuple[str, str]]:
        ids = self.decision.members
        return [(ids.get(a) or a, ids.get(b) or b) for (a, b), _ in recorded_pairs(self.decision.record)]

    def as_moves(self, moves: dict[str, str]) -> list[Handover]:
        skills = self.findings.skills
        return [Handover(skill=member(skills[entry]), keeper=member(skills[by])) for entry, by in sorted(moves.items())]

    def harmless_moves(
        self, loses_nothing: Callable[[Handover], bool], is_fixed: Callable[[SkillRecord], bool]
    ) -> list[Handover]:
        """With no keeper named, a choice is made only where it costs nothing."""
        skills = self.decision.skills
        if is_about_packs(self.decision.record.kind, skills):
            choices = [moves_to(None, pack, (), skills, self._pairs) for pack in sorted(set(map(pack_of, skills)))]
        else:
            choices = [moves_to(skill, None, (), skills, ()) for skill in skills]
        for choice in sorted(choices, key=lambda moves: self._merit(moves.values(), is_fixed), reverse=True):
            if (moves := self.as_moves(choice)) and all(map(loses_nothing, moves)):
                return moves
        return []

    def _merit(self, keepers: Iterable[str], is_fixed: Callable[[SkillRecord], bool]) -> tuple[int, ...]:
        def signs(skill: SkillRecord) -> tuple[int, ...]:
            return len(skill.agents), is_fixed(skill), len(skill.locations), skill.folder == skill.name

        found = [signs(self.findings.skills[keeper]) for keeper in set(keepers)]
        return tuple(map(sum, zip(*found, strict=True)))

    def no_keeper(self) -> SkillfolioError:
        decision = self.decision
        of_packs = is_about_packs(decision.record.kind, decision.skills)
        choices = sorted(set(map(pack_of, decision.skills))) if of_packs else decision.skills
        return SkillfolioError(
            f"{decision.id} names no keeper, and each of {listed(choices)} has something that another lacks.",
            f"Choose: skillfolio decide {shlex.quote(decision.record.proposal)} --decision accept --keep ID "
            "--rationale …",
        )
