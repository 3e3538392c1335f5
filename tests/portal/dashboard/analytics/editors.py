"""Editors of a portal that runs as processes."""

import httpx

SIGN_IN = """
from django.contrib.auth.models import Group, User
from django.test import Client
for number in range({count}):
    user = User.objects.create(username=f"editor-{{number}}")
    user.groups.add(Group.objects.get(name="Editor"))
    client = Client()
    client.force_login(user)
    print(client.cookies["sessionid"].value)
"""


def editors_of(node, service, count):
    """Connects the node to the sandbox, and returns a signed-in client for each editor."""
    node.run("connect", "spectra", "media", "--url", service.base_url, input=service.token)
    return [
        httpx.Client(cookies={"sessionid": session}, timeout=60, trust_env=False, verify=False)
        for session in node.python(SIGN_IN.format(count=count)).split()
    ]
