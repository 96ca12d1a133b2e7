"""What `fit` prints: a few lines for each agent, and the diff of its settings."""

import difflib
from collections import Counter

from skillfolio.contracts.paths import to_text
from skillfolio.fit.agent_fit import AgentFit, SkillFit
from skillfolio.fit.priority import NEW_DAYS, Rank
from skillfolio.fit.proposal import FitProposal
from skillfolio.output.screen import Screen
from skillfolio.secrets.redaction import redact
from skillfolio.text.display import counted, listed

_MOST_DIFF_LINES = 10
_LISTINGS = {"full": "In full", "name-only": "By name", "off": "Off the list"}
_RANKS = {
    Rank.PINNED: "pinned",
    Rank.USED: "used",
    Rank.CALLED: "named by a skill that stays",
    Rank.KEPT: "kept at the last fit",
    Rank.PROJECT: "of this project",
    Rank.NEW: "new",
    Rank.NO_DATA: "with no data on use",
    Rank.UNUSED: "unused",
    Rank.RIVAL: "unused and competing with a used one",
    Rank.COPY: "copied from another",
    None: "not switched by fit",
}
_STYLES = {"+": "green", "-": "red", "@": "cyan"}


def basis_of(proposal: FitProposal) -> str:
    if proposal.request.reset:
        return "It removes every entry and pin that a fit wrote, and leaves your own."
    if proposal.request.profile:
        return f"In full are only the profile {proposal.request.profile}, pinned and used skills, and those they name."
    if proposal.has_usage:
        return f"It went by your pins and the agents' logs. A skill from the last {NEW_DAYS} days counts as new."
    start = (
        "No agent has logs to read."
        if proposal.request.usage
        else "No logs were read; add --usage to keep what you use."
    )
    return (
        f"{start} It went by pins, copies, projects, install dates, mentions by other skills, and shorter descriptions."
    )


def diff_of(fit: AgentFit) -> list[str]:
    """Only the changed lines, since the rest of a settings file may hold keys."""
    if not fit.files:
        return []
    before, after = (redact(file.text).splitlines() for file in fit.files)
    name = to_text(fit.files[0].path)
    return list(difflib.unified_diff(before, after, name, name, n=0, lineterm=""))


def print_proposal(proposal: FitProposal, screen: Screen, *, everything: bool) -> None:
    for fit in (fit for fit in proposal.agents if fit.skills or proposal.request.providers):
        _print_agent(fit, screen, everything=everything)
    for problem in proposal.problems[:4]:
        screen.paragraph((f"{problem.path}: {problem.message}", "yellow"))
    if proposal.pins:
        pins = listed(proposal.pins, len(proposal.pins) if everything else 8)
        screen.paragraph(f"Pinned: {pins}. A pin lasts until --unpin removes it.")
    if proposal.changes:
        screen.paragraph(
            basis_of(proposal), " Run `audit` first to count edited copies too." * (not proposal.has_audit)
        )
    if any(skill.listing == "off" != skill.before for fit in proposal.agents for skill in fit.skills):
        screen.paragraph("A skill off the list stays on disk. Only Claude Code still runs your own ones by name.")


def _print_agent(fit: AgentFit, screen: Screen, *, everything: bool) -> None:
    now, then = fit.now.budget, fit.then.budget
    size = f"{now.size:,} → {then.size:,}" if fit.changes else f"{now.size:,}"
    room = f" of {fit.limit:,} characters" if fit.limit else " characters" + ", with no limit" * (now.limit is None)
    saved = now.tokens - then.tokens
    state = f" That saves about {saved:,} tokens per prompt." if saved > 0 else ""
    if not fit.changes and fit.fits and (fit.limit or now.limit is None):
        state = " It fits." if fit.limit else f" To spend less than {now.tokens:,} tokens per prompt, pass --budget."
    screen.line((f"{fit.now.agent.name}: ", "bold"), f"{size}{room}.{state}")
    if (fit.changes and any(skill.rank is not None for skill in fit.skills)) or everything:
        _print_choices(fit, screen, everything=everything)
    if plugins := sorted({plugin.name for plugin in now.plugins} - {plugin.name for plugin in then.plugins}):
        screen.paragraph((f"No skill is left of these plugins: {listed(plugins)}.", "yellow"), indent=2)
    if not fit.fits or (fit.note and fit.limit):
        screen.paragraph((fit.note or _why_over(fit), "yellow" if not fit.fits else "dim"), indent=2)
    lines = diff_of(fit)[2:]
    if lines and fit.files:
        screen.line((to_text(fit.files[0].path), "bold"), indent=2)
    for line in lines if everything else lines[:_MOST_DIFF_LINES]:
        screen.line((line[0] + line[1:].strip(), _STYLES.get(line[0], "")), indent=2)
    if not everything and len(lines) > _MOST_DIFF_LINES:
        screen.line(
            (f"… and {len(lines) - _MOST_DIFF_LINES:,} more lines; --all shows them, and each reason.", "dim"), indent=2
        )
    if lines:
        screen.line()


def _print_choices(fit: AgentFit, screen: Screen, *, everything: bool) -> None:
    for listing, label in _LISTINGS.items():
        if skills := sorted((skill for skill in fit.skills if skill.listing == listing), key=_strongest_first):
            ranks = Counter(skill.rank for skill in skills)
            reasons = ", ".join(f"{count:,} {_RANKS[rank]}" for rank, count in ranks.items())
            changed = [skill.name for skill in skills if skill.before != listing]
            names = f" Changed: {listed(changed, 5)}." * bool(changed and not everything)
            screen.paragraph((f"{label} ({len(skills):,}): ", "cyan"), f"{reasons}.{names}", indent=2)
            for skill in skills if everything else ():
                screen.line(skill.name, (f"  {skill.because}", "dim"), indent=4)


def _strongest_first(skill: SkillFit) -> tuple[int, str]:
    return len(Rank) if skill.rank is None else skill.rank, skill.name


def _why_over(fit: AgentFit) -> str:
    budget = fit.then.budget
    staying = sum(skill.listing != "off" and skill.rank in {Rank.PINNED, Rank.USED} for skill in fit.skills)
    parts = [f"the agent's own skills take {budget.built_in:,}"] * bool(budget.built_in)
    parts += [f"the plugin {plugin.name} takes {plugin.size:,}" for plugin in budget.plugins[:3]]
    parts += [f"{counted(staying, 'pinned or used skill')} must stay"] * bool(staying)
    causes = "; ".join(parts) or "your own switches keep too many skills listed"
    return f"It still does not fit: {causes}. Disable a plugin, pin fewer skills, or raise the budget."
