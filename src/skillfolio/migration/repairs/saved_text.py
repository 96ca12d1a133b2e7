"""A file's lines exactly as they were saved, so that an edit changes no other byte."""

import codecs
import re
from dataclasses import dataclass, replace

from skillfolio.contracts.decoding import decode

# The line ends that `decode` knows, so that its line numbers hold here.
_LINE_END = re.compile(r"(\r\r\n|\r\n|\r|\n)")
_WIDE = {"UTF-16": ("utf-16-le", "utf-16-be"), "UTF-32": ("utf-32-le", "utf-32-be")}


@dataclass(frozen=True)
class SavedText:
    lines: tuple[str, ...]
    # One fewer than the lines.
    ends: tuple[str, ...]
    codec: str
    mark: str

    @classmethod
    def of(cls, data: bytes) -> "SavedText | None":
        """None if it would not be written back as it was read. A byte that is not UTF-8 becomes a surrogate."""
        codec = "utf-8"
        if wide := _WIDE.get(decode(data).encoding):
            is_big = data.startswith((codecs.BOM_UTF16_BE, b"\0"))
            codec = wide[is_big]
        try:
            text = data.decode(codec, "strict" if wide else "surrogateescape")
        except UnicodeError:
            return None
        if "\0" in text:
            return None
        bare = text.lstrip("\ufeff")
        parts = _LINE_END.split(bare)
        return cls(tuple(parts[::2]), tuple(parts[1::2]), codec, text[: len(text) - len(bare)])

    @property
    def data(self) -> bytes:
        text = "".join(line + end for line, end in zip(self.lines, (*self.ends, ""), strict=True))
        return (self.mark + text).encode(self.codec, "surrogateescape")

    def spliced(self, start: int, stop: int, lines: list[str]) -> "SavedText":
        """With these in place of `lines[start:stop]`. A new line ends as its neighbour does."""
        old = self.ends[start:stop]
        usual = self.ends[min(start, len(self.ends) - 1)] if self.ends else "\n"
        count = len(old) + len(lines) - (stop - start)
        ends = (*self.ends[:start], *(*old, *[usual] * count)[:count], *self.ends[stop:])
        return replace(self, lines=(*self.lines[:start], *lines, *self.lines[stop:]), ends=ends)
