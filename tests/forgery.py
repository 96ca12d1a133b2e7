"""Analyses that are false in one way each."""

from skillfolio.contracts.analysis import Aspect
from skillfolio.contracts.relations import Dimension, Relation

NO_LINES = tuple(Aspect(dimension, "absent", None, None) for dimension in Dimension)


def changed(value, **fields):
    return value.model_copy(update=fields)


def with_quotes(analysis, skill, quotes):
    source = analysis.sources[skill]
    return changed(analysis, sources=analysis.sources | {skill: changed(source, quotes=source.quotes | quotes)})


def with_invented_quote(analysis):
    return with_quotes(analysis, min(analysis.sources), {2: "Words that no skill holds."})


def without_quotes(analysis, relation):
    claims = (changed(claim, aspects=()) if claim.relation is relation else claim for claim in analysis.claims)
    return changed(analysis, claims=tuple(claims))


def with_thin_variants(analysis):
    claims = (
        changed(claim, aspects=NO_LINES) if claim.relation is Relation.VARIANT else claim for claim in analysis.claims
    )
    return changed(analysis, claims=tuple(claims))
