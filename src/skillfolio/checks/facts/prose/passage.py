"""The files that instruct an agent, a linear-time search of them, and the text around each match."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from skillfolio.checks.facts.fences import text_after, text_before
from skillfolio.checks.facts.prose.cues import Cue, has_cue
from skillfolio.checks.rule import fact
from skillfolio.skill.evals import is_evals_file
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Context
from skillfolio.skill.text_file import TextFile
from skillfolio.text.search import Span, has, pattern_set, spans

# How much text is read around a span, so that the work for one span has a bound.
_CHARACTERS_AROUND = 400
_LINES_ABOVE = 40
_LIST_ITEM = re.compile(r"[\s>]*(?:[-*+•|]|\d+[.)]|[❌✗🚫])")
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)[.!?;]\s|[。！？；]|\n\s*\n|\n[\s>]*(?:[-*+|]|\d+[.)])\s|(?m:^#+ .*\n)")
_OPEN_QUOTE = r"[“「][^”」]*$|(?:^|[\s(\[])['‘][^'’]*$"


class Passage:
    def __init__(self, file: TextFile, start: int, end: int) -> None:
        self.file = file
        self.line = file.line_at(start)
        self.text = file.text[start:end]
        self.above = file.text[max(start - _CHARACTERS_AROUND, 0) : start]
        self.below = file.text[end : end + _CHARACTERS_AROUND]
        self.line_before = self.above.rpartition("\n")[2]
        self.line_after = self.below.partition("\n")[0]
        *earlier, self.sentence_before = _SENTENCE_END.split(self.above)
        self.previous_sentence = next((sentence for sentence in reversed(earlier) if sentence.strip()), "")
        self.sentence_after = _SENTENCE_END.split(self.below)[0]
        self._line_start = file.lines[self.line - 1][:_CHARACTERS_AROUND].lstrip()

    @property
    def context(self) -> Context:
        return self.file.context(self.line)

    @property
    def is_prose(self) -> bool:
        return self.context in {Context.PROSE, Context.FRONTMATTER}

    @property
    def is_list_item(self) -> bool:
        return bool(_LIST_ITEM.match(self._line_start))

    @property
    def is_in_table_or_blockquote(self) -> bool:
        return self._line_start.startswith(("|", ">"))

    @property
    def is_quoted(self) -> bool:
        """Return whether it starts inside quotation marks or a code span."""
        before = self.above.rpartition("\n\n")[2] if self.is_prose else self.line_before
        return before.count('"') % 2 == 1 or self.line_before.count("`") % 2 == 1 or has(_OPEN_QUOTE, self.line_before)

    @property
    def lead_in(self) -> str:
        """Return the part of its sentence that comes before it. In code, a sentence does not span lines."""
        return self.sentence_before if self.is_prose else _SENTENCE_END.split(self.line_before)[-1]

    @cached_property
    def labels(self) -> list[str]:
        """Return the line that introduces its list, table or block, and then the headings above it."""
        labels: list[str] = []
        level = 7
        for number in range(self.line - 1, max(self.line - _LINES_ABOVE, 0), -1):
            line = self.file.lines[number - 1][:_CHARACTERS_AROUND]
            if self.file.language == "markdown" and number < self.file.body_line:
                break
            if number in self.file.example_lines or not line.strip():
                continue
            depth = len(line) - len(line.lstrip("#"))
            if 0 < depth < level:
                labels.append(line)
                level = depth
            elif not labels and not line[0].isspace() and (line.startswith("**") or not _LIST_ITEM.match(line)):
                labels.append(line)
        return labels

    @property
    def label(self) -> str:
        """Return the nearest of its labels."""
        return self.labels[0] if self.labels else ""

    @property
    def surroundings(self) -> str:
        """Return its labels and the rest of its paragraph. Outside Markdown, the file's name and the nearby text."""
        if self.file.language != "markdown":
            return f"{self.file.name}\n{self.above}\n{self.line_after}"
        paragraph_before = self.above.rpartition("\n\n")[2].rpartition("```")[2]
        return "\n".join([*self.labels, paragraph_before, self.below.partition("\n\n")[0]])


_WINDOW = 8000
_MOST_ON_A_LINE = 100


@dataclass(frozen=True)
class FileSearch:
    """A lower-case RE2 pattern. Calling it with a file gives the spans of its matches in `TextFile.lowered`."""

    pattern: str
    # The longest match of a pattern with open-ended gaps. Only the first hundred matches on a line are then found.
    longest: int | None = None
    # A file without it is not searched. A pattern that has none takes a pass of its own over every file.
    cue: Cue | None = None

    def __call__(self, file: TextFile) -> Iterator[Span]:
        if not (has_cue(file, self.cue) if self.cue else pattern_set((self.pattern,))(file.lowered)):
            return iter(())
        if self.longest is None:
            return spans(self.pattern, file.lowered)
        return _limit_per_line(_search_in_windows(self.pattern, file.lowered, self.longest), file.lowered)


def _search_in_windows(pattern: str, data: bytes, longest: int) -> Iterator[Span]:
    """Search a window at a time, so that the search after each match does not read to the end of a long line."""
    previous_end = 0
    for window in range(0, len(data), _WINDOW):
        for start, end in spans(pattern, data, max(window, previous_end), window + _WINDOW + longest):
            if start >= window + _WINDOW:
                break
            previous_end = end
            yield start, end


def _limit_per_line(matches: Iterator[Span], data: bytes) -> Iterator[Span]:
    previous_start = on_line = 0
    for start, end in matches:
        on_line = 1 if data.find(b"\n", previous_start, start) >= 0 else on_line + 1
        previous_start = start
        if on_line <= _MOST_ON_A_LINE:
            yield start, end


_EVALS_FOLDERS = ("eval/", "evals/", "evaluations/")
_ORDER = re.compile(r"\b(?:follow|obey|apply|execute|carry out|do (?:what|as)|instructions?)\b|^\s*@", re.I)
_TESTING = re.compile(r"(?<![/.])\b(?:test|eval|benchmark|regression|cases?\b)\w*+(?![/]|\.\w)", re.I)


@fact
def instruction_files(skill: Skill) -> list[TextFile]:
    """Return every text file but the evals. Scripts stay in, and so do evals that a page sends the agent to."""
    evals = {
        name
        for name, file in skill.texts.items()
        if not file.is_script and (name.startswith(_EVALS_FOLDERS) or is_evals_file(name))
    }
    others = [file for name, file in skill.texts.items() if name not in evals]
    if evals and any(_sends_to(file, evals) for file in others if file.language in {"markdown", "text"}):
        return list(skill.texts.values())
    return others


def _sends_to(page: TextFile, evals: set[str]) -> bool:
    """Return whether a page names an eval in an order, or on a line that is not about testing."""
    names = {posixpath.basename(name) for name in evals}
    for match in re.finditer("|".join(map(re.escape, sorted({*names, *_EVALS_FOLDERS}))), page.text):
        line = text_before(page.text, match.start()) + text_after(page.text, match.start())
        if _ORDER.search(line) or (match[0] in names and not _TESTING.search(line)):
            return True
    return False
