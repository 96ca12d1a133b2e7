"""Applying the static check's rules to skills."""

import zlib
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from skillfolio.checks.clutter import read_referenced_clutter
from skillfolio.checks.rule import Hit, Rule
from skillfolio.checks.static.catalog import STATIC
from skillfolio.checks.static.efficiency import efficiency_notes
from skillfolio.checks.static.finding import Finding, SkillReport, gravest_first
from skillfolio.checks.static.neighbours import Card, among_neighbours, card
from skillfolio.checks.static.rules import Checked, Surface
from skillfolio.contracts.hashing import digest
from skillfolio.contracts.paths import to_text
from skillfolio.secrets.redaction import redact
from skillfolio.skill.discovery import Found
from skillfolio.skill.model import Skill
from skillfolio.workers.pool import in_batches

_BATCH = 40
_LONGEST_NAME = 200


def check_skills(
    skills: Sequence[Found],
    surface: Surface = Surface.CLAUDE_CODE,
    *,
    neighbours: bool = True,
    excluded: Callable[[str], bool] = lambda _: False,
) -> list[SkillReport]:
    """A report for each skill, in the same order. Everything in it is redacted."""
    task = partial(_check_batch, surface=surface, neighbours=neighbours)
    checked = [one for batch in in_batches(task, skills, _BATCH) for one in batch]
    standings = among_neighbours([own_card for _, own_card in checked if own_card], excluded) if neighbours else {}
    reports = []
    for found, (report, _) in zip(skills, checked, strict=True):
        hits, gaps = standings.get(found.folder) or ((), ())
        findings = [*report.all_findings, *(_finding(report, rule, hit, "") for rule, hit in hits)]
        findings.sort(key=gravest_first)
        redacted = tuple(gap._replace(prompt=redact(gap.prompt)) for gap in gaps)
        reports.append(report._replace(all_findings=tuple(findings), evaluation_gaps=redacted))
    return reports


def _check_batch(batch: Sequence[Found], surface: Surface, neighbours: bool) -> list[tuple[SkillReport, Card | None]]:
    checked = []
    for found in batch:
        skill = Skill(found)
        read_referenced_clutter(skill, found.clutter)
        name = redact(to_text(" ".join(skill.name.split())))[:_LONGEST_NAME]
        whole = found.whole and not skill.unseen
        report = SkillReport(to_text(found.folder), name, skill.hash, whole, (), tuple(efficiency_notes(skill)))
        hits = STATIC.apply(Checked(skill, surface))
        findings = tuple(_finding(report, rule, hit, _content(skill, hit)) for rule, hit in hits)
        checked.append((report._replace(all_findings=findings), card(skill) if neighbours else None))
    return checked


def _content(skill: Skill, hit: Hit) -> str:
    file, number = skill.texts.get(hit.place.file), hit.place.line
    line = file.lines[number - 1].strip() if file and number and number <= len(file.lines) else ""
    # Twelve bits tell a replaced secret from the old one, and are too few to guess it by.
    return line if (masked := redact(line)) == line else f"{masked} {zlib.crc32(line.encode()) & 0xFFF}"


def _finding(report: SkillReport, rule: Rule[Any], hit: Hit, content: str) -> Finding:
    place = hit.place._replace(file=to_text(hit.place.file))
    return Finding(
        rule.code,
        rule.category,
        hit.severity or rule.severity,
        hit.confidence,
        report.path,
        place,
        redact(to_text(hit.message)),
        redact(to_text(hit.fix)),
        digest([rule.code, report.name, place.file, content])[:20],
        fails_gate=hit.fails_gate,
    )
