"""Why a pair has its relation, as a person would say it."""

from skillfolio.contracts.analysis import ASK_FROM
from skillfolio.contracts.inventory import SkillRecord, file_changes
from skillfolio.contracts.relations import Relation
from skillfolio.contracts.skill_ids import distinct_names
from skillfolio.stages.boundary.pair import Pair
from skillfolio.stages.boundary.rules import Judgment
from skillfolio.text.display import counted, listed, shorten
from skillfolio.text.jobs import shared_request, stated_job
from skillfolio.text.purpose import own_words, split_purpose

_FILE_CHANGES = {"added": "only one has", "removed": "only one has", "content": "they differ in"}


def _aim(skill: SkillRecord) -> str:
    return f"{skill.name} {split_purpose(skill.description).stated}"


def _subject(skill: SkillRecord, other: SkillRecord) -> str:
    found = own_words(skill.name, other.name) or own_words(_aim(skill), _aim(other))
    return " ".join(found) or skill.name


def _names(a: SkillRecord, b: SkillRecord) -> dict[str, str]:
    return distinct_names({skill.id: skill.name for skill in (a, b)})


def _variant(pair: Pair, judgment: Judgment) -> str:
    names = _names(pair.a, pair.b)
    if judgment.naming and judgment.naming.role == "redirects":
        stub, target = pair.with_first(judgment.naming.skill)
        return f"{names[stub.id]} redirects to {names[target.id]}."
    if (small := _small_difference(pair)) is not None:
        return small
    overlap = pair.overlap
    shorter, longer = (pair.a, pair.b) if overlap.in_a <= overlap.in_b else (pair.b, pair.a)
    if overlap.of_larger >= 0.6:
        return f"They do the same job, and {min(overlap.of_larger, 0.99):.0%} of their text is the same."
    if overlap.of_smaller >= 0.25:
        return (
            f"They do the same job, and {overlap.of_smaller:.0%} of {names[shorter.id]} is also in {names[longer.id]}."
        )
    a, b = pair.profiles
    sections = [f"“{text}”" for key, text in a.sections.items() if key in b.sections]
    if max(pair.a_in_b.bundled, pair.b_in_a.bundled) >= 0.15:
        return "They do the same job, and text of one now stands in the other's reference files."
    outline = f", under the same headings, such as {listed(sections[:2])}" if len(sections) > 2 else ""
    return f"One is the other rewritten: the same job, with {overlap.of_smaller:.0%} of the wording left{outline}."


def _small_difference(pair: Pair) -> str | None:
    changes = [change for change in file_changes(pair.a.files, pair.b.files) if change.change != "run-bit"]
    if all(change.change == "line-endings" for change in changes):
        return "They differ only in line endings."
    if pair.a.fields["body"] != pair.b.fields["body"]:
        return None
    fields = sorted(key for key in pair.a.fields | pair.b.fields if pair.a.fields.get(key) != pair.b.fields.get(key))
    parts = [f"their {listed(fields)} {'differs' if len(fields) == 1 else 'differ'}"] if fields else []
    for words in dict.fromkeys(_FILE_CHANGES.values()):
        paths = [
            change.path
            for change in changes
            if _FILE_CHANGES.get(change.change) == words and change.path != pair.a.entry
        ]
        parts += [f"{words} {listed(paths)}"] if paths else []
    return f"Their instructions are the same; {'; '.join(parts) or 'only the way that the file is saved differs'}."


def _translation(pair: Pair, _: Judgment) -> str:
    signals = pair.signals
    kept = ["name"] * pair.same_name + ["outline"] * (signals.shape >= 0.7) + ["code"] * (signals.code >= 0.4)
    return f"One skill in {pair.languages[0]} and in {pair.languages[1]}, with the same {listed(kept or ['subject'])}."


def stated_jobs(a: SkillRecord, b: SkillRecord) -> str:
    """Quote each skill's own statement of its job, and a request that both descriptions cover."""
    names = _names(a, b)
    quoted = "; ".join(f"{names[skill.id]} says “{_job(skill, 140)}”" for skill in (a, b))
    request = shared_request(a.name, a.description, b.name, b.description)
    return f"{quoted}." + f" Both match the request “{shorten(request, 80)}”." * bool(request)


def _sibling(pair: Pair, _: Judgment) -> str:
    share = pair.overlap.of_smaller
    common = f"{share:.0%} of their text" if share >= 0.1 else "a template"
    return (
        f"They share {common}, but one is for {_subject(pair.a, pair.b)} and the other for {_subject(pair.b, pair.a)}."
    )


def _specialization(pair: Pair, judgment: Judgment) -> str:
    names, (broad, narrow) = _names(pair.a, pair.b), pair.with_first(judgment.lead or pair.a.id)
    return (
        f"{names[narrow.id]} covers one case ({_subject(narrow, broad)}) of what {names[broad.id]} covers in general."
    )


def _linked(pair: Pair, judgment: Judgment) -> str:
    assert judgment.naming is not None
    names, (source, target) = _names(pair.a, pair.b), pair.with_first(judgment.naming.skill)
    role = "as a previous or next step" if judgment.relation is Relation.SEQUENTIAL else "for part of its job"
    return f"{names[source.id]} refers to {names[target.id]} {role} (line {judgment.naming.line})."


def _distinct(pair: Pair, judgment: Judgment) -> str:
    if judgment.naming and judgment.naming.role == "excludes":
        names, (source, target) = _names(pair.a, pair.b), pair.with_first(judgment.naming.skill)
        return f"{names[source.id]} itself sends other requests to {names[target.id]} (line {judgment.naming.line})."
    return f"They do different jobs: “{_job(pair.a)}” against “{_job(pair.b)}”."


def _job(skill: SkillRecord, length: int = 80) -> str:
    return shorten(stated_job(skill.description) or skill.name, length)


def _undetermined(pair: Pair, _: Judgment) -> str:
    overlap = pair.overlap
    thin = _names(pair.a, pair.b)[(pair.a if overlap.in_a <= overlap.in_b else pair.b).id]
    return f"Their names or descriptions are alike, but {thin} has next to no instructions of its own."


_REASONS = {
    Relation.TRANSLATION: _translation,
    Relation.VARIANT: _variant,
    Relation.SIBLING: _sibling,
    Relation.SPECIALIZATION: _specialization,
    Relation.SEQUENTIAL: _linked,
    Relation.SHARED_WORKER: _linked,
    Relation.DISTINCT: _distinct,
    Relation.UNDETERMINED: _undetermined,
}


def reason(pair: Pair, judgment: Judgment) -> str:
    if judgment.relation is Relation.OVERLAP:
        return stated_jobs(pair.a, pair.b)
    if judgment.same_job >= ASK_FROM and judgment.relation in {Relation.SPECIALIZATION, Relation.DISTINCT}:
        return f"It is {judgment.same_job:.0%} likely that they do the same job: {stated_jobs(pair.a, pair.b)}"
    return _REASONS[judgment.relation](pair, judgment)


def identical_reason(skill: SkillRecord) -> str:
    files = "Their SKILL.md has" if len(skill.files) == 1 else f"All {counted(len(skill.files), 'file')} have"
    return f"{files} the same bytes."
