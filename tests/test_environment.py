"""The launcher's environment is filled from the sources that pip is set to use."""

import runpy
import shutil
import subprocess
import sys
import zipfile

import pytest
from support import PROJECT

variables_for_uv = runpy.run_path(PROJECT / "scripts" / "_uv.py")["variables_for_uv"]


@pytest.mark.parametrize(
    ("settings", "variables"),
    [
        pytest.param([], {}, id="none"),
        pytest.param(["global.timeout='9'", "freeze.all='true'"], {}, id="harmless"),
        pytest.param([r"global.cert='C:\\my ca.pem'"], {"SSL_CERT_FILE": r"C:\my ca.pem"}, id="certificate"),
        pytest.param(
            [":env:.index-url='file:///a?b=c'", "global.index-url='file:///d'", "install.index-url='file:///e'"],
            {"UV_DEFAULT_INDEX": "file:///a?b=c"},
            id="the-environment-wins",
        ),
        pytest.param([":env:.no-index='1'"], None, id="offline"),
        pytest.param(["install.require-hashes='true'"], None, id="a-policy"),
    ],
)
def test_uv_is_used_only_where_it_can_follow_pips_settings(settings, variables):
    assert variables_for_uv("\n".join(settings)) == variables


@pytest.mark.slow
def test_pip_installs_where_uv_may_not(owner, tmp_path):
    scripts = shutil.copytree(PROJECT / "scripts", tmp_path / "project" / "scripts")
    (scripts / "requirements.txt").write_text("skillfolio==1\n")
    with zipfile.ZipFile(owner.home / "skillfolio-1-py3-none-any.whl", "w") as wheel:
        wheel.writestr("skillfolio.py", "if __name__ == '__main__': print('installed')")
        wheel.writestr("skillfolio-1.dist-info/METADATA", "Metadata-Version: 2.1\nName: skillfolio\nVersion: 1\n")
        wheel.writestr("skillfolio-1.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\n")
        wheel.writestr("skillfolio-1.dist-info/RECORD", "")
    env = owner.env | {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": str(owner.home)}
    done = subprocess.run([sys.executable, scripts / "skillfolio"], env=env, capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, "installed\n"), done.stderr
