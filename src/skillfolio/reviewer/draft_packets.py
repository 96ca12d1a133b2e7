"""Packets that ask for a draft and for requests to test it with, and the format in which a draft comes back."""

import re
from collections.abc import Mapping, Sequence
from typing import Literal

from skillfolio.contracts.failures import Failure, SkillfolioError
from skillfolio.contracts.hashing import digest
from skillfolio.contracts.opinions import Topic
from skillfolio.reviewer.answers import BadAnswer
from skillfolio.reviewer.packet import Packet, Question, ShownFile, first_few, plain
from skillfolio.skill.folders import ENTRY
from skillfolio.skill.model import Skill
from skillfolio.text.display import shorten

Task = Literal["merge", "modes", "orchestrate", "sharpen", "shorten"]
DESCRIPTION_TASKS: tuple[Task, ...] = ("sharpen", "shorten")

REQUESTS_A_SKILL = 5
_ROOM = 200_000
_MOST_FAULTS = 30
_VERDICTS = {"written": "`text` holds it.", "declined": "It should not or cannot be written; `reason` says why."}
_FORMAT = (
    " In `text`, give the whole SKILL.md, frontmatter included, under its present name. A line such as {{B:12-40}} or "
    "{{B:12}} stands for those lines of that source, exactly: use it for all that you keep, and never split a code "
    "block. A line such as {{file references/name.md}} starts a new reference file, which SKILL.md must link to. "
    "Each line of each source's body, headings aside, must be in the result, in any order; what both say needs to be "
    "there once only if it is in the same words. Keep the frontmatter fields that set behaviour. Name each of "
    "`files_to_name`, or that file is lost. Add no command, inline code, link or "
    "permission that no source has. A description has at most 1,024 characters and keeps every trigger."
)
_SHARPEN = (
    "These skills compete for the same requests. In `text`, give only a new description for {word}, of at most 1,024 "
    "characters: what it does, when to use it, and which requests belong to which other skill. Keep its own triggers."
)
_ASKS: dict[Task, str] = {
    "merge": "Merge the other skills into {word}: one clear workflow, with detail in reference files.",
    "modes": "Merge the other skills into {word}, as one skill with a mode for each. Say first how to choose the mode.",
    "orchestrate": "These skills repeat the same steps. Put those steps once in a reference file of A, their shared "
    "worker. Rewrite {word} to keep what is its own and to link to that file, by way of its `path_to_A`.",
    "sharpen": _SHARPEN,
    "shorten": _SHARPEN + " The agent's list of skills is over its budget, so it must not be longer than the old one.",
}
_AGAIN = " `your_last_answers` failed the checks listed in `faults`. Correct them."


def _sources(skills: Mapping[str, Skill]) -> tuple[ShownFile, ...]:
    return tuple(ShownFile(word, skill, skill.entry_name) for word, skill in skills.items())


def _topic(kind: Literal["draft", "requests"], skills: Mapping[str, Skill]) -> Topic:
    return Topic(kind, kind, {}, digest([kind, *(skill.records[skill.entry_name].sha256 for skill in skills.values())]))


def requests_packet(skills: Mapping[str, Skill]) -> Packet:
    ask = (
        f"In `text`, write {REQUESTS_A_SKILL} requests, one a line, that a user might type and that skill {{}} serves. "
        "Use a user's own words, not those of its description."
    )
    questions = tuple(Question(word, ask.format(word), _VERDICTS) for word in skills)
    return Packet(_topic("requests", skills), questions, _sources(skills), {}, room=3_000 * len(skills))


def draft_packet(
    task: Task,
    skills: Mapping[str, Skill],
    written: Sequence[str],
    facts: Mapping[str, Mapping[str, object]],
    last: Mapping[str, str],
    faults: Sequence[str],
) -> Packet:
    """`skills` and `facts` are by the word for each skill, and `written` holds the words of those that get a draft."""
    ending = _FORMAT * (task not in DESCRIPTION_TASKS) + _AGAIN * bool(faults)
    questions = tuple(Question(word, _ASKS[task].format(word=word) + ending, _VERDICTS) for word in written)
    about = {word: {"name": plain(skill.name, 100), **facts[word]} for word, skill in skills.items()}
    feedback = {"your_last_answers": dict(last), "faults": first_few(faults, _MOST_FAULTS, 500)} if faults else {}
    sources = _sources(skills)
    if task in DESCRIPTION_TASKS:
        return Packet(
            _topic("draft", skills), questions, sources, {"skills": about, **feedback}, room=6_000 * len(skills)
        )
    if sum(source.size for source in sources) > _ROOM:
        cause = f"These skills hold more than {_ROOM:,} bytes of instructions, which is too much for one packet."
        raise SkillfolioError(cause, "Decide on fewer of them with --spare, or edit the draft yourself.")
    return Packet(_topic("draft", skills), questions, sources, {"skills": about, **feedback}, room=_ROOM)


_COPY = re.compile(r"\{\{\s*([A-Z]\d*)\s*:\s*(\d{1,7})(?:\s*-\s*(\d{1,7}))?\s*\}\}")
_NEW_FILE = re.compile(r"\{\{\s*file\s+(.*?)\s*\}\}")
_REFERENCE = re.compile(r"references/[a-z0-9][a-z0-9-]{0,60}\.md")
_MOST_FILES = 12


def files_of(text: str, sources: Mapping[str, Sequence[str]]) -> dict[str, str]:
    """Return a draft's files by name, with the lines that it copies filled in from the sources."""
    lines: list[str] = []
    files = {ENTRY: lines}
    room = 3 * sum(map(len, sources.values()))
    for line in text.strip().split("\n"):
        if new := _NEW_FILE.fullmatch(line.strip()):
            name = new[1]
            if (
                not _REFERENCE.fullmatch(name)
                or name.endswith("/skill.md")
                or name in files
                or len(files) > _MOST_FILES
            ):
                raise _unfit(f"“{shorten(name, 80)}” is not a new name such as references/usage.md")
            files[name] = lines = []
        elif copy := _COPY.fullmatch(line.strip()):
            source, first, last = sources.get(copy[1], ()), int(copy[2]), int(copy[3] or copy[2])
            if not 1 <= first <= min(last, len(source)):
                raise _unfit(f"{copy[0]} names no lines of a source")
            lines += source[first - 1 : last]
            if (room := room - len(source[first - 1 : last])) < 0:
                raise _unfit("it copies the same lines again and again")
        elif (inside := _COPY.search(line)) and inside[1] in sources:
            raise _unfit(f"{inside[0]} must stand on a line of its own")
        else:
            lines.append(line)
    return {name: "\n".join(lines).strip("\n") + "\n" for name, lines in files.items()}


def _unfit(reason: str) -> BadAnswer:
    return BadAnswer(Failure.SCHEMA_MISMATCH, reason)
