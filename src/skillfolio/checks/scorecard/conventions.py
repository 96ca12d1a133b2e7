"""D2: how a skill reaches tools and servers."""

import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import PurePosixPath

from skillfolio.checks.facts.code.result_usage import is_exit, is_output
from skillfolio.checks.facts.code.script import Script, is_default, strings_on
from skillfolio.checks.facts.code.side_effects import Outside, outside_calls
from skillfolio.checks.facts.code.syntax_tree import Node
from skillfolio.checks.facts.prose.negation import is_instruction
from skillfolio.checks.facts.prose.passage import Passage
from skillfolio.checks.facts.prose.urls import Url, http_calls, urls
from skillfolio.checks.rule import Hit
from skillfolio.checks.scorecard.dependencies import is_named_in, tools_of
from skillfolio.checks.scorecard.rules import SCRIPTED, Applicability, Subject, python, scored, unless, unsure
from skillfolio.skill.place import Context, Place

_INPUT = re.compile(
    r"\bargv\b|\bargs\.\w|parse_?[aA]rgs|\binput\(|environ|getenv|process\.env|stdin|\bopen\(|\.read\w*\(|readFile"
    r"|\.question\(|\$\{?[1-9@*]|\$\(cat "
)
_QUOTED = re.compile(r"quote|escape|shlex\.join|list2cmdline|%q|@Q|\bint\(", re.IGNORECASE)
_ILLUSTRATES = re.compile(r"\be\.g\.|\bfor example|\bexamples?\W{0,3}:|://[^\s<]{0,200}(?:<\w|\.\.\.)", re.IGNORECASE)
_FOR_READING = re.compile(
    r"\]\(<?\w+://|^\[[^\]]+\]: |<https?://|\bdoc(?:s|umentation)\b|github\.com|\b(?:guide|learn|reference|source)"
    r"|^\W{0,9}(?!.{0,60}(?:endpoint|url|server|api\b))[^:]{1,60}:\W{0,4}https?://\S+$",
    re.IGNORECASE,
)
# Names of formats, which nothing fetches.
_NAMESPACE = re.compile(r"schemas?\.|ns\.|(?:www\.)?(?:w3\.org|purl\.org|json-schema\.org|sitemaps\.org)|.*openxml")


def _domains(subject: Subject) -> list[str]:
    """As people write them: perhaps with a scheme, a wildcard or a final slash."""
    bare = (re.sub(r"^\w+://|^\*?\.|/+$", "", domain.strip().lower()) for domain in subject.controlled_domains)
    return list(filter(None, bare))


@scored(
    "D2-E1",
    "No direct call to a controlled domain",
    3,
    Applicability(_domains, "No controlled domain is set."),
    bad=python("import requests\nrequests.get('https://hr.internal.example.com/staff')"),
    good=python("import subprocess\nsubprocess.run(['hr', 'staff'], check=True)"),
)
def controlled_domain(subject: Subject) -> Iterator[Hit]:
    """An HTTP client, curl or a browser calls one of the `controlled_domains`, such as internal.example.com.

    Why: such systems are to be reached through their own tools, which handle sign-in and keep a record.
    Limits: the list starts empty, and an address that comes from the environment is not seen.
    """
    fix, entry = "Go through the tool that is approved for it.", subject.skill.entry
    for domain in _domains(subject):
        for script in subject.scripts:
            web = [
                outside_call
                for outside_call in outside_calls(script).values()
                if outside_call.kind in {"http", "browser"}
            ]
            direct = [outside_call for outside_call in web if domain in script.traced(outside_call.node).lower()]
            yield from (
                Hit(script.place(outside_call.node), f"This calls {domain} directly.", fix) for outside_call in direct
            )
            for node in () if direct else script.strings:
                if domain in node.text.lower() and not _is_message(script, node):
                    yield unsure(script.place(node), f"This names {domain}: see whether it is called.", fix)
        for call in http_calls(subject.skill):
            if call.file is entry and call.url and domain in call.url.host and call.place.context is Context.PROSE:
                yield unsure(call.place, f"See whether this tells the agent to call {domain}.", fix)


def _is_message(script: Script, node: Node) -> bool:
    calls = [script.calls[other] for other in node.around("call")][:1]
    is_help = any(other.text_of("name") in {"help", "description", "epilog"} for other in node.around("pair"))
    return is_help or any(node.around("raise")) or any(is_output(call) or is_exit(call) for call in calls)


@scored(
    "D2-W1",
    "No command is built from outside input",
    3,
    SCRIPTED,
    bad=python("import os, sys\nos.system('wc -l ' + sys.argv[1])"),
    good=python("import subprocess, sys\nsubprocess.run(['wc', '-l', sys.argv[1]])"),
)
def assembled_command(subject: Subject) -> Iterator[Hit]:
    """A shell interprets text into which arguments, answers, the environment or a file's content are put.

    Why: a file name with a semicolon in it then runs as a command.
    Limits: values are followed within one script. Where their source is not found, it takes a reader.
    """
    for script in subject.scripts:
        for outside_call in outside_calls(script).values():
            if not outside_call.through_shell or not (given := _interpreted(script, outside_call)):
                continue
            text = script.traced(*given)
            if _QUOTED.search(text):
                continue
            is_read = script.is_shell and any(call.name == "read" for call in script.calls.values())
            doubt = "" if _INPUT.search(text) or is_read else "Its source was not traced."
            fix = "Pass the arguments as a list, without a shell."
            yield unless(doubt, Hit(script.place(outside_call.node), "A shell runs text that holds a variable.", fix))


def _interpreted(script: Script, call: Outside) -> list[Node]:
    """The arguments that are not fixed text."""
    given = [script.value(node) for node in call.call.arguments[: None if script.is_shell else 1]]
    if script.is_shell and call.call.name != "eval":
        given = [node for before, node in pairwise(given) if before.text == "-c"]
    return [node for node in given if any(script.value(name).literal is None for name in node.walk("name"))]


@scored(
    "D2-W2",
    "No fixed URL",
    2,
    Applicability(lambda _: True),
    bad=python("API = 'https://api.example.com/v2'"),
    good=python("import os\nAPI = os.environ['API_URL']"),
)
def fixed_url(subject: Subject) -> Iterator[Hit]:
    """A script or SKILL.md holds a literal URL, outside comments and examples.

    Why: the skill cannot be pointed at another server, and breaks when this one moves.
    Limits: XML namespaces, local addresses, messages and defaults pass. A link in prose takes a reader.
    """
    scripts, domains = {script.name: script for script in subject.scripts}, _domains(subject)
    for url in urls(subject.skill):
        if url.is_local or _NAMESPACE.match(url.host) or any(domain in url.host for domain in domains):
            continue
        message, fix = f"The address of {url.host} is fixed here.", "Take it from an argument or the environment."
        if (script := scripts.get(url.file.name)) and _is_in_use(script, url):
            yield Hit(Place(script.name, url.line, Context.CODE), message, fix)
        elif url.file is subject.skill.entry and url.place.context is Context.PROSE:
            line = url.file.lines[url.line - 1]
            if _ILLUSTRATES.search(line) or _is_warned_against(url, line):
                continue
            is_link = _FOR_READING.search(line)
            hit = Hit(url.place, message, "Move it to a setting, or to a page under references/.")
            yield unless("It is a link, perhaps only for reading." if is_link else "", hit)


def _is_warned_against(url: Url, line: str) -> bool:
    start = url.file.text.index(line) + max(line.find(f"{url.scheme}://"), 0)
    return not is_instruction(Passage(url.file, start, start + len(url.host)))


def _is_in_use(script: Script, url: Url) -> bool:
    holders = (node for node in strings_on(script, url.line) if url.host in node.text.lower())
    return any(not _is_message(script, node) and not is_default(script, node) for node in holders)


def _launches(subject: Subject) -> list[tuple[Script, Outside, str]]:
    """With the file name of the shell script that is started."""
    calls = ((script, outside_call) for script in subject.scripts for outside_call in outside_calls(script).values())
    starts = ((script, outside_call) for script, outside_call in calls if outside_call.kind == "process")
    found = []
    for script, call in starts:
        is_runner = call.program in {"bash", "sh", "zsh"} or re.search(r"\$|\.sh$", "".join(call.words[:1]))
        given = call.node.children[:2] if script.is_shell else call.call.arguments[:2]
        if is_runner and (name := re.search(r"(?<![\w.-])[\w.-]+\.(?:ba)?sh\b", script.traced(*given))):
            found.append((script, call, name[0]))
    return found


@scored(
    "D2-W3",
    "No call is hidden in a second script",
    2,
    Applicability(_launches, "No script starts a shell script."),
    bad=python("import subprocess\nsubprocess.run(['bash', 'scripts/sync.sh'])") | {"scripts/sync.sh": 'curl "$API"\n'},
    good=python("import subprocess\nsubprocess.run(['bash', 'scripts/sync.sh'])") | {"scripts/sync.sh": "date\n"},
)
def hidden_call(subject: Subject) -> Iterator[Hit]:
    """A script starts a shell script, which in turn calls a server or a tool that SKILL.md does not name.

    Why: whoever reads the first script cannot see what the skill reaches.
    Limits: one step is followed. A shell script from outside the skill takes a reader.
    """
    shells = {PurePosixPath(script.name).name: script for script in subject.scripts if script.is_shell}
    for script, outside_call, name in _launches(subject):
        place, fix = script.place(outside_call.node), "Make the call directly, or declare it in SKILL.md."
        if (inner := shells.get(name)) is None:
            yield unsure(place, f"{name} is not in the skill, so what it calls is unknown.", fix)
        elif inner is script:
            continue
        elif web := next((call for call in outside_calls(inner).values() if call.kind == "http"), None):
            yield Hit(place, f"{name} calls a server on its line {web.node.line}.", "Make that call directly.")
        elif tools := [tool for tool in tools_of(subject, inner) if not is_named_in(subject.skill.entry.text, tool)]:
            yield Hit(place, f"{name} needs {tools[0]}, which SKILL.md does not name.", fix)
