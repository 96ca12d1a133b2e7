"""The similarity worker."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from itertools import chain, groupby

from skillfolio.contracts.candidates import Candidates, Mention
from skillfolio.contracts.inventory import Manifest, SkillRecord
from skillfolio.contracts.jobs import FocusedSearch, Job, SimilarityOptions
from skillfolio.contracts.paths import from_text
from skillfolio.contracts.skill_ids import pack_of
from skillfolio.stages.similarity.corpus import Corpus
from skillfolio.stages.similarity.features import load_features
from skillfolio.stages.similarity.search import FEW, MOST_NAMESAKES, find_crowds, find_mentions, search, within_reach
from skillfolio.stages.similarity.signals import Measurer, ScoredPair
from skillfolio.stages.similarity.vectors import components
from skillfolio.workbench.store import Store
from skillfolio.workers.pool import in_batches

Search = Job[SimilarityOptions | FocusedSearch]
JOB = Search

MOST_DRIFT = 0.1
MENTION_SCORE = 0.3
CLUSTER_SCORE = 0.5

Ids = tuple[str, ...]


def run(job: Search) -> dict[str, str]:
    store = Store(job.folder)
    manifest = store.get(job.inputs["manifest"], Manifest)
    budget = job.options.pair_budget // (2 if job.narrow else 1)
    copies = _copies_by_first(manifest)
    found = Candidates(pair_budget=budget, copies=_ids(group for group in copies.values() if len(group) > 1))
    if len(copies) > 1:
        skills = [group[0] for group in copies.values()]
        lender = from_text(job.options.lender) if isinstance(job.options, FocusedSearch) else ""
        features = load_features([skill.document for skill in skills], job.folder, fresh=job.fresh, lender=lender)
        corpus = Corpus(skills, features)
        crowds = find_crowds(corpus)
        languages = {skill.id: features.language for skill, features in zip(skills, corpus.features, strict=True)}
        found = found.model_copy(
            update={
                "crowds": _ids([skills[at] for at in crowd] for crowd in crowds),
                "mentions": tuple(find_mentions(corpus, copies)),
                "languages": {skill: language for skill, language in languages.items() if language != "English"},
            }
        )
        found = _limited_to_changes(found, manifest, job, store) if "earlier_candidates" in job.inputs else found
        found = _with_pairs(found, corpus, crowds, job.options)
    return {"candidates": store.put(found, job.inputs, job.options)}


def _ids(groups: Iterable[Sequence[SkillRecord]]) -> tuple[Ids, ...]:
    return tuple(tuple(skill.id for skill in group) for group in groups)


def _copies_by_first(manifest: Manifest) -> dict[str, list[SkillRecord]]:
    by_bytes = defaultdict(list)
    for skill in manifest.skills:
        if skill.state != "partial":
            by_bytes[tuple(file[:2] for file in skill.files)].append(skill)
    return {group[0].id: group for group in by_bytes.values()}


def _limited_to_changes(found: Candidates, manifest: Manifest, job: Search, store: Store) -> Candidates:
    """Name the skills that need another look, unless so many do that every weight has shifted."""
    before = store.get(job.inputs["earlier_manifest"], Manifest)
    made_from = {"manifest": job.inputs["earlier_manifest"]}
    _, earlier = store.open(job.inputs["earlier_candidates"], Candidates, made_from, unused=Candidates.long_fields)
    now, then = found.compared(manifest), earlier.compared(before)
    changed = now - (then & manifest.unchanged_since(before))
    drift = earlier.drift + len(changed | (then - now))
    if drift > MOST_DRIFT * len(now):
        return found
    regrouped = {group[0] for group in set(found.copies) ^ set(earlier.copies)}
    examined = (changed | regrouped | _with_other_company(earlier.crowds, found.crowds)) & now
    update = {"examined": tuple(sorted(examined)), "drift": drift, "cut_by_budget": earlier.cut_by_budget}
    return found.model_copy(update=update)


def _with_other_company(earlier: Sequence[Ids], crowds: Sequence[Ids]) -> set[str]:
    """One skill more or less decides whether a small crowd's text is boilerplate; a large one needs its leader."""
    leaders = {member: crowd[0] for crowd in earlier for member in crowd}
    small = {member for crowd in set(earlier) ^ set(crowds) if len(crowd) <= FEW + 1 for member in crowd}
    return small | {member for crowd in crowds for member in crowd if leaders.get(member) != crowd[0]}


def _with_pairs(found: Candidates, corpus: Corpus, crowds: list[list[int]], options: SimilarityOptions) -> Candidates:
    places = {skill.id: at for at, skill in enumerate(corpus.skills)}
    searched = examined = sorted(places[skill] for skill in (places if found.examined is None else found.examined))
    places |= {member: places[group[0]] for group in found.copies for member in group}
    if isinstance(options, FocusedSearch):
        examined = sorted({places[skill] for skill in options.focus})
        searched = within_reach(corpus, examined)
    proposed = chain(search(corpus, crowds, searched), _mentioned(found.mentions, places))
    ranked = _best_first(proposed, set(examined))
    # These are judged whatever the budget.
    asked = [(places[a], places[b], 1.0) for a, b in options.required if a in places and b in places]
    chosen = sorted(_best_first([*ranked[: found.pair_budget], *asked], places.values()))
    pairs = tuple(
        chain.from_iterable(in_batches(Measurer(corpus, {at for pair in chosen for at in pair[:2]}), chosen, 1000))
    )
    cut = found.cut_by_budget + max(0, len(ranked) - found.pair_budget)
    return found.model_copy(update={"pairs": pairs, "clusters": _clusters(chosen, corpus), "cut_by_budget": cut})


def _mentioned(mentions: Sequence[Mention], places: dict[str, int]) -> list[ScoredPair]:
    """A name that many skills have means the one beside the skill that uses it, if there is one."""
    pairs = []
    for (source, _), named in groupby(mentions, lambda mention: (mention.source, mention.token)):
        targets = [mention.target for mention in named]
        if len(targets) >= MOST_NAMESAKES:
            targets = [target for target in targets if pack_of(target) == pack_of(source)] or targets[:2]
        pairs += [(places[source], places[target], MENTION_SCORE) for target in targets]
    return pairs


def _best_first(pairs: Iterable[ScoredPair], touching: Collection[int]) -> list[ScoredPair]:
    wanted = set(touching)
    scores: dict[tuple[int, int], float] = {}
    for a, b, score in pairs:
        if a != b and (a in wanted or b in wanted):
            key = (a, b) if a < b else (b, a)
            scores[key] = max(round(score, 3), scores.get(key, 0))
    return [(*key, scores[key]) for key in sorted(scores, key=lambda key: (-scores[key], key))]


def _clusters(pairs: Sequence[ScoredPair], corpus: Corpus) -> tuple[Ids, ...]:
    joined = components(len(corpus.skills), [(a, b) for a, b, score in pairs if score >= CLUSTER_SCORE])
    return _ids([corpus.skills[at] for at in members] for members in joined if len(members) > 1)
