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
