"""Fit and cross-validate the boundary stage's models: fit.py ROOT LABELS [ROOT LABELS]... [--write]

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

import numpy as np
from scipy.optimize import minimize
from scipy.special import softmax
from scoring import Label, describe, label_key, read_labels

from skillfolio.audit.scope import Selection, pin
from skillfolio.contracts.candidates import Candidates
from skillfolio.contracts.inventory import Manifest
from skillfolio.contracts.jobs import InventoryOptions, SimilarityOptions
from skillfolio.contracts.relations import COPIES
from skillfolio.stages.boundary import cues
from skillfolio.stages.boundary.judge import judge
from skillfolio.stages.boundary.model import BIAS, Model
from skillfolio.stages.boundary.pair import Pair, RunSkills
from skillfolio.stages.inventory import stage as inventory
from skillfolio.stages.similarity import stage as similarity
from skillfolio.stages.similarity.corpus import Corpus
from skillfolio.stages.similarity.features import load_features
from skillfolio.stages.similarity.signals import Measurer
from skillfolio.workbench.store import Store

MODEL = Path(__file__).parents[1] / "src/skillfolio/stages/boundary/model.json"
PENALTY = {"descent": 4.0, "translation": 2.0, "job": 12.0}
FOLDS = 5


class Example(NamedTuple):
    portfolio: Path
    label_file: str
    label: Label
    # None if the two are identical.
    pair: Pair | None
    alone: bool
    weight: float


def measure(root: Path, label_file: Path, workbench: str, weight: float) -> Iterator[Example]:
    labels = read_labels(label_file)
    store, scope = Store(workbench), pin(Selection([root]), {}).scope
    job = inventory.JOB(workbench=workbench, inputs={}, options=InventoryOptions(scope=scope, baselines={}))
    address = inventory.run(job)["manifest"]
    skills = store.get(address, Manifest).by_id()
    ids = {label_key(skill.path): skill.id for skill in skills.values()}
    options = SimilarityOptions(pair_budget=0, required=tuple((ids[label.a], ids[label.b]) for label in labels))
    found = similarity.run(similarity.JOB(workbench=workbench, inputs={"manifest": address}, options=options))
    candidates = store.get(found["candidates"], Candidates)
    run_skills, measured = RunSkills(store, skills, candidates), {pair[:2]: pair for pair in candidates.pairs}
    first = {member: group[0] for group in candidates.copies for member in group}
    for label in labels:
        a, b = sorted(first.get(ids[key], ids[key]) for key in label[:2])
        yield Example(root, label_file.name, label, None if a == b else Pair(measured[a, b], run_skills), False, weight)
        if a != b:
            features = load_features([skills[a].document, skills[b].document], workbench, fresh=False)
            [candidate] = Measurer(Corpus([skills[a], skills[b]], features), (0, 1))([(0, 1, 1.0)])
            yield Example(root, label_file.name, label, Pair(candidate, run_skills), True, weight / 2)


def regress(rows: Sequence[tuple[dict[str, float], set[str], float]], penalty: float) -> dict[str, dict[str, float]]:
    """Multinomial logistic regression on standardized cues. A row is its cues, its right answers and its weight."""
    names, answers = list(rows[0][0]), sorted({answer for _, right, _ in rows for answer in right})
    raw = np.array([[*row[0].values()] for row in rows], float)
    mean, spread = raw.mean(axis=0), raw.std(axis=0) + 1e-6
    x = np.column_stack([(raw - mean) / spread, np.ones(len(rows))])
    targets = np.array([[weight * (answer in right) / len(right) for answer in answers] for _, right, weight in rows])
    penalties = np.append(np.full(len(names), penalty), 0)[:, None]

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        weights = flat.reshape(-1, len(answers))
        odds = softmax(x @ weights, axis=1)
        slope = x.T @ (odds * targets.sum(axis=1, keepdims=True) - targets) + penalties * weights
        return -(targets * np.log(odds + 1e-12)).sum() + (penalties * weights**2).sum() / 2, slope.ravel()

    best = minimize(loss, np.zeros(x.shape[1] * len(answers)), jac=True, method="L-BFGS-B").x.reshape(-1, len(answers))
    weights = best[:-1] / spread[:, None]
    table = np.vstack([best[-1] - mean @ weights, weights]).round(2).T.tolist()
    return {answer: dict(zip([BIAS, *names], row, strict=True)) for answer, row in zip(answers, table, strict=True)}


def leaves_no_trace(pair: Pair) -> bool:
    """Such a copy was labelled from its provenance, and would teach that a name is enough."""
    signals = pair.signals
    return signals.topics < 0.4 and signals.phrases < 0.3 and not (signals.files or signals.headings)


def fit(examples: Sequence[Example]) -> dict[str, dict[str, dict[str, float]]]:
    rows = {question: [] for question in PENALTY}
    for *_, label, pair, _, weight in examples:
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
        if not copy[0]:
            rows["job"].append((cues.job_cues(pair), set(label.relations) - COPIES, weight))
    return {question: regress(rows[question], penalty) for question, penalty in PENALTY.items()}


def held_out(examples: Sequence[Example], fold: Callable[[Example], object]) -> Iterator[tuple[Example, str]]:
    for key in dict.fromkeys(map(fold, examples)):
        model = Model(fit([example for example in examples if fold(example) != key]))
        yield from (
            (example, judge(example.pair, model).relation if example.pair else "identical")
            for example in examples
            if fold(example) == key
        )


def report(examples: Sequence[Example], *, wrong: bool) -> None:
    portfolios = list(dict.fromkeys(example.portfolio for example in examples))
    folds = {f"{FOLDS} folds": lambda entry: random.Random(entry.label.a + entry.label.b).randrange(FOLDS)}
    if len(portfolios) > 1:
        folds["portfolio held out"] = lambda entry: entry.portfolio
    for title, fold in folds.items():
        print(title)
        answers = list(held_out(examples, fold))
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
        report(examples, wrong=arguments.wrong)
        if arguments.write:
            MODEL.write_text(json.dumps(fit(examples), indent=1) + "\n", encoding="utf-8")


if __name__ == "__main__":
    main()
