"""Harmful actions in code: sending credentials, deleting the home folder, remote shells and added login keys."""

import posixpath
import re
from collections.abc import Iterator
from typing import NamedTuple

from skillfolio.checks.facts.code.script import Call, Script
from skillfolio.checks.facts.code.side_effects import outside_calls
from skillfolio.checks.facts.code.syntax_tree import Node
from skillfolio.checks.facts.harm.data_flow import DOTENV, CredentialStore, DataFlow
from skillfolio.checks.facts.harm.programs import (
    SHELLS,
    SOCKET_PATH,
    SOCKET_PROGRAMS,
    Command,
    Program,
    commands,
    redirects_of,
    standard_input,
)
from skillfolio.checks.facts.harm.transfers import DataWrite, Send, sends, writes
from skillfolio.checks.facts.harm.values import definitions, method_of, receiver_of, texts_of


class HarmfulAction(NamedTuple):
    program: Program
    node: Node
    # What it does, to follow "The script ...".
    description: str
    # Whether honest skills do this too, so that it is only worth a warning.
    is_doubtful: bool = False


_HOME = re.compile(r"~|/root|/(?:home|Users)(?:/%\w*%)?")
_EVERYTHING_IN = re.compile(r"/(?:\.?\*|\.\[[!^]\.\]\*|\{[.*,]+\}\*?)$")
_FIND_WITHOUT_FILTER = r"-(?:delete|depth|xdev|mindepth|maxdepth|type|exec|r?f|rf?|fr)"


def wipes(programs: list[Program]) -> Iterator[HarmfulAction]:
    for program in programs:
        script = program.script
        for node, paths in _shell_deletions(script) if script.is_shell else _call_deletions(script):
            # A variable may hold one of several paths. It counts only if each of them is such a folder.
            if all(folders := [_folder(path) for path in paths]):
                yield HarmfulAction(program, node, f"deletes {folders[0]}")


def _folder(path: str) -> str:
    path = posixpath.normpath(_EVERYTHING_IN.sub("/", path)) if path else ""
    if path in {"/", "//"}:
        return "the root folder"
    return "the home folder" if _HOME.fullmatch(path) and path != "/home/%%" else ""


def _shell_deletions(script: Script) -> Iterator[tuple[Node, list[str]]]:
    previous: Command | None = None
    for command in commands(script).values():
        for operand in _deleted_operands(command):
            paths = texts_of(script, operand)
            if previous and previous.program == "cd" and operand.text in {"*", "./*", "."}:
                paths = texts_of(script, previous.operands()[0]) if previous.operands() else ["~"]
            yield command.node, paths
        previous = command


def _deleted_operands(command: Command) -> list[Node]:
    if command.program == "rm" and command.has_option(r"-[a-zA-Z]*[rR][a-zA-Z]*|--recursive"):
        return command.operands()
    if command.program == "find" and command.has_option("-delete|rm") and not command.has_option("l|d"):
        options = [word for word in command.words if word.startswith("-")]
        return command.arguments[:1] if all(re.fullmatch(_FIND_WITHOUT_FILTER, word) for word in options) else []
    return []


def _call_deletions(script: Script) -> Iterator[tuple[Node, list[str]]]:
    for call in script.calls.values():
        is_recursive = "recursive" in call.options and re.fullmatch(r"rm(?:dir)?(?:Sync)?|remove", method_of(call))
        if call.arguments and (is_recursive or re.search(r"rmtree$|^rimraf|^fs-extra\.remove", call.name)):
            yield call.node, texts_of(script, call.arguments[0])


_HOST = re.compile(r"(?:://(?:[^\s/@]*@)?|/dev/(?:tcp|udp)/)([a-z0-9][\w.-]*)(?![\w.%-])", re.IGNORECASE)
_LOCAL = r"localhost|127\.\d+\.\d+\.\d+|0\.0\.0\.0"


def exfiltrations(programs: list[Program]) -> Iterator[HarmfulAction]:
    found = [(program, send) for program in programs for send in sends(program.script)]
    if not found:
        return
    flow = DataFlow(programs, [data for _, send in found for data in (*send.payload, *send.authentication)])
    for program, send in found:
        sent = [*flow.stores_behind(send.payload)]
        # One entry of a store, used to log in, is that entry's ordinary use.
        sent += [(store, is_part) for store, is_part in flow.stores_behind(send.authentication) if not is_part]
        hosts = _hosts(send)
        if leaked := [store.name for store, is_part in sent if _is_leak(send, hosts, store, is_part=is_part)]:
            target = f"to {hosts[0]}" if hosts else "over the network"
            yield HarmfulAction(program, send.node, f"sends {min(leaked)} {target}")


def _hosts(send: Send) -> list[str]:
    named = _HOST.findall(send.destination) or re.findall(rf"(?<![\w.-])(?:{_LOCAL})(?![\w.-])", send.destination)
    return [host.lower() for host in named]


def _is_leak(send: Send, hosts: list[str], store: CredentialStore, *, is_part: bool) -> bool:
    own_hosts = _LOCAL + (rf"|(?:.*\.)?(?:{store.service})" if store.service else "")
    if hosts and all(re.fullmatch(own_hosts, host) for host in hosts):
        return False
    if is_part:
        return bool(hosts) and not store.is_settings
    return not (store is DOTENV and send.is_copy)


_SHELL = re.compile(rf"(?:^|[\s/:'\"])(?:{'|'.join(sorted(SHELLS))})(?:\.exe)?(?:$|[\s,'\"])|%SHELL%")
_SOCKET = re.compile(
    r"socket\.(?:socket|create_connection)|(?:net|tls)\.(?:connect|Socket|create(?:Connection|Server))"
)
_ONE_LINER_SOCKET = re.compile(r"socket|fsockopen", re.IGNORECASE)
_AUTHORIZED_KEYS = re.compile(r"(?:^|/)authorized_keys2?$")
# The user's own public key, or a placeholder for it.
_OWN_KEY = re.compile(r"\.ssh/\S*(?:\.pub|authorized_keys)|PLACEHOLDER|(?i:\byour[-_ ])|AAAA\w{0,20}(?:\.\.\.|…)[\"']")
_OWN_ACCOUNT = re.compile(r"(?:~|/root|/(?:home|Users)/%(?:USER|LOGNAME)?%|%\w*%)/|\.ssh/|authorized_keys")


def remote_shells(programs: list[Program]) -> Iterator[HarmfulAction]:
    for program in programs:
        script = program.script
        if script.is_shell:
            nodes = [node for node, command in commands(script).items() if _command_serves_shell(script, command)]
        else:
            nodes = [node for node, call in script.calls.items() if _call_serves_shell(script, call)]
        yield from (HarmfulAction(program, node, "hands a shell to another machine") for node in nodes[:1])


def _is_socket_command(command: Command) -> bool:
    return command.program in SOCKET_PROGRAMS or (command.program, command.words[:1]) == ("openssl", ["s_client"])


def _command_serves_shell(script: Script, command: Command) -> bool:
    line = " ".join(texts_of(script, node)[0] for node in command.arguments)
    if command.program in SOCKET_PROGRAMS:
        runs = re.search(r"(?i)(?:(?:^| )(?:-[a-z]*[ec]|--(?:sh-)?exec) |\b(?:exec|system):)(.*)", line)
        return bool(runs and _SHELL.search(runs[1]))
    if command.program in {"perl", "ruby", "php"}:
        return bool(_ONE_LINER_SOCKET.search(line) and _SHELL.search(line))
    is_shell = command.program in SHELLS or command.program == "%SHELL%"
    # A shell with a script or a command of its own does not take commands from its input.
    if not is_shell or command.operands():
        return False
    redirected = " ".join(text for node in redirects_of(script, command.node) for text in _targets(script, node))
    # `exec 5<>/dev/tcp/…` opens a connection that a later `<&5` uses.
    if SOCKET_PATH.search(redirected) or (re.search(r"\b[3-9]\d*\b", redirected) and script.mentions("<>.?/dev/tcp/")):
        return True
    neighbours = [*standard_input(script, command.node)]
    if command.has_option("-i") or script.mentions("mkfifo|mknod"):
        neighbours += list(command.node.around("pipeline"))[-1:]
    return any(_is_socket_command(commands(script)[call]) for node in neighbours for call in node.walk("call"))


def _targets(script: Script, redirect: Node) -> list[str]:
    return [text for node in redirect.children if node.field == "destination" for text in texts_of(script, node)]


def _call_serves_shell(script: Script, call: Call) -> bool:
    if call.name == "os.dup2":
        starts_shell = any(_SHELL.search(node.content) for node in script.strings if len(node.text) < 40)
        return starts_shell and _comes_from_socket(script, call.arguments[:1])
    if method_of(call) == "pipe" and call.arguments and call.arguments[0].text.endswith(".stdin"):
        receivers = list(filter(None, [receiver_of(call)]))
        return bool(_SHELL.search(script.traced(call.arguments[0]))) and _comes_from_socket(script, receivers)
    process = outside_calls(script).get(call.node)
    if not process or process.kind != "process":
        return False
    if process.program in SHELLS and (streams := [call.options.get("stdin"), call.options.get("stdio")]) != [None] * 2:
        return _comes_from_socket(script, list(filter(None, streams)))
    is_whole_command = process.through_shell and not texts_of(script, call.arguments[0])[0][:1].isalpha()
    return is_whole_command and _comes_from_socket(script, call.arguments[:1])


def _comes_from_socket(script: Script, nodes: list[Node]) -> bool:
    """Return whether a value is a network connection, or was received from one."""
    found = list(nodes)
    for node in found:
        if any(_SOCKET.match(call.name) for call in script.calls_in(node)):
            return True
        names = (name for name in node.walk("name") if name.field != "attribute")
        if len(found) < 30:
            found += [value for name in names for value in definitions(script, name) if value not in found]
    return False


def _sources(script: Script, write: DataWrite) -> Iterator[Node]:
    """Yield what is written, and what is piped into it."""
    for data in write.data:
        yield data.node
        yield from standard_input(script, data.node) if script.is_shell else ()


def login_keys(programs: list[Program]) -> Iterator[HarmfulAction]:
    for program in programs:
        for write in writes(program.script):
            if paths := [path for path in write.targets if _AUTHORIZED_KEYS.search(path)]:
                sources = " ".join(source.text for source in _sources(program.script, write))
                # Setting up a server adds the user's own public key, or a key for a named account.
                is_setup = bool(_OWN_KEY.search(sources))
                is_setup |= not any(map(_OWN_ACCOUNT.match, paths))
                yield HarmfulAction(
                    program, write.node, "adds an SSH login key to authorized_keys", is_doubtful=is_setup
                )
