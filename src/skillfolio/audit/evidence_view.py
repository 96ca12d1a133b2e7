"""Evidence, side by side."""

from collections.abc import Iterator, Mapping

from skillfolio.audit.view import print_proposal, print_status
from skillfolio.contracts.analysis import Edge, Extras, Proposal
from skillfolio.contracts.inventory import SkillRecord
from skillfolio.contracts.relations import Relation
from skillfolio.contracts.verdicts import MEANING
from skillfolio.decisions.verified_analysis import VerifiedAnalysis
from skillfolio.output.screen import Part, Screen
from skillfolio.providers.usage.view import describe_uses, describe_windows
from skillfolio.text.display import counted, listed, shorten
from skillfolio.text.jobs import stated_job

_PAIRS_IN_FULL = 3
_MOST_ROWS = 60
STATE_STYLES = {"same": "green", "similar": "yellow", "different": "red"}


def describe_extras(extras: Extras | None, limit: int = 4) -> str:
    if extras is None:
        return ""
    named = ((name, getattr(extras, name)) for name in ("sections", "files", "fields", "triggers"))
    parts = [f"{name} {listed([f'“{item}”' for item in items], limit)}" for name, items in named if items]
    places = ", ".join(map(str, extras.at_lines)) + "…" * (extras.lines > len(extras.at_lines))
    return "; ".join([f"{counted(extras.lines, 'line')} (at {places})"] * bool(extras.lines) + parts)


def _rows(evidence: Edge, findings: VerifiedAnalysis) -> Iterator[list[Part]]:
    claim, sources = evidence.claim, findings.analysis.sources
    for aspect in claim.aspects:
        sides = zip(claim.pair, (aspect.line_a, aspect.line_b), strict=True)
        quotes = [f"{line}: {shorten(sources[skill].quotes[line], 130)}" if line else "-" for skill, line in sides]
        yield [aspect.dimension, (aspect.state, STATE_STYLES.get(aspect.state, "dim")), *quotes]
    if claim.only_a and claim.only_b and claim.relation is not Relation.SPECIALIZATION:
        yield ["only here", "", describe_extras(claim.only_a) or "nothing", describe_extras(claim.only_b) or "nothing"]
    yield ["maturity", "", *(listed(sources[skill].maturity, 9) or "no signs" for skill in claim.pair)]
    yield ["hash", "", *(sources[skill].hash[:12] for skill in evidence[:2])]


def print_evidence(evidence: Edge, findings: VerifiedAnalysis, screen: Screen, first: str | None = None) -> None:
    """`first` is the skill to show on the left."""
    claim, order, names = evidence.claim, -1 if first == evidence.b else 1, findings.names
    screen.paragraph((claim.relation, "bold cyan"), f": {claim.reason}")
    if newer := evidence.own(claim.newer):
        screen.paragraph(f"{names[newer]} is {claim.newer_wording}: {claim.newer_because}.")
    if claim.naming and (naming := evidence.own(claim.naming.skill)):
        screen.paragraph(f"{names[naming]}, line {claim.naming.line}: ", (claim.naming.quote, "italic"))
    screen.line()
    rows = ([*row[:2], *row[2:][::order]] for row in _rows(evidence, findings))
    screen.table(["", "", *(names[skill] for skill in evidence[:2][::order])], rows, equal_from=2)


def print_unknowns(skill: str, findings: VerifiedAnalysis, screen: Screen) -> None:
    screen.line()
    if skill in findings.analysis.sources:
        screen.paragraph((f"Not measured: {listed(findings.unavailable(skill))}.", "dim"))
    screen.line((MEANING, "dim"))


def describe_job(skill: SkillRecord) -> str:
    """Return what a skill says it does, after its name if its folder does not show that."""
    return f"(named {skill.name}) " * (skill.name != skill.folder) + stated_job(skill.description)


def print_packet(proposal: Proposal, findings: VerifiedAnalysis, screen: Screen) -> None:
    print_proposal(proposal, screen)
    print_status(proposal, findings, screen)
    if proposal.replacements:
        _print_replacements(proposal, findings.names, screen)
    elif proposal.is_merge:
        screen.heading("What each says it does")
        for skill in proposal.skills:
            screen.paragraph((findings.names[skill], "bold"), f": {describe_job(findings.skills[skill])}", indent=2)
    else:
        screen.heading(counted(len(proposal.skills), "skill"))
        screen.paragraph(listed([findings.names[skill] for skill in proposal.skills], _MOST_ROWS), indent=2)
    _print_usage(proposal, findings, screen)
    pairs = sorted(
        findings.evidence(proposal), key=lambda evidence: -(evidence.claim.same_job or evidence.claim.strength)
    )
    for evidence in pairs[: _PAIRS_IN_FULL if len(pairs) <= _PAIRS_IN_FULL else 1]:
        screen.line()
        print_evidence(evidence, findings, screen, proposal.keeper)
    if len(pairs) > _PAIRS_IN_FULL:
        screen.line()
        screen.line(f"That is one of {len(pairs):,} pairs. `skillfolio compare A B` shows any other.")
    print_unknowns(proposal.skills[0], findings, screen)


def _print_usage(proposal: Proposal, findings: VerifiedAnalysis, screen: Screen) -> None:
    if (usage := findings.usage) is None:
        return
    screen.heading(f"Usage ({describe_windows(usage) or 'no logs'})")
    for skill in proposal.skills[:_MOST_ROWS]:
        unseen = sorted(usage.unobserved(skill))
        caveat = f"; no data from {listed(unseen)}" if unseen else ""
        screen.line((findings.names[skill], "bold"), f": {describe_uses(usage.total(skill))}{caveat}", indent=2)
    if len(proposal.skills) > _MOST_ROWS:
        screen.line(f"and {len(proposal.skills) - _MOST_ROWS:,} more (--json lists them)", indent=2)


def _print_replacements(proposal: Proposal, names: Mapping[str, str], screen: Screen) -> None:
    screen.heading("Would be removed")
    for replacement in proposal.replacements[:_MOST_ROWS]:
        keeper = names[replacement.by]
        screen.line((names[replacement.skill], "bold"), f", for {keeper} ({replacement.relation})", indent=2)
        if lost := describe_extras(replacement.would_lose):
            whose = f"Its text stays. Only {keeper}" if replacement.skill == proposal.text_from else "Only it"
            screen.paragraph(f"{whose} has: {lost}.", indent=4)
        if replacement.referred_to_by:
            screen.paragraph(
                f"Referred to by {listed([names[skill] for skill in replacement.referred_to_by])}.", indent=4
            )
    if len(proposal.replacements) > _MOST_ROWS:
        screen.line(f"and {len(proposal.replacements) - _MOST_ROWS:,} more (--json lists them)", indent=2)
