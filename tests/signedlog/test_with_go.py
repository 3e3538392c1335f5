"""Go's sumdb packages, which we did not write, check what the portal serves."""

import subprocess
from pathlib import Path

import pytest

from editorial.signedlog.models import Log, Tile
from portal.signing.appending import sign
from tests.newsroom import published
from tests.signedlog.site import repeat_last_event

SIZES = [1, 2, 255, 256, 257, 511, 512, 513, 65_535, 65_536, 65_537, 65_536 + 257]


@pytest.fixture(scope="module")
def checker(go_environment, tmp_path_factory):
    program = tmp_path_factory.mktemp("go") / "check"
    source = Path(__file__).with_name("go") / "check.go"
    subprocess.run(["go", "build", "-o", program, source], env=go_environment, check=True)
    return program


def test_go_verifies_checkpoints_inclusion_and_consistency(checker, site, client, editor, tmp_path):
    first, article = published(editor), None
    files, expected = [], []
    for size in SIZES:
        if size == 2:
            article = published(editor, "Ferry runs late")
        repeat_last_event(until=size)
        sign()
        proofs = {0: first} | ({size - 1: article} if article else {})
        paths = {f"{size} extends to {SIZES[-1]}": "/log/checkpoint"} | {
            f"offline {index} in {size}": f"/articles/{each.key}/manuscript.tlog-proof"
            for index, each in proofs.items()
        }
        for line, path in paths.items():
            files.append(file := tmp_path / line)
            file.write_bytes(client.get(path).content)
            expected.append(line)

    def check():
        key = client.get("/log/key").text.strip()
        command = [checker, f"{site.url}/log", key, *files]
        return subprocess.run(command, capture_output=True, text=True, check=False)

    assert (result := check()).stdout.splitlines() == expected, result.stderr
    Tile.objects.filter(level=1, number=0).update(data=bytes(8192))
    assert "inconsistent tile" in check().stderr
    Log.objects.update(checkpoint=Log.newest().checkpoint.replace("\n65793\n", "\n65792\n"))
    assert "invalid signature" in check().stderr
