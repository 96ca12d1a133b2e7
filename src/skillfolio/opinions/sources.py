"""A skill's file as a reviewer may see it, and the lines of it that fit a packet."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate, pairwise

from skillfolio.contracts.hashing import digest
from skillfolio.contracts.paths import to_text
from skillfolio.secrets.markdown import sanitized
from skillfolio.secrets.redaction import redact, redact_assignments
from skillfolio.skill.files import read_file
from skillfolio.skill.model import Skill
from skillfolio.text.display import printable, shorten, without_home

LONGEST_LINE = 2000
_CUT = " [rest of line left out]"
# The number, the quotes and the indentation around a line in the packet.
_LINE_OVERHEAD = 16


def plain(text: str, limit: int) -> str:
    """One line of any text, fit to send or show."""
    return shorten(redact_assignments(sanitized(text.encode(errors="replace").decode())).strip(), limit)


def _readable(line: str) -> str:
    """With its indentation, which code needs."""
    words = line.strip(" ")
    words = words if words.isascii() and words.isprintable() and "  " not in words else printable(words)
    return " " * (len(line) - len(line.lstrip(" "))) + redact_assignments(words)


@dataclass(frozen=True)
class Source:
    side: str
    skill: Skill
    name: str
    # The lines to keep first, with what is around them, where not all fit.
    focus: tuple[int, ...] = (1,)
    # Its share of the room, against the other files'.
    weight: int = 1
    only_frontmatter: bool = False

    @cached_property
    def file(self) -> str:
        return plain(to_text(self.name), 200)

    @property
    def label(self) -> str:
        return f"{self.side}/{self.file}"

    @property
    def body_line(self) -> int:
        return self.skill.texts[self.name].body_line

    @cached_property
    def lines(self) -> list[str]:
        """Redacted, with hidden characters spelled out, and numbered as in the file."""
        text = self.skill.texts[self.name]
        part = "\n".join(text.lines[: self.body_line - 1]) if self.only_frontmatter else text.text
        lines = without_home(redact(part)).removesuffix("\n").expandtabs(4).split("\n")
        return [_readable(line) for line in lines]

    @cached_property
    def _shown(self) -> dict[int, str]:
        numbered = ((number, line) for number, line in enumerate(self.lines, 1) if line.strip())
        return {number: line[:LONGEST_LINE] + _CUT * (len(line) > LONGEST_LINE) for number, line in numbered}

    @cached_property
    def size(self) -> int:
        return sum(map(_cost, self._shown.values()))

    def excerpt(self, room: int) -> tuple[dict[int, str], str]:
        """The lines that fit, less blank ones, and what was left out."""
        focus = sorted(self.focus)

        def distance(number: int) -> int:
            at = bisect_left(focus, number)
            return min(abs(number - near) for near in focus[max(0, at - 1) : at + 1])

        lines = self._shown
        if self.size > room:
            nearest = sorted(lines, key=distance)
            fitting = bisect_right(list(accumulate(_cost(lines[number]) for number in nearest)), room)
            lines = {number: lines[number] for number in sorted(nearest[:fitting])}
        gaps = [(one + 1, other - 1) for one, other in pairwise([0, *lines, len(self.lines) + 1])]
        cuts = [f"lines {first}-{last}" for first, last in gaps if any(map(self._shown.get, range(first, last + 1)))]
        if any(line.endswith(_CUT) for line in lines.values()):
            cuts.append("the ends of long lines")
        return lines, ", ".join(cuts)

    def is_unchanged(self) -> bool:
        try:
            return read_file(self.name, self.skill.paths[self.name])[0] == self.skill.records[self.name]
        except OSError:
            return False


def _cost(line: str) -> int:
    return len(line.encode()) + line.count('"') + line.count("\\") + _LINE_OVERHEAD


def shares(sources: Sequence[Source], room: int) -> list[int]:
    """What a small file does not need goes to the others."""
    given, weights = [0] * len(sources), sum(one.weight for one in sources)
    for at, source in sorted(enumerate(sources), key=lambda one: one[1].size / one[1].weight):
        given[at] = min(source.size, room * source.weight // weights)
        room, weights = room - given[at], weights - source.weight
    return given


def sendable(skill: Skill, names: Iterable[str]) -> list[str]:
    """Pages and scripts. Settings, keys and data are only ever named."""
    texts = (skill.texts[name] for name in dict.fromkeys(names) if name in skill.texts)
    return [
        text.name
        for text in texts
        if text.name == skill.entry_name or (text.language != "data" and "/." not in f"/{text.name}")
    ]


def entry_key(kind: str, skill: Skill) -> str:
    return digest([kind, skill.records[skill.entry_name].sha256])


def first_few(items: Sequence[str], most: int, length: int = 120) -> list[str]:
    rest = [f"({len(items) - most:,} more left out)"] if len(items) > most else []
    return [plain(to_text(item), length) for item in items[:most]] + rest
