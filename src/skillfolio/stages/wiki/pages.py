"""The wiki's pages. The templates' variables are the allowlist: nothing else of an artifact reaches a page."""

from collections.abc import Mapping

from skillfolio.contracts.document import Document
from skillfolio.contracts.wiki import Layout
from skillfolio.stages.wiki.audit_pages import add_audit_pages
from skillfolio.stages.wiki.catalogue import Catalogue
from skillfolio.stages.wiki.change_pages import add_change_log
from skillfolio.stages.wiki.index_pages import add_indexes
from skillfolio.stages.wiki.markup import Renderer
from skillfolio.stages.wiki.portfolio import WikiPortfolio
from skillfolio.stages.wiki.skill_pages import add_retired, add_skills


def render_pages(portfolio: WikiPortfolio, documents: Mapping[str, Document], layout: Layout) -> dict[str, str]:
    history = portfolio.history
    catalogue, book = Catalogue(portfolio, documents), Renderer(layout, history.later_status, len(history.outdated))
    add_skills(catalogue, book)
    add_retired(catalogue, book)
    add_indexes(catalogue, book)
    add_change_log(portfolio, book)
    add_audit_pages(portfolio, book)
    return book.pages
