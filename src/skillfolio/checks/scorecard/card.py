"""Apply all 44 rules to one skill, in the order of the scorecard."""

from collections.abc import Callable, Mapping
from pathlib import Path

from skillfolio.checks.facts.code.scripts import syntax_faults, unparsed
from skillfolio.checks.facts.package.secrets import secrets
from skillfolio.checks.locate import find_skills
from skillfolio.checks.rule import Confidence, Hit, Rule, Severity, fact
from skillfolio.checks.scorecard import (
    closure,  # noqa: F401
    conventions,  # noqa: F401
    correctness,  # noqa: F401
    documentation,  # noqa: F401
    failures,  # noqa: F401
    health,  # noqa: F401
    operations,  # noqa: F401
    packaging,  # noqa: F401
    portability,  # noqa: F401
    usability,  # noqa: F401
)
from skillfolio.checks.scorecard.documentation import vague_wording
from skillfolio.checks.scorecard.health import dependencies
from skillfolio.checks.scorecard.packaging import SCORECARD_FILE
from skillfolio.checks.scorecard.results import Level, Observation, RuleOutcome, RuleResult, Scorecard
from skillfolio.checks.scorecard.rules import (
    SCORECARD,
    TERMS,
    Depth,
    Hub,
    Subject,
    is_sample_credential,
    sample_code,
    unless,
    unsure,
)
from skillfolio.contracts.failures import SkillfolioError
from skillfolio.contracts.paths import from_text, relative_or_whole, to_text
from skillfolio.output.sharing import sanitized
from skillfolio.secrets.redaction import redact, redact_assignments
from skillfolio.skill.discovery import Found
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Place
from skillfolio.text.display import shorten
from skillfolio.workbench.settings import Settings, real_path

__all__ = ["SCORECARD", "TERMS", "points_of"]

SCORECARD.sort(sorted(SCORECARD.by_code))


def points_of(code: str) -> int:
    return TERMS[code].points


_EVIDENCE_LENGTH = 160
_CREDENTIAL_RULES = frozenset({"D5-E1", "D5-E3"})
_FAULTS_ANYWHERE = _CREDENTIAL_RULES | {"D6-E1"}
_WITHHELD = "(not shown: the line may hold a credential)"


def score_folder(
    folder: Path,
    settings: Settings,
    depth: Depth | str = Depth.L1,
    hub: Hub | None = None,
    elsewhere: Callable[[], Mapping[str, str]] = dict,
    link_roots: tuple[Path, ...] = (),
) -> Scorecard:
    """It writes nothing. `elsewhere` gives the folders of the owner's other skills, by name."""
    real = str(real_path(folder))
    discovery = find_skills([Path(real)], settings, link_roots)
    problems = [problem for problem in discovery.remarks.problems if problem.blocking]
    if (found := discovery.skills.get(real)) is None:
        remedy = problems[0].message if problems else "Give the folder of one skill."
        raise SkillfolioError(f"{to_text(real)} holds no SKILL.md that can be read.", remedy)
    files = {name: path for name, path in found.files.items() if not SCORECARD_FILE.fullmatch(name)}
    skill = Skill(Found(found.folder, found.entry, files, found.whole))
    if why := skill.unread.get(skill.entry_name):
        raise SkillfolioError(f"The SKILL.md of {to_text(real)} cannot be read ({why}).", "Mend that, and run again.")
    skill.unread.update({relative_or_whole(from_text(problem.path), real): problem.message for problem in problems})
    subject = Subject(skill, Depth(depth), settings.controlled_domains, hub or Hub(), elsewhere)
    reminders = [
        Hit(Place(name), "This is an earlier scorecard.", "Leave it out when you publish the skill.")
        for name in sorted(found.files.keys() - files.keys())
    ]
    return Scorecard(
        name=shorten(sanitized(skill.name), 100),
        folder=to_text(real),
        depth=subject.depth,
        results=tuple(judge(rule, subject) for rule in SCORECARD),
        dependencies=tuple(
            dependency._replace(skill=sanitized(dependency.skill), purpose=shorten(sanitized(dependency.purpose), 100))
            for dependency in dependencies(subject)
        ),
        advisories=tuple(_finding(skill, hit, Severity.INFO) for hit in (*vague_wording(skill), *reminders)),
        unread={_shown(name): redact(why) for name, why in skill.unread.items()},
    )


def judge(rule: Rule[Subject], subject: Subject) -> RuleResult:
    terms, level = TERMS[rule.code], _level(rule.severity)

    def result(
        outcome: RuleOutcome, reason: str = "", findings: tuple[Observation, ...] = (), level: Level = level
    ) -> RuleResult:
        impact = rule.explanation.why
        return RuleResult(rule.code, terms.title, level, terms.points, terms.depth, impact, outcome, reason, findings)

    if terms.depth is Depth.L2 and subject.depth is Depth.L1:
        return result(RuleOutcome.SKIPPED, "It runs at L2.")
    applies = bool(terms.scope.holds(subject))
    hits = [_weighed(subject.skill, rule, hit) for hit in rule.detect(subject)] if applies else []
    if terms.scope.reads_code and (applies or rule.code != "D2-E1"):
        hits += _blind_spots(subject.skill, with_broken=rule.code != "D6-E1")
    if not applies and not hits:
        return result(RuleOutcome.NOT_APPLICABLE, terms.scope.otherwise)
    findings = tuple(_finding(subject.skill, hit, rule.severity) for hit in dict.fromkeys(hits))
    if failed := [observation for observation in findings if observation.fails]:
        return result(RuleOutcome.FAIL, "", findings, min(observation.level for observation in failed))
    return result(
        RuleOutcome.PASS if all(observation.confirmed for observation in findings) else RuleOutcome.NEEDS_REVIEW,
        "",
        findings,
    )


def _weighed(skill: Skill, rule: Rule[Subject], hit: Hit) -> Hit:
    """Sample code is not held to the rules for scripts, though a credential or a syntax error is a fault anywhere."""
    if rule.code in _CREDENTIAL_RULES and hit.confidence is Confidence.HIGH and is_sample_credential(skill, hit.place):
        return unless("It may be sample data.", hit)
    is_sample = (
        hit.place.line is not None and hit.confidence is Confidence.HIGH and hit.place.file in sample_code(skill)
    )
    return unless("The file may be a sample to copy." if is_sample and rule.code not in _FAULTS_ANYWHERE else "", hit)


def _blind_spots(skill: Skill, *, with_broken: bool) -> list[Hit]:
    """Code that no rule could read leaves open each rule about code."""
    reasons = unparsed(skill) | {name: why for name, why in skill.unread.items() if name.partition("/")[0] == "scripts"}
    if with_broken:
        reasons |= {fault.place.file: "it has a syntax error" for fault in syntax_faults(skill) if fault.certain}
    return [
        unsure(Place(name), f"Not checked in full: {why.rstrip('.')}.", "Read it.") for name, why in reasons.items()
    ]


def _level(severity: Severity) -> Level:
    return Level.ERR if severity is Severity.ERROR else Level.WARN


def _shown(name: str) -> str:
    return redact(to_text(name))


def _finding(skill: Skill, hit: Hit, of_rule: Severity) -> Observation:
    severity, confirmed = hit.severity or of_rule, hit.confidence is Confidence.HIGH
    fails = confirmed and severity in {of_rule, Severity.ERROR} and of_rule is not Severity.INFO
    place = hit.place._replace(file=_shown(hit.place.file))
    problem, fix = (shorten(sanitized(text), 400) for text in (hit.message, hit.fix))
    return Observation(place, _level(severity), problem, fix, _evidence(skill, hit.place), confirmed, fails)


@fact
def _redacted(_: Skill) -> dict[str, list[str]]:
    """The lines of each file that has been quoted."""
    return {}


def _evidence(skill: Skill, place: Place) -> str:
    if place.line is None or place.file not in skill.texts:
        return ""
    if place.file not in _redacted(skill):
        _redacted(skill)[place.file] = redact(skill.texts[place.file].text).split("\n")
    line = "".join(_redacted(skill)[place.file][place.line - 1 : place.line]).strip()
    if any(secret.place[:2] == place[:2] for secret in secrets(skill)) or redact_assignments(line) != line:
        return _WITHHELD
    return shorten(sanitized(line), _EVIDENCE_LENGTH)
