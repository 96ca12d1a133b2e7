"""The commands of a shell script: their program, operands, options and redirections."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.harm.values import texts_of
from skillfolio.checks.facts.script import Call, Script
from skillfolio.checks.facts.syntax import Node, word_set

SHELLS = word_set("sh bash zsh dash ksh ash fish cmd powershell pwsh")
SOCKET_PROGRAMS = word_set("nc ncat netcat socat telnet")
SOCKET_PATH = re.compile(r"/dev/(?:tcp|udp)/")

_WRAPPERS = word_set("sudo doas exec nohup setsid time timeout nice env xargs command busybox")
_WRAPPER_ARGUMENT = re.compile(r"-|\w+=|\d+[smh]?$|\{\}$|root$")
_REDIRECTS = word_set("file_redirect heredoc_redirect herestring_redirect")


class Command(NamedTuple):
    node: Node
    # Without its folder, and without wrappers such as `sudo`.
    program: str
    arguments: list[Node]
    # Whether `xargs` gives it more arguments.
    takes_piped_arguments: bool

    @property
    def words(self) -> list[str]:
        return [node.content for node in self.arguments]

    def has_option(self, pattern: str) -> bool:
        return any(re.fullmatch(pattern, word) for word in self.words)

    def values_of(self, option: str) -> list[Node]:
        """Return the arguments that follow an option, which is given as a pattern."""
        return [node for word, node in zip(self.words, self.arguments[1:], strict=False) if re.fullmatch(option, word)]

    def operands(self, options_with_value: str = "$^") -> list[Node]:
        """Return the arguments that are neither an option nor the value of one of these options."""
        values = set(self.values_of(options_with_value))
        return [node for node in self.arguments if not node.text.startswith("-") and node not in values]


@fact
def commands(script: Script) -> dict[Node, Command]:
    return {node: _command(script, call) for node, call in script.calls.items()} if script.is_shell else {}


def _command(script: Script, call: Call) -> Command:
    name = call.node.child("name")
    words = [*(name.children[:1] if name else ()), *call.arguments]
    program, wrappers = "", []
    while words:
        program = texts_of(script, words.pop(0))[0].rpartition("/")[2].lstrip("\\").removesuffix(".exe")
        if program not in _WRAPPERS:
            break
        wrappers.append(program)
        while words and _WRAPPER_ARGUMENT.match(words[0].text):
            words.pop(0)
    return Command(call.node, program, words, "xargs" in wrappers)


def operator_of(redirect: Node) -> str:
    """Return the operator of a redirection, with its descriptor: `>`, `2>>`, `<` and so on."""
    match = re.match(r"\d*[<>&|]+", redirect.text)
    return match[0] if match else ""


def redirected_by(redirect: Node) -> Node | None:
    """Return the command or group that a redirection applies to."""
    holder = redirect.parent
    if holder and holder.type == "heredoc_redirect":
        holder = holder.parent
    node = holder.child("body") if holder and holder.type == "redirected_statement" else holder
    # The grammar hangs the redirection of `a | b > file` on the whole pipeline.
    while node and node.type in {"pipeline", "chain"}:
        node = node.parts[-1]
    return node


@fact
def _redirects(script: Script) -> dict[Node | None, list[Node]]:
    found: dict[Node | None, list[Node]] = {}
    for redirect in (node for kind in sorted(_REDIRECTS) for node in script.by_kind[kind]):
        found.setdefault(redirected_by(redirect), []).append(redirect)
    return found


def redirects_of(script: Script, node: Node) -> list[Node]:
    return _redirects(script).get(node, [])


def standard_input(script: Script, command: Node) -> Iterator[Node]:
    """Yield the redirections, or else the earlier part of a pipeline, that a command reads."""
    for node in (command, *command.around()):
        if inputs := [redirect for redirect in redirects_of(script, node) if "<" in operator_of(redirect)]:
            yield from inputs
            return
        pipeline = node.parent
        if pipeline and pipeline.type == "pipeline":
            position = bisect_left(pipeline.children, node.start, key=lambda child: child.start)
            if earlier := [
                child for child in pipeline.children[max(position - 9, 0) : position] if child.kind != "comment"
            ]:
                yield earlier[-1]
                return
            # The grammar puts the rest of `cat <<END | b` inside the here-document.
            if pipeline.parent and pipeline.parent.type == "heredoc_redirect":
                yield from filter(None, [redirected_by(pipeline.parent)])
                return
