"""`./run`, in a small checkout whose only requirement is a wheel made on the spot."""

import ensurepip
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from pathlib import Path

import pytest

from tests.processes import ROOT

MANAGE = "import sys, pinned; print(pinned.version, sys.argv[1:], sys.stdin.read())"


def pin(checkout, version):
    wheel = checkout / f"pinned-{version}-py3-none-any.whl"
    about = f"pinned-{version}.dist-info"
    files = {
        "pinned.py": f"version = {version}",
        f"{about}/METADATA": f"Metadata-Version: 2.1\nName: pinned\nVersion: {version}\n",
        f"{about}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{about}/RECORD": "",
    }
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    (checkout / "requirements.txt").write_text(wheel.as_uri())


def start(checkout, **settings):
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    offline = os.environ | {"PIP_NO_INDEX": "1"} | settings
    command = [sys.executable, checkout / "run", "two words"]
    return subprocess.Popen(command, text=True, env=offline, **pipes)


@pytest.fixture
def checkout(tmp_path):
    shutil.copy(ROOT / "run", tmp_path)
    (tmp_path / "manage.py").write_text(MANAGE)
    pin(tmp_path, 1)
    return tmp_path


def test_run_sets_up_once_follows_the_pins_and_keeps_input_and_output_for_the_command(checkout):
    together = [start(checkout) for _ in range(2)]
    outputs, chatter = zip(*(run.communicate("secret") for run in together), strict=True)
    assert outputs == ("1 ['two words'] secret\n",) * 2
    assert sorted(map(bool, chatter)) == [False, True]

    (checkout / "requirements.txt").write_text("absent")
    failed = start(checkout)
    assert failed.communicate()[1].splitlines()[-1].startswith("Could not set up")
    assert failed.returncode == 1

    pin(checkout, 2)
    assert start(checkout).communicate()[0].startswith("2 ")


def test_run_fetches_pip_where_python_cannot_supply_it(checkout):
    # The standalone pip is made here, from the wheel that this Python does carry.
    call = [sys.executable, "-m", "zipapp", "-m", "pip._internal.cli.main:main"]
    wheels = Path(
        sysconfig.get_config_var("WHEEL_PKG_DIR") or Path(ensurepip.__path__[0], "_bundled")
    )
    [wheel] = wheels.glob("pip-*.whl")
    shutil.unpack_archive(wheel, checkout / "pip", "zip")
    subprocess.run([*call, checkout / "pip"], check=True)
    script = (checkout / "run").read_text().replace('"ensurepip"', '"absent"')
    script = re.sub(r"https://\S+pip\.pyz", (checkout / "pip.pyz").as_uri(), script)
    (checkout / "run").write_text(script)

    assert start(checkout, PIP_FIND_LINKS=str(wheels)).communicate()[0].startswith("1 ")
