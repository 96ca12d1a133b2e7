"""Figures for relations against labels. A pair may have a second label, and then either is right."""

import json
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.relations import COPIES, REDUNDANT


class Label(NamedTuple):
    # The last two parts of each skill's path.
    a: str
    b: str
    relations: tuple[str, ...]


def read_labels(path: Path) -> list[Label]:
    rows = map(json.loads, path.read_text("utf-8").splitlines())
    return [Label(row["a"], row["b"], tuple(filter(None, (row["relation"], row.get("also"))))) for row in rows]


def label_key(path: str) -> str:
    return "/".join(Path(path).parts[-2:])


def figures(answers: Iterable[tuple[str, Label]]) -> dict[str, float]:
    rows = [(answer, set(label.relations)) for answer, label in answers]
    found = {"accuracy": sum(answer in right for answer, right in rows) / len(rows)}
    for title, side in (("copies", COPIES), ("redundant", REDUNDANT)):
        # Two labels on different sides of the line say nothing about it.
        decided = [(answer in side, right <= side) for answer, right in rows if right <= side or right.isdisjoint(side)]
        true, claimed, missed = (decided.count(case) for case in ((True, True), (True, False), (False, True)))
        found[f"{title} F1"] = 2 * true / max(1, 2 * true + claimed + missed)
        found[f"{title} precision"] = true / max(1, true + claimed)
    return found


def describe(title: str, answers: Iterable[tuple[str, Label]]) -> str:
    return f"{title:34}" + "  ".join(f"{name} {value:.3f}" for name, value in figures(answers).items())
