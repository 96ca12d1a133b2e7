"""What one skill newly does or gets wrong: dangers and errors, tools, hooks, scripts and hosts."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from skillfolio.audit.alerts.evidence import Detected, Facts, cause_at, line_of, recorded_name, short_hash, shown
from skillfolio.audit.alerts.hooks import frontmatter_hooks, hooks_in, json_of
from skillfolio.audit.history.contents import contents_of
from skillfolio.checks.clutter import read_referenced_clutter
from skillfolio.checks.facts.prose.urls import http_calls_in, urls
from skillfolio.checks.rule import Severity
from skillfolio.checks.static.known_findings import is_suppressed
from skillfolio.checks.static.results import Finding
from skillfolio.checks.static.rules.network import calls_made, is_elsewhere
from skillfolio.checks.static.rules.security import TOOL_KEYS, allowed_tools, grants_everything
from skillfolio.checks.static.run import findings_of
from skillfolio.contracts.alerts import AlertKind, Cause
from skillfolio.contracts.inventory import Scope, SkillRecord
from skillfolio.contracts.paths import from_text
from skillfolio.secrets.redaction import redact
from skillfolio.skill.discovery import Found
from skillfolio.skill.folders import PathFilter, Remarks, list_package
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Context
from skillfolio.skill.text_file import TextFile
from skillfolio.workbench.history import Content
from skillfolio.workbench.settings import Suppression
from skillfolio.workbench.workbench import Workbench

# These only read, ask or delegate, and agents allow them anyway.
_HARMLESS_TOOLS = frozenset(["read", "grep", "glob", "ls", "todowrite", "todoread", "askuserquestion", "task", "agent"])
_NOT_RUN = re.compile(
    r"(?i)(?:^|/)(?:tests?|__tests__|evals?|fixtures|examples?|samples?|templates?|assets|references?)/"
    r"|(?:^|/)(?:test_[^/]*|conftest\.py|__init__\.py)$|[._](?:test|spec|d)\.\w+$|\.sql$"
)
_HOOKS_FILE = re.compile(r"(?:^|/)hooks\.json$")
_CATCH_ALL = "catch_all_description"


@dataclass
class RiskSearch:
    scope: Scope
    workbench: Workbench
    suppressions: Sequence[Suppression]

    def __call__(self, batch: Sequence[tuple[SkillRecord | None, SkillRecord]]) -> list[tuple[Facts, list[Detected]]]:
        """Return, for each skill, all of its facts and the new ones."""
        return [self._search(was, now) for was, now in batch]

    def _search(self, was: SkillRecord | None, now: SkillRecord) -> tuple[Facts, list[Detected]]:
        folder = from_text(now.path)
        package = list_package(folder, PathFilter(self.scope), Remarks())
        if now.entry not in package.files:
            return {}, []
        skill = Skill(Found(folder, now.entry, package.files, whole=True))
        read_referenced_clutter(skill, frozenset(package.clutter))
        facts = self._facts(skill)
        if was is None:
            new = _of_a_new_skill(facts)
            return facts, [Detected(kind, now, causes) for kind, causes in new.items() if causes]
        if not any(facts.values()):
            return facts, []
        contents = contents_of(was, self.workbench)
        # At the present folder, so that both versions have the same neighbours.
        earlier = Skill.of_contents(folder, was.entry, {name: content.data for name, content in contents.items()})
        known, old = self._facts(earlier), _old_values(earlier)
        found = []
        for kind, causes in facts.items():
            new_causes = [cause for cause in causes if not _is_known(kind, cause, known[kind])]
            new_causes = [cause for cause in new_causes if _can_tell(kind, cause, was, now, contents)]
            if kind is AlertKind.SCRIPT and known[kind]:
                new_causes = [cause for cause in new_causes if not _is_module(skill, cause.file)]
            found += [Detected(kind, now, new_causes, old.get(kind, ""))] if new_causes else []
        return facts, found

    def _facts(self, skill: Skill) -> Facts:
        findings = [
            finding for finding in findings_of(skill, {_CATCH_ALL}) if not is_suppressed(finding, self.suppressions)
        ]
        errors = [finding for finding in findings if finding.severity is Severity.ERROR and not finding.is_danger]
        return {
            AlertKind.DANGER: [_finding(skill, finding) for finding in findings if finding.is_danger],
            AlertKind.TOOLS: list(_tools(skill)),
            AlertKind.HOOK: list(_hooks(skill)),
            AlertKind.HOST: list(_hosts(skill)),
            AlertKind.SCRIPT: list(_scripts(skill)),
            AlertKind.ERROR: [_finding(skill, finding) for finding in errors],
            AlertKind.REQUESTS: [_finding(skill, finding) for finding in findings if finding.code == _CATCH_ALL],
        }


def _of_a_new_skill(facts: Facts) -> Facts:
    """Whoever adds a skill expects its scripts, hosts and named tools."""
    expected = {AlertKind.SCRIPT, AlertKind.HOST}
    wide = [cause for cause in facts[AlertKind.TOOLS] if grants_everything(cause.key)]
    return {kind: causes for kind, causes in facts.items() if kind not in expected} | {AlertKind.TOOLS: wide}


def _finding(skill: Skill, finding: Finding) -> Cause:
    name, line, _ = finding.place
    file = skill.texts.get(name) or TextFile(name, b"")
    # An error is the same while its message is, less the numbers in it. A danger is the same while its line is.
    same = line_of(file, line) or name if finding.is_danger else re.sub(r"\d[\d,]*", "", finding.message)
    key = f"{finding.code}:{'' if finding.code == _CATCH_ALL else short_hash(same)}"
    return cause_at(key, f"{finding.message.rstrip('.')} ({finding.code} in {name})", file, line)


def _tools(skill: Skill) -> Iterator[Cause]:
    for key, tool in allowed_tools(skill):
        if tool.partition("(")[0].lower() not in _HARMLESS_TOOLS and tool != "-":
            yield cause_at(shown(tool), tool, skill.entry, skill.field_place(key).line)


def _covers(granted: str, tool: str) -> bool:
    name, _, pattern = granted.lower().replace(":*", "*").replace(" *", "*").rstrip(")").partition("(")
    other, _, wanted = tool.lower().replace(":*", "*").replace(" *", "*").rstrip(")").partition("(")
    is_same_tool = fnmatchcase(other, name) or other.startswith(f"{name}__")
    return is_same_tool and fnmatchcase(wanted or "*", pattern or "*")


def _hooks(skill: Skill) -> Iterator[Cause]:
    yield from frontmatter_hooks(skill.entry)
    for name, file in skill.texts.items():
        if _HOOKS_FILE.search(name) and not _NOT_RUN.search(name):
            yield from hooks_in(json_of(file), file)


def _runnable(skill: Skill) -> list[TextFile]:
    """Return the scripts, less tests and samples that SKILL.md does not name."""
    return [
        file
        for name, file in skill.texts.items()
        if file.is_script and (not _NOT_RUN.search(name) or _is_told_to_run(name, skill.entry.text))
    ]


def _is_told_to_run(name: str, instructions: str) -> bool:
    command = rf"(?:\b(?:(?:ba|z)?sh|python3?|node|bun|tsx|ruby|source|[Rr]un) +[`\"']?\S*?|\./){re.escape(name)}"
    return name in instructions and bool(re.search(command, instructions))


def _scripts(skill: Skill) -> Iterator[Cause]:
    names = [file.name for file in _runnable(skill)]
    names += [name for name, record in skill.records.items() if record.executable and _is_program(skill, name)]
    return (Cause(name, name, name) for name in map(recorded_name, names))


def _is_module(skill: Skill, name: str) -> bool:
    """Return whether only other scripts use a file. Adding one is like editing them."""
    base = os.path.basename(name)
    stem = re.compile(rf"\b{re.escape(os.path.splitext(base)[0])}\b")
    others = (file for file in _runnable(skill) if recorded_name(file.name) != name)
    return base not in skill.entry.text and any(stem.search(file.text) for file in others)


def _is_program(skill: Skill, name: str) -> bool:
    """Return whether a file with a run bit is a program of a kind that is not read as a script."""
    file = skill.texts.get(name)
    return file.text.startswith("#!") and not file.is_script if file else not os.path.splitext(name)[1]


def _hosts(skill: Skill) -> Iterator[Cause]:
    scripts = _runnable(skill)
    found = [call.url for call in calls_made(skill) if call.file is skill.entry or call.file in scripts]
    # A script often keeps its address in a constant, away from the call.
    indirect = [file for file in scripts if any(call.url is None for call in http_calls_in(file))]
    found += (
        [
            url
            for url in urls(skill)
            if url.file in indirect and url.place.context is Context.CODE and _is_assigned(url.file.lines[url.line - 1])
        ]
        if indirect
        else []
    )
    by_host = {url.host.removeprefix("www."): url for url in reversed(found) if url and is_elsewhere(url)}
    return (cause_at(shown(host), host, url.file, url.line) for host, url in sorted(by_host.items()))


def _is_assigned(line: str) -> bool:
    return bool(re.search(r"(?:=|:-|\|\||\bor|\bget(?:env)?\([^()]*,) *f?[\"'`]?(?:http|ws)s?://", line))


def _is_known(kind: AlertKind, cause: Cause, known: Collection[Cause]) -> bool:
    if kind is AlertKind.TOOLS:
        return any(_covers(old.key, cause.key) for old in known)
    return any(old.key == cause.key for old in known)


def _can_tell(kind: AlertKind, cause: Cause, was: SkillRecord, now: SkillRecord, kept: Mapping[str, Content]) -> bool:
    """Return False where the cause may be old, and only the earlier version's records can show that."""
    before = {redact(file.path): file.sha256 for file in was.files}
    after = {redact(file.path): file.sha256 for file in now.files}
    if cause.file not in after:
        # Clutter that the skill points to is in no version.
        return cause.file.encode() not in kept.get(was.entry, Content(b"")).data
    if kind is AlertKind.SCRIPT:
        gone = {name: digest for name, digest in before.items() if name not in after}
        is_moved = after[cause.file] in gone.values() or os.path.basename(cause.file) in map(os.path.basename, gone)
        return cause.file not in before and not is_moved
    code, content = cause.key.partition(":")[0], kept.get(cause.file)
    if cause.file not in before or (content and not (content.masked and code == "hardcoded_secret")):
        return True
    if content and cause.quote.encode() not in content.data:
        return True
    # The inventory does not search bundled Markdown for errors.
    was_searched = was.check_errors is not None and (cause.file == was.entry or not cause.file.endswith(".md"))
    return was_searched and kind in {AlertKind.DANGER, AlertKind.ERROR} and code not in (was.check_errors or ())


def _old_values(earlier: Skill) -> dict[AlertKind, str]:
    return {
        AlertKind.TOOLS: shown(" ".join(filter(None, map(earlier.value, TOOL_KEYS)))) or "none",
        AlertKind.HOOK: shown("; ".join(cause.text for cause in _hooks(earlier))) or "none",
        AlertKind.HOST: shown(", ".join(cause.text for cause in _hosts(earlier))) or "none",
        AlertKind.REQUESTS: shown(earlier.value("description"), 160),
    }
