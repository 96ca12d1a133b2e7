"""The owner's command line for a reviewer. One that starts a known agent is confined, or refused."""

import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from skillfolio.contracts.failures import RefusedLayout
from skillfolio.reviewer.packet import plain
from skillfolio.reviewer.presets import PRESETS, Launch, Preset
from skillfolio.text.display import listed

_PACKAGES = {"claude-code": "claude", "gemini-cli": "gemini", "opencode-ai": "opencode", "qwen-code": "qwen"}
_WITHOUT_PRESET = {"qwen", "kimi", "cursor-agent", "zcode"}
# These start a program that a later word names.
_LAUNCHERS = re.compile(r"env|(?:ba|z|da|fi)?sh|cmd|sudo|nice|nohup|time(?:out)?|npx|bunx?|p?npm|yarn|node|mise")
_SCRIPT_ENDING = re.compile(r"\.(?:exe|cmd|bat|[cm]?js)$|(?<=.)@[^/@]*$")
_MODEL_FLAGS = {"-m", "--model"}


class Command(NamedTuple):
    # The program's name alone, since its arguments may hold a key.
    name: str
    argv: Sequence[str]
    preset: Preset | None = None

    def launch(self, scratch: Path) -> Launch:
        """Return the whole command line, and the variables to add."""
        arguments, variables = self.preset.launch(self.argv[0], scratch) if self.preset else Launch([], {})
        return Launch([self.argv[0], *arguments, *self.argv[1:]], variables)

    def spelled(self, packet: str) -> str:
        """An agent attaches the file after an `@` and the skill after a `$`. Their JSON escapes mean the same text."""
        return packet.replace("@", r"\u0040").replace("$", r"\u0024") if self.preset else packet


def _program(word: str) -> str:
    name = _SCRIPT_ENDING.sub("", os.path.basename(word).lower())
    return _PACKAGES.get(name, name)


def read_command(argv: Sequence[str]) -> Command:
    name = _program(argv[0])
    if name in PRESETS:
        return Command(name, [argv[0], *_model_flags(name, argv[1:])], PRESETS[name])
    launched = re.split(r"[\s;|&()'\"]+", " ".join(argv[1:])) if _LAUNCHERS.fullmatch(name) else []
    started = (
        _program(word) for before, word in zip(["", *launched], launched, strict=False) if before not in _MODEL_FLAGS
    )
    if agent := next((word for word in (name, *started) if word in PRESETS or word in _WITHOUT_PRESET), None):
        cause = f"This command starts {agent} with its tools, which the text of a skill could then direct."
        presets = agent if agent in PRESETS else listed([*PRESETS], len(PRESETS))
        raise RefusedLayout(cause, f"skillfolio can confine {presets} if --reviewer starts with that program.")
    return Command(os.path.basename(argv[0]), argv)


def _model_flags(agent: str, arguments: Sequence[str]) -> Iterator[str]:
    words = iter(arguments)
    for word in words:
        flag, _, value = word.partition("=")
        if flag in _MODEL_FLAGS and (model := value or next(words, "")):
            yield f"--model={model}"
        elif word not in PRESETS[agent].implied:
            cause = f"{agent} runs without tools as a reviewer, and “{plain(flag, 40)}” might undo that."
            raise RefusedLayout(cause, f"Give --reviewer {agent}, or --reviewer '{agent} --model NAME'.")
