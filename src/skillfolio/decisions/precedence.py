"""Which of several records on one question holds."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from skillfolio.contracts.decisions import Decision, Filed, Pair, Standing
from skillfolio.decisions.standing import Placed, topic

_NO_RUN = "No accepted run has read its skills."


def superseded(filed: Sequence[Filed]) -> dict[str, str]:
    """By a record's id, the one that names it as superseded. Of records that name each other, the newest holds."""
    successors: dict[str, str] = {}
    for record, _ in reversed(filed):
        later, last = {record.id}, record.id
        while last in successors:
            later.add(last := successors[last])
        for name in set(record.supersedes) - later:
            successors.setdefault(name, record.id)
    return successors


def with_precedence(filed: Sequence[Filed], placed: Sequence[Placed]) -> list[Decision]:
    decisions = {one.record.id: one.decision() for one in placed} or {one.record.id: _unchecked(one) for one in filed}

    def update(name: str, **facts: object) -> None:
        decisions[name] = decisions[name].model_copy(update=facts)

    successors = superseded(filed)
    for first, *others in _rivals([one for one in placed if one.record.id not in successors]):
        winner = decisions[first.record.id]
        against = [
            one.record.id
            for one in others
            if not (one.shifted or one.lapsed) and _verdict(decisions[one.record.id]) != _verdict(winner)
        ]
        successors |= dict.fromkeys((one.record.id for one in others), winner.id)
        update(winner.id, disagrees_with=tuple(against))
        for name in against:
            update(name, disagrees_with=(winner.id,))
    for name in successors.keys() & decisions.keys():
        update(name, standing=Standing.SUPERSEDED, superseded_by=successors[name], changes=())
    for name, sentence in _overruled([one for one in placed if one.record.id not in successors], decisions).items():
        if decisions[name].standing is Standing.CURRENT:
            update(name, standing=Standing.CARRIED, changes=(sentence, *decisions[name].changes))
    return list(decisions.values())


def _unchecked(filed: Filed) -> Decision:
    members = dict.fromkeys(filed.record.source_hashes)
    return Decision(**filed._asdict(), standing=Standing.UNCHECKED, members=members, changes=(_NO_RUN,))


def _verdict(decision: Decision) -> Hashable:
    return decision.record.decision, decision.keeper, decision.keeper_pack


def _rivals(placed: Sequence[Placed]) -> list[list[Placed]]:
    """Records on the same skills. The newest comes first, unless it was made about a relation that has since gone."""
    questions = defaultdict(list)
    for one in placed:
        members = frozenset(one.found.ids.get(member, member) for member in one.record.source_hashes)
        questions[members].append(one)
    groups = []
    for about in questions.values():
        by_topic = defaultdict(list)
        # A record that was written by hand names no kind, and answers what the others do.
        usual = next((one.record.kind for one in reversed(about) if one.record.kind), "")
        for one in about:
            by_topic[topic(one.record.kind or usual)].append(one)
        groups += [group for group in by_topic.values() if len(group) > 1]
    return [sorted(group, key=lambda one: (not one.shifted, one.record.age), reverse=True) for group in groups]


def _overruled(placed: Sequence[Placed], decisions: dict[str, Decision]) -> dict[str, str]:
    """Records of which a later one, on other members too, has answered a pair in another way."""
    newest: dict[tuple[Pair, str], Decision] = {}
    overruled = {}
    for one in reversed(placed):
        own = decisions[one.record.id]
        for a, b in one.pairs:
            later = newest.setdefault(((a, b), topic(one.record.kind)), own)
            reversed_move = any(later.replacements.get(stays) == goes for goes, stays in _moves(own, a, b))
            if later.record.decision != own.record.decision or reversed_move:
                overruled[own.id] = f"{later.id} decided otherwise on {a} and {b}."
    return overruled


def _moves(decision: Decision, a: str, b: str) -> list[Pair]:
    return [(goes, stays) for goes, stays in ((a, b), (b, a)) if decision.replacements.get(goes) == stays]
