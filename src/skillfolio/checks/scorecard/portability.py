"""D3: what ties a skill to one machine, one site or one spreadsheet."""

import ipaddress
import os
import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from skillfolio.checks.facts.code.result_usage import is_output
from skillfolio.checks.facts.code.script import Assigned, Script, assigned, is_default, is_in_a_record
from skillfolio.checks.facts.code.side_effects import outside_calls, writes_in
from skillfolio.checks.facts.code.syntax_tree import Node, word_set
from skillfolio.checks.facts.package.requirements import home_paths
from skillfolio.checks.rule import Hit
from skillfolio.checks.scorecard.rules import SCRIPTED, Applicability, Subject, python, remark, scored, unless, unsure
from skillfolio.skill.files import read_file
from skillfolio.skill.place import Context
from skillfolio.text.display import listed

# Stricter than `home_paths`, which serves for prose: in a script, even /home/user is a path that will be opened.
_HOME = re.compile(r"(?:^|[\s=:\"'])(?:/home/|/Users/|[A-Za-z]:[\\/]+Users[\\/]+)([^\W\d][\w.-]*+)(?:[/\\]|$)")
# The same on every machine that has them.
_NOBODYS = re.compile(
    r"shared|public|default|linuxbrew|claude|agent|oai|runner|node|vscode|sandbox|your.*|you|x+", re.I
)
# An account of a cloud machine or a sandbox, or a folder under /home that is no account.
_SHARED_HOME = re.compile(
    r"(?:home|Users)[\\/]+(?i:admin(?:istrator)?|[\w-]*user(?:name)?|ubuntu|jovyan|app|pi|me|test|data\w*|work\w*"
    r"|models?|\w*conda\d?|opt|share|logs?|tmp)(?![\w.-])|/home/[A-Z]"
)
_ILLUSTRATES = re.compile(r"^\s*\||e\.g\.|example|such as|like|not |never|avoid|instead|default|如|例|默认", re.I)
_TESTS_TEXT = re.compile(r"search|match|fullmatch|compile|sub|replace\w*|starts[wW]ith|includes|grep|sed")
_DATA_READER = re.compile(
    r"read_(?:csv|excel|json|parquet|table)|load_workbook|open_workbook|ExcelFile|open|readFile\w*"
)
_DATA_FILE = re.compile(r"[^\n]+\.(?:csv|tsv|xlsx?|xlsm|parquet)", re.IGNORECASE)
_EMAIL = re.compile(
    r"(?!(?:git|you|your\w*|user|name|no-?reply)@)[\w.+-]+@(?!.*noreply)[a-z][\w-]*(?:\.[a-z]{2,})+", re.I
)
_HOST = re.compile(r"(?:[a-z0-9-]+\.)+([a-z]{2,})(?::\d+)?", re.IGNORECASE)
_HOST_NAME = re.compile(r"host|server|domain|endpoint|addr", re.IGNORECASE)
_PRIVATE_ZONES = word_set("internal corp lan")
_OWN_SERVER = re.compile(r"(?<![a-z])(?:db|database|ssh)(?![a-z])", re.IGNORECASE)
_RECIPIENT = re.compile(r"(?<![a-z])to(?![a-z])|recipient|receiver|notify", re.IGNORECASE)
_SITE_PATH = re.compile(r"/(?:app|opt|data|etc|var|root)(?:/\S*)?")
_STANDARD_PATH = re.compile(
    r"/opt/(?:homebrew|local|google|conda)|/var/(?:run|tmp|folders)|/etc/(?:os-release|hosts|passwd|ssl|resolv|localtime)"
)
_USUAL_PORTS = word_set("3000 3001 4000 4200 5000 5173 8000 8080 8443 8888 9222")
_ROW = re.compile(r"(?:\w*_)?(?:row|record|rec|line|cols?|columns|cells|fields|values|r)", re.IGNORECASE)
_BY_NUMBER = re.compile(r"\.iloc\[[^,\]]{1,40}, ?\d+\]|\.columns\[\d+\]")
_HEADER_MAP = re.compile(
    r"enumerate\(\w*(?:head|col)|(?:head|col)\w*\.(?:index|indexOf|findIndex)\(|(?:head|col)\w*_?map", re.I
)
_ENTRY_POINTS = word_set("main index run cli setup install init config utils types constants paths base common client")
_SHARED_BY = 3


@scored(
    "D3-E1",
    "No path of one machine",
    3,
    Applicability(lambda _: True),
    bad=python("NOTES = '/Users/mhopper/notes'"),
    good=python("from pathlib import Path\nNOTES = Path.home() / 'notes'"),
)
def machine_path(subject: Subject) -> Iterator[Hit]:
    """A path lies in a named user's home, a tilde is never expanded, or a data reader is given a fixed file name.

    Why: the skill works for its author alone.
    Limits: comments and examples pass, as do the accounts of containers and data files that the skill ships. A
    default or fallback, a path that is tested first, a message, a table row and a fixed file name need review.
    """
    message, fix = "This path lies in one user's home folder.", "Start from the home folder, or take an argument."
    for found in home_paths(subject.skill):
        if found.place.file == subject.skill.entry_name and found.place.context is Context.PROSE:
            line = subject.skill.entry.lines[(found.place.line or 1) - 1]
            doubt = "It may be an illustration, or a default." if _ILLUSTRATES.search(line) else ""
            yield unless(_why_shared(found.written) or doubt, Hit(found.place, message, fix))
    for script in subject.scripts:
        for node in script.strings:
            if (home := _HOME.search(node.content)) and not _NOBODYS.fullmatch(home[1]) and "\n" not in node.text:
                is_sentence = home.start() > 0 and not script.is_shell and not _is_command(script, node)
                doubt = "It is inside other text." if is_sentence else _why_unused(script, node)
                yield unless(_why_shared(node.content) or doubt, Hit(script.place(node), message, fix))
        yield from _fixed_files(subject, script)


def _why_shared(path: str) -> str:
    return "The folder may be a server's or a sandbox's." if _SHARED_HOME.search(path) else ""


def _why_unused(script: Script, node: Node) -> str:
    """Return why the script may not depend on this literal, or an empty string."""
    if is_default(script, node) or any(node.around("default_parameter", "typed_default_parameter")):
        return "It is a default, and may be replaced."
    if is_in_a_record(node) or any(node.around("assert")) or "test" in script.functions.get(node.scope, "").lower():
        return "It may be sample data."
    branches = (branch for branch in node.around("if") if "__name__" not in branch.text_of("condition"))
    if any(branches) or any(node.around("return", "chain")):
        return "It may be a fallback, or be used only where it exists."
    assignment = next(node.around("assign"), None)
    uses = script.uses(assignment.children[0]) if assignment else []
    if any(above.field == "condition" or above.type == "test_command" for use in uses for above in use.ancestors()):
        return "The script tests it, and may do without it."
    is_looped_over = node.parent is not None and node.parent.kind == "loop"
    if is_looped_over or (any(node.around("list")) and not _is_command(script, node)):
        return "It is one of a list, perhaps of candidates."
    call = script.calls.get(next(node.around("call"), node))
    is_text = call is not None and (is_output(call) or _TESTS_TEXT.fullmatch(call.method))
    return "It is only printed, or searched for." if is_text else ""


def _is_command(script: Script, node: Node) -> bool:
    return next(node.around("call"), None) in outside_calls(script)


def _fixed_files(subject: Subject, script: Script) -> Iterator[Hit]:
    own = {PurePosixPath(name).name for name in subject.skill.paths}
    written = [script.calls[effect.node] for effect in writes_in(script) if effect.node in script.calls]
    own |= {PurePosixPath(script.value(call.arguments[0]).content).name for call in written if call.arguments}
    for call in script.calls.values():
        path = script.value(call.arguments[0]).literal or "" if call.arguments else ""
        place = script.place(call.node)
        if script.is_python and call.method in {"Path", "open"} and path.startswith("~"):
            if "expanduser" not in script.code:
                yield Hit(place, "Python does not expand this tilde.", "Call expanduser on it.")
        elif _DATA_READER.fullmatch(call.method) and _DATA_FILE.fullmatch(path) and PurePosixPath(path).name not in own:
            yield unsure(place, "The name of this data file is fixed: see that it is there.", "Take it as an argument.")


def _site_constant(assignment: Assigned) -> str:
    """What kind of thing it is, if it belongs to one site."""
    value = assignment.value
    if len(value) > 300:
        return ""
    if address := re.fullmatch(r"(?:\w+://)?(\d{1,3}(?:\.\d{1,3}){3})(?::\d+)?(?:/\D.*|/)?", value):
        try:
            parsed = ipaddress.IPv4Address(address[1])
        except ValueError:
            return ""
        is_anywhere = parsed.is_loopback or parsed.is_unspecified or parsed.is_link_local or parsed.is_reserved
        return "" if is_anywhere or "ver" in assignment.name.lower().replace("server", "") else "IP address"
    if _EMAIL.fullmatch(value):
        return "e-mail address"
    if (host := _HOST.fullmatch(value)) and (_HOST_NAME.search(assignment.name) or host[1] in _PRIVATE_ZONES):
        return "host name" if host[1] not in {"py", "js", "ts", "sh", "json", "log", "txt", "pid", "md"} else ""
    return "system path" if _SITE_PATH.fullmatch(value) and not _STANDARD_PATH.match(value) else ""


def _why_not_of_a_site(script: Script, constant: Assigned, kind: str) -> str:
    """Return why the value may be right everywhere, or an empty string."""
    if "default" in constant.name.lower() or sum(other.name == constant.name for other in assigned(script)) > 1:
        return "It may be replaced."
    if kind == "IP address":
        is_private = bool(re.match(r"(?:\w+://)?(?:10|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.", constant.value))
    elif kind == "host name":
        zone = constant.value.partition(":")[0].rpartition(".")[2]
        is_private = zone in _PRIVATE_ZONES or bool(_OWN_SERVER.search(constant.name))
        is_private &= not constant.value.startswith(("host.docker.", "metadata.google."))
    else:
        is_private = kind == "e-mail address" and bool(_RECIPIENT.search(constant.name))
    return _why_unused(script, constant.node) if is_private else "It may be the same for every user."


@scored(
    "D3-E2",
    "No constant of one site",
    3,
    SCRIPTED,
    bad=python("DB_HOST = '10.20.0.7'"),
    good=python("import os\nDB_HOST = os.environ['DB_HOST']"),
)
def site_constant(subject: Subject) -> Iterator[Hit]:
    """An e-mail address, a host name, an IP address or a system path is assigned in a script.

    Why: anywhere else, the script reaches the wrong place or none.
    Limits: it fails for an address on a private network, a database or SSH host, and a fixed recipient. Public hosts
    and system paths need review. Defaults pass. A path under /tmp or an odd port only warns.
    """
    fix = "Read it from the environment or a settings file."
    for script in subject.scripts:
        for assignment in (literal for literal in assigned(script) if not is_default(script, literal.node)):
            place = script.place(assignment.node)
            if kind := _site_constant(assignment):
                hit = Hit(place, f"This {kind} is fixed in the script.", fix)
                yield unless(_why_not_of_a_site(script, assignment, kind), hit)
            elif assignment.value.startswith("/tmp/"):
                yield remark(place, "This path under /tmp is fixed.", "Ask the system for a temporary folder.")
            elif (port := re.match(r"\w+://[\w.-]+:(\d{4,5})\b", assignment.value)) and port[1] not in _USUAL_PORTS:
                yield remark(place, f"Port {port[1]} is fixed.", fix)


def _numbered_columns(script: Script) -> Iterator[Node]:
    for node in script.by_kind["index"]:
        holder, number = node.text_of("value", "object"), (node.child("subscript", "index") or node).number
        is_far = number is not None and number >= 10 and _ROW.fullmatch(holder[-50:])
        if is_far or _BY_NUMBER.fullmatch(node.text, len(holder.rpartition(".")[0])):
            yield node
    for node, call in script.calls.items():
        if call.method in {"cell", "cell_value", "getCell", "col_values", "getColumn"} and "value" not in call.options:
            column = call.options.get("column") or next(iter(call.arguments[call.method.startswith("cell") :]), None)
            is_written = any(ancestor.field == "left" for ancestor in node.ancestors()) or len(call.arguments) > 2
            if column and column.number is not None and not is_written:
                yield node
        elif (columns := call.options.get("usecols")) and any(columns.walk("number")):
            yield node
        elif call.name in {"cut", "awk"} and re.search(r"-[dF] ?[\"']?,", node.text):
            picks_a_field = re.search(r"-f ?\d|\$[1-9]", node.text)
            if picks_a_field and "csv" in script.code.lower():
                yield node


@scored(
    "D3-E3",
    "No column by number",
    3,
    SCRIPTED,
    bad=python("for row in rows:\n    print(row[14])"),
    good=python("for row in rows:\n    print(row['amount'])"),
)
def column_by_number(subject: Subject) -> Iterator[Hit]:
    """A column of a spreadsheet or a CSV file is picked by a literal number.

    Why: one inserted column, and the script reads the wrong one without a word.
    Limits: it never fails, since the format may fix the order. Plain indexing counts from 10 on. It passes if headers
    are mapped to numbers in the 30 lines above.
    """
    for script in subject.scripts:
        for node in _numbered_columns(script):
            if not _HEADER_MAP.search("\n".join(script.file.lines[max(node.line - 31, 0) : node.line])):
                reason = "This picks a column by its number: see that the format fixes its place."
                yield unsure(script.place(node), reason, "Look it up by its header.")


def _is_copy(subject: Subject, name: str, path: str) -> bool:
    try:
        return read_file(name, path)[0].sha256 == subject.skill.records[name].sha256
    except OSError:
        return False


@scored(
    "D3-W1",
    "No script is repeated across skills",
    2,
    SCRIPTED._replace(reads_code=False),
    bad={
        "scripts/sign_in.py": "print('hello')\n",
        "../mail/SKILL.md": "# Mail\n",
        "../mail/scripts/sign_in.py": "print('hello')\n",
        "../diary/SKILL.md": "# Diary\n",
        "../diary/scripts/sign_in.py": "print('hello')\n",
    },
    good={"scripts/sign_in.py": "print('hello')\n"},
)
def repeated_script(subject: Subject) -> Iterator[Hit]:
    """A script's file name occurs in three or more skills of one folder.

    Why: copies drift apart, and a fix reaches only one.
    Limits: a stock name such as main.py takes a reader, unless the bytes are equal too.
    """
    holders: dict[str, dict[str, str]] = {}
    for sibling, names in subject.sibling_files.items():
        for name in sorted(names):
            holders.setdefault(name.rpartition("/")[2], {})[sibling] = os.path.join(subject.siblings[sibling], name)
    for script in subject.scripts:
        path = PurePosixPath(script.name)
        others = holders.get(path.name, {})
        if len(others) + 1 >= _SHARED_BY and not path.name.startswith("__"):
            copies = sum(_is_copy(subject, script.name, other) for other in others.values())
            is_chance = path.stem in _ENTRY_POINTS and copies + 1 < _SHARED_BY
            doubt = "It is a stock name, and they differ." if is_chance else ""
            message = f"{path.name} is also in {listed(list(others))}."
            place = script.place(script.root)._replace(line=None)
            yield unless(doubt, Hit(place, message, "Keep it in one skill that the others call."))
