"""What is detected once, however many rules and audits ask."""

from collections.abc import Callable
from functools import wraps
from typing import Any, Protocol, TypeVar


class _HoldsFacts(Protocol):
    facts: dict[object, Any]


Holder = TypeVar("Holder", bound=_HoldsFacts)
Value = TypeVar("Value")


def fact(detect: Callable[[Holder], Value]) -> Callable[[Holder], Value]:
    """The value is kept with the skill, file or script that it is about, and is freed with it."""

    @wraps(detect)
    def remembered(holder: Holder) -> Value:
        if detect not in holder.facts:
            holder.facts[detect] = detect(holder)
        value: Value = holder.facts[detect]
        return value

    return remembered
