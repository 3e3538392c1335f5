import re

import httpx

from tests.equipment import eventually, free_port


def test_the_demo_fills_a_site_prints_a_sign_in_and_touches_no_real_portal(new_node, tmp_path):
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    nowhere = f"127.0.0.1:{free_port()}"
    node = new_node(
        DATABASE_URL=f"postgres://{nowhere}/real", REDIS_URL=f"redis://{nowhere}", TMPDIR=scratch
    )
    (node.folder / ".env").write_text("PORTAL_URL=not an address\n")
    demo = node.demo()

    eventually(lambda: 'href="/competitions/' in demo.get("/").text)  # A feed's report.
    assert "fiction" in demo.get("/").text.lower()
    name, password = demo.wait_for(r"Username: (\S+)\s+Password: (\S+)").groups()
    with httpx.Client(base_url=demo.url, timeout=60, trust_env=False) as browser:
        form = browser.get("/accounts/login/").text
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form)[1]
        fields = {"login": name, "password": password, "csrfmiddlewaretoken": token}
        browser.post("/accounts/login/", data=fields)
        assert browser.get("/desk/").status_code == 200

    assert list(scratch.iterdir())
    assert (demo.stop(), demo.log) == (0, "")
    assert list(scratch.iterdir()) == []
    assert not node.data.exists()
