"""The words in which two skills are compared."""

from enum import StrEnum


class Relation(StrEnum):
    """A pair gets the first that holds."""

    IDENTICAL = "identical"
    TRANSLATION = "translation"
    VARIANT = "variant"
    OVERLAP = "overlap"
    SIBLING = "sibling"
    SPECIALIZATION = "specialization"
    SEQUENTIAL = "sequential"
    SHARED_WORKER = "shared-worker"
    DISTINCT = "distinct"
    UNDETERMINED = "undetermined"


COPIES = frozenset({Relation.IDENTICAL, Relation.TRANSLATION, Relation.VARIANT})
REDUNDANT = COPIES | {Relation.OVERLAP}
# These rest on a line in which one skill names the other.
LINKED = frozenset({Relation.SEQUENTIAL, Relation.SHARED_WORKER})


class Dimension(StrEnum):
    TRIGGERS = "triggers"
    INPUTS = "inputs"
    OUTPUTS = "outputs"
    WORKFLOW = "workflow"
    TOOLS = "tools"
    EVIDENCE = "evidence"
    RISKS = "risks"
    JOURNEY = "journey"


class Action(StrEnum):
    MERGE_EVALUATE = "merge-evaluate"
    ORCHESTRATOR_WORKER = "orchestrator-worker"
    GROUP = "group"
    KEEP_SEPARATE = "keep-separate"
    DEFER = "defer"
