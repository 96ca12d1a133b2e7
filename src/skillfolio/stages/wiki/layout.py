"""Where a page lies in each layout, and how another page links to it."""

import posixpath

from skillfolio.contracts.wiki import Layout

FLAT_INDEX = "Home.md"
SIDEBAR = "_Sidebar.md"
# MkDocs refuses a configuration that lies directly among its pages.
MKDOCS = ".mkdocs/mkdocs.yml"
SEARCH_BOOST = "skills/.meta.yml"
# The files that are not Markdown.
SETTINGS = (MKDOCS, SEARCH_BOOST)


def file_of(page: str, layout: Layout) -> str:
    if layout is Layout.FOLDERS:
        return page
    return FLAT_INDEX if page == "index.md" else page.replace("/", "-")


def link_to(page: str, folder: str, layout: Layout) -> str:
    """`folder` is that of the linking page in the layout with folders."""
    if layout is Layout.FLAT:
        return file_of(page, layout).removesuffix(".md")
    above, name = posixpath.split(page)
    return name if above == folder else "../" * bool(folder) + page
