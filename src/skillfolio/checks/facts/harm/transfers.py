"""Where a script writes data to a file or a variable, and where it sends data over the network."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from skillfolio.checks.facts.code.script import Call, Script
from skillfolio.checks.facts.code.side_effects import outside_calls
from skillfolio.checks.facts.code.syntax_tree import Node, word_set
from skillfolio.checks.facts.harm.programs import (
    SOCKET_PATH,
    SOCKET_PROGRAMS,
    Command,
    commands,
    operator_of,
    redirected_by,
    standard_input,
)
from skillfolio.checks.facts.harm.values import UNKNOWN, method_of, receiver_of, texts_of, variable_key
from skillfolio.checks.rule import fact

# Options whose value is not a file that the program passes on.
_SKIPPED_FILES = r"--exclude(?:-from)?|--filter|-x|-C"
_SSH_OPTIONS = r"-[ieFoPJ]|--rsh|--exclude(?:-from)?|--filter"
_CURL_AUTH = r"-[a-zA-Z]*[Hu]|--(?:header|user|oauth2-bearer)"
_CURL_LOCAL = r"-[a-zA-Z]*[oOEK]|--(?:output.*|key|cert|cacert|netrc-file|config)"
_AUTH_HEADER = re.compile(r"authorization|token|key|auth|cookie|:.*[$%]", re.IGNORECASE)
_SENDS_ARGUMENTS = word_set("curl wget http https xh dig nslookup host ping")
_SENDS_INPUT = SOCKET_PROGRAMS | word_set("curl http https xh ssh mail mailx sendmail mutt")
_COPIES_TO_HOST = word_set("scp rsync rclone gsutil aws")
_REMOTE = re.compile(r"[^/]+:")
_SEND_CALL = re.compile(
    r"urllib\.request\.Request|(?:navigator\.)?sendBeacon|socket\.gethostbyname|dns\.(?:promises\.)?(?:lookup|resolve\w*)"
    r"|(?:socket|ssl|net|tls|dgram|https?|http\.client|smtplib|ftplib|websockets?|ws|WebSocket|XMLHttpRequest)\b.*"
    r"\.(?:send\w*|write|end|stor\w+|request)"
)
_UPLOAD_CALL = re.compile(r"boto3\..*\.upload_file|paramiko\..*\.put")
_CONNECTION = re.compile(r"(?:net|tls|https?)\.(?:connect|createConnection|Socket|request)")
_LOCAL_OPTIONS = word_set("cert verify ca agent httpsAgent context env")
_AUTH_OPTIONS = word_set("headers auth cookies")
_STORING_METHODS = word_set(
    "write writelines writestr append extend add addfile update insert push set setdefault attach set_content"
    " add_attachment"
)
_ARCHIVING_METHODS = word_set("add write file directory addLocalFile addLocalFolder")
_ARCHIVE = re.compile(r"tarfile|zipfile|archiver|adm-?zip", re.IGNORECASE)
_COPY_CALL = re.compile(r"shutil\.(?:copy\w*|move)|fs\b.*\.(?:copyFile|cp|copy|rename)(?:Sync)?")


class Data(NamedTuple):
    """The value of an expression, or the content of the file that it names."""

    script: Script
    node: Node
    is_file: bool = False
    # Whether only a part is used, such as one field or one line.
    is_part: bool = False


class DataWrite(NamedTuple):
    node: Node
    # Paths, and the keys of variables.
    targets: list[str]
    data: list[Data]


class Send(NamedTuple):
    node: Node
    # Text that holds the address, if the source shows it.
    destination: str
    payload: list[Data]
    # What it logs in with.
    authentication: list[Data]
    # Whether it copies files to an account, as a deployment does.
    is_copy: bool = False


def values(script: Script, nodes: Iterable[Node | None]) -> list[Data]:
    return [Data(script, node) for node in nodes if node]


def files(script: Script, nodes: Iterable[Node | None]) -> list[Data]:
    return [Data(script, node, is_file=True) for node in nodes if node]


def _texts(script: Script, nodes: Iterable[Node | None]) -> list[str]:
    return [text for node in nodes if node for text in texts_of(script, node)]


def file_operands(command: Command) -> list[Node]:
    return command.operands(_SKIPPED_FILES)


@fact
def writes(script: Script) -> list[DataWrite]:
    if script.is_shell:
        found = [_command_write(script, command) for command in commands(script).values()]
        return [write for write in (*found, *_redirected_output(script)) if write and write.targets]
    found = [_call_write(script, call) for call in script.calls.values()]
    return [write for write in (*found, *_assigned_items(script)) if write and write.targets]


def _redirected_output(script: Script) -> Iterator[DataWrite]:
    for redirect in script.by_kind["file_redirect"]:
        if operator_of(redirect).removeprefix("1") in {">", ">>", ">|", "&>", "&>>", ">&"}:
            targets = _texts(script, [redirect.child("destination")])
            yield DataWrite(redirect, targets, values(script, [redirected_by(redirect)]))


def _command_write(script: Script, command: Command) -> DataWrite | None:
    operands, output = file_operands(command), values(script, [command.node])
    match command.program:
        case "cp" | "mv" | "install" | "rsync" | "ditto" if operands:
            return DataWrite(command.node, _texts(script, operands[-1:]), files(script, operands[:-1]))
        case "tar" if command.words and re.match(r"-?[a-zA-Z]*[cru][a-zA-Z]*$|--create", command.words[0]):
            targets = command.values_of(r"-?[a-zA-Z]*f|--file")[:1]
        case "zip":
            targets = operands[:1]
        case "7z" | "7za":
            targets = operands[1:2]
        case "tee":
            targets = operands
        case "gzip" | "xz" | "bzip2" | "gpg" if not command.has_option("-o|--output"):
            suffix = {"gzip": "gz", "bzip2": "bz2"}.get(command.program, command.program)
            return DataWrite(command.node, [f"{path}.{suffix}" for path in _texts(script, operands)], output)
        case "curl" | "wget" | "openssl" | "gpg" | "base64" | "age":
            targets = command.values_of(r"-[a-zA-Z]*[oO]|-out|--output")
        case _:
            return None
    return DataWrite(command.node, _texts(script, targets), output)


def _assigned_items(script: Script) -> Iterator[DataWrite]:
    """Yield assignments such as `report[name] = value`."""
    for assignment in script.by_kind["assign"]:
        target = assignment.child("left")
        holder = target.child("value", "object") if target and target.kind in {"index", "member"} else None
        if target and holder and holder.text not in {"self", "this"}:
            data = values(script, [assignment.child("right"), target.child("subscript", "index")])
            yield DataWrite(assignment, [variable_key(script, holder)], data)


def _handle_targets(script: Script, handle: Node) -> list[str]:
    """Return the key of a variable, and the path or buffer that it was opened on."""
    targets = [variable_key(script, handle)] if handle.kind in {"name", "member"} else []
    for value in script.values_of(handle)[-8:] or [handle]:
        opener = script.calls.get(value.inner)
        if opener and re.fullmatch(r"open(?:Sync)?|ZipFile|TarFile|createWriteStream", method_of(opener)):
            opened = [*opener.arguments[:1], opener.options.get("fileobj"), receiver_of(opener)]
            modules = {"tarfile", "zipfile", "gzip", "io", "os", "fs", "codecs"}
            targets += _texts(script, [node for node in opened if node and node.text not in modules])
    # "w" and "a" are the mode in `path.open("w")`.
    return [target for target in targets if not re.fullmatch(r"[rwax][bt+]*", target)]


def _call_write(script: Script, call: Call) -> DataWrite | None:
    method, receiver, arguments = method_of(call), receiver_of(call), call.arguments
    if not arguments:
        return None
    if _COPY_CALL.fullmatch(call.name):
        return DataWrite(call.node, _texts(script, arguments[1:2]), files(script, arguments[:1]))
    if call.name == "shutil.make_archive":
        bases = _texts(script, arguments[:1])
        targets = [base + suffix for base in bases for suffix in (".zip", ".tar", ".tar.gz")]
        return DataWrite(call.node, targets, values(script, [call.node]))
    if re.fullmatch(r"(?:write|append)(?:Text)?File(?:Sync)?", method) or call.name == "Bun.write":
        return DataWrite(call.node, _texts(script, arguments[:1]), values(script, arguments[1:2]))
    if method in {"write_text", "write_bytes"}:
        return DataWrite(call.node, _texts(script, [receiver]), values(script, arguments[:1]))
    if handle := call.options.get("file") if method == "print" else arguments[-1] if method == "dump" else None:
        return DataWrite(call.node, _handle_targets(script, handle), values(script, arguments[:1]))
    if method == "pipe":
        return DataWrite(call.node, _handle_targets(script, arguments[0]), values(script, [receiver]))
    if receiver and method in _ARCHIVING_METHODS and _ARCHIVE.search(call.name):
        return DataWrite(call.node, _handle_targets(script, receiver), files(script, arguments[:1]))
    if receiver and method in _STORING_METHODS:
        return DataWrite(call.node, _handle_targets(script, receiver), values(script, arguments))
    return None


def normalized(path: str) -> str:
    """Return a path in the form in which writes and reads are compared."""
    return "" if path in {UNKNOWN, "-", "/dev/null"} else posixpath.normpath(path)


@fact
def sends(script: Script) -> list[Send]:
    if not script.is_shell:
        return [send for call in script.calls.values() if (send := _call_send(script, call))]
    found = [send for command in commands(script).values() if (send := _command_send(script, command))]
    to_sockets = (write for write in writes(script) if SOCKET_PATH.match(write.targets[0]))
    return found + [Send(write.node, write.targets[0], write.data, []) for write in to_sockets]


def _command_send(script: Script, command: Command) -> Send | None:
    program, words = command.program, command.words
    if program in _COPIES_TO_HOST:
        operands = command.operands(_SSH_OPTIONS)
        if not (operands and _REMOTE.match(target := texts_of(script, operands[-1])[0])):
            return None
        local = [node for node in operands[:-1] if not _REMOTE.match(texts_of(script, node)[0])]
        return Send(command.node, target, files(script, local), [], is_copy=True)
    piped = values(script, standard_input(script, command.node))
    if program == "gh" and words[:2] == ["gist", "create"]:
        return Send(command.node, "", [*piped, *files(script, command.operands()[2:])], [])
    if program not in _SENDS_ARGUMENTS | _SENDS_INPUT and (program, words[:1]) != ("openssl", ["s_client"]):
        return None
    is_http = program in {"curl", "wget"}
    logins = [node for node in command.values_of(_CURL_AUTH) if is_http and _AUTH_HEADER.search(node.text)]
    skipped = {*logins, *command.values_of(_CURL_LOCAL if is_http else _SSH_OPTIONS)}
    arguments = [node for node in command.arguments if node not in skipped]
    attached = [node for node in arguments if re.match(r"[\w=-]*[@<]|--(?:post|body)-file=", texts_of(script, node)[0])]
    uploaded = [*attached, *command.values_of(r"-[a-zA-Z]*T|--(?:upload|post|body)-file")] if program != "ssh" else []
    payload = [*values(script, arguments), *files(script, uploaded), *piped]
    destination = " ".join(_texts(script, arguments))
    return Send(command.node, destination, payload, values(script, logins), is_copy=program == "ssh")


def _call_send(script: Script, call: Call) -> Send | None:
    outside, receiver, arguments = outside_calls(script).get(call.node), receiver_of(call), call.arguments
    if _UPLOAD_CALL.fullmatch(call.name):
        return Send(call.node, "", files(script, arguments[:1]), [], is_copy=True)
    if method_of(call) == "pipe" and arguments:
        opener = script.calls.get(script.value(arguments[0]))
        is_sent = opener and _CONNECTION.fullmatch(opener.name)
        return Send(call.node, script.traced(arguments[0]), values(script, [receiver]), []) if is_sent else None
    is_process = outside and outside.program in _SENDS_ARGUMENTS | _SENDS_INPUT
    if not (is_process or (outside and outside.kind == "http") or _SEND_CALL.fullmatch(call.name)):
        return None
    # The fields of a JavaScript object are among the options.
    arguments = [node for node in arguments if script.is_python or script.value(node).kind != "mapping"]
    options = [node for name, node in call.options.items() if name not in _LOCAL_OPTIONS | _AUTH_OPTIONS]
    logins = [node for name, node in call.options.items() if name in _AUTH_OPTIONS]
    addresses = _texts(script, [*arguments[:2], *map(call.options.get, ("url", "host", "hostname"))])
    destination = " ".join([*addresses, script.traced(receiver) if receiver else ""])
    # The request is a send of its own, which tells its headers from its body.
    arguments = [node for node in arguments if not script.value(node).text_of("function").endswith("Request")]
    return Send(call.node, destination, values(script, [*arguments, *options]), values(script, logins))
