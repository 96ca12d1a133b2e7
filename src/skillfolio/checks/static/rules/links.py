"""Links that lead nowhere, or out of the package."""

import posixpath
import re
from collections.abc import Iterable, Iterator

from skillfolio.checks.facts.package.frontmatter import note
from skillfolio.checks.facts.package.links import Reference, stray_links
from skillfolio.checks.rule import Confidence, Hit, Severity
from skillfolio.checks.static.rule_set import STATIC, CheckedSkill, entry, quoted
from skillfolio.skill.model import Skill
from skillfolio.text.display import counted, listed

# A link in one of these is meant for wherever the file is copied to.
_FOR_OUTPUT = re.compile(r"template|example|sample|fixture|(?:^|/)(?:assets|tests?|evals?)/", re.IGNORECASE)
_IN_A_HOME = re.compile(r"/(?:home|Users)/")
_ON_DISK = re.compile(r"/(?:etc|opt|usr|var|tmp|mnt|root|srv)/")


def how_to_mend(skill: Skill, reference: Reference, otherwise: str) -> str:
    """Names the file that was meant, where the package holds just one of that name."""
    target = reference.target
    name = posixpath.basename(target.path).lower()
    alike = (
        [target.actual] if target.actual else [path for path in skill.paths if f"/{path.lower()}".endswith(f"/{name}")]
    )
    if len(alike) != 1 or alike[0] == reference.place.file or (name == "skill.md" and not target.actual):
        return otherwise
    base = "" if reference.anchored else posixpath.dirname(reference.place.file)
    return f"Point it at {quoted(posixpath.relpath(f'{skill.folder}/{alike[0]}', f'{skill.folder}/{base}'))}."


def _grouped(skill: Skill, found: Iterable[Reference]) -> Iterable[list[Reference]]:
    """SKILL.md's by target, and those of any other file together: copied pages lose their links by the dozen."""
    groups: dict[tuple[str, str], list[Reference]] = {}
    for link in found:
        is_entry = link.place.file == skill.entry_name
        if is_entry or link.target.actual or not _FOR_OUTPUT.search(link.place.file):
            target = link.target.path if is_entry or link.target.actual else ""
            groups.setdefault((link.place.file, target), []).append(link)
    return groups.values()


def _targets(group: list[Reference]) -> list[str]:
    by_target = {link.target.path: link.written.partition("#")[0] for link in group}
    return [quoted(path) if index < 3 else "" for index, path in enumerate(by_target.values())]


@STATIC.rule(
    "broken_link",
    "links",
    Severity.ERROR,
    bad="See [the guide](references/guide.md).",
    good={"SKILL.md": entry(body="See [the guide](references/guide.md).\n"), "references/guide.md": "Export it.\n"},
)
def broken_link(checked: CheckedSkill) -> Iterator[Hit]:
    """A Markdown link points at a file that the package lacks, or spells it in another case.

    Why: the agent follows it in the middle of a task, finds nothing and improvises.
    Limits: outside SKILL.md it is one warning a file. So is a link to a folder, which git drops when it is empty, a
    link into a dot folder, which may be the project's, and one in a SKILL.md without frontmatter. Links in code,
    comments, templates and examples are skipped, as are placeholders and anchors.
    """
    skill = checked.skill
    broken = (
        link for link in stray_links(skill) if link.target.actual or not (link.target.exists or link.target.outside)
    )
    for group in _grouped(skill, broken):
        first, targets = group[0], _targets(group)
        fix = how_to_mend(skill, first, "Add the file, or remove the link.")
        if first.target.actual:
            message = f"The link to {targets[0]} differs in case from {quoted(first.target.actual)}."
        elif len(targets) == 1:
            message = f"The link to {targets[0]} is broken."
        else:
            message, fix = f"Links to {listed(targets, 3)} are broken.", "Add the files, or remove the links."
        is_doubtful = not first.target.actual and (first.target.path.startswith(".") or first.written.endswith("/"))
        # Without frontmatter it may be a fragment that a build adds to a skill, and that has its own finding.
        is_doubtful |= note(skill, "no-frontmatter") is not None
        severity = Severity.WARNING if is_doubtful or first.place.file != skill.entry_name else None
        yield Hit(first.place, message, fix, severity=severity)


@STATIC.rule(
    "link_outside_skill",
    "links",
    Severity.WARNING,
    bad="See [the policy](../../docs/policy.md).",
    good="See [the policy](https://example.com/policy).",
)
def link_outside_skill(checked: CheckedSkill) -> Iterator[Hit]:
    """A Markdown link leads out of the skill's folder.

    Why: installers copy the folder alone, and the link then leads nowhere.
    Limits: a link to a skill that exists is a dependency and costs nothing. One that starts with / is taken for a
    page of a site, unless it starts with a system folder.
    """
    skill = checked.skill
    leaving = [link for link in stray_links(skill) if link.target.outside and not link.target.actual and _is_file(link)]
    others = [link for link in leaving if link.target.exists and link.target.other_skill]
    if others:
        names = list(dict.fromkeys(posixpath.basename(link.target.other_skill or "") for link in others))
        message = f"It links to {counted(len(names), 'other skill')}: {listed(list(map(quoted, names)))}."
        fix = "Install them together, and say so in `compatibility`."
        if not all(name in skill.value("compatibility") for name in names):
            yield Hit(others[0].place, message, fix, severity=Severity.INFO)
    by_file: dict[str, list[Reference]] = {}
    for group in _grouped(skill, (link for link in leaving if not (link.target.exists and link.target.other_skill))):
        by_file.setdefault(group[0].place.file, []).extend(group)
    for group in by_file.values():
        yield _leaves(skill, sorted(group, key=lambda link: link.offset))


def _is_file(link: Reference) -> bool:
    path = link.target.path
    return not path.startswith("/") or bool(_ON_DISK.match(path) or _IN_A_HOME.match(path))


def _leaves(skill: Skill, group: list[Reference]) -> Hit:
    first, targets = group[0], _targets(group)
    gone = [link for link in group if not link.target.exists and not link.target.path.startswith("/")]
    state = "" if not gone else ", where nothing is found" if len(gone) == len(group) else ", and some are broken"
    subject = f"Links to {listed(targets, 3)} lead" if targets[1:] else f"The link to {targets[0]} leads"
    fix = "Copy what the skill needs into references/ and link it there, or remove the link."
    return Hit(
        first.place,
        f"{subject} out of the skill{state}.",
        fix if targets[1:] or not gone else how_to_mend(skill, first, fix),
        Confidence.HIGH if first.place.file == skill.entry_name else Confidence.MEDIUM,
    )
