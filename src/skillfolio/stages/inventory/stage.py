"""The inventory worker."""

from functools import cache

from skillfolio import __version__
from skillfolio.contracts.envelope import Header
from skillfolio.contracts.inventory import Manifest, Problem, SkillRecord, Skipped
from skillfolio.contracts.jobs import InventoryOptions, Job
from skillfolio.contracts.paths import to_text
from skillfolio.skill.discovery import Discovery, discover
from skillfolio.stages.inventory.delta import compare, lost_roots, mirror_gaps, with_lost_links
from skillfolio.stages.inventory.history import histories
from skillfolio.stages.inventory.identity import Identities
from skillfolio.stages.inventory.origins import Origins
from skillfolio.stages.inventory.reading import PackageReader
from skillfolio.workbench.cache import Cache
from skillfolio.workbench.store import Store
from skillfolio.workers.pool import in_batches

JOB = Job[InventoryOptions]


def run(job: Job[InventoryOptions]) -> dict[str, str]:
    store, options = Store(job.folder), job.options

    @cache
    def baseline(name: str) -> tuple[Header, Manifest]:
        return store.open(job.inputs[name], Manifest)

    # Inputs are named in order of age, so the newest baseline comes last.
    earlier = {
        key: [skill for skill in baseline(name)[1].skills if old_key in skill.roots]
        for key, (name, old_key) in sorted(options.baselines.items(), key=lambda item: item[1])
    }
    reusable = [
        manifest
        for header, manifest in map(baseline, job.inputs)
        if (header.producer_version, manifest.limits) == (__version__, job.limits)
    ]
    known = {} if job.fresh else {skill.path: skill for manifest in reusable for skill in manifest.skills}

    discovery = discover(options.scope, options.outputs)
    skills = _read_skills(job, discovery, PackageReader(store, known))
    before = _newest_of_each(earlier)
    problems = _problems(options, discovery, earlier, skills)
    skipped = _skipped(discovery, problems, skills)
    manifest = Manifest(
        scope=options.scope, skills=tuple(skills), skipped=skipped, problems=problems, limits=job.limits
    )

    delta = compare(before, skills, manifest.out_of_reach, has_baseline=bool(earlier))
    address = store.put(manifest, {}, (options.scope, job.limits))
    return {"manifest": address, "delta": store.put(delta, job.inputs | {"manifest": address}, options.baselines)}


def _read_skills(job: Job[InventoryOptions], discovery: Discovery, reader: PackageReader) -> list[SkillRecord]:
    found = [discovery.skills[folder] for folder in sorted(discovery.skills)]
    # Hashing alone is quicker than starting processes for it.
    unknown = sum(to_text(folder) not in reader.known for folder in discovery.skills)
    size = 50 if unknown > 100 else 1000
    readings = [reading for batch in in_batches(reader, found, size) for reading in batch]
    discovery.remarks.problems += [problem for reading in readings for problem in reading.problems]
    readings = [reading for reading in readings if reading.facts is not None]
    blobs = {reading.folder: reading.blob for reading in readings}
    history, unreadable = histories(blobs, Cache(job.folder, "git"), out_of_time=job.narrow)
    discovery.remarks.problems += unreadable
    identities = Identities(job.options.scope, discovery.links)
    skills = []
    for folder, facts, _, _ in readings:
        path = to_text(folder)
        placement = identities.of(folder)._asdict() | {"history": history[folder]}
        skills.append(SkillRecord(path=path, **placement, **facts) if facts else _placed(reader.known[path], placement))
    origins = Origins(job.options.scope, reader.store, reader.known)
    return sorted(map(origins.added_to, skills), key=lambda skill: skill.id)


def _placed(known: SkillRecord, placement: dict[str, object]) -> SkillRecord:
    return known if placement.items() <= vars(known).items() else known.model_copy(update=placement)


def _newest_of_each(earlier: dict[str, list[SkillRecord]]) -> list[SkillRecord]:
    """A skill that two roots reach is in both baselines; the later one wins."""
    return list({skill.path: skill for skills in earlier.values() for skill in skills}.values())


def _problems(
    options: InventoryOptions, discovery: Discovery, earlier: dict[str, list[SkillRecord]], skills: list[SkillRecord]
) -> tuple[Problem, ...]:
    problems = [*options.problems, *discovery.remarks.problems]
    if not options.accept_removals:
        retired = set(options.retired)
        earlier = {key: [skill for skill in held if skill.path not in retired] for key, held in earlier.items()}
        present = {skill.path for skill in skills} | {skill.hash for skill in skills}
        missing = [skill for skill in _newest_of_each(earlier) if not {skill.path, skill.hash} & present]
        problems = with_lost_links(problems, missing)
        blocked = {problem.path for problem in problems if problem.blocking}
        blocked |= {entry.path for entry in discovery.remarks.skipped if entry.reason == "excluded"}
        problems += lost_roots(options.scope.roots, earlier, skills, blocked)
    problems += [note for skill in skills for note in (*skill.notes, *skill.checkout_faults)]
    problems += mirror_gaps(skills, options.scope.roots)
    return tuple(
        sorted(set(problems), key=lambda problem: (not problem.blocking, problem.path, problem.line or 0, problem.code))
    )


def _skipped(discovery: Discovery, problems: tuple[Problem, ...], skills: list[SkillRecord]) -> tuple[Skipped, ...]:
    # Clutter comes and goes as skills are used; inside a skill, it is no news and must not change the manifest.
    folders = tuple(skill.path + "/" for skill in skills)
    reasons = {
        entry.path: entry.reason
        for entry in discovery.remarks.skipped
        if entry.reason != "clutter" or not entry.path.replace("\\", "/").startswith(folders)
    }
    reasons |= {problem.path: problem.code for problem in problems if problem.blocking}
    return tuple(Skipped(path=path, reason=reason) for path, reason in sorted(reasons.items()))
