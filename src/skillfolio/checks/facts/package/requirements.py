"""What a skill needs of the machine: programs, environment variables and machine-specific paths."""

import re
from typing import NamedTuple

from skillfolio.checks.facts.fences import SHELL_LANGUAGES, place_at, text_before
from skillfolio.checks.facts.package.links import BUNDLED_FOLDERS
from skillfolio.checks.rule import fact
from skillfolio.skill.model import Skill
from skillfolio.skill.place import Context, Place
from skillfolio.skill.text_file import TextFile

# Programs that people often assume and that no system comes with.
_PROGRAMS = (
    "aws az gcloud gsutil bq gh glab jq yq rg fd fzf docker podman kubectl helm terraform pulumi ansible-playbook "
    "vault ffmpeg ffprobe magick pandoc pdftotext pdftoppm qpdf tesseract soffice libreoffice pdflatex xelatex "
    "exiftool yt-dlp psql mysql mongosh redis-cli duckdb tmux mmdc wkhtmltopdf inkscape semgrep trivy nmap vercel "
    "netlify wrangler flyctl"
)
_PROGRAM = "|".join(map(re.escape, _PROGRAMS.split()))
_COMMAND = re.compile(rf"[\n|(&][ \t]*+(?:\$ |sudo )?+({_PROGRAM}) (?![=|])")
_SUBPROCESS = re.compile(rf"""\(\s*+\[?\s*+["']({_PROGRAM})["' ]""")
_STARTS_PROGRAM = re.compile(r"(?:run|call|check_output|Popen|system|(?:exec|spawn)\w*)$")
_NAME = r"([A-Z][A-Z0-9_]{2,80}+)"
# The second group is what follows a read that has a fallback, or that is a write.
_READS = {
    "python": re.compile(rf"""env(?:iron\[|iron\.get\(|(?<=getenv)\()["']{_NAME}["'](,|\] ?=[^=]|\) or )?"""),
    "javascript": re.compile(rf"""process\.env(?:\.|\[["']){_NAME}(?:["']\])?( ?(?:\|\||\?\?|=[^=]))?"""),
    "shell": re.compile(rf"\$\{{?{_NAME}(:?[-=+])?"),
}
_READS["typescript"] = _READS["javascript"]
_CREDENTIAL = re.compile(r"(?:^|_)(?:API_?KEY|TOKEN|SECRET|PASSWORD|CREDENTIALS|(?:ACCESS|SECRET|PRIVATE)_KEY)$")
_GIVEN = re.compile(r"CLAUDE_|CODEX_|XDG_|LC_|BASH|(?:HOME|PATH|USER|PWD|SHELL|TMPDIR|TERM|LANG|(?:LOCAL)?APPDATA)$")
# Each costs a search of the whole skill.
_MOST_VARIABLES = 50
_NOT_RUN = re.compile(r"(?:^|/)(?:tests?|examples?|templates?|assets|references?|fixtures|evals?)/|test_|[._]test\.")


class Need(NamedTuple):
    name: str
    place: Place


def is_credential(variable: str) -> bool:
    return bool(_CREDENTIAL.search(variable))


def _scripts(skill: Skill) -> list[TextFile]:
    others = (file for name, file in skill.texts.items() if not name.endswith(".md"))
    return [file for file in others if file.language in _READS and not _NOT_RUN.search(file.name)]


@fact
def programs(skill: Skill) -> list[Need]:
    """The first use of each, in a script or else in a shell block of SKILL.md."""
    found: dict[str, Place] = {}
    for file in _scripts(skill):
        is_shell = file.language == "shell"
        for match in (_COMMAND if is_shell else _SUBPROCESS).finditer(file.text):
            if match[1] not in found and (is_shell or _STARTS_PROGRAM.search(text_before(file.text, match.start()))):
                place = file.place(file.line_at(match.start(1)))
                if place.context is Context.CODE:
                    found[match[1]] = place
    for block in skill.entry.fenced_blocks:
        if block.language in SHELL_LANGUAGES:
            for match in _COMMAND.finditer(skill.entry.text, block.start, block.end):
                if match[1] not in found:
                    found[match[1]] = place_at(skill.entry, match.start(1))
    return [Need(*item) for item in found.items()]


@fact
def variables(skill: Skill) -> list[Need]:
    """Those that a script cannot do without, and credentials that it reads with no fallback."""
    found: dict[str, Place] = {}
    tried: list[str] = []
    for file in _scripts(skill):
        reads = list(_READS[file.language].finditer(file.text))
        passed = {match[1] for match in reads if match[2]}
        for match in reads:
            if (name := match[1]) in found or name in passed or _GIVEN.match(name) or len(tried) >= _MOST_VARIABLES:
                continue
            is_needed = (
                is_credential(name) or match[0].startswith("environ[") or file.text.startswith(":?", match.end())
            )
            if is_needed and (place := file.place(file.line_at(match.start()))).context is Context.CODE:
                passed.add(name)
                tried.append(name)
                if not (file.language == "shell" and _is_set_in(file.text, name)):
                    found[name] = place
    return [Need(*item) for item in found.items()]


def _is_set_in(script: str, name: str) -> bool:
    return bool(re.search(rf"\b{name}=(?!\"?\$\{{?{name}\b)|\b(?:read|for) [^\n]{{0,80}}\b{name}\b", script))


_REST = r"[^\s\"'`<>|)\],;]{0,200}+"
# Each starts with a literal, which keeps it fast.
_HOMES = {
    "/home/": re.compile(rf"/home/(?<![\w.~}})\]*]/home/)([A-Za-z][\w.-]*+)/{_REST}"),
    "Users": re.compile(rf"Users(?:(?<=/Users)(?<![\w.~}})\]*]/Users)/|(?<=\\Users)\\++)([^\W\d][\w.-]*+)[/\\]{_REST}"),
}
_DRIVE = re.compile(rf":\\(?<=[A-Za-z]:\\)(?<![\w%\\'-][A-Za-z]:\\){_REST}")
# In `"Q:\n"` the backslash starts an escape, not a path.
_ESCAPE = re.compile(r":(?:\\+[nrtsdwSDW\"'/.(\[{*ux](?![a-z]{2,}\\)|\\*$)")
_OWN_FOLDERS = re.compile(
    r"\\(?:(?<=\bscripts\\)|(?<=\breferences\\)|(?<=\bassets\\))\\?[A-Za-z][\w\\-]*+\.[a-z]\w{0,4}\b"
)
# A listing of a disk is one fault, not ten thousand.
_MOST_IN_A_FILE = 200
_DRIVE_BEFORE = re.compile(r"(?:\b[A-Za-z]:)?[\\/]*$")
# Stand-ins, and accounts that are the same in every container or on every runner.
_NOBODY = re.compile(
    r"(?:your|my|some|example|test|demo|app)[\w.-]*|(?:user|name|dev|x+|foo|bar|me|you|john|jane|alice|bob|j?doe)\d*"
    r"|(?:john|jane)[._-]?(?:doe|smith)|user[-_]?name|developer|admin|administrator|shared|public|default|all|runner"
    r"|node|ubuntu|vscode|linuxbrew|claude|agent|sandbox|oai|jovyan|ec2-user|deploy|nonroot|pi|site|www|git|coder"
    r"|circleci|jenkins|vagrant|pwuser|airflow|gitpod|codespace|docker|nextjs|azureuser|workspace|project|victim",
    re.IGNORECASE,
)


class MachinePath(NamedTuple):
    place: Place
    written: str
    offset: int


def _at(file: TextFile, start: int, end: int) -> MachinePath:
    return MachinePath(place_at(file, start), file.text[start:end].rstrip(".:"), start)


@fact
def home_paths(skill: Skill) -> list[MachinePath]:
    """Within a named user's home. `/Users/you` and the accounts of containers are nobody's."""
    found = []
    for file in skill.texts.values():
        matches = (
            match for anchor, home in _HOMES.items() if anchor in file.text for match in home.finditer(file.text)
        )
        named = (match for match in matches if not _NOBODY.fullmatch(match[1]))
        for match in sorted(named, key=re.Match.start)[:_MOST_IN_A_FILE]:
            drive = _DRIVE_BEFORE.search(file.text, max(match.start() - 4, 0), match.start())
            found.append(_at(file, (drive or match).start(), match.end()))
    return found


@fact
def windows_paths(skill: Skill) -> list[MachinePath]:
    """From a drive letter, or into one of the skill's folders by a backslash."""
    found = []
    for file in skill.texts.values():
        if "\\" not in file.text:
            continue
        text = file.text
        spans = [(match.start() - 1, match.end()) for match in _DRIVE.finditer(text) if not _ESCAPE.match(match[0])]
        for match in _OWN_FOLDERS.finditer(text):
            folder = next(name for name in BUNDLED_FOLDERS if text.endswith(name, 0, match.start()))
            if text[(start := match.start() - len(folder)) - 1] != "\\" or text[start - 2] == ".":
                spans.append((start, match.end()))
        found += [_at(file, *span) for span in sorted(spans)[:_MOST_IN_A_FILE]]
    return found
