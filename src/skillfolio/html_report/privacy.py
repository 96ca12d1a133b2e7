"""What may not leave the owner's machine: secrets, home folders, and where the skills lie."""

import json
import re
from collections.abc import Iterator, Mapping
from html.parser import HTMLParser
from pathlib import Path, PurePath
from typing import Any

from skillfolio.contracts.failures import Failure, StageFailure
from skillfolio.output.sharing import leak_in
from skillfolio.secrets.redaction import redact
from skillfolio.text.display import lines_without_home, printable, shorten, without_home

_UNUSUAL = re.compile(r"[^ -~\n]+")
_TOP = r"(?<![^\s(\"'`“=])(?:[~…]|[A-Za-z]:)?[\\/]"
_ABSOLUTE = re.compile(rf"{_TOP}(?:[^\s\\/]++[\\/])++")
# A folder's name may hold spaces, but a slash after one begins another path.
_ABSOLUTE_WITH_SPACES = re.compile(rf"{_TOP}(?:[^\n\\/]++(?<![\s(\"'`“~…])[\\/])++")


class Privacy:
    def __init__(self, places: Mapping[str, str]) -> None:
        """`places` gives each absolute folder of the owner's a name to go by."""
        # A top folder alone, such as /opt, says nothing of anybody. Those of a home folder are `without_home`'s.
        above = {str(folder) for place in places for folder in PurePath(place).parents if len(folder.parts) > 2}
        self._names = {folder: "…" for folder in above if without_home(f"{folder}/") == f"{folder}/"}
        # Named here too, or taking away a folder above it would leave the owner's name behind.
        homes = dict.fromkeys((str(Path.home()), str(Path.home().resolve())), "~")
        self._names |= {place: name for place, name in {**places, **homes}.items() if len(PurePath(place).parts) > 1}
        folders = "|".join(map(re.escape, sorted(self._names, key=len, reverse=True)))
        self._place = re.compile(rf"(?<![\w.~…])({folders or '(?!)'})(?![\w-])([\\/]?)")
        self._tops = {
            folder for folder in self._names if self._names.keys().isdisjoint(map(str, PurePath(folder).parents))
        }
        self._cleaned: dict[str, str] = {}
        # Texts in which a whole search has found nothing to replace.
        self._searched: set[str] = set()

    def clean(self, text: str) -> str:
        """With its lines and their indentation kept."""
        if text not in self._cleaned:
            # One replacement can bring the parts of another together.
            after = text
            for _ in range(4):
                before, after = after, _spelled_out(lines_without_home(self._without_places(redact(after))))
                if after == before:
                    self._searched.add(after)
                    break
            self._cleaned[text] = self._cleaned[after] = after
        return self._cleaned[text]

    def line(self, text: str, limit: int) -> str:
        return shorten(printable(self.clean(text)), limit)

    def message(self, text: str) -> str:
        """skillfolio's own words may name any path, such as a link's target. Only its last part stays."""
        return _ABSOLUTE_WITH_SPACES.sub("…/", self.clean(text))

    def prose(self, text: str) -> str:
        """The same for the owner's words, in which a space more likely ends a path."""
        return _ABSOLUTE.sub("…/", self.clean(text))

    def clean_all(self, value: Any) -> Any:
        if isinstance(value, str):
            return self.clean(str(value))
        if isinstance(value, dict):
            return {key: self.clean_all(item) for key, item in value.items()}
        return [self.clean_all(item) for item in value] if isinstance(value, list | tuple) else value

    def require_clean(self, page: str) -> None:
        """The last scan, of the finished page as a browser reads it. No text is searched a second time."""
        for text in dict.fromkeys(text for text in _Reader.strings_of(page) if text not in self._searched):
            if leak := leak_in(text) or (self._without_places(text) != text and "a path of this machine"):
                remedy = "Try --max-text 0 --no-check, and report this as a fault in skillfolio."
                cause = f"The page would hold {leak}, so nothing was written."
                raise StageFailure(Failure.SECURITY_BLOCKED, cause, remedy)

    def _without_places(self, text: str) -> str:
        def named(match: re.Match[str]) -> str:
            name = self._names[match[1]]
            return name + ("" if name.endswith(":") else match[2])

        return self._place.sub(named, text) if any(top in text for top in self._tops) else text


def _spelled_out(text: str) -> str:
    text = text.expandtabs(4)
    return text if text.replace("\n", "").isprintable() else _UNUSUAL.sub(lambda match: printable(match[0]), text)


def _strings(value: Any) -> Iterator[str]:
    pending = [value]
    for item in pending:
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict):
            pending += [*item, *item.values()]
        elif isinstance(item, list):
            pending += item


class _Reader(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self._found: list[str] = []
        self._in_json = False

    @classmethod
    def strings_of(cls, page: str) -> list[str]:
        reader = cls()
        reader.feed(page)
        reader.close()
        return reader._found

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self._in_json = ("type", "application/json") in attrs
        self._found += (value for _, value in attrs if value)

    def handle_data(self, data: str) -> None:
        self._found += _strings(json.loads(data)) if self._in_json else [data]
        self._in_json = False
