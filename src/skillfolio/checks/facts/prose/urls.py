"""Web addresses, and the calls that reach the network. Of an address only the scheme and the host are kept."""

import re
from typing import NamedTuple

from skillfolio.checks.facts.prose.passage import FileSearch
from skillfolio.checks.rule import fact
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Context, Place
from skillfolio.skill.text_file import TextFile
from skillfolio.text.search import has, spans

_URL = r"(https?|wss?|ftp)://(?:[^\s/@\"'`]{0,200}@)?([a-z0-9][a-z0-9._-]*|\[[0-9a-f:]+\])(?::([0-9]{1,5}))?"
_calls_in = FileSearch(
    r"\b(?:(?:curl|wget)(?:\.exe)?[ \t]+(?:-|\\\n|[\"']?(?:https?:|\$))|invoke-(?:webrequest|restmethod)"
    r"|i(?:wr|rm) http"
    r"|(?:requests|httpx|axios|https?)\.(?:get|post|put|patch|delete|head|request|stream)\(|fetch\(|axios\("
    r"|urlopen\(|urlretrieve\(|aiohttp\.clientsession\(|httpx\.(?:async)?client\(|requests\.session\("
    r"|https?connection\(|new (?:websocket|xmlhttprequest)\(|page\.goto\()"
)
_orders_in = FileSearch(
    r"\b(?:fetch|download|retrieve|send|post|upload|submit)(?: [\w'-]+){0,6} (?:from|to) [`<]?https?://"
)
_LOCAL = re.compile(r"localhost|127\.[\d.]+|0\.0\.0\.0|\[::1\]|.*\.localhost")
_STAND_IN = r"(?:^|\.)(?:example(?:\.\w+)?|test|invalid|local)$|^[^.]*$|your"
# How far past a call its address is sought.
_REACH = 300


class Url(NamedTuple):
    file: TextFile
    line: int
    scheme: str
    host: str
    port: int | None

    @property
    def place(self) -> Place:
        """Asked for only where needed, since it parses a Markdown file."""
        return self.file.place(self.line)

    @property
    def is_local(self) -> bool:
        return bool(_LOCAL.fullmatch(self.host))

    @property
    def is_stand_in(self) -> bool:
        """Return whether the host is an example's, such as example.com."""
        return has(_STAND_IN, self.host)


class HttpCall(NamedTuple):
    file: TextFile
    line: int
    # As in curl, requests.post or fetch.
    client: str
    # None unless the call spells it out.
    url: Url | None

    @property
    def place(self) -> Place:
        return self.file.place(self.line)


def url_between(file: TextFile, start: int, end: int) -> Url | None:
    """The first one."""
    match = re.compile(_URL.encode()).search(file.lowered, start, end)
    if not match:
        return None
    scheme, host, port = (part.decode() for part in match.groups(b""))
    return Url(file, file.line_at(match.start()), scheme, host.rstrip("."), int(port) if port else None)


def _call(file: TextFile, start: int, end: int) -> HttpCall:
    # A call goes on over lines that end in a backslash, a bracket or a comma.
    statement = re.match(rb"(?:[\\(,{]\n|.)*", file.lowered[start : start + _REACH])
    client = re.split(r"[\s(]", file.lowered[start:end].decode().removeprefix("new "))[0]
    return HttpCall(
        file, file.line_at(start), client, url_between(file, start, start + (statement.end() if statement else 0))
    )


def urls_in(file: TextFile) -> list[Url]:
    return [url for span in spans(_URL, file.lowered) if (url := url_between(file, *span))]


@fact
def urls(skill: Skill) -> list[Url]:
    return [url for file in skill.texts.values() for url in urls_in(file)]


def http_calls_in(file: TextFile) -> list[HttpCall]:
    return [_call(file, *span) for span in _calls_in(file)]


def fetches_in_words(file: TextFile) -> list[HttpCall]:
    """Sentences such as "Download the rates from https://…"."""
    return [call for span in _orders_in(file) if (call := _call(file, *span)).place.context is Context.PROSE]


@fact
def http_calls(skill: Skill) -> list[HttpCall]:
    return [call for file in skill.texts.values() for call in http_calls_in(file)]
