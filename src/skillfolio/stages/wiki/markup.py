"""From values to Markdown and Mermaid. Whatever a template prints is escaped, unless it is a link or a diagram."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, pass_context
from jinja2.runtime import Context

from skillfolio.contracts.hashing import sha256
from skillfolio.contracts.relations import Relation
from skillfolio.contracts.wiki import Layout
from skillfolio.output.sharing import as_text, code_span, sanitized
from skillfolio.stages.wiki.layout import MKDOCS, SEARCH_BOOST, SIDEBAR, file_of, link_to
from skillfolio.text.display import counted, shorten

# More than this cannot be read at the width of a page.
MOST_NODES = 12
MOST_EDGES = 16
_LABEL_LENGTH = 48
_PLAIN_CODE = re.compile(r"\$?[\w /:.…-]+")
# All but letters, digits and a few marks. Mermaid takes "direction TB" for a statement even between quotes.
_ACTIVE = re.compile(r"[^\w /…-]|_|^[- ]|(?<=direction) ")


class Connection(NamedTuple):
    """A verified relation. If it is `directed`, `a` calls `b` or is the broader."""

    a: str
    b: str
    relation: Relation
    reason: str
    directed: bool = False


class Diagram(NamedTuple):
    markdown: str


def label(text: str) -> str:
    line = sanitized(text)
    # A skill's own name comes last, so its folders give way first.
    line = line if len(line) <= _LABEL_LENGTH else "…/" + shorten(line.rpartition("/")[2], _LABEL_LENGTH - 2)
    return _ACTIVE.sub(lambda match: f"#{ord(match[0])};", line) or "…"


def _drawn(ties: Sequence[Connection]) -> list[Connection]:
    """Outwards from the best connected skill. Ties that bring in a skill come before those that only add a line."""
    degree = Counter(skill for tie in ties for skill in tie[:2])
    waiting = sorted(ties, key=lambda tie: (-max(degree[tie.a], degree[tie.b]), -degree[tie.a] - degree[tie.b], tie))
    nodes: set[str] = set()
    drawn = []
    while len(nodes) < MOST_NODES:
        tie = next((connection for connection in waiting if (connection.a in nodes) != (connection.b in nodes)), None)
        tie = tie or next((connection for connection in waiting if connection.a not in nodes), None)
        if tie is None or len(nodes | {tie.a, tie.b}) > MOST_NODES:
            break
        nodes |= {tie.a, tie.b}
        drawn.append(tie)
    return (drawn + [tie for tie in waiting if {tie.a, tie.b} <= nodes and tie not in drawn])[:MOST_EDGES]


def diagram(ties: Iterable[Connection], name: Callable[[str], str]) -> Diagram | None:
    every = list(dict.fromkeys(ties))
    drawn = _drawn(every)
    if not drawn:
        return None
    nodes = {skill: f"n{at}" for at, skill in enumerate(dict.fromkeys(skill for tie in drawn for skill in tie[:2]))}
    lines = ["```mermaid", "flowchart LR"]
    lines += [f'  {node}["{label(name(skill))}"]' for skill, node in nodes.items()]
    lines += [f"  {nodes[tie.a]} {'-->' if tie.directed else '---'}|{tie.relation}| {nodes[tie.b]}" for tie in drawn]
    lines.append("```")
    if len(drawn) < len(every):
        lines += ["", f"The diagram shows {len(drawn)} of {len(every):,} relations."]
    return Diagram("\n".join(lines))


class PageLink(NamedTuple):
    text: str
    # From the staging folder. Without a page, the text stands alone.
    page: str | None


class WebLink(NamedTuple):
    text: str
    # Percent-encoded. Without one, the text stands alone.
    url: str


class Code(NamedTuple):
    """Something to type."""

    text: str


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
    if isinstance(value, Code):
        # A template engine or Obsidian acts on some signs even in code.
        return code_span(line) if _PLAIN_CODE.fullmatch(line := cut(value.text, 200)) else _text(line)
    if isinstance(value, WebLink):
        is_safe = value.url and sanitized(value.url) == value.url and sanitized(value.text) == value.text
        return f"[{_text(value.text)}]({value.url})" if is_safe else _text(value.text)
    if not isinstance(value, PageLink):
        return _text(str(value))
    text = _text(value.text.strip()) or "(no name)"
    return f"[{text}]({link_to(value.page, context['folder'], context['layout'])})" if value.page else text


_SECTIONS = [
    PageLink("Change log", "changelog.md"),
    PageLink("Retired skills", "retired.md"),
    PageLink("Proposals", "proposals.md"),
    PageLink("Clusters", "clusters.md"),
    PageLink("Decisions", "decisions.md"),
    PageLink("Terms", "terms.md"),
]


class Renderer:
    """Pages, by their path under the staging folder. They are added and linked by their path in folders."""

    def __init__(self, layout: Layout, later_status: str, outdated: int = 0) -> None:
        self._layout = layout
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
        self._templates.globals |= {
            "Link": PageLink,
            "counted": counted,
            "layout": layout,
            "later_status": later_status,
            "outdated": outdated,
        }

    def add(self, page: str, template: str, **values: object) -> None:
        folder = page.rpartition("/")[0]
        if folder not in self._footers:
            self._footers[folder] = self._render("_footer.md", folder, {})
        heading, _, rest = self._render(f"{template}.md", folder, values).partition("\n")
        # Material for MkDocs decodes the heading and puts it in <title> as it is, so even an escaped tag would act.
        heading = heading.replace("&#60;", "‹").replace("&#62;", "›")
        self.pages[file_of(page, self._layout)] = f"{heading}\n{rest}" + self._footers[folder] * (page != "index.md")

    def add_navigation(self, topics: list[PageLink]) -> None:
        flat, folders = {SIDEBAR: "sidebar.md"}, {MKDOCS: "mkdocs.yml", SEARCH_BOOST: "search_boost.yml"}
        for name, template in (flat if self._layout is Layout.FLAT else folders).items():
            self.pages[name] = self._render(template, "", {"topics": topics, "sections": _SECTIONS})

    def _render(self, template: str, folder: str, values: dict[str, object]) -> str:
        return self._templates.get_template(f"{template}.j2").render(values, folder=folder)
