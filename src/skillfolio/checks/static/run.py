"""Apply every rule of the static check to skills, or only the errors that the inventory stores."""

import zlib
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from typing import Any

from skillfolio.checks.clutter import read_referenced_clutter
from skillfolio.checks.rule import Hit, Rule, Severity
from skillfolio.checks.static.results import Finding, SkillReport, gravest_first
from skillfolio.checks.static.rule_set import STATIC, CheckedSkill, Surface
from skillfolio.checks.static.rules import (
    adversarial,  # noqa: F401
    body,  # noqa: F401
    description,  # noqa: F401
    harm,  # noqa: F401
    isolation,  # noqa: F401
    links,  # noqa: F401
    metadata,  # noqa: F401
    network,  # noqa: F401
    security,  # noqa: F401
    structure,  # noqa: F401
)
from skillfolio.checks.static.rules.body import efficiency_notes
from skillfolio.checks.static.rules.neighbours import NEIGHBOUR_RULES, Neighbour, among_neighbours, card
from skillfolio.contracts.hashing import digest
from skillfolio.contracts.paths import to_text
from skillfolio.secrets.redaction import redact
from skillfolio.skill.discovery import Found
from skillfolio.skill.model import Skill
from skillfolio.workers.pool import started

# The order of the manual and of `skillfolio rules`.
_ORDER = """
    adversarial_instruction hidden_instruction invisible_characters
    missing_body body_too_long
    conflict_markers lfs_pointer link_as_text
    missing_description empty_description invalid_description_type description_contains_xml description_too_long
    description_cut_short description_pov
    vague_description catch_all_description description_without_trigger
    inline_script inline_reference
    credential_exfiltration remote_shell destructive_command login_key_added
    missing_bundled_file undeclared_variable undeclared_tool
    broken_link link_outside_skill
    missing_name invalid_name_type name_contains_xml invalid_name_format reserved_name_term name_differs_from_folder
    misspelled_field unsupported_field invalid_compatibility
    network_access remote_code_execution
    windows_path user_home_path
    broad_allowed_tools
    hardcoded_secret
    unscanned_file misnamed_skill_file file_encoding missing_frontmatter frontmatter_not_first
    invalid_frontmatter_yaml unsupported_yaml
    path_traversal
    time_sensitive_content
    duplicate_name competing_description
"""

STATIC.sort(_ORDER.split())
NEIGHBOUR_RULES.sort(_ORDER.split())
CHECK: dict[str, Rule[Any]] = STATIC.by_code | NEIGHBOUR_RULES.by_code


BATCH = 40
_LONGEST_NAME = 200

_Checked = tuple[SkillReport, Neighbour | None]


def check_skills(
    skills: Sequence[Found],
    surface: Surface = Surface.CLAUDE_CODE,
    *,
    neighbours: bool = True,
    excluded: Callable[[str], bool] = lambda _: False,
) -> list[SkillReport]:
    """A report for each skill, in the same order. Everything in it is redacted."""
    with checking(skills, surface, neighbours=neighbours, excluded=excluded) as reports:
        return reports()


@contextmanager
def checking(
    skills: Sequence[Found],
    surface: Surface = Surface.CLAUDE_CODE,
    *,
    neighbours: bool = True,
    advice: bool = True,
    excluded: Callable[[str], bool] = lambda _: False,
) -> Iterator[Callable[[], list[SkillReport]]]:
    """Start `check_skills`, and give a function that waits for its result. The caller may do other work first.

    Without `advice`, the reports have no efficiency notes and no evaluation gaps.
    """
    task = partial(_check_batch, surface=surface, neighbours=neighbours, advice=advice)
    with started(task, skills, BATCH) as results:
        yield lambda: _with_neighbours(list(chain.from_iterable(results)), excluded, advice=advice)


def _with_neighbours(checked: list[_Checked], excluded: Callable[[str], bool], *, advice: bool) -> list[SkillReport]:
    standings = among_neighbours([own_card for _, own_card in checked if own_card], excluded, with_gaps=advice)
    reports = []
    for report, own_card in checked:
        hits, gaps = (own_card and standings.get(own_card.listed.folder)) or ((), ())
        findings = [*report.all_findings, *(_finding(report, rule, hit, "") for rule, hit in hits)]
        findings.sort(key=gravest_first)
        redacted = tuple(gap._replace(prompt=redact(gap.prompt)) for gap in gaps)
        reports.append(report._replace(all_findings=tuple(findings), evaluation_gaps=redacted))
    return reports


def _check_batch(batch: Sequence[Found], surface: Surface, neighbours: bool, advice: bool) -> list[_Checked]:
    checked = []
    for skill in map(Skill, batch):
        report = check_skill(skill, surface)._replace(efficiency_notes=tuple(efficiency_notes(skill) if advice else ()))
        checked.append((report, card(skill) if neighbours else None))
    return checked


def check_skill(skill: Skill, surface: Surface = Surface.CLAUDE_CODE) -> SkillReport:
    """Return the findings that need no other skill. Any clutter that the skill points to is added to it."""
    read_referenced_clutter(skill, skill.found.clutter)
    name = redact(to_text(" ".join(skill.name.split())))[:_LONGEST_NAME]
    report = SkillReport(to_text(skill.folder), name, skill.hash, skill.found.whole and not skill.unseen, ())
    hits = STATIC.apply(CheckedSkill(skill, surface))
    findings = (_finding(report, rule, hit, _content(skill, hit)) for rule, hit in hits)
    return report._replace(all_findings=tuple(sorted(findings, key=gravest_first)))


def findings_of(skill: Skill, codes: Container[str]) -> list[Finding]:
    """Return one skill's findings of the rules that can give an error, and of those with these codes."""
    report, checked = SkillReport(to_text(skill.folder), "", "", True, ()), CheckedSkill(skill, Surface.CLAUDE_CODE)
    rules = (rule for rule in STATIC if rule.severity is Severity.ERROR or rule.code in codes)
    return [_finding(report, rule, hit, "") for rule in rules for hit in rule.detect(checked)]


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


def error_codes(skill: Skill, too_large: Iterable[str] = ()) -> tuple[str, ...]:
    """Bundled Markdown is not searched: it is most of a portfolio's text, and an audit must stay quick."""
    pages = {name for name in skill.found.files if name.endswith(".md") and name != skill.entry_name}
    checked = CheckedSkill(skill.passing_over(pages.union(too_large)), Surface.CLAUDE_CODE)
    return tuple(
        rule.code
        for rule in sorted(STATIC, key=lambda rule: rule.code)
        if rule.severity is Severity.ERROR
        and any(hit.severity in {None, Severity.ERROR} for hit in rule.detect(checked))
    )
