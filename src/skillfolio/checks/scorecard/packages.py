"""The imports that are neither the skill's own nor part of the language."""

import sys
from pathlib import PurePosixPath

from skillfolio.checks.facts.imports import Import
from skillfolio.checks.facts.script import Script
from skillfolio.checks.facts.syntax import word_set
from skillfolio.checks.scorecard.subject import Subject

_NODE = word_set(
    "assert async_hooks buffer bun child_process cluster console crypto dgram dns events fs http http2 https "
    "module net os path perf_hooks process querystring readline sqlite stream string_decoder test timers tls tty url "
    "util v8 vm worker_threads zlib"
)
_PYTHON = sys.stdlib_module_names | word_set("annotationlib compression distutils imp cgi imghdr pipes telnetlib")
WELL_KNOWN = word_set(
    "aiohttp anthropic boto3 bs4 click cv2 dateutil defusedxml docx dotenv fastapi fitz flask google httpx jinja2 lxml "
    "markdown matplotlib mcp numpy openai openpyxl pandas pdfplumber PIL playwright pptx pydantic pypdf pytest "
    "reportlab requests rich scipy selenium sklearn sqlalchemy torch tqdm typer urllib3 xlrd yaml"
)
# Where a package is installed under another name than it is imported by.
DISTRIBUTIONS = {"yaml": "pyyaml", "PIL": "pillow", "bs4": "beautifulsoup4", "cv2": "opencv", "sklearn": "scikit-learn"}


def package_of(script: Script, one: Import) -> str:
    if script.is_python:
        return one.module.partition(".")[0]
    return "/".join(one.module.split("/")[: 2 if one.module.startswith("@") else 1])


def foreign_imports(subject: Subject, script: Script) -> list[Import]:
    paths = [PurePosixPath(name) for name in subject.skill.paths if name.endswith(".py")]
    own = {part for path in paths for part in (*path.parts[:-1], path.stem)} | {subject.skill.folder_name}
    known = own | _PYTHON if script.is_python else _NODE
    named = (one for one in script.imports if not one.module.startswith((".", "/", "bun:", "~", "#", "@/")))
    return [one for one in named if package_of(script, one) not in known]
