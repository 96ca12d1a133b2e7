"""Calls that leave the script: to a server, a database or another program."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.script import Call, Script
from skillfolio.checks.facts.syntax import Node, word_set

_VERBS = frozenset({"get", "post", "put", "patch", "delete", "head"})
_HTTP = re.compile(
    r"(?:(?:requests|httpx|aiohttp|urllib3)(?:\.\w*(?:Session|session|Client|Manager))?|(?:axios|got|ky)(?:\.create)?)"
    r"\.(?:get|post|put|patch|delete|head|request)|urllib\.request\.url(?:open|retrieve)|https?\.(?:get|request)"
    r"|http\.client\.\w+\.request|(?:globalThis\.|undici\.|node-)?fetch|axios|got"
)
_SESSION = re.compile(r"(?:self\.|this\.)?_?(?:session|http)\.(?:get|post|put|patch|delete|request)")
_BROWSER = re.compile(r".*\.goto|(?:.*\.)?(?:driver|webdriver\.\w+)\.get|webbrowser\.open\w*")
_PROCESS = re.compile(
    r"subprocess\.(?:run|call|check_call|check_output|Popen|getoutput|getstatusoutput)|os\.(?:system|popen)"
    r"|asyncio\.create_subprocess_\w+|child_process\.(?:exec|execFile|spawn)(?:Sync)?|Bun\.spawn(?:Sync)?|execa(?:\.\w+)?"
)
_ALWAYS_SHELL = frozenset(
    {"system", "popen", "getoutput", "getstatusoutput", "create_subprocess_shell", "exec", "execSync"}
)
_SQL = re.compile(
    r"\b(select(?=\s)|(?:insert(?: or \w+| ignore)?|replace|merge)(?= into\b)|update(?= \S{1,80} set\b)"
    r"|delete(?= from\b)|(?:drop|truncate|alter|create)(?= table\b))",
    re.IGNORECASE,
)
_SQL_METHODS = frozenset({"execute", "executemany", "executescript", "query", "run", "exec", "prepare"})
_SQL_PROGRAMS = frozenset({"psql", "mysql", "sqlite3"})
_WRAPPERS = frozenset({"sudo", "exec", "nohup", "time", "env", "xargs"})
_CURL_METHOD = re.compile(r" (?:-[a-zA-Z]{0,5}X ?|--(?:request|method)[ =])(\S+)")
_CURL_BODY = re.compile(r" (?:-[sSfL]{0,4}[dF]|--data[\w-]*|--json|--form|--post-(?:data|file))[ =]")
BUILTINS = word_set(
    ": . [ alias bg break builtin cd command continue declare disown echo eval exec exit export false getopts hash "
    "kill let local mapfile popd printf pushd pwd read readarray readonly return set shift shopt source test trap "
    "true type ulimit umask unset wait"
)


class Outside(NamedTuple):
    call: Call
    kind: Literal["http", "browser", "process", "database"]
    # The HTTP method or SQL verb in capitals; empty where it is chosen at run time.
    verb: str = ""
    # The command line, if a program is started. What is not literal keeps a `$`.
    words: tuple[str, ...] = ()
    # Whether a shell interprets text that the script built.
    through_shell: bool = False

    @property
    def node(self) -> Node:
        return self.call.node

    @property
    def program(self) -> str:
        return self.words[0].rpartition("/")[2] if self.words else ""


@fact
def outside_calls(script: Script) -> dict[Node, Outside]:
    calls = (call for call in script.calls.values() if not script.target_of(call))
    found = (_of_command(call) if script.is_shell else _of_call(script, call) for call in calls)
    return {one.node: one for one in found if one}


def _of_command(call: Call) -> Outside | None:
    if call.name in BUILTINS - {"eval", "exec", "source", "."}:
        return None
    words = [call.name.strip("\"'"), *(one.content for one in call.arguments)]
    interprets = call.name == "eval" or (call.name in {"sh", "bash", "zsh"} and "-c" in words)
    return _of_program(call, words, interprets)


def _of_call(script: Script, call: Call) -> Outside | None:
    if _HTTP.fullmatch(call.name) or (_SESSION.fullmatch(call.name) and _imports_a_client(script)):
        return Outside(call, "http", _http_verb(script, call))
    if _BROWSER.fullmatch(call.name):
        return Outside(call, "browser", "GET")
    if not call.arguments:
        return None
    if _PROCESS.fullmatch(call.name):
        words = [word for one in call.arguments[: 1 if script.is_python else 2] for word in _words(script, one)]
        shell = call.options.get("shell")
        interprets = call.method in _ALWAYS_SHELL or (shell is not None and shell.text in {"True", "true"})
        return _of_program(call, words, interprets or (words[:1] in (["sh"], ["bash"]) and "-c" in words))
    if call.method in _SQL_METHODS and (sql := _SQL.match(script.value(call.arguments[0]).content.lstrip())):
        return Outside(call, "database", sql[1].upper())
    return None


def _imports_a_client(script: Script) -> bool:
    return any(one.module in {"requests", "httpx", "aiohttp"} for one in script.imports)


def _words(script: Script, node: Node, steps: int = 8) -> Iterator[str]:
    node = next(iter(script.values_of(node)), node) if node.kind == "name" else node.inner
    if node.kind == "list":
        yield from (one.literal or f"${one.content[:200]}" for one in map(script.value, node.parts))
    elif node.kind == "string":
        yield from (word.strip("\"'").replace("{", "${") for word in node.content.split())
    elif steps and (node.kind in {"binary", "member", "call"} or node.type == "concatenated_string"):
        # A sum of pieces, `"…".format(…)` or `shlex.split("…")`.
        if not any(node.walk("string")):
            yield "$"
        for part in node.parts if any(node.walk("string")) else ():
            yield from _words(script, part, steps - 1)
    elif node.kind not in {"mapping", "function"}:
        yield "$"


def _of_program(call: Call, words: list[str], through_shell: bool) -> Outside:
    while words[1:] and (words[0] in _WRAPPERS or re.match(r"\w+=|-", words[0])):
        words = words[1:]
    found = Outside(call, "process", "", tuple(words), through_shell)
    line = " ".join(words) + " "
    if found.program in {"curl", "wget"} and "--version" not in words:
        named = _CURL_METHOD.search(line)
        has_body = _CURL_BODY.search(line) and not {"-G", "--get"} & set(words)
        uploads = found.program == "curl" and {"-T", "--upload-file"} & set(words)
        verb = named[1].upper() if named else "PUT" if uploads else "POST" if has_body else "GET"
        return found._replace(kind="http", verb=verb if verb.lower() in _VERBS else "")
    if found.program in _SQL_PROGRAMS and (sql := _SQL.search(line)):
        return found._replace(kind="database", verb=sql[1].upper())
    return found


def _http_verb(script: Script, call: Call) -> str:
    if call.method in _VERBS:
        return call.method.upper()
    first = script.value(call.arguments[0]) if call.arguments else None
    request = script.calls[first] if first and first.kind == "call" and "Request" in first.text_of("function") else call
    named = request.options.get("method") or (first if script.is_python and call.method == "request" else None)
    if named:
        return verb.upper() if (verb := script.value(named).literal or "").lower() in _VERBS else ""
    return "POST" if script.is_python and ("data" in request.options or "data" in call.options) else "GET"
