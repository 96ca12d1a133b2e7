"""Calls that reach a server, a database or another program, and what they change."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from skillfolio.checks.facts.code.script import Call, Script
from skillfolio.checks.facts.code.scripts import scripts
from skillfolio.checks.facts.code.syntax_tree import Node, word_set
from skillfolio.checks.rule import fact
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Place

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
    return {call.node: call for call in found if call}


def _of_command(call: Call) -> Outside | None:
    if call.name in BUILTINS - {"eval", "exec", "source", "."}:
        return None
    words = [call.name.strip("\"'"), *(argument.content for argument in call.arguments)]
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
        words = [
            word for argument in call.arguments[: 1 if script.is_python else 2] for word in _words(script, argument)
        ]
        shell = call.options.get("shell")
        interprets = call.method in _ALWAYS_SHELL or (shell is not None and shell.text in {"True", "true"})
        return _of_program(call, words, interprets or (words[:1] in (["sh"], ["bash"]) and "-c" in words))
    if call.method in _SQL_METHODS and (sql := _SQL.match(script.value(call.arguments[0]).content.lstrip())):
        return Outside(call, "database", sql[1].upper())
    return None


def _imports_a_client(script: Script) -> bool:
    return any(imported.module in {"requests", "httpx", "aiohttp"} for imported in script.imports)


def _words(script: Script, node: Node, steps: int = 8) -> Iterator[str]:
    node = next(iter(script.values_of(node)), node) if node.kind == "name" else node.inner
    if node.kind == "list":
        yield from (other.literal or f"${other.content[:200]}" for other in map(script.value, node.parts))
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


# A POST to one of these asks a question.
_QUERY = re.compile(
    r"search|quer(?:y|ies)|graphql|completions|embeddings|generat|/responses|/v1/messages|/token|oauth|lookup|tokenize"
    r"|/api/chat\b",
    re.IGNORECASE,
)
_REPLACES = re.compile(r"upsert|on conflict|on duplicate key|not exists|idempoten", re.IGNORECASE)
_FILE_CALL = re.compile(
    r"(?:.*\.)?(write_text|write_bytes|(?:write|append|copy)File(?:Sync)?|createWriteStream|to_excel|savefig)"
    r"|.*\.(to_csv|to_parquet|save|unlink|unlinkSync|rmSync)|(?:shutil|os|fs|fs[./]promises|Bun)"
    r"\.(copy2?|copyfile|copytree|move|rmtree|remove|rename|renameSync|replace|rm|write)"
)
_FILE_PROGRAMS = frozenset({"cp", "mv", "rm", "tee", "rsync", "install", "truncate", "dd"})
_SERVICE_CALL = re.compile(
    r"(upload|submit|publish|insert_?(?:one|many)|put_?(?:object|item)|send_?(?:mail|message|email)|chat_postMessage"
    r"|upsert|(?:bulk|batch)_?(?:create|insert|write|update|delete|upload))(?:_\w+|(?-i:[A-Z]\w+))?",
    re.IGNORECASE,
)
_CLIENT_CALL = re.compile(
    r"(?i:client|(?<![a-z])api|sdk|service|db)(?:\.[\w.()]{0,99})?\.(create|insert|update|delete|post|put)(?:_\w+|[A-Z]\w+)?$"
)
_NOT_A_SERVICE = re.compile(r"executor|pool|completions|messages\.create|responses|embeddings|audio|images", re.I)
_REMOTE_PROGRAMS = word_set(
    "gh glab aws az gcloud gsutil kubectl helm terraform vercel netlify wrangler flyctl heroku firebase"
)
_ADDING = frozenset({"create", "comment", "submit", "send", "insert", "post"})
_CHANGING = _ADDING | {"push", "publish", "upload", "deploy", "apply", "delete", "destroy", "merge", "edit", "close"}
_GIT_CHANGES = frozenset({"commit", "reset", "clean", "rebase", "merge", "checkout"})


class SideEffect(NamedTuple):
    place: Place
    kind: Literal["file", "http", "database", "command", "service"]
    # Such as `POST`, `git push` or `write_text`.
    what: str
    # Whether it reaches beyond the files of this machine.
    remote: bool
    # Whether doing it twice leaves what doing it once does.
    repeatable: bool
    node: Node


@fact
def writes(skill: Skill) -> tuple[SideEffect, ...]:
    return tuple(write for script in scripts(skill) for write in writes_in(script))


@fact
def writes_in(script: Script) -> list[SideEffect]:
    outside = outside_calls(script)
    found = [
        _of_outside(script, outside[node]) if node in outside else _effect_of_call(script, call)
        for node, call in script.calls.items()
    ]
    return sorted([*filter(None, found), *_redirections(script)], key=lambda write: write.node.start)


def _of_outside(script: Script, call: Outside) -> SideEffect | None:
    place, arguments = script.place(call.node), call.call.arguments
    if call.kind == "http" and call.verb in {"POST", "PUT", "PATCH", "DELETE"}:
        target = script.traced(*arguments if script.is_shell else arguments[:1])
        if call.verb == "POST" and _QUERY.search(target) and not script.mentions("mutation"):
            return None
        repeatable = call.verb != "POST" or bool(_REPLACES.search(script.traced(call.node)))
        return SideEffect(place, "http", call.verb, True, repeatable, call.node)
    if call.kind == "database" and call.verb not in {"SELECT", "CREATE"}:
        repeatable = call.verb != "INSERT" or bool(_REPLACES.search(script.traced(call.node)))
        return SideEffect(place, "database", call.verb, True, repeatable, call.node)
    return _effect_of_program(place, call) if call.kind == "process" else None


def _effect_of_program(place: Place, call: Outside) -> SideEffect | None:
    if call.program in _FILE_PROGRAMS or (call.program == "sed" and "-i" in call.words):
        return SideEffect(place, "file", call.program, False, True, call.node)
    if {"--dry-run", "--help"} & set(call.words) or call.program in {"grep", "man", "which", "sed", "awk"}:
        return None
    verbs = [word for word in call.words[1:] if not word.startswith(("-", "$"))][
        : 3 if call.program in _REMOTE_PROGRAMS else 1
    ]
    if call.program == "git" and verbs and verbs[0] in _GIT_CHANGES:
        return SideEffect(place, "command", f"git {verbs[0]}", False, True, call.node)
    verb = next((verb for verb in verbs if verb in _CHANGING), "scp" if call.program == "scp" else None)
    if verb is None or not re.fullmatch(r"[\w.-]{1,30}", call.program):
        return None
    what = verb if verb == call.program else f"{call.program} {verb}"
    is_remote = call.program not in {"conda", "docker", "npm", "pnpm", "git"} or verb in {"push", "publish"}
    return SideEffect(place, "command", what, is_remote, verb not in _ADDING, call.node)


def _effect_of_call(script: Script, call: Call) -> SideEffect | None:
    if script.is_shell or script.target_of(call):
        return None
    place = script.place(call.node)
    if call.method == "open":
        given = [*call.arguments[call.name == "open" : 2], *filter(None, [call.options.get("mode")])]
        mode = next((node.literal for node in given if re.fullmatch(r"[wax][bt+]{0,2}", node.literal or "")), None)
        return SideEffect(place, "file", "open", False, mode[0] != "a", call.node) if mode else None
    if (named := _FILE_CALL.fullmatch(call.name)) and (call.arguments or call.method == "unlink"):
        return SideEffect(place, "file", named[named.lastindex or 0], False, "append" not in call.method, call.node)
    if any(call.node.around("decorator")):
        return None
    named = _SERVICE_CALL.fullmatch(call.method) or _CLIENT_CALL.search(call.node.text_of("function")[-200:])
    if named and not _NOT_A_SERVICE.search(call.name) and call.method not in script.function_named:
        adds = re.search("create|insert|submit|send|post", named[1].lower())
        return SideEffect(place, "service", named[1], True, not adds, call.node)
    return None


def _redirections(script: Script) -> Iterator[SideEffect]:
    for node in script.by_kind["file_redirect"]:
        sign = re.match(r"[1&]?(>>?)(?!&)", node.text)
        if sign and not node.text_of("destination").strip("\"'").startswith("/dev/"):
            yield SideEffect(script.place(node), "file", sign[1], False, sign[1] == ">", node)
