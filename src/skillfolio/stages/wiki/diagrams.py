"""Mermaid diagrams of how skills relate."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from skillfolio.contracts.relations import Relation
from skillfolio.secrets.markdown import sanitized
from skillfolio.text.display import shorten

# More than this cannot be read at the width of a page.
MOST_NODES = 12
MOST_EDGES = 16
_LABEL_LENGTH = 48
# All but letters, digits and a few marks. Mermaid takes "direction TB" for a statement even between quotes.
_ACTIVE = re.compile(r"[^\w /…-]|_|^[- ]|(?<=direction) ")


class Tie(NamedTuple):
    """A verified relation. If it is `directed`, `a` calls `b` or is the broader."""

    a: str
    b: str
    relation: Relation
    reason: str
    directed: bool = False


class Diagram(NamedTuple):
    markdown: str


def label(text: str) -> str:
    line = sanitized(text)
    # A skill's own name comes last, so its folders give way first.
    line = line if len(line) <= _LABEL_LENGTH else "…/" + shorten(line.rpartition("/")[2], _LABEL_LENGTH - 2)
    return _ACTIVE.sub(lambda match: f"#{ord(match[0])};", line) or "…"


def _drawn(ties: Sequence[Tie]) -> list[Tie]:
    """Outwards from the best connected skill. Ties that bring in a skill come before those that only add a line."""
    degree = Counter(skill for tie in ties for skill in tie[:2])
    waiting = sorted(ties, key=lambda tie: (-max(degree[tie.a], degree[tie.b]), -degree[tie.a] - degree[tie.b], tie))
    nodes: set[str] = set()
    drawn = []
    while len(nodes) < MOST_NODES:
        tie = next((one for one in waiting if (one.a in nodes) != (one.b in nodes)), None)
        tie = tie or next((one for one in waiting if one.a not in nodes), None)
        if tie is None or len(nodes | {tie.a, tie.b}) > MOST_NODES:
            break
        nodes |= {tie.a, tie.b}
        drawn.append(tie)
    return (drawn + [tie for tie in waiting if {tie.a, tie.b} <= nodes and tie not in drawn])[:MOST_EDGES]


def diagram(ties: Iterable[Tie], name: Callable[[str], str]) -> Diagram | None:
    every = list(dict.fromkeys(ties))
    drawn = _drawn(every)
    if not drawn:
        return None
    nodes = {skill: f"n{at}" for at, skill in enumerate(dict.fromkeys(one for tie in drawn for one in tie[:2]))}
    lines = ["```mermaid", "flowchart LR"]
    lines += [f'  {node}["{label(name(skill))}"]' for skill, node in nodes.items()]
    lines += [f"  {nodes[tie.a]} {'-->' if tie.directed else '---'}|{tie.relation}| {nodes[tie.b]}" for tie in drawn]
    lines.append("```")
    if len(drawn) < len(every):
        lines += ["", f"The diagram shows {len(drawn)} of {len(every):,} relations."]
    return Diagram("\n".join(lines))
