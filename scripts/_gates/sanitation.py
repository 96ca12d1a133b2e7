"""Nothing private or stray in what ships. A fault gives the place, and never the value."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path, PurePosixPath

from skillfolio.secrets.detector import secret_spans
from skillfolio.text.decoding import decode

_SUFFIXES = {".css", ".in", ".j2", ".js", ".json", ".md", ".png", ".py", ".toml", ".tsv", ".yml"}
_NAMES = re.compile(
    r"LICENSE|PKG-INFO|\.gitignore|workbench\.example/.*(?:crontab|/\.git\w+)|(?:.*/)?py\.typed"
    r"|(?:.*/)?scripts/(?:skillfolio|test|requirements(?:-dev)?\.txt)"
    r"|[^/]+\.dist-info/(?:METADATA|RECORD|WHEEL|entry_points\.txt|licenses/LICENSE)"
)
_LEFTOVER = re.compile(r"(?:^|/)(?:\.|__pycache__/|node_modules/|AUDIT-)")
_HOME = re.compile(
    r"(?<![\w.~])(?:(?:/home/|/Users/|[A-Za-z]:[\\/]{1,2}Users[\\/]{1,2})(?!(?:you|me|user|NAME)\b)|/root/\.?)\w+"
)
# The rules that look for home paths each show one as their bad example, and so do their pages.
_RULES = re.compile(r"skillfolio/checks/|references/rules-")
_BAD_EXAMPLE = re.compile(r"^ +bad=.*", re.MULTILINE)
_REGISTRY = re.compile(
    r"\b(?:pypi|pythonhosted|npmjs|yarnpkg|anaconda|rubygems|crates|proxy\.golang)\.(?:org|com|io)\b"
)


def sanitation_faults(files: Mapping[str, bytes], private: Iterable[Path]) -> Iterator[str]:
    """`private` are the folders of the machine that builds."""
    # One word, such as /src, is too common to be anyone's.
    folders = [re.escape(os.fspath(folder)) for folder in private if len(folder.parts) > 2]
    machine = re.compile(rf"(?<![\w.~])(?:{'|'.join(folders) or '(?!)'})(?![\w-])")
    rules = "\n".join(decode(data).text for name, data in files.items() if _RULES.search(name) and name.endswith(".py"))
    examples = set(_HOME.findall("\n".join(_BAD_EXAMPLE.findall(rules))))
    for name, data in files.items():
        if not _NAMES.fullmatch(name) and (_LEFTOVER.search(name) or PurePosixPath(name).suffix not in _SUFFIXES):
            yield f"{name} is a stray file. Remove it, or allow its kind in scripts/_gates/sanitation.py."
        text = decode(data).text
        secrets = () if name.endswith((".png", ".dist-info/RECORD")) else secret_spans(text)
        found = [(start, "a secret") for start, _ in secrets]
        found += [(entry.start(), "a path of this machine") for entry in machine.finditer(text)]
        found += [(entry.start(), "a package registry's host") for entry in _REGISTRY.finditer(text)]
        allowed = examples if _RULES.search(name) else ()
        found += [(entry.start(), "a home path") for entry in _HOME.finditer(text) if entry[0] not in allowed]
        for start, what in sorted(found):
            number = text.count("\n", 0, start) + 1
            yield f"{name}:{number} holds {what}."
