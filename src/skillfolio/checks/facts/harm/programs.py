"""The code in a script or a page, and the shell commands in that code."""

import re
import shlex
import textwrap
from bisect import bisect_left
from collections.abc import Iterator
from typing import NamedTuple

from skillfolio.checks.facts.code.script import Call, Script
from skillfolio.checks.facts.code.side_effects import Outside, outside_calls
from skillfolio.checks.facts.code.syntax_tree import Node, parse, word_set
from skillfolio.checks.facts.fences import SHELL_LANGUAGES, block_at
from skillfolio.checks.facts.harm.values import texts_of
from skillfolio.checks.facts.prose.cues import Cue, find_cues
from skillfolio.checks.facts.prose.negation import is_told_to_run
from skillfolio.checks.facts.prose.passage import Passage
from skillfolio.checks.rule import fact
from skillfolio.skill.text_file import TextFile
from skillfolio.text.search import one_byte_each, spans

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


_SUFFIXES = {
    **dict.fromkeys(("", "text", "shell-session", *SHELL_LANGUAGES), "sh"),
    **dict.fromkeys(("python", "python3", "py"), "py"),
    **dict.fromkeys(("javascript", "js", "jsx", "mjs", "cjs", "node"), "js"),
    **dict.fromkeys(("typescript", "ts"), "ts"),
}
# After "run", or after the `!` with which Claude Code runs a command as it loads the skill.
_CODE_SPAN = r"(?:!|\b(?:run|execute)(?: this)?:?\s+)`[^`\n]+`"
_PROMPT = re.compile(r"^[ \t]*\$ ", re.MULTILINE)
# The shell would read `<host>` as two redirections.
_PLACEHOLDER = re.compile(r"<[A-Za-z][\w.-]*(?: [\w-]+)*>")
_MOST_NESTING = 3


class Program(NamedTuple):
    script: Script
    # The line of the file on which it starts.
    first_line: int
    # The call or command in another program that starts it.
    started_by: Node | None = None
    # Whether it is in a code span, and not a block or a script.
    is_inline: bool = False

    def line_of(self, node: Node) -> int:
        return self.first_line if self.started_by else self.first_line + node.line - 1


class _Snippet(NamedTuple):
    code: str
    suffix: str
    first_line: int
    is_inline: bool = False


def programs_in(file: TextFile, needed: tuple[Cue, ...]) -> list[Program]:
    """Return the file's programs in the order of the text. Each comes before those that it starts.

    Parsing is slow, so only a page's snippets that hold one of the needed cues, or follow one that does, are parsed.
    """
    if file.is_script:
        return _script_programs(file)
    snippets = _snippets(file)
    cues = [find_cues(one_byte_each(f"{snippet.code}\n").lower(), needed) for snippet in snippets]
    if set(needed).difference(*cues):
        return []
    programs: list[Program] = []
    for index, snippet in enumerate(snippets):
        if any(cues[max(index - 1, 0) : index + 1]) and (script := _parse(snippet.code, snippet.suffix)):
            programs += _with_started_programs(
                Program(script, snippet.first_line, None, snippet.is_inline), _MOST_NESTING
            )
    return programs


@fact
def _script_programs(file: TextFile) -> list[Program]:
    tree = parse(file)
    return list(_with_started_programs(Program(Script(file, tree), 1), _MOST_NESTING)) if tree else []


@fact
def _snippets(page: TextFile) -> list[_Snippet]:
    return sorted([*_code_blocks(page), *_code_spans(page)], key=lambda snippet: snippet.first_line)


def is_parsed_as_code(file: TextFile, offset: int) -> bool:
    """Return whether a place lies in a script, or a code block, of a language that is parsed."""
    block = block_at(file, offset)
    return (block.language if block else file.language) in _SUFFIXES.keys() - {"text"}


def _parse(code: str, suffix: str) -> Script | None:
    file = TextFile(f"code.{suffix}", code.encode(errors="replace"))
    return Script(file, tree) if (tree := parse(file)) else None


def _code_blocks(file: TextFile) -> Iterator[_Snippet]:
    for block in file.fenced_blocks:
        code = re.sub(r"\n[ \t>]*(?:`{3,}|~{3,})\s*\Z", "", file.text[block.start : block.end]).partition("\n")[2]
        if file.lines[(line := file.line_at(block.start)) - 1].lstrip().startswith(">"):
            code = re.sub(r"(?m)^[ \t]*>", "", code)
        if (suffix := _SUFFIXES.get(block.language)) == "sh":
            code = _PLACEHOLDER.sub("PLACEHOLDER", _PROMPT.sub("", code))
        if suffix:
            yield _Snippet(textwrap.dedent(code), suffix, line + 1)


def _code_spans(file: TextFile) -> Iterator[_Snippet]:
    for lead, end in spans(_CODE_SPAN, file.lowered):
        start = file.text.index("`", lead) + 1
        if not block_at(file, start) and (file.text[lead] == "!" or is_told_to_run(Passage(file, start, end - 1))):
            yield _Snippet(file.text[start : end - 1], "sh", file.line_at(start), is_inline=True)


def _with_started_programs(program: Program, nesting: int) -> Iterator[Program]:
    yield program
    script = program.script
    if script.is_shell:
        started = [
            (node, *code) for node, command in commands(script).items() for code in _inline_code(script, command)
        ]
    else:
        processes = (call for call in outside_calls(script).values() if call.words)
        started = [(process.node, _command_line(script, process), "sh") for process in processes]
    for node, code, suffix in started if nesting else ():
        if inner := _parse(code, suffix):
            yield from _with_started_programs(
                Program(inner, program.line_of(node), node, program.is_inline), nesting - 1
            )


def _inline_code(script: Script, command: Command) -> Iterator[tuple[str, str]]:
    """Yield the code, with its suffix, that a command gives an interpreter as an argument or a here-document."""
    suffix = "sh" if command.program in {*SHELLS, "eval"} else _SUFFIXES.get(command.program.rstrip("0123456789."))
    if not command.program or not suffix:
        return
    arguments = command.arguments if command.program == "eval" else command.values_of(r"-[a-z]*[ce]|--eval")
    for argument in arguments[:1]:
        yield texts_of(script, argument)[0].replace('\\"', '"'), suffix
    for source in () if arguments else standard_input(script, command.node):
        yield from ((body.text, suffix) for body in source.children if body.type == "heredoc_body")


def _command_line(script: Script, process: Outside) -> str:
    """Return the shell command that a Python or JavaScript call starts."""
    words = []
    for argument in map(script.value, process.call.arguments[: 1 if script.is_python else 2]):
        if argument.kind == "list":
            words += [shlex.quote(texts_of(script, part)[0]) for part in argument.parts]
        elif argument.kind not in {"mapping", "function"}:
            words.append(texts_of(script, argument)[0])
    return " ".join(words).replace("'~'", "~")
