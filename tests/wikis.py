"""Reading a staged wiki as a Markdown viewer does."""

import re

import pyromark


def files(folder):
    """Return the text of each Markdown page."""
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*.md") if path.is_file()}


def everything_in(folder):
    return "".join(f"{path.name}\n{path.read_text()}" for path in folder.rglob("*") if path.is_file())


def rendered(markdown):
    return pyromark.html(markdown, options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH)


def links_in(page):
    return re.findall('href="(?!https:)(.*?)"', rendered(page.read_text()))


def assert_links_are_whole(wiki):
    """From the index, links reach every page and nothing else."""
    reached = [(wiki / "_staging" / "index.md").resolve()]
    for page in reached:
        targets = {(page.parent / link).resolve() for link in links_in(page)}
        reached += targets.difference(reached)
    assert set(reached) == set(wiki.resolve().rglob("*.md"))
