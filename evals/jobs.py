"""How well an audit finds the skills that do one job, against complete keys: jobs.py FOLDERS [--held-out] [--list]

FOLDERS comes from `rebuild.py jobs`. Beside each figure stands that of a baseline: the nearest pairs by TF-IDF of name
and description. A proposal counts as fair if it is right or its pairs are labelled "partly".
"""

import argparse
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import combinations
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from audits import manual_audit
from job_keys import HELD_OUT, Key, read_keys

QUESTIONS_A_SKILL, FIRST = 60 / 500, 10
Pairs = list[frozenset[str]]


def pairs_of(skills: Iterable[str]) -> Pairs:
    return [*map(frozenset, combinations(skills, 2))]


def nearest_pairs(texts: dict[str, str]) -> Pairs:
    """Return all pairs by the cosine of their TF-IDF vectors, the nearest first."""
    counts = [Counter(re.findall(r"[^\W_]{2,}", text.lower())) for text in texts.values()]
    users = Counter(word for count in counts for word in count)
    columns = {word: at for at, word in enumerate(users)}
    vectors = np.zeros((len(counts), len(columns)), np.float32)
    for row, count in zip(vectors, counts, strict=True):
        for word, times in count.items():
            row[columns[word]] = (1 + math.log(times)) * math.log(len(counts) / users[word])
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True) + 1e-9
    a, b = np.triu_indices(len(counts), 1)
    names = list(texts)
    return [frozenset((names[a[at]], names[b[at]])) for at in np.argsort(-(vectors @ vectors.T)[a, b])[:20_000]]


class Tally:
    def __init__(self) -> None:
        self._results: dict[str, list[bool]] = defaultdict(list)

    def add(self, figure: str, results: Iterable[bool]) -> None:
        self._results[figure] += results

    def lines(self) -> Iterator[str]:
        for figure, results in self._results.items():
            yield f"  {figure:58}{sum(results):5} of {len(results):<6,}{sum(results) / max(1, len(results)):.0%}"


def score(audit: Any, key: Key, tally: Tally, *, listing: bool) -> None:
    folder = {skill["id"]: Path(skill["path"]).name for skill in audit["skills"]}
    members = {proposal["id"]: [*map(folder.get, proposal["skills"])] for proposal in audit["proposals"]}
    merges = [proposal for proposal in audit["proposals"] if proposal["action"] == "merge-evaluate"]
    questions = [proposal for proposal in audit["proposals"] if proposal["action"] == "defer"]
    questions = questions[: round(QUESTIONS_A_SKILL * len(folder))]
    true = [pair for pair, level in key.items() if level == "same"]

    def levels(proposal: Any) -> list[str | None]:
        return [*map(key.get, pairs_of(members[proposal["id"]]))]

    for title, chosen in (
        ("advised merges", merges),
        ("  of separate skills", [m for m in merges if m["kind"] in {"overlap", "part", "modes"}]),
    ):
        tally.add(f"{title}: right", (set(levels(merge)) == {"same"} for merge in chosen))
        tally.add(f"{title}: fair", (all(levels(merge)) for merge in chosen))
    tally.add("first questions: hold a true pair", ("same" in levels(question) for question in questions[:FIRST]))
    tally.add(
        "first questions: hold a true or partly true pair", (any(levels(question)) for question in questions[:FIRST])
    )
    tally.add("all questions: hold a true or partly true pair", (any(levels(question)) for question in questions))
    # A copy that one proposal retires is asked about through its keeper.
    copies = nx.Graph([tuple(pair) for merge in merges for pair in pairs_of(members[merge["id"]])])

    def with_copies(skills: Iterable[str]) -> Pairs:
        return pairs_of({copy for skill in skills for copy in (skill, *copies.adj.get(skill, ()))})

    raised = {pair for proposal in (*merges, *questions) for pair in with_copies(members[proposal["id"]])}
    tally.add("true pairs raised", (pair in raised for pair in true))
    tally.add("raised pairs that are true or partly true", (pair in key for pair in raised))
    listed = raised | {
        pair for row in audit["job_candidates"] for pair in with_copies((folder[row["a"]], folder[row["b"]]))
    }
    tally.add("true pairs raised or on the reviewer's list", (pair in listed for pair in true))

    nearest = nearest_pairs(
        {folder[skill["id"]]: f"{skill['name']} {skill['description']}" for skill in audit["skills"]}
    )
    tally.add("TF-IDF, as many pairs as merges: right", (key.get(pair) == "same" for pair in nearest[: len(merges)]))
    tally.add("TF-IDF, as many pairs as merges: fair", (pair in key for pair in nearest[: len(merges)]))
    following = nearest[len(merges) :][: min(FIRST, len(questions))]
    tally.add("TF-IDF, the next pairs: true", (key.get(pair) == "same" for pair in following))
    tally.add("TF-IDF, the next pairs: true or partly true", (pair in key for pair in following))
    for title, size in (
        ("proposals", len(merges) + len(questions)),
        ("raised pairs", len(raised)),
        ("listed pairs", len(listed)),
    ):
        tally.add(f"TF-IDF, true pairs in as many pairs as {title}", map(set(nearest[:size]).__contains__, true))
    for proposal in (*merges, *questions[:FIRST]) if listing else ():
        print(proposal["kind"], dict(Counter(levels(proposal))), *members[proposal["id"]])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path)
    parser.add_argument("--held-out", action="store_true", help="score the folders that nothing was tuned on")
    parser.add_argument("--list", action="store_true", help="print the merges and the first questions")
    options = parser.parse_args()
    tallies: dict[str, Tally] = defaultdict(Tally)
    for name, key in read_keys().items():
        if (name in HELD_OUT) == options.held_out:
            kind = "maintained packs" if name.startswith("pack") else "mixed folders"
            score(manual_audit(options.folders / name), key, tallies[kind], listing=options.list)
    for kind, tally in tallies.items():
        print(kind, *tally.lines(), sep="\n")


if __name__ == "__main__":
    main()
