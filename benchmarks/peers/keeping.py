"""Installing and loading a peer takes minutes, so the result is kept in benchmarks/.peers/."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from benchmarks.table import tell

PEERS = Path(__file__).parents[1] / ".peers"


def kept(name, fill):
    """The folder of this name. If there is none, `fill` is given an empty one to make it from."""
    if not (folder := PEERS / name).exists():
        tell(f"Making {folder}, which later runs will use too.")
        draft = folder.with_name(f"{folder.name}.unfinished")
        shutil.rmtree(draft, ignore_errors=True)
        draft.mkdir(parents=True)
        fill(draft)
        draft.rename(folder)
    return folder


def working_copy(folder, within):
    """A run changes only its own copy."""
    return shutil.copytree(folder, Path(tempfile.mkdtemp(dir=within)), dirs_exist_ok=True)


def run(*command, cwd=None, input=None, **environment):
    """What it printed."""
    result = subprocess.run(
        command, cwd=cwd, env=os.environ | environment, input=input, capture_output=True, text=True
    )
    assert not result.returncode, result.stdout + result.stderr
    return result.stdout
