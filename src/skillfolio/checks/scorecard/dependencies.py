"""What a skill needs: other skills, third-party packages and programs."""

import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple

from skillfolio.checks.facts.code.result_usage import is_caught, is_output
from skillfolio.checks.facts.code.script import Import, Script
from skillfolio.checks.facts.code.side_effects import BUILTINS, outside_calls
from skillfolio.checks.facts.code.syntax_tree import Node, word_set
from skillfolio.checks.scorecard.rules import Subject
from skillfolio.skill.place import Context, Place

_NODE = word_set(
    "assert async_hooks buffer bun child_process cluster console crypto dgram dns events fs http http2 https "
    "module net os path perf_hooks process querystring readline sqlite stream string_decoder test timers tls tty url "
    "util v8 vm worker_threads zlib"
)
_PYTHON = sys.stdlib_module_names | word_set("annotationlib compression distutils imp cgi imghdr pipes telnetlib")
_SAME_NAME = word_set(
    "aiohttp anthropic boto3 click defusedxml fastapi flask httpx imageio jinja2 jsonschema lxml markdown matplotlib "
    "mcp networkx numpy openai openpyxl pandas pdf2image pdfplumber playwright pydantic pypdf pytest reportlab "
    "requests rich scipy seaborn selenium sqlalchemy torch tqdm transformers typer urllib3 xlrd"
)
# By module, the distributions that provide it. The first is the one to advise.
_DISTRIBUTIONS = {name: (name,) for name in _SAME_NAME} | {
    "attr": ("attrs",),
    "Bio": ("biopython",),
    "bs4": ("beautifulsoup4",),
    "Crypto": ("pycryptodome",),
    "cv2": ("opencv-python", "opencv-python-headless", "opencv-contrib-python", "opencv"),
    "dateutil": ("python-dateutil",),
    "dns": ("dnspython",),
    "docx": ("python-docx",),
    "dotenv": ("python-dotenv",),
    "fitz": ("PyMuPDF",),
    "git": ("GitPython",),
    "github": ("PyGithub",),
    "google.cloud.bigquery": ("google-cloud-bigquery",),
    "google.cloud.storage": ("google-cloud-storage",),
    "google.genai": ("google-genai",),
    "google.generativeai": ("google-generativeai",),
    "google.oauth2": ("google-auth",),
    "google.auth": ("google-auth",),
    "google.protobuf": ("protobuf",),
    "googleapiclient": ("google-api-python-client",),
    "jwt": ("PyJWT",),
    "magic": ("python-magic",),
    "MySQLdb": ("mysqlclient",),
    "OpenSSL": ("pyOpenSSL",),
    "pdfminer": ("pdfminer.six",),
    "PIL": ("Pillow",),
    "pptx": ("python-pptx",),
    "psycopg2": ("psycopg2", "psycopg2-binary"),
    "serial": ("pyserial",),
    "skimage": ("scikit-image",),
    "sklearn": ("scikit-learn",),
    "websocket": ("websocket-client",),
    "win32com": ("pywin32",),
    "yaml": ("PyYAML",),
    "zmq": ("pyzmq",),
}
WELL_KNOWN = frozenset(module.partition(".")[0] for module in _DISTRIBUTIONS)
KNOWN_DISTRIBUTIONS = frozenset(name.lower() for names in _DISTRIBUTIONS.values() for name in names)


def distributions_of(script: Script, imported: Import) -> tuple[str, ...]:
    """Return the names under which an import can be installed, or none where they are not known."""
    if not script.is_python:
        return (package_of(script, imported),)
    paths = [f"{path}." for path in (imported.module, *imported.names.values())]
    modules = (module for module in _DISTRIBUTIONS if any(path.startswith(f"{module}.") for path in paths))
    return _DISTRIBUTIONS.get(next(modules, ""), ())


def package_of(script: Script, imported: Import) -> str:
    if script.is_python:
        return imported.module.partition(".")[0]
    return "/".join(imported.module.split("/")[: 2 if imported.module.startswith("@") else 1])


def foreign_imports(subject: Subject, script: Script) -> list[Import]:
    paths = [PurePosixPath(name) for name in subject.skill.paths if name.endswith(".py")]
    own = {part for path in paths for part in (*path.parts[:-1], path.stem)} | {subject.skill.folder_name}
    known = own | _PYTHON if script.is_python else _NODE
    named = (
        imported for imported in script.imports if not imported.module.startswith((".", "/", "bun:", "~", "#", "@/"))
    )
    return [imported for imported in named if package_of(script, imported) not in known]


EVERYWHERE = BUILTINS | word_set(
    "awk base64 basename bash bc cat chmod chown cksum clear cmd cmp column comm cp curl cut date dd df diff dirname "
    "du env expr file find fold git grep gunzip gzip head hostname id install less ln ls lsof md5 md5sum mkdir mkfifo "
    "mktemp mv nl node nohup npm npx nproc od open osascript paste pbcopy pbpaste pgrep pip pip3 pkill powershell "
    "printenv ps python python3 readlink realpath rev rm rmdir sed seq sh sha256sum shasum sleep sort split start stat "
    "stty sudo tac tail tar taskkill tee timeout touch tput tr tty uname uniq unzip wc wget where which whoami xargs "
    "xdg-open yes zip zsh apt apt-get brew dnf yum pacman dpkg ldconfig systemctl sysctl"
)


def tools_of(subject: Subject, script: Script) -> dict[str, Node]:
    """Each with its first call. A function of any of the skill's scripts is no tool."""
    own = {name for other in subject.scripts if other.is_shell for name in other.function_named}
    own |= {name.rpartition("/")[2] for name in subject.skill.paths}
    found: dict[str, Node] = {}
    for call in outside_calls(script).values():
        is_tool = re.fullmatch(r"[a-z][a-z0-9-]{1,29}", call.program) and not call.words[0].startswith(("$", "."))
        if is_tool and call.program not in EVERYWHERE and call.program not in own:
            found.setdefault(call.program, call.node)
    return found


def is_named_in(text: str, name: str) -> bool:
    return bool(re.search(rf"(?<![A-Za-z0-9]){re.escape(name)}(?![A-Za-z0-9])", text, re.IGNORECASE))


_NAME = r"[A-Za-z0-9][\w.-]{0,63}"
_INTO_SKILL = re.compile(rf"(?:\bskills/|(?<![\w.])\.\./|\.parent/|parents\[\d\]/)({_NAME})/(?:scripts\b|SKILL\.md)")
# Joins the pieces of `"skills" / "mail" / "scripts"` and of `join("..", "mail", "scripts")`.
_SEAM = re.compile(r"[\"']\)? ?[/,+] ?[\"']/?| / [\"']")
_PATH_EDIT = re.compile(r"sys\.path\.(?:insert|append|extend)|site\.addsitedir")
_DECLARING = re.compile(r"(?:metadata\.(?:\w+\.)?)?(requires|depends[_-]on|dependencies)(\.skills?)?(?:\.name)?")
_IN_PROSE = re.compile(
    rf"\b(depends on|requires|relies on|needs|uses?|invokes?|calls?|runs?) (?:the )?"
    rf"([`*]{{0,3}})/?({_NAME})[`*]{{0,3}} skill\b",
    re.IGNORECASE,
)
_NOT_NEEDED = re.compile(
    r"\b(?:instead|similar|unlike|not|never|don't|rather|alternative|see also|e\.g)\b|^\W*for ", re.I
)
_OPTIONAL = re.compile(r"\b(?:optional\w*|if (?:\w+ ){0,3}(?:available|installed)|may|can)\b", re.IGNORECASE)


class SkillUse(NamedTuple):
    # Several where an import could be any of theirs.
    skills: tuple[str, ...]
    how: str
    purpose: str
    place: Place
    # The skill works without it.
    is_soft: bool = False
    module: str = ""


def uses(subject: Subject) -> list[SkillUse]:
    found = [use for script in subject.scripts for use in (*_imports(subject, script), *_calls(script))]
    found += [*_declared(subject), *_in_text(subject)]
    own = {subject.skill.name, subject.skill.folder_name}
    return [use for use in found if own.isdisjoint(use.skills) and not _is_stand_in(subject, use.skills[0])]


def _is_stand_in(subject: Subject, name: str) -> bool:
    return name not in subject.siblings and bool(re.fullmatch(r"(?:my|your)-.*|skill(?:[-_]name)?|name|x+|foo", name))


def borrowed_modules(subject: Subject) -> set[str]:
    return {use.module for script in subject.scripts for use in _imports(subject, script)}


def _named_in(text: str) -> list[str]:
    return list(dict.fromkeys(_INTO_SKILL.findall(_SEAM.sub("/", text))))


def _imports(subject: Subject, script: Script) -> Iterator[SkillUse]:
    """The join: not the skill's own, then the skill that a path edit names, then any sibling that has the module."""
    if not script.is_python:
        return
    edits = _SEAM.sub("/", script.traced(*(node for node, call in script.calls.items() if _PATH_EDIT.match(call.name))))
    words = set(re.findall(_NAME, edits))
    on_path = [*_named_in(edits), *(name for name in subject.siblings if name in words)]
    for imported in foreign_imports(subject, script):
        module = package_of(script, imported)
        if module in WELL_KNOWN:
            continue
        holders = [name for name, files in subject.sibling_files.items() if _holds(files, module)]
        absent = [name for name in on_path if name not in subject.siblings]
        if owners := [name for name in holders if name in on_path][:1] or absent[:1] or holders:
            purpose = f"its module {module}"
            yield SkillUse(
                tuple(owners), "import", purpose, script.place(imported.node), is_caught(script, imported.node), module
            )


def _holds(files: set[str], module: str) -> bool:
    return any(f"/{name}".endswith((f"/{module}.py", f"/{module}/__init__.py")) for name in files)


def _calls(script: Script) -> Iterator[SkillUse]:
    said = {node.line for node, call in script.calls.items() if is_output(call)}
    imports = {imported.node.line for imported in script.imports}
    for number, line in enumerate(script.code.split("\n"), 1):
        for name in () if number in said else _named_in(line):
            file = re.search(r"scripts/([\w./-]+)", _SEAM.sub("/", line))
            purpose = f"its {posixpath.basename(file[1])}" if file else "its scripts"
            place = Place(script.name, number, Context.CODE)
            yield SkillUse(
                (name,), "import" if number in imports else "call", purpose, place, _is_tried(script, number)
            )


def _is_tried(script: Script, line: int) -> bool:
    """A path edit alone needs nothing; whether its import is guarded decides."""
    return any(call.node.line == line and _PATH_EDIT.match(call.name) for call in script.calls.values())


def _declared(subject: Subject) -> Iterator[SkillUse]:
    for key, field in subject.skill.frontmatter.fields.items():
        if not (declaring := _DECLARING.fullmatch(key)):
            continue
        is_of_skills = declaring[2] or key == "metadata.requires"
        for item in re.split(r"\s*,\s*", field.value):
            name = item.partition("@")[0].strip()
            is_tool = name in EVERYWHERE or name in WELL_KNOWN or name in {"jq", "gh", "ffmpeg", "docker", "uv", "none"}
            is_tool |= name.lower() in KNOWN_DISTRIBUTIONS
            if re.fullmatch(_NAME, name) and ((is_of_skills and not is_tool) or name in subject.siblings):
                yield SkillUse((name,), "declaration", f"listed under {key}", subject.skill.field_place(key))


def _in_text(subject: Subject) -> Iterator[SkillUse]:
    entry = subject.skill.entry
    for number, line in enumerate(entry.lines, 1):
        if "skill" not in line.lower() and "../" not in line:
            continue
        place = entry.place(number)
        for name in _named_in(line):
            if f"{name}/scripts" in line and (place.context is not Context.EXAMPLE or name in subject.siblings):
                yield SkillUse((name,), "call", "its scripts", place, bool(_OPTIONAL.search(line)))
        for sentence in () if place.context is Context.EXAMPLE else line.split(". "):
            for found in () if _NOT_NEEDED.search(sentence) else _IN_PROSE.finditer(sentence):
                name, insists = found[3], found[1].lower() in {"depends on", "requires", "relies on", "needs"}
                if name in subject.siblings or found[2] or "-" in name:
                    purpose = sentence[found.end() :].strip(" .,:;") or "not stated"
                    yield SkillUse((name,), "prose", purpose, place, not insists or bool(_OPTIONAL.search(sentence)))
