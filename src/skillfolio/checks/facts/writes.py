"""What a skill's scripts change: files, servers, databases."""

import re
from collections.abc import Iterator
from typing import Literal, NamedTuple

from skillfolio.checks.fact import fact
from skillfolio.checks.facts.outside import Outside, outside_calls
from skillfolio.checks.facts.script import Call, Script
from skillfolio.checks.facts.scripts import scripts
from skillfolio.checks.facts.syntax import Node, word_set
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Place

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


class Write(NamedTuple):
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
def writes(skill: Skill) -> tuple[Write, ...]:
    return tuple(write for script in scripts(skill) for write in writes_in(script))


@fact
def writes_in(script: Script) -> list[Write]:
    outside = outside_calls(script)
    found = [
        _of_outside(script, outside[node]) if node in outside else _of_call(script, call)
        for node, call in script.calls.items()
    ]
    return sorted([*filter(None, found), *_redirections(script)], key=lambda write: write.node.start)


def _of_outside(script: Script, one: Outside) -> Write | None:
    place, arguments = script.place(one.node), one.call.arguments
    if one.kind == "http" and one.verb in {"POST", "PUT", "PATCH", "DELETE"}:
        target = script.traced(*arguments if script.is_shell else arguments[:1])
        if one.verb == "POST" and _QUERY.search(target) and not script.mentions("mutation"):
            return None
        repeatable = one.verb != "POST" or bool(_REPLACES.search(script.traced(one.node)))
        return Write(place, "http", one.verb, True, repeatable, one.node)
    if one.kind == "database" and one.verb not in {"SELECT", "CREATE"}:
        repeatable = one.verb != "INSERT" or bool(_REPLACES.search(script.traced(one.node)))
        return Write(place, "database", one.verb, True, repeatable, one.node)
    return _of_program(place, one) if one.kind == "process" else None


def _of_program(place: Place, one: Outside) -> Write | None:
    if one.program in _FILE_PROGRAMS or (one.program == "sed" and "-i" in one.words):
        return Write(place, "file", one.program, False, True, one.node)
    if {"--dry-run", "--help"} & set(one.words) or one.program in {"grep", "man", "which", "sed", "awk"}:
        return None
    verbs = [word for word in one.words[1:] if not word.startswith(("-", "$"))][
        : 3 if one.program in _REMOTE_PROGRAMS else 1
    ]
    if one.program == "git" and verbs and verbs[0] in _GIT_CHANGES:
        return Write(place, "command", f"git {verbs[0]}", False, True, one.node)
    verb = next((verb for verb in verbs if verb in _CHANGING), "scp" if one.program == "scp" else None)
    if verb is None or not re.fullmatch(r"[\w.-]{1,30}", one.program):
        return None
    what = verb if verb == one.program else f"{one.program} {verb}"
    is_remote = one.program not in {"conda", "docker", "npm", "pnpm", "git"} or verb in {"push", "publish"}
    return Write(place, "command", what, is_remote, verb not in _ADDING, one.node)


def _of_call(script: Script, call: Call) -> Write | None:
    if script.is_shell or script.target_of(call):
        return None
    place = script.place(call.node)
    if call.method == "open":
        given = [*call.arguments[call.name == "open" : 2], *filter(None, [call.options.get("mode")])]
        mode = next((one.literal for one in given if re.fullmatch(r"[wax][bt+]{0,2}", one.literal or "")), None)
        return Write(place, "file", "open", False, mode[0] != "a", call.node) if mode else None
    if (named := _FILE_CALL.fullmatch(call.name)) and (call.arguments or call.method == "unlink"):
        return Write(place, "file", named[named.lastindex or 0], False, "append" not in call.method, call.node)
    if any(call.node.around("decorator")):
        return None
    named = _SERVICE_CALL.fullmatch(call.method) or _CLIENT_CALL.search(call.node.text_of("function")[-200:])
    if named and not _NOT_A_SERVICE.search(call.name) and call.method not in script.function_named:
        adds = re.search("create|insert|submit|send|post", named[1].lower())
        return Write(place, "service", named[1], True, not adds, call.node)
    return None


def _redirections(script: Script) -> Iterator[Write]:
    for node in script.by_kind["file_redirect"]:
        sign = re.match(r"[1&]?(>>?)(?!&)", node.text)
        if sign and not node.text_of("destination").strip("\"'").startswith("/dev/"):
            yield Write(script.place(node), "file", sign[1], False, sign[1] == ">", node)
