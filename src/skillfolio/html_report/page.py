"""The page itself: its template, with styles, scripts and data inlined."""

import base64
import hashlib
import re
from collections.abc import Callable
from contextlib import nullcontext
from importlib.resources import files
from typing import TYPE_CHECKING, NamedTuple

import orjson
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from skillfolio.html_report.privacy import Privacy
from skillfolio.html_report.report_data import ReportData
from skillfolio.text.display import counted, listed

if TYPE_CHECKING:
    from skillfolio.html_report.content import Content

PAGE_START = re.compile(r'(?is)<!doctype html>.{0,1000}<meta name="generator" content="skillfolio">')

_STYLES = ("theme", "frame", "parts", "overview", "lists", "map", "details", "changes", "print")
# They become one module, so each may use what those before it define.
_SCRIPTS = (
    "dom",
    "data",
    "address",
    "parts",
    "proposals",
    "changes",
    "skills",
    "search",
    "map",
    "records",
    "sharing",
    "compare",
    "main",
)


class ReportPage(NamedTuple):
    content: bytes
    counts: dict[str, int]


def build_page(report_data: ReportData, max_text: int, *, check: bool, progress: Callable[[str], None]) -> ReportPage:
    privacy = Privacy(report_data.places)
    if check:
        progress("Checking each skill")
    with report_data.checking() if check else nullcontext() as checks:
        # Its imports take long, and so overlap the checks.
        from skillfolio.html_report.content import content_of

        content = content_of(report_data, checks, privacy, max_text)
    progress("Writing the page")
    page = render(content)
    privacy.require_clean(page)
    return ReportPage(page.encode(), content.counts)


def render(content: "Content") -> str:
    templates = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters |= {"counted": counted, "listed": listed, "number": "{:,}".format}
    style, script = _joined("styles", _STYLES, "css"), _joined("scripts", _SCRIPTS, "js")
    # Without `<`, nothing in the data can end its element or open a comment.
    data = orjson.dumps(content.data).replace(b"<", rb"\u003c").replace(b">", rb"\u003e").decode()
    return templates.get_template("page.html.j2").render(
        content.summary,
        counts=content.counts,
        style=Markup(style),
        style_hash=_hash(style),
        script=Markup(script),
        script_hash=_hash(script),
        data=Markup(data),
    )


def _joined(folder: str, names: tuple[str, ...], suffix: str) -> str:
    return "\n".join((files(__package__) / folder / f"{name}.{suffix}").read_text("utf-8") for name in names)


def _hash(source: str) -> str:
    return f"sha256-{base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()}"
