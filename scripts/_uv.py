"""Install with uv, which takes a fifth of pip's time, from the index that pip is set to use."""

import os
import shutil
import subprocess
import sys
import tempfile
from ast import literal_eval
from pathlib import Path

UV = "uv==0.13.15"
_AS_VARIABLE = {"index-url": "UV_DEFAULT_INDEX", "cert": "SSL_CERT_FILE", "constraint": "UV_CONSTRAINT"}
# Further sources matter only if the index lacks a pin. Then uv fails, and pip takes over.
_HARMLESS = {
    *("extra-index-url", "find-links", "timeout", "default-timeout", "retries", "cache-dir", "no-cache-dir"),
    *("disable-pip-version-check", "root-user-action", "progress-bar", "no-input", "break-system-packages"),
}
# Of two that hold one setting, the later wins.
_SECTIONS = ("global", "install", ":env:")


def install_with_uv(python: Path, requirements: list) -> bool:
    """False if pip has to do it. uv itself is fetched by pip, and is not kept."""
    listed = _pip("config", "list")
    variables = variables_for_uv(listed.stdout)
    if listed.returncode or variables is None:
        return False
    with tempfile.TemporaryDirectory(dir=python.parents[1]) as folder:
        _pip("install", "--no-deps", "--no-compile", "--only-binary", ":all:", "--target", folder, UV)
        if not (
            uv := shutil.which("uv", path=os.pathsep.join(os.path.join(folder, one) for one in ("bin", "Scripts")))
        ):
            return False
        # A cache on the same disk lets it link the files, not copy them.
        flags = ["--no-config", "--native-tls", "--cache-dir", Path(folder, "cache"), "--python", python]
        env = {name: value for name, value in os.environ.items() if not name.startswith("UV_")} | variables
        try:
            return not subprocess.run(
                [uv, "pip", "install", *flags, *requirements], env=env, capture_output=True
            ).returncode
        except OSError:
            return False


def variables_for_uv(listing: str) -> dict[str, str] | None:
    """From the output of `pip config list`. None if uv would pass over one of its settings, such as a proxy."""
    lines = (line.partition("=") for line in listing.splitlines())
    listed = [(*key.partition(".")[::2], value) for key, _, value in lines]
    settings = {name: value for wanted in _SECTIONS for section, name, value in listed if section == wanted}
    if settings.keys() - _AS_VARIABLE.keys() - _HARMLESS:
        return None
    return {variable: literal_eval(settings[name]) for name, variable in _AS_VARIABLE.items() if name in settings}


def _pip(*arguments: str) -> subprocess.CompletedProcess[str]:
    # -P keeps the working directory, which may be a skill, off the import path.
    command = [sys.executable, "-P", "-m", "pip", "--disable-pip-version-check", "--no-input", *arguments]
    return subprocess.run(command, capture_output=True, text=True, errors="replace")
