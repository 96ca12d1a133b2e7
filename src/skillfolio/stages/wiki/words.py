"""The terms on the pages, for a reader who has never run skillfolio."""

from skillfolio.contracts.decisions import Standing
from skillfolio.contracts.relations import Action, Relation

RELATIONS = {
    Relation.IDENTICAL: "Every file has the same bytes.",
    Relation.TRANSLATION: "One skill in two languages.",
    Relation.VARIANT: "Versions of one skill: older, forked, shortened or extended.",
    Relation.OVERLAP: "Written apart, for the same job.",
    Relation.SIBLING: "One template, different subjects.",
    Relation.SPECIALIZATION: "One covers a narrower case of the other. An arrow points to the narrow one.",
    Relation.SEQUENTIAL: "One is meant to run before the other.",
    Relation.SHARED_WORKER: "One calls the other as a helper. An arrow points to the helper.",
}
ACTIONS = {
    Action.MERGE_EVALUATE: "See whether one skill can take the place of the others.",
    Action.ORCHESTRATOR_WORKER: "Let one skill lead, and make the others its helpers.",
    Action.GROUP: "Keep them all, and manage them as a set.",
    Action.KEEP_SEPARATE: "Keep them all, and settle what they clash on.",
    Action.DEFER: "There is too little evidence to advise anything.",
}
STANDINGS = {
    Standing.CURRENT: "Its skills are as they were when it was made.",
    Standing.CARRIED: "A skill was edited since, but they still relate in the same way, so it holds.",
    Standing.REOPENED: "It needs another look: the skills now relate differently, or a deferral has run out.",
    Standing.CLOSED: "One of its skills is gone, or a plan has carried it out.",
    Standing.SUPERSEDED: "A later decision took its place.",
    Standing.UNCHECKED: "The last audit did not read all of its skills.",
}
# A heading, and what the members have in common.
CLUSTERS = {
    "repeats": ("Repeats", "Each of these skills is a copy of another of them, or does the same job."),
    "mirrors": ("Mirrors", "These skills repeat each other, but no agent loads two of them, so that is likely meant."),
    "family": ("Families", "These skills share a template or a block of text, and each has its own subject."),
}
