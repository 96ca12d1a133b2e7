"""A span of a file, with the text around it."""

import re
from functools import cached_property

from skillfolio.skill.place import Context
from skillfolio.skill.text_file import TextFile
from skillfolio.text.search import has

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
