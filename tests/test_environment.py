"""The launcher's environment is filled from the sources that pip is set to use."""

import shutil
import subprocess
import sys
import zipfile

from support import PROJECT


def test_pip_installs_the_pins(owner, tmp_path):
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
