"""What a decision allows: which kinds of plan, and which skill gives way to which."""

import shlex
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from skillfolio.audit.decided import can_spare
from skillfolio.contracts.analysis import is_about_packs
from skillfolio.contracts.decisions import Answer, Decision, Standing
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.skill_ids import pack_of
from skillfolio.decisions.members import changed_on_disk
from skillfolio.decisions.standing import moves_to, recorded_pairs, topic
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.migration.guards import Edited
from skillfolio.migration.plan import Handover, PlanKind, PlanMember
from skillfolio.migration.planner.planned_files import folder_of
from skillfolio.skill.files import read_text_file
from skillfolio.skill.text_file import TextFile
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


def _name_on_disk(skill: SkillRecord) -> str:
    entry = TextFile(skill.entry, read_text_file(folder_of(skill) / skill.entry))
    return entry.frontmatter.values.get("name") or skill.folder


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
            remedy = _AGAIN if decision.standing is Standing.UNCHECKED or self._changed() else self._way_to_renew()
            cause = f"{decision.id} is {decision.standing}, and only a current decision is carried out."
            raise SkillfolioError(" ".join([cause, *decision.changes[:3]]), remedy)
        if decision.disagrees_with:
            cause = f"{decision.id} disagrees with {listed(decision.disagrees_with)}."
            raise SkillfolioError(cause, f"Settle it: skillfolio decide {decision.record.proposal} --decision …")
        if changed := self._changed():
            raise Edited(map(folder_of, changed), "the audit", _AGAIN)

    def _changed(self) -> list[SkillRecord]:
        """Return the members that need a new audit. Of skillfolio's own edits, only a new name calls for one."""
        scope, skills = self.findings.manifest.scope, self.findings.skills
        differing = [skills[skill] for skill in changed_on_disk(self.skills, scope)]
        edited = changed_on_disk(differing, scope, ignoring=self.findings.ledger.own_edits)
        return [skill for skill in differing if skill.id in edited or _name_on_disk(skill) != skill.name]

    def _way_to_renew(self) -> str:
        """Return the command that decides it again. No audit raises a decided proposal, so this names it."""
        decision, members = self.decision, set(self.decision.skills)
        proposals = [
            proposal
            for proposal in self.findings.proposals
            if topic(proposal.kind) == topic(decision.record.kind) and len(members.intersection(proposal.skills)) > 1
        ]
        if not proposals:
            return "The last audit proposes nothing for these skills, so there is nothing to carry out."
        proposal = min(proposals, key=lambda proposal: len(members.symmetric_difference(proposal.skills)))
        words = ["skillfolio", "decide", proposal.id, "--decision", "accept"]
        if decision.keeper in proposal.skills or (decision.keeper_pack and proposal.is_about_packs):
            words += ["--keep", str(decision.kept)]
        spared = set(proposal.skills).intersection(map(decision.members.get, decision.record.spared))
        for skill in sorted(spared) if can_spare(proposal) else ():
            words += ["--spare", skill]
        return f"Decide it again, then plan the new decision: {shlex.join(words)} --rationale …"

    @property
    def skills(self) -> list[SkillRecord]:
        return [self.findings.skills[skill] for skill in self.decision.skills]

    @property
    def parts(self) -> Sequence["AllowedChanges"]:
        """One for each decision that it stands for."""
        return [self]

    def decision_on(self, skill: str) -> Decision:
        """Return the decision by which a skill goes."""
        return self.decision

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
            uses = self.findings.usage and self.findings.usage.total(skill.id)
            count = uses.count if uses else 0
            return count, len(skill.agents), is_fixed(skill), len(skill.locations), skill.folder == skill.name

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


@dataclass(frozen=True)
class AllowedTogether(AllowedChanges):
    """Some of the moves of several decisions, as one."""

    decisions: tuple[AllowedChanges, ...]
    moves: dict[str, str]

    @classmethod
    def of(cls, parts: Sequence[AllowedChanges], moves: dict[str, str]) -> "AllowedTogether":
        return cls(parts[0].decision, parts[0].findings, tuple(parts), moves)

    @property
    def parts(self) -> Sequence[AllowedChanges]:
        return self.decisions

    def decision_on(self, skill: str) -> Decision:
        fitting = (
            part.decision for part in self.parts if {skill, self.moves.get(skill, skill)} <= {*part.decision.skills}
        )
        return next(fitting)

    @property
    def skills(self) -> list[SkillRecord]:
        return list({skill.id: skill for part in self.parts for skill in part.skills}.values())

    @property
    def decided_moves(self) -> dict[str, str]:
        return self.moves
