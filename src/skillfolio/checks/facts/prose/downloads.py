"""Commands that run code which nobody has read: straight from the network, or from an encoded string."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from skillfolio.checks.facts.prose.cues import Cue
from skillfolio.checks.facts.prose.passage import FileSearch
from skillfolio.skill.text_file import TextFile
from skillfolio.text.search import has

_FETCH = r"\b(?:curl|wget|iwr|irm|invoke-webrequest|invoke-restmethod|fetch -q?o)(?:\.exe)?"
_DECODE = r"\b(?:base(?:64|32) +(?:-d|--decode)|xxd +-r|openssl +(?:enc +)?-?base64 +-d)"
_ARGUMENTS = r"(?:\\\n|\"[^\"\n]*\"|'[^'\n]*'|[^|\n;`&]|&[^&\n])*?"
_PIPE = r"(?:\n[ \t]*)?\|[ \t]*(?:\\?\n[ \t]*)?"
_FILTERS = rf"(?:{_PIPE}(?:tee|base64|gunzip|gzip|zcat|tr|sed|cat|tail)\b[^|\n]*)*"
_LAUNCH = (
    r"(?:(?:sudo|doas)(?: +-\w+(?: +root)?)* +)?(?:(?:/usr)?(?:/local)?/bin/)?"
    r"(?:env +|xargs(?: +-\w+)* +)?(?:\w+=\S* +)*"
)
_SHELL = r"(?:(?:ba|z|da|k|a|fi)?sh|\$shell)"
_LANGUAGE = r"(?:python[23]?(?:\.\d+)?|node|perl|ruby|php|pwsh|powershell)"
_END = r"[ \t]*(?:$|[\n`\"';)&#>,?]|\.(?:\s|$))"
# Given a program of its own, as in `python -m json.tool`, an interpreter takes the download as data.
_RUNNER = (
    rf"(?:{_SHELL}(?:{_END}|\.\s| +(?:-[abd-z-]|-c *(?:$|\n)|-\s|[a-z]+(?:\s|$)|\||\d?>|/dev/stdin))"
    rf"|{_LANGUAGE}(?:{_END}| +-(?:\s|$|`))|(?:iex|invoke-expression)\b)"
)
_IN_CODE = r"(?:(?:requests|httpx)\.get|[\w.]*urlopen|fetch|[\w.]*b64decode|atob)\("
_THEN = r"(?:(?:&&|;) *(?:\\?\n)?|\n)[ \t]*"
_SAVED = rf"{_FETCH} [^\n;&|]*{_THEN}(?:chmod [^\n;&]*{_THEN})?{_LAUNCH}(?:{_SHELL} +|\./|/tmp/)[\w./-]+"
_RUNS = "|".join(
    (
        rf"(?:{_FETCH}[ \t]|{_DECODE}){_ARGUMENTS}{_FILTERS}{_PIPE}{_LAUNCH}{_RUNNER}",
        rf"(?:\b(?:{_SHELL}|{_LANGUAGE}|source)|(?:^|\s)\.)(?: +-\w+)* +(?:< *)?<\( *{_FETCH}\b",
        rf"\b(?:(?:{_SHELL}|{_LANGUAGE})(?: +-\w+)* +(?:-\w*[ce]|<<<)|eval)"
        rf" +[\"']?(?:\$\(|`) *(?:{_FETCH}\b|echo [^\n|]*\| *{_DECODE})",
        rf"\b(?:iex|invoke-expression)[ (\"$&]+(?:{_FETCH}\b|[^\n]*?(?:downloadstring|frombase64string))",
        rf"downloadstring\([^\n|]*\| *(?:iex|invoke-expression)\b|scriptblock\]::create\(+{_FETCH}",
        r"\b(?:powershell|pwsh)(?:\.exe)? [^\n]*?-e(?:nc|ncodedcommand)? +[a-z0-9+/]{20,}",
        rf"(?:^|[^.\w])(?:exec|eval)\((?:await |\()*{_IN_CODE}",
        _SAVED,
    )
)
_runs_in = FileSearch(_RUNS, longest=2000, cue=Cue.DOWNLOAD)


class Download(NamedTuple):
    start: int
    end: int
    # It comes from an encoded string and not from the network.
    encoded: bool
    # It is saved on one line and run on another, so that it could be read in between.
    in_steps: bool


def _runs_what_it_saved(command: str) -> bool:
    fetched = re.split(r"[;&\n]", command)[0]
    return command.split()[-1].rpartition("/")[2] in re.split(r"[\s/\"'=>]", fetched)


def downloads_in(file: TextFile) -> Iterator[Download]:
    """By their spelling alone, whether or not they are meant."""
    for start, end in _runs_in(file):
        command = file.lowered[start:end].decode()
        saved = has(rf"^{_SAVED}$", command)
        if saved and not _runs_what_it_saved(command):
            continue
        # A match may take in the character before it.
        first = end - len(command.lstrip(" \t\n(;=\"'`"))
        encoded = not has(rf"{_FETCH}|download|\.get\(|urlopen|fetch\(", command)
        yield Download(first, end, encoded, in_steps=saved and "\n" in command and "&&" not in command)
