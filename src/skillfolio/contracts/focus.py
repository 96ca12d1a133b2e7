"""A search for the pairs of a few skills, among all."""

from skillfolio.contracts.jobs import SimilarityOptions


class FocusedSearch(SimilarityOptions):
    """It finds what a full search would, less every pair that holds none of these ids."""

    focus: tuple[str, ...]
    # Another workbench, whose documents and features are read where the job's own lacks them.
    lender: str
