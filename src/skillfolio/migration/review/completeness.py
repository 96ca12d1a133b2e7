"""Whether all that would be gone is in the plan's list. It goes by words, where the planner goes by lines."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from skillfolio.contracts.decoding import decode
from skillfolio.contracts.paths import to_text
from skillfolio.migration.review.case import Case, Json, folder_of, own_files

_WORD = re.compile(r"[^\W_]+")
_PATH = re.compile(r"/|\]\(|\.md\b")
# A step's number, or a code fence with its language.
_MARKUP = re.compile(r"\s*(?:\d+[.)]\s|(?:`{3,}|~{3,})\w*\s*$)")


def _words(line: str) -> set[str]:
    """Paths are left out, since a plan may point them anew."""
    markup = _MARKUP.match(line)
    pieces = line[markup.end() if markup else 0 :].split()
    return {word for piece in pieces if not _PATH.search(piece) for word in _WORD.findall(piece)}


class _Keeper:
    """Its files as the plan would leave them."""

    def __init__(self, case: Case, folder: Path, written: list[Path]) -> None:
        paths = {*own_files(folder), *written}
        self.files = {data for path in paths if (data := case.afterwards(path)) is not None}

    @cached_property
    def words(self) -> set[str]:
        return {word for data in self.files for word in _WORD.findall(decode(data).text)}


def unlisted_losses(case: Case) -> Iterator[str]:
    written = defaultdict(list)
    for path in case.writes:
        written[case.member_at(path)].append(path)
    keepers = {folder: _Keeper(case, folder, written[folder]) for folder in case.keepers}
    for folder in (*case.going, *case.keepers):
        move = case.going.get(folder) or dict.fromkeys(("skill", "keeper"), case.keepers[folder])
        for path in own_files(folder):
            if path in case.writes and case.kind == "deprecate":
                yield from _dropped_by_deprecating(case, path)
            elif path in case.writes:
                yield from _unlisted_in(case, path, move, keepers[folder_of(move["keeper"])])


def _dropped_by_deprecating(case: Case, path: Path) -> Iterator[str]:
    old, new = (decode(data).text.split("\n") for data in (path.read_bytes(), case.afterwards(path) or b""))
    if not set(old[_body_start(old) :]) <= set(new):
        yield f"Deprecating would drop lines of {to_text(path)}."


def _body_start(lines: list[str]) -> int:
    filled = [at for at, line in enumerate(lines) if line.strip()]
    fences = [at for at in filled if lines[at].rstrip() == "---"]
    if not fences or fences[0] != filled[0]:
        return 0
    blank = (at for at in range(fences[0], len(lines)) if not lines[at].strip())
    return fences[1] + 1 if fences[1:] else next(blank, len(lines))


def _unlisted_in(case: Case, path: Path, move: Json, keeper: _Keeper) -> Iterator[str]:
    skill, data = move["skill"], path.read_bytes()
    name = to_text(path.relative_to(folder_of(skill)).as_posix())
    losses = [loss for loss in case.plan["losses"] if loss["skill"] == skill["id"]]
    if data in keeper.files or any(loss["kind"] == "file" and loss["what"] == name for loss in losses):
        return
    # The name of a skill that gives way is replaced, not lost.
    names = " ".join(f"{folder.name} {one['skill']['name']}" for folder, one in case.going.items())
    lines, known = decode(data).text.split("\n"), keeper.words.union(_WORD.findall(names))
    is_entry = name == skill["entry"]
    listed = {line for loss in losses for line in loss["lines"]} if is_entry else set()
    start = _body_start(lines) if is_entry else 0
    missing = [at for at, line in enumerate(lines[start:], start + 1) if at not in listed and not _words(line) <= known]
    if not is_entry and not _has_a_counterpart(case, path, move):
        yield f"{name} of {skill['id']} would be gone, and is not listed as a loss."
    elif missing:
        yield f"Line {missing[0]} of {name} in {skill['id']} would be gone, and is not listed as a loss."


def _has_a_counterpart(case: Case, path: Path, move: Json) -> bool:
    """An absorbed page has another place, and its words show whether it got there."""
    namesake = folder_of(move["keeper"]) / path.relative_to(folder_of(move["skill"]))
    return namesake.is_file() or namesake in case.writes or (case.kind == "absorb" and path.suffix.lower() == ".md")
