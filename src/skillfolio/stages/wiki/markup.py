"""From values to Markdown. Whatever a template prints is escaped, unless it is a link or a diagram."""

import re
from functools import cache
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context

from skillfolio.contracts.hashing import sha256
from skillfolio.secrets.markdown import as_text, sanitized
from skillfolio.stages.wiki.diagrams import Diagram
from skillfolio.text.display import counted, shorten


class Link(NamedTuple):
    text: str
    # From the staging folder. Without a page, the text stands alone.
    page: str | None


def cut(text: str, limit: int) -> str:
    return shorten(sanitized(text), limit)


def file_name(words: str, key: str, fallback: str) -> str:
    """The hash keeps apart keys that differ only in case or punctuation, and no such name is reserved on Windows."""
    slug = "-".join(re.findall(r"[a-z0-9]+", words.lower()))
    return f"{slug[:60] or fallback}-{sha256(key.encode())[:8]}"


@cache
def page_name(skill_id: str) -> str:
    return file_name(sanitized(skill_id).rpartition("/")[2].rpartition(":")[2], skill_id, "skill")


_text = cache(as_text)


@pass_context
def _printed(context: Context, value: object) -> str:
    if isinstance(value, Diagram):
        return value.markdown
    if isinstance(value, int):
        return f"{value:,}"
    if not isinstance(value, Link):
        return _text(str(value))
    text, here = _text(value.text.strip()) or "(no name)", context["folder"]
    if value.page is None:
        return text
    beside = value.page.removeprefix(f"{here}/")
    return f"[{text}]({beside if not here or beside != value.page else '../' + value.page})"


class Book:
    """Pages, by their path under the staging folder."""

    def __init__(self) -> None:
        self.pages: dict[str, str] = {}
        self._footers: dict[str, str] = {}
        self._templates = Environment(
            loader=PackageLoader(__package__),
            finalize=_printed,
            undefined=StrictUndefined,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        self._templates.globals |= {"Link": Link, "counted": counted}

    def add(self, page: str, template: str, **values: object) -> None:
        folder = page.rpartition("/")[0]
        if folder not in self._footers:
            self._footers[folder] = self._render("_footer", folder, {})
        heading, _, rest = self._render(template, folder, values).partition("\n")
        # Material for MkDocs decodes the heading and puts it in <title> as it is, so even an escaped tag would act.
        heading = heading.replace("&#60;", "‹").replace("&#62;", "›")
        self.pages[page] = f"{heading}\n{rest}" + self._footers[folder] * (page != "index.md")

    def _render(self, template: str, folder: str, values: dict[str, object]) -> str:
        return self._templates.get_template(f"{template}.md.j2").render(values, folder=folder)
