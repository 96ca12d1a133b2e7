"""Reading a staged wiki as a Markdown viewer does."""

import re

import pyromark


def files(folder):
    return {path.relative_to(folder).as_posix(): path.read_text() for path in folder.rglob("*") if path.is_file()}


def rendered(markdown):
    return pyromark.html(markdown, options=pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_STRIKETHROUGH)


def assert_links_are_whole(wiki):
    """From the index, links reach every page and nothing else."""
    reached = [(wiki / "_staging" / "index.md").resolve()]
    for page in reached:
        targets = {(page.parent / link).resolve() for link in re.findall('href="(.*?)"', rendered(page.read_text()))}
        reached += targets.difference(reached)
    assert set(reached) == set(wiki.resolve().rglob("*.md"))
