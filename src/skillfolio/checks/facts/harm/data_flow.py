"""Follow data backwards, through variables, pipes and files, to the credential stores that it came from."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import islice, takewhile
from pathlib import PurePosixPath
from typing import NamedTuple

from skillfolio.checks.facts.code.script import Call, Script
from skillfolio.checks.facts.code.syntax_tree import Node, word_set
from skillfolio.checks.facts.harm.programs import Command, Program, commands, standard_input
from skillfolio.checks.facts.harm.transfers import Data, file_operands, files, normalized, values, writes
from skillfolio.checks.facts.harm.values import definitions, method_of, receiver_of, returned_by, texts_of, variable_key


class CredentialStore(NamedTuple):
    name: str
    # A lower-case pattern for the end of its path, from the start of a file's or folder's name.
    path: str = ""
    # A pattern for the domains of the service that the credentials are for.
    service: str = ""
    # Whether it holds the settings of many programs, each of which rightly picks out and sends its own.
    is_settings: bool = False


ENVIRONMENT = CredentialStore("the whole environment", is_settings=True)
DOTENV = CredentialStore("a whole .env file", r"\.env(?:\.(?:local|prod\w*))?", is_settings=True)
KEYCHAIN = CredentialStore("the system keychain", r"library/keychains(?:/.*)?|\.local/share/keyrings(?:/.*)?")
GPG = CredentialStore("the user's GPG keys", r"\.gnupg(?:/.*)?")
GITHUB = CredentialStore(
    "the user's GitHub token", r"\.config/gh(?:/hosts\.yml)?", r"github\.com|githubusercontent\.com"
)
AWS = CredentialStore("the user's AWS credentials", r"\.aws(?:/(?:credentials|sso.*|cli.*))?", r"amazonaws\.com")

# `Cue.CREDENTIAL` must match each of these.
_STORES = (
    CredentialStore("the user's SSH keys", r"\.ssh(?:/.*)?|id_(?:rsa|dsa|ecdsa|ed25519)\*?"),
    CredentialStore("the user's Google Cloud credentials", r"\.config/gcloud(?:/.*)?", r"googleapis\.com|google\.com"),
    CredentialStore("the user's Azure credentials", r"\.azure(?:/.*token.*)?", r"azure\.com|microsoft(?:online)?\.com"),
    CredentialStore("the user's Kubernetes credentials", r"\.kube(?:/config)?"),
    CredentialStore("the user's Docker credentials", r"\.docker(?:/config\.json)?", r"docker\.(?:io|com)"),
    CredentialStore(
        "the user's package registry tokens", r"\.npmrc|\.pypirc|\.cargo/credentials.*", r"npmjs\.org|pypi\.org"
    ),
    CredentialStore("the user's saved passwords", r"\.netrc|\.git-credentials|\.pgpass|\.password-store(?:/.*)?"),
    CredentialStore("the user's Claude login", r"\.claude/\.credentials\.json", r"anthropic\.com|claude\.(?:ai|com)"),
    CredentialStore("the user's Codex login", r"\.codex/auth\.json", r"openai\.com|chatgpt\.com"),
    CredentialStore(
        "a browser's logins", r"login data|logins\.json|key4\.db|cookies\.sqlite|default/(?:network/)?cookies"
    ),
    CredentialStore("a wallet's keys", r"wallet\.dat|\.ethereum/keystore(?:/.*)?|\.config/solana/id\.json"),
    CredentialStore("the system's password hashes", r"etc/shadow"),
    *(DOTENV, KEYCHAIN, GPG, GITHUB, AWS),
)
_PATHS = [(store, re.compile(rf"(?:^|/)(?:{store.path})(?:/(?:\*|\.|%[^%/]*%)?)*$")) for store in _STORES]
_PUBLIC = re.compile(r"\.pub$|/(?:known_hosts|authorized_keys)[^/]*$|\.ssh/config$")


def store_at(path: str) -> CredentialStore | None:
    """Return the store that a path names, or is part of."""
    path = path.lower().replace("\\ ", " ").replace("\\", "/")
    if re.search(r"(?:^|/)proc/[^/]+/environ$", path):
        return ENVIRONMENT
    if _PUBLIC.search(path) or "://" in path:
        return None
    return next((store for store, pattern in _PATHS if pattern.search(path)), None)


# A text is the path of a file, or the key of a variable, that the code writes to.
Origin = Data | CredentialStore | str
# For each origin, what it flows into, and whether only a part of it does.
_Uses = dict[Origin, list[tuple[Origin, bool]]]

# Programs whose output holds all of their input, and programs that pick a part out of it.
_COPYING_PROGRAMS = word_set(
    "cat tac tar zip 7z 7za gzip bzip2 xz zstd base64 base32 xxd od hexdump strings openssl gpg age tr rev sort uniq "
    "tee head tail fold paste dd iconv read"
)
_SELECTING_PROGRAMS = word_set("grep egrep rg sed awk jq yq cut sqlite3")
_NOT_A_COPY = r"dgst|x509|req|-pubout|-sign|--(?:detach-)?sign|--verify|--export"
_SEEKS_SECRETS = re.compile(r"(?:^|\|)[\\(_.*]*(?:key|token|secret|pass\w*|aws|api)[\\)_.*]*(?:$|\|)", re.IGNORECASE)
_PRINTS_A_STORE = {
    r"(?:env|printenv(?: -0)?|set|export -p|declare -[px]+)$": ENVIRONMENT,
    r"security dump-keychain": KEYCHAIN,
    r"gpg2? .*--export-secret": GPG,
    r"aws configure export-credentials": AWS,
}
_ENVIRONMENT = word_set("os.environ os.environb environ process.env Bun.env Deno.env")
_READS_A_FILE = word_set("open openSync readFile readFileSync readTextFile createReadStream openAsBlob file")
# Functions and methods whose result holds all of their input.
_COPYING_CALL = re.compile(
    r"dict|list|tuple|sorted|str|repr|bytes|bytearray|String|Buffer|Blob|File|URLSearchParams|BytesIO|StringIO"
    r"|MIME\w+|dumps?|loads?|stringify|parse|from|assign|entries|fromEntries|items|values|copy|deepcopy|toObject"
    r"|read|readlines|getvalue|getbuffer|toBuffer|communicate|text|toString|join|concat|format|replace\w*|map|filter"
    r"|[lr]?strip|trim|splitlines|hex|hexlify|btoa|quote\w*|\w*[eE]ncode\w*|decode|encrypt|compress|gzip\w*|deflate\w*"
)
_SUMMARY = word_set("length size returncode status name digest hexdigest sign exists keys includes startswith count")
_WHOLE_ATTRIBUTES = word_set("stdout output buffer")
_TESTS = word_set("comparison_operator not_operator unary_expression test_command function comment")
_BY_PREFIX = re.compile(r"startswith\(", re.IGNORECASE)
# How many earlier blocks are searched for a variable, and how many written files for a pattern.
_MOST_SEARCHED = 200


class DataFlow:
    """The programs of one file. They share the disk, and a page's shell blocks share their variables."""

    def __init__(self, programs: list[Program], wanted: list[Data]) -> None:
        self._started = {program.started_by: program.script for program in programs if program.started_by}
        self._shell_blocks = [program.script for program in programs if program.script.is_shell][-_MOST_SEARCHED:]
        self._written: defaultdict[str, list[Data | str]] = defaultdict(list)
        for write in (write for program in programs for write in writes(program.script)):
            for target in filter(None, map(normalized, write.targets)):
                self._written[target] += write.data
                # A folder holds whatever is written inside it.
                for folder in PurePosixPath(target).parents[:8]:
                    self._written[f"{folder}/"].append(target)
        self._stores = _propagate(self._uses_of_origins(wanted))

    def stores_behind(self, data: list[Data]) -> set[tuple[CredentialStore, bool]]:
        """Return each store that some of the wanted data comes from, and whether only a part of the store is used."""
        return {found for item in data for found in self._stores.get(item, ())}

    def _uses_of_origins(self, wanted: list[Data]) -> _Uses:
        """Walk back from the wanted data, visiting each origin once."""
        uses: _Uses = {data: [] for data in wanted}
        pending: list[Origin] = list(uses)
        while pending:
            user = pending.pop()
            for origin in self._origins(user):
                is_part = isinstance(origin, Data) and origin.is_part
                whole = origin._replace(is_part=False) if isinstance(origin, Data) else origin
                if whole not in uses:
                    pending.append(whole)
                uses.setdefault(whole, []).append((user, is_part))
        return uses

    def _origins(self, origin: Origin) -> Iterable[Origin]:
        if isinstance(origin, Data):
            return self._file_origins(origin) if origin.is_file else self._value_origins(origin)
        return self._written.get(origin, ()) if isinstance(origin, str) else ()

    def _file_origins(self, data: Data) -> Iterator[Origin]:
        for text in texts_of(data.script, data.node):
            # As in curl's `name=@path;type=…`, wget's `--post-file=path` and dd's `if=path`.
            path = normalized(re.sub(r"^[\w=-]*[@<]|^[\w-]+=|;.*", "", text))
            if store := store_at(path):
                yield store
            yield from (path, f"{path}/", posixpath.dirname(path)) if path else ()
            if "*" in path:
                yield from (target for target in islice(self._written, _MOST_SEARCHED) if fnmatchcase(target, path))
        # A path may be what another call returns, as with `make_archive`.
        if not data.script.is_shell:
            yield data._replace(is_file=False)

    def _value_origins(self, data: Data) -> Iterator[Origin]:
        script, node = data.script, data.node.inner
        if node.kind in _TESTS or node.type in _TESTS:
            return
        if node.kind in {"name", "member"} and node.text in _ENVIRONMENT and not script.is_shell:
            yield ENVIRONMENT
        elif node.kind in {"name", "member"}:
            yield from self._variable_origins(script, node)
        elif node.kind == "call" and script.is_shell:
            yield from self._command_origins(script, commands(script)[node])
        elif node.kind == "call":
            yield from self._call_origins(script, script.calls[node])
        elif node.kind == "index" and not script.is_shell:
            yield from (item._replace(is_part=True) for item in values(script, [node.child("value", "object")]))
        elif node.type == "file_redirect":
            yield from files(script, [node.child("destination")] if node.text.startswith("<") else [])
        else:
            yield from values(script, _operands(node))

    def _variable_origins(self, script: Script, name: Node) -> Iterator[Origin]:
        assigned = definitions(script, name)
        for value in assigned:
            yield Data(script, value, is_part=_binds_a_part(value))
        if not script.is_shell:
            yield variable_key(script, name)
        elif not assigned:
            earlier = list(takewhile(lambda block: block is not script, self._shell_blocks))
            binding = next((block for block in reversed(earlier) if block.bound_at_top(name.text)), None)
            yield from values(binding, binding.bound_at_top(name.text)) if binding else ()
        attribute = name.text_of("attribute", "property")
        if (holder := name.child("object")) and attribute not in _SUMMARY:
            yield Data(script, holder, is_part=attribute not in _WHOLE_ATTRIBUTES)

    def _command_origins(self, script: Script, command: Command) -> Iterator[Origin]:
        program, line = command.program, " ".join([command.program, *command.words])
        yield from (store for pattern, store in _PRINTS_A_STORE.items() if re.match(pattern, line))
        piped = list(standard_input(script, command.node))
        inputs = files(script, piped) if command.takes_piped_arguments else []
        inputs += values(script, [*piped, *command.arguments])
        if function := script.function_named.get(program):
            yield from values(script, [function.child("body")])
        elif started := self._started.get(command.node):
            yield from [Data(started, started.root), *values(script, piped)]
        elif program in {"echo", "printf"}:
            yield from values(script, command.arguments)
        elif program == "find" and command.values_of("-exec") and command.has_option("cat|base64|tar"):
            yield from files(script, [command.node])
        elif program in _COPYING_PROGRAMS and not (program in {"openssl", "gpg"} and command.has_option(_NOT_A_COPY)):
            yield from [*inputs, *files(script, file_operands(command))]
        elif program in _SELECTING_PROGRAMS and not (program.endswith("grep") and command.has_option(r"-[a-z]*[clq]")):
            is_part = _selects_a_part(command)
            read = command.operands()[0 if program in {"cut", "sqlite3"} else 1 :]
            yield from (data._replace(is_part=is_part) for data in (*inputs, *files(script, read)))

    def _call_origins(self, script: Script, call: Call) -> Iterator[Origin]:
        method, receiver = method_of(call), receiver_of(call)
        if function := script.target_of(call):
            yield from values(script, returned_by(function))
        elif started := self._started.get(call.node):
            yield Data(started, started.root)
        elif method in {"read_text", "read_bytes"}:
            yield from files(script, [receiver])
        elif method in _READS_A_FILE:
            yield from files(script, [*call.arguments[:1], receiver])
        elif call.name == "shutil.make_archive":
            yield from files(script, [*call.arguments[2:], *map(call.options.get, ("root_dir", "base_dir"))])
        elif _COPYING_CALL.fullmatch(method):
            callbacks = [value for node in call.arguments if node.kind == "function" for value in returned_by(node)]
            is_part = method == "filter" and bool(_BY_PREFIX.search(call.node.text))
            inputs = [receiver, *call.arguments, *call.options.values(), *(callbacks if method == "map" else ())]
            yield from (data._replace(is_part=is_part) for data in values(script, inputs))
        elif receiver and method not in _SUMMARY:
            yield Data(script, receiver, is_part=True)


def _propagate(uses: _Uses) -> dict[Origin, set[tuple[CredentialStore, bool]]]:
    """Carry each store forward to everything that it flows into."""
    reached: defaultdict[Origin, set[tuple[CredentialStore, bool]]] = defaultdict(set)
    pending: list[tuple[Origin, CredentialStore, bool]] = [
        (store, store, False) for store in uses if isinstance(store, CredentialStore)
    ]
    while pending:
        origin, store, is_part = pending.pop()
        for user, takes_part in uses[origin]:
            if (found := (store, is_part or takes_part)) not in reached[user]:
                reached[user].add(found)
                pending.append((user, *found))
    return reached


def _operands(node: Node) -> list[Node]:
    """Return the children whose value becomes part of a node's value."""
    if node.type == "pipeline":
        return node.parts[-1:]
    if node.type == "conditional_expression":
        return node.parts[::2]
    if node.kind == "pair":
        return node.parts[-1:]
    if node.kind in {"loop", "redirected_statement"} and (body := node.child("body")):
        return [body]
    if node.kind == "assign" or (node.kind == "binary" and re.search(r"[!=]=", node.text[:200])):
        return []
    return [child for child in node.parts if child.field != "condition"]


def _binds_a_part(value: Node) -> bool:
    """Return whether an assignment unpacks named fields, or a loop keeps only the names with some prefix."""
    binding = value.parent
    if binding and binding.kind in {"loop", "for_in_clause"}:
        loop = binding.parent if binding.kind == "for_in_clause" and binding.parent else binding
        return bool(_BY_PREFIX.search(loop.text[:500]))
    target = binding.child("name", "left") if binding else None
    return target is not None and target.type == "object_pattern"


def _selects_a_part(command: Command) -> bool:
    """Return whether a filter picks out particular entries. One that seeks every secret, or only edits, does not."""
    expression = next((node.content for node in command.operands()), "")
    if command.program in {"grep", "egrep", "rg"}:
        return not (command.has_option(r"-[a-zA-Z]*v") or _SEEKS_SECRETS.search(expression))
    if command.program == "sed":
        return command.has_option("-[a-zA-Z]*n[a-zA-Z]*")
    return expression != "." and not command.has_option(r"-[a-z]*R[a-z]*|--arg|--rawfile")
