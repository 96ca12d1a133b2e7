"""A vetting, for the terminal: the gravest first, and one screen of it unless all is asked for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from skillfolio.contracts.relations import Relation
from skillfolio.orchestrator.vetting.outcome import Swap, Vetted, Vetting
from skillfolio.orchestrator.vetting.requests import Diverted
from skillfolio.orchestrator.vetting.rulings import Verdict
from skillfolio.report.evidence_screen import describe_extras
from skillfolio.report.screen import Screen
from skillfolio.text.display import counted, listed, shorten

_STYLES = {Verdict.UNSAFE: "bold red", Verdict.UPGRADE: "bold green", Verdict.NEW: "bold green"}
# Of each verdict, so many skills are told in full. The others are only named.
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
            self._print_group([one for one in vetting.skills if one.ruling.verdict is verdict])
        self._print_problems()
        self._print_summary()

    def _print_group(self, skills: list[Vetted]) -> None:
        skills = sorted(skills, key=lambda one: -len(self._warnings(one)))
        in_full = len(skills) if self._everything or len(skills) <= _IN_FULL + 1 else _IN_FULL
        for one in skills[:in_full]:
            self._print_skill(one)
        if rest := skills[in_full:]:
            self._screen.line()
            verdict, names = rest[0].ruling.verdict, listed([one.report.name for one in rest], _NAMED)
            self._screen.paragraph((verdict, _STYLES.get(verdict, "bold yellow")), f" {len(rest):,} more: {names}.")
            if warned := sum(bool(self._warnings(one)) for one in rest):
                self._screen.line((f"{warned:,} of them with warnings. --all shows each.", "dim"), indent=2)

    def _print_skill(self, one: Vetted) -> None:
        screen, verdict, shown = self._screen, one.ruling.verdict, self._vetting.shown
        screen.line()
        title = (verdict, _STYLES.get(verdict, "bold yellow")), (f" {one.report.name} ", "bold")
        screen.line(*title, (shown(one.report.path), "dim"))
        screen.paragraph(shown(one.ruling.reason), indent=2)
        for details, style in ((self._warnings(one), "yellow"), (self._facts(one), "dim")):
            for label, words in details:
                screen.paragraph((f"{label}: ", style), shown(words), indent=2)

    def _warnings(self, one: Vetted) -> list[Detail]:
        dangers = [finding for finding in one.report.findings if finding.is_danger][1:]
        found = [
            ("Also", f"{finding.place.file}:{finding.place.line or 1}: {finding.message}")
            for finding in dangers[: self._limit]
        ]
        if dangers[self._limit :]:
            found.append(("Also", f"{counted(len(dangers) - self._limit, 'more danger')}."))
        if clashes := [other.id for other in one.strangers]:
            risk = "Installing it could overwrite or hide that: rename it first."
            found.append(("Name taken", f"by {listed(clashes, self._limit)}, a different skill. {risk}"))
        found += self._thefts(one.steals)
        if one.swap:
            found += self._losses(one.swap)
        if one.swap and one.swap.old in one.edited and one.swap.old.may_be_edited and not one.swap.edited_since_audit:
            found.append(("Local edits", "yours does not match its lock file, and may hold edits."))
        if edited := [old.id for old in one.edited if not (one.swap and old.id == one.swap.old.id)]:
            found.append(("Local edits", f"in {listed(edited, self._limit)}. Replacing it would undo them."))
        if not one.report.passed and one.ruling.verdict is not Verdict.UNSAFE:
            found.append(("Fails check", f"it scores {one.report.score} of 100."))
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
        return listed([f"“{shorten(one.prompt, 70)}”" for one in requests], self._limit)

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

    def _facts(self, one: Vetted) -> Iterator[Detail]:
        if swap := one.swap:
            if any(swap.gains):
                yield "It adds", f"{describe_extras(swap.gains, self._limit)}."
            changed = [*swap.fields, *(file.path for file in swap.files if _is_rewritten(file.path, file.change, swap))]
            if changed:
                yield "It changes", f"{listed(changed, 2 * self._limit)}."
            if one.ruling.verdict is Verdict.UPGRADE and swap.old.name != one.report.name:
                yield "Its name differs", f"remove {swap.old.name}, or an agent lists both."
        others = [tie for tie in one.ties if tie is not one.ruling.tie and tie.relation is not Relation.DISTINCT]
        for label, conflicts in (("Also conflicts with", True), ("Related", False)):
            ties = [
                f"{tie.other.id} ({tie.relation}{', same name' * tie.same_name})"
                for tie in others
                if tie.conflicts is conflicts
            ]
            if ties and (conflicts or self._everything or one.ruling.verdict is Verdict.NEW):
                yield label, f"{listed(ties, self._limit)}."
        if one.ruling.verdict is Verdict.OVERLAPS and one.ruling.tie and one.ruling.tie.same_name:
            yield "Same name", "installing it could overwrite or hide yours."
        if one.in_root:
            yield "Already in a root", "it was compared with the other skills."
        if one.skill and one.ruling.verdict in {Verdict.NEW, Verdict.UPGRADE, Verdict.OVERLAPS}:
            added = f"{'-' if one.context.added < 0 else '+'}{counted(abs(one.context.added), 'token')}"
            yield "Context", f"{added} on every prompt, and {one.context.body:,} when it is used."

    def _print_problems(self) -> None:
        problems = sorted(self._vetting.problems, key=lambda one: not one.blocking)
        if problems:
            self._screen.line()
        for one in problems[: self._limit]:
            words = self._vetting.shown(f"{one.path}: {one.message}")
            self._screen.paragraph((f"{one.code} ", "red" if one.blocking else "yellow"), words)
        if more := problems[self._limit :]:
            self._screen.line((f"{counted(len(more), 'more problem')}. --all shows each.", "dim"))

    def _print_summary(self) -> None:
        vetting, screen = self._vetting, self._screen
        screen.line()
        if len(vetting.skills) > 1:
            counts = Counter(one.ruling.verdict for one in vetting.skills)
            added = sum(one.context.added for one in vetting.skills)
            verdicts = ", ".join(f"{counts[verdict]:,} {verdict}" for verdict in Verdict if counts[verdict])
            screen.paragraph((f"{verdicts}.", "bold"), f" Installing all adds about {added:,} tokens to every prompt.")
        if not vetting.complete:
            screen.paragraph(("Not everything could be read, so these verdicts may miss something.", "red"))
        if overwriting := [skill.report.name for skill in vetting.risky if skill.overwrites]:
            cause = "It would overwrite another skill or your edits. Rename it, or carry the edits over first."
            screen.paragraph(("Do not install as it is: ", "red"), f"{listed(overwriting, self._limit)}. {cause}")
        if risky := [skill for skill in vetting.risky if not skill.overwrites]:
            names = listed([f"{one.report.name} ({', '.join(one.cautions)})" for one in risky], self._limit)
            gate = "" if vetting.strict else " With --strict that fails too."
            screen.paragraph(("Look before you install: ", "yellow"), f"{names}.{gate}")
        simulated = " Stolen requests are a simulation." if any(one.steals for one in vetting.skills) else ""
        screen.line((f"Nothing was installed.{simulated}", "dim"))
        if vetting.folder == vetting.given and (step := next(self._next_steps(), None)):
            screen.line("Next: ", (step, "cyan"))

    def _next_steps(self) -> Iterator[str]:
        for one in sorted(self._vetting.skills, key=lambda one: [*Verdict].index(one.ruling.verdict)):
            if one.ruling.verdict is Verdict.UNSAFE:
                yield self._command("check", one.report.path)
            elif (tie := one.ruling.tie) and not tie.same_text:
                yield self._command("compare", one.report.path, tie.other.path)


def _is_rewritten(path: str, change: str, swap: Swap) -> bool:
    return change in {"content", "run-bit"} and path != swap.old.entry
