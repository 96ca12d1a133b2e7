"""A vetting, for the terminal: the gravest first, and one screen of it unless all is asked for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from skillfolio.audit.diversion import Diverted
from skillfolio.audit.evidence_view import describe_extras
from skillfolio.contracts.relations import Relation
from skillfolio.output.screen import Screen
from skillfolio.text.display import counted, listed, shorten
from skillfolio.vet.verdicts import Swap, Verdict, Vetted, Vetting

_STYLES = {Verdict.UNSAFE: "bold red", Verdict.UPGRADE: "bold green", Verdict.NEW: "bold green"}
# Of each verdict, this many skills are told in full. The others are only named.
_IN_FULL, _NAMED = 3, 12
_FEW, _ALL = 3, 10**9

Detail = tuple[str, str]


class VetScreen:
    def __init__(self, vetting: Vetting, screen: Screen, command: Callable[..., str], *, everything: bool) -> None:
        self._vetting, self._screen, self._command = vetting, screen, command
        self._everything = everything
        self._limit = _ALL if everything else _FEW

    def print(self) -> None:
        vetting, screen = self._vetting, self._screen
        roots = listed([root.path for root in vetting.roots], self._limit)
        source = " (the last audit's roots)" if vetting.run else ""
        screen.paragraph(f"{counted(len(vetting.skills), 'skill')} against {vetting.installed:,} in {roots}{source}.")
        for verdict in Verdict:
            self._print_group([skill for skill in vetting.skills if skill.ruling.verdict is verdict])
        self._print_problems()
        self._print_summary()

    def _print_group(self, skills: list[Vetted]) -> None:
        skills = sorted(skills, key=lambda incoming: -len(self._warnings(incoming)))
        in_full = len(skills) if self._everything or len(skills) <= _IN_FULL + 1 else _IN_FULL
        for skill in skills[:in_full]:
            self._print_skill(skill)
        if rest := skills[in_full:]:
            self._screen.line()
            verdict, names = rest[0].ruling.verdict, listed([incoming.report.name for incoming in rest], _NAMED)
            self._screen.paragraph((verdict, _STYLES.get(verdict, "bold yellow")), f" {len(rest):,} more: {names}.")
            if warned := sum(bool(self._warnings(incoming)) for incoming in rest):
                self._screen.line((f"{warned:,} of them with warnings. --all shows each.", "dim"), indent=2)

    def _print_skill(self, skill: Vetted) -> None:
        screen, verdict, shown = self._screen, skill.ruling.verdict, self._vetting.shown
        screen.line()
        title = (verdict, _STYLES.get(verdict, "bold yellow")), (f" {skill.report.name} ", "bold")
        screen.line(*title, (shown(skill.report.path), "dim"))
        screen.paragraph(shown(skill.ruling.reason), indent=2)
        for details, style in ((self._warnings(skill), "yellow"), (self._facts(skill), "dim")):
            for label, words in details:
                screen.paragraph((f"{label}: ", style), shown(words), indent=2)

    def _warnings(self, skill: Vetted) -> list[Detail]:
        dangers = [finding for finding in skill.report.findings if finding.is_danger][1:]
        found = [
            ("Also", f"{finding.place.file}:{finding.place.line or 1}: {finding.message}")
            for finding in dangers[: self._limit]
        ]
        if dangers[self._limit :]:
            found.append(("Also", f"{counted(len(dangers) - self._limit, 'more danger')}."))
        if clashes := [other.id for other in skill.strangers]:
            risk = "Installing it could overwrite or hide that: rename it first."
            found.append(("Name taken", f"by {listed(clashes, self._limit)}, a different skill. {risk}"))
        found += self._thefts(skill.steals)
        if skill.swap:
            found += self._losses(skill.swap)
        if (
            skill.swap
            and skill.swap.old in skill.edited
            and skill.swap.old.may_be_edited
            and not skill.swap.edited_since_audit
        ):
            found.append(("Local edits", "yours does not match its lock file, and may hold edits."))
        if edited := [old.id for old in skill.edited if not (skill.swap and old.id == skill.swap.old.id)]:
            found.append(("Local edits", f"in {listed(edited, self._limit)}. Replacing it would undo them."))
        if not skill.report.passed and skill.ruling.verdict is not Verdict.UNSAFE:
            found.append(("Fails check", f"it scores {skill.report.score} of 100."))
        return found

    def _thefts(self, steals: Sequence[Diverted]) -> Iterator[Detail]:
        by_victim: dict[str, list[Diverted]] = defaultdict(list)
        for request in steals:
            by_victim[request.meant_for].append(request)
        victims = sorted(by_victim, key=lambda victim: -len(by_victim[victim]))
        for victim in victims[: self._limit]:
            yield "Would steal", f"{self._prompts(by_victim[victim])} from {victim}."
        if others := victims[self._limit :]:
            yield "Would steal", f"requests from {counted(len(others), 'more skill')}."

    def _prompts(self, requests: Sequence[Diverted]) -> str:
        return listed([f"“{shorten(diversion.prompt, 70)}”" for diversion in requests], self._limit)

    def _losses(self, swap: Swap) -> Iterator[Detail]:
        if any(swap.loses):
            yield "Only yours has", f"{describe_extras(swap.loses, self._limit)}."
        if swap.edited_since_audit:
            files = listed(swap.edited_since_audit, self._limit)
            yield "Local edits", f"yours changed in {files} since the last audit. Replacing it would undo that."
        elif swap.old.edited_since_install:
            yield "Local edits", "yours was edited since it was installed. Replacing it would undo that."
        if swap.astray:
            yield "Would no longer draw", f"{self._prompts(swap.astray)}."

    def _facts(self, skill: Vetted) -> Iterator[Detail]:
        if swap := skill.swap:
            if any(swap.gains):
                yield "It adds", f"{describe_extras(swap.gains, self._limit)}."
            changed = [*swap.fields, *(file.path for file in swap.files if _is_rewritten(file.path, file.change, swap))]
            if changed:
                yield "It changes", f"{listed(changed, 2 * self._limit)}."
            if skill.ruling.verdict is Verdict.UPGRADE and swap.old.name != skill.report.name:
                yield "Its name differs", f"remove {swap.old.name}, or an agent lists both."
        others = [tie for tie in skill.ties if tie is not skill.ruling.tie and tie.relation is not Relation.DISTINCT]
        for label, conflicts in (("Also conflicts with", True), ("Related", False)):
            ties = [
                f"{tie.other.id} ({tie.relation}{', same name' * tie.same_name})"
                for tie in others
                if tie.conflicts is conflicts
            ]
            if ties and (conflicts or self._everything or skill.ruling.verdict is Verdict.NEW):
                yield label, f"{listed(ties, self._limit)}."
        if skill.ruling.verdict is Verdict.OVERLAPS and skill.ruling.tie and skill.ruling.tie.same_name:
            yield "Same name", "installing it could overwrite or hide yours."
        if skill.in_root:
            yield "Already in a root", "it was compared with the other skills."
        if skill.skill and skill.ruling.verdict in {Verdict.NEW, Verdict.UPGRADE, Verdict.OVERLAPS}:
            added = f"{'-' if skill.context.added < 0 else '+'}{counted(abs(skill.context.added), 'token')}"
            yield "Context", f"{added} on every prompt, and {skill.context.body:,} when it is used."

    def _print_problems(self) -> None:
        problems = sorted(self._vetting.problems, key=lambda problem: not problem.blocking)
        if problems:
            self._screen.line()
        for problem in problems[: self._limit]:
            words = self._vetting.shown(f"{problem.path}: {problem.message}")
            self._screen.paragraph((f"{problem.code} ", "red" if problem.blocking else "yellow"), words)
        if more := problems[self._limit :]:
            self._screen.line((f"{counted(len(more), 'more problem')}. --all shows each.", "dim"))

    def _print_summary(self) -> None:
        vetting, screen = self._vetting, self._screen
        screen.line()
        if len(vetting.skills) > 1:
            counts = Counter(skill.ruling.verdict for skill in vetting.skills)
            added = sum(skill.context.added for skill in vetting.skills)
            verdicts = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in Verdict if counts[verdict])
            screen.paragraph((f"{verdicts}.", "bold"), f" Installing all adds about {added:,} tokens to every prompt.")
        if not vetting.complete:
            screen.paragraph(("Not everything could be read, so these verdicts may miss something.", "red"))
        if unsafe := [skill.report.name for skill in vetting.skills if skill.ruling.verdict is Verdict.UNSAFE]:
            screen.paragraph(("Do not install: ", "red"), f"{listed(unsafe, self._limit)} (unsafe).")
        if overwriting := [skill.report.name for skill in vetting.risky if skill.overwrites]:
            cause = "It would overwrite another skill or your edits. Rename it, or carry the edits over first."
            screen.paragraph(("Do not install as it is: ", "red"), f"{listed(overwriting, self._limit)}. {cause}")
        if risky := [skill for skill in vetting.risky if not skill.overwrites]:
            names = listed([f"{skill.report.name} ({', '.join(skill.cautions)})" for skill in risky], self._limit)
            gate = "" if vetting.strict else " With --strict that fails too."
            screen.paragraph(("Look before you install: ", "yellow"), f"{names}.{gate}")
        simulated = " Stolen requests are a simulation." if any(skill.steals for skill in vetting.skills) else ""
        screen.line((f"Nothing was installed.{simulated}", "dim"))
        if vetting.folder == vetting.given and (step := next(self._next_steps(), None)):
            screen.line("Next: ", (step, "cyan"))

    def _next_steps(self) -> Iterator[str]:
        for skill in sorted(self._vetting.skills, key=lambda incoming: [*Verdict].index(incoming.ruling.verdict)):
            if skill.ruling.verdict is Verdict.UNSAFE:
                yield self._command("check", skill.report.path)
            elif (tie := skill.ruling.tie) and not tie.same_text:
                yield self._command("compare", skill.report.path, tie.other.path)


def _is_rewritten(path: str, change: str, swap: Swap) -> bool:
    return change in {"content", "run-bit"} and path != swap.old.entry
