"""Fit and cross-validate the boundary stage's models: fit.py ROOT LABELS [ROOT LABELS]... --jobs FOLDERS [--write]

Each labelled pair is measured twice, in its portfolio and alone, since `compare` and a small portfolio cannot tell
boilerplate from a copy's own text. The first labels count double. The figures are the judge's, pair by pair;
accuracy.py scores a whole audit.
"""

import argparse
import gc
import json
import random
import tempfile
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from job_keys import HELD_OUT, read_keys
from regression import Row, Table, network, regress
from scoring import Label, describe, label_key, read_labels

from skillfolio.audit.scope import Selection, pin
from skillfolio.contracts.candidates import Candidates
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.jobs import InventoryOptions, SimilarityOptions
from skillfolio.contracts.relations import COPIES, REDUNDANT
from skillfolio.stages.boundary import cues
from skillfolio.stages.boundary.judge import as_copy, judge, may_do_one_job
from skillfolio.stages.boundary.model import HIDDEN, SAME_JOB, Model, fitted_model
from skillfolio.stages.boundary.pair import Pair, RunSkills
from skillfolio.stages.boundary.rules import by_rule
from skillfolio.stages.inventory import stage as inventory
from skillfolio.stages.similarity import stage as similarity
from skillfolio.stages.similarity.corpus import Corpus
from skillfolio.stages.similarity.features import load_features
from skillfolio.stages.similarity.signals import Measurer
from skillfolio.workbench.store import Store

MODEL = Path(__file__).parents[1] / "src/skillfolio/stages/boundary/model.json"
PENALTY = {"descent": 4.0, "translation": 2.0, "relation": 12.0}
UNITS, NETWORK_PENALTY = 16, 30.0
# For the same job: the weight of a pair whose label is arguable, which counts as a no, and of one measured alone.
ARGUABLE, ALONE = 0.4, 0.3
# A cue for fitting only. Sampled pairs do one job more often than all of a folder's candidates do.
SAMPLED = "sampled"
FOLDS = 5


class Example(NamedTuple):
    portfolio: Path
    label_file: str
    label: Label
    # None if the two are identical.
    pair: Pair | None
    alone: bool
    weight: float


def search(root: Path, workbench: str, labels: Sequence[Label] = ()) -> tuple[RunSkills, Candidates]:
    """Measure the labelled pairs of a portfolio; without labels, those that an audit would judge."""
    store, scope = Store(workbench), pin(Selection([root]), {}).scope
    job = inventory.JOB(workbench=workbench, inputs={}, options=InventoryOptions(scope=scope, baselines={}))
    address = inventory.run(job)["manifest"]
    skills = store.get(address, Manifest).by_id()
    ids = {label_key(skill.path): skill.id for skill in skills.values()}
    required = tuple((ids[label.a], ids[label.b]) for label in labels)
    options = SimilarityOptions(pair_budget=0 if labels else 10**6, required=required)
    found = similarity.run(similarity.JOB(workbench=workbench, inputs={"manifest": address}, options=options))
    candidates = store.get(found["candidates"], Candidates)
    return RunSkills(store, skills, candidates), candidates


def same_job_row(pair: Pair) -> dict[str, float]:
    return {cue: float(value) for cue, (value,) in cues.same_job_cues([pair]).items()}


def key_rows(folders: Path, workbench: str) -> Iterator[Row]:
    """Yield a row for each candidate pair of the tuning folders that reaches the model for the same job."""
    for name, key in read_keys().items():
        if name in HELD_OUT:
            continue
        run_skills, candidates = search(folders / name, workbench)
        for pair in (Pair(candidate, run_skills) for candidate in candidates.pairs):
            if may_do_one_job(pair) and not (by_rule(pair) or as_copy(pair, fitted_model())):
                level = key.get(frozenset((pair.a.folder, pair.b.folder)))
                answers, weight = {"overlap"} if level == "same" else set(), ARGUABLE if level == "partly" else 1
                yield same_job_row(pair) | {SAMPLED: 0}, answers, weight


def measure(root: Path, label_file: Path, workbench: str, weight: float) -> Iterator[Example]:
    labels = read_labels(label_file)
    run_skills, candidates = search(root, workbench, labels)
    skills, measured = run_skills.skills, {pair[:2]: pair for pair in candidates.pairs}
    ids = {label_key(skill.path): skill.id for skill in skills.values()}
    first = {member: group[0] for group in candidates.copies for member in group}
    for label in labels:
        a, b = sorted(first.get(ids[key], ids[key]) for key in label[:2])
        yield Example(root, label_file.name, label, None if a == b else Pair(measured[a, b], run_skills), False, weight)
        if a != b:
            features = load_features([skills[a].document, skills[b].document], workbench, fresh=False)
            [candidate] = Measurer(Corpus([skills[a], skills[b]], features), (0, 1))([(0, 1, 1.0)])
            yield Example(root, label_file.name, label, Pair(candidate, run_skills), True, weight / 2)


def leaves_no_trace(pair: Pair) -> bool:
    """Such a copy was labelled from its provenance, and would teach that a name is enough."""
    signals = pair.signals
    return signals.topics < 0.4 and signals.phrases < 0.3 and not (signals.files or signals.headings)


def fit(examples: Sequence[Example], from_keys: Sequence[Row]) -> dict[str, Table]:
    rows, same_job = {question: [] for question in PENALTY}, [*from_keys]
    for *_, label, pair, alone, weight in examples:
        if pair is None:
            continue
        copy = [relation in COPIES for relation in label.relations]
        if pair.in_two_languages:
            rows["translation"].append(
                (cues.translation_cues(pair), {"translation" if entry else "distinct" for entry in copy}, weight)
            )
        elif not (any(naming.role == "redirects" for naming in pair.namings) or (copy[0] and leaves_no_trace(pair))):
            rows["descent"].append(
                (cues.descent_cues(pair), {"variant" if entry else "distinct" for entry in copy}, weight)
            )
        if not copy[0] and (answers := set(label.relations) - REDUNDANT):
            rows["relation"].append((cues.relation_cues(pair), answers, weight))
        if may_do_one_job(pair) and not any(copy):
            is_arguable = "overlap" in label.relations and len(set(label.relations)) > 1
            answers, share = (set(), ARGUABLE) if is_arguable else (set(label.relations), 1)
            same_job.append((same_job_row(pair) | {SAMPLED: 1}, answers, share * (ALONE if alone else 1)))
    hidden, output = network(same_job, "overlap", UNITS, NETWORK_PENALTY)
    for unit in hidden.values():
        del unit[SAMPLED]
    logistic = {question: regress(rows[question], penalty) for question, penalty in PENALTY.items()}
    return logistic | {HIDDEN: hidden, SAME_JOB: output}


def held_out(
    examples: Sequence[Example], from_keys: Sequence[Row], fold: Callable[[Example], object]
) -> Iterator[tuple[Example, str]]:
    for key in dict.fromkeys(map(fold, examples)):
        model = Model(fit([example for example in examples if fold(example) != key], from_keys))
        yield from (
            (example, judge([example.pair], model)[0].relation if example.pair else "identical")
            for example in examples
            if fold(example) == key
        )


def report(examples: Sequence[Example], from_keys: Sequence[Row], *, wrong: bool) -> None:
    portfolios = list(dict.fromkeys(example.portfolio for example in examples))
    folds = {f"{FOLDS} folds": lambda entry: random.Random(entry.label.a + entry.label.b).randrange(FOLDS)}
    if len(portfolios) > 1:
        folds["portfolio held out"] = lambda entry: entry.portfolio
    for title, fold in folds.items():
        print(title)
        answers = list(held_out(examples, from_keys, fold))
        for name in dict.fromkeys(example.label_file for example in examples):
            print(
                describe(
                    name,
                    [(said, entry.label) for entry, said in answers if entry.label_file == name and not entry.alone],
                )
            )
        print(describe("all, each pair alone", [(said, entry.label) for entry, said in answers if entry.alone]))
    for entry, said in answers if wrong else ():
        if said not in entry.label.relations and not entry.alone:
            print(f"{'|'.join(entry.label.relations)}, judged {said}: {entry.label.a} {entry.label.b}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, metavar="ROOT LABELS")
    parser.add_argument("--jobs", type=Path, required=True, help="the folders from `rebuild.py jobs`")
    parser.add_argument("--write", action="store_true", help="replace model.json with a fit on all pairs")
    parser.add_argument("--wrong", action="store_true", help="list the pairs that a held-out fit gets wrong")
    arguments = parser.parse_args()
    # Nothing here is cyclic, and tracing it would double the time.
    gc.disable()
    with tempfile.TemporaryDirectory() as workbench:
        given = zip(arguments.paths[::2], arguments.paths[1::2], strict=True)
        examples = [
            entry
            for root, labels in given
            for entry in measure(root, labels, workbench, 2 if labels == arguments.paths[1] else 1)
        ]
        from_keys = list(key_rows(arguments.jobs, workbench))
        report(examples, from_keys, wrong=arguments.wrong)
        if arguments.write:
            MODEL.write_text(json.dumps(fit(examples, from_keys), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
