"""`import_site` against a system's own importer, both given the file that the system exported."""

import subprocess
import time

IMPORTERS = {"wordpress": "a stand-in for WordPress's importer", "ghost": "Ghost's importer"}
EDITOR = "from django.contrib.auth.models import User; User.objects.create_superuser('importing')"


def measure(sites):
    sites.stop_servers()
    size = sites.options.posts
    for name, importer in IMPORTERS.items():
        if not (peer := sites.peer(name, size=0)):
            continue
        export, work = peer.export(size), f"`import_site` of {size:,} posts from {peer.name}"
        took = {importer: peer.seconds_to_import(export, size)}
        for portal in sites.new_portals():
            took[portal.name] = _seconds_to_import(portal, export, size)
            ratio = took[importer] / took[portal.name]
            sites.table.ratio(work, portal.name, ratio, least=10, of=importer)
        sites.table.note(f"{work}: {'; '.join(f'{each} {took[each]:.1f} s' for each in took)}.")


def _seconds_to_import(portal, export, size):
    node = portal.node
    node.python(EDITOR)
    command = [*node.program, "import_site", export, "--editor", "importing"]
    began = time.perf_counter()
    subprocess.run(command, env=node.environment, stdout=subprocess.DEVNULL, check=True)
    took = time.perf_counter() - began
    whole = portal.sql(
        "SELECT count(*) FROM editorial_publication p"
        " JOIN editorial_manuscript m ON m.id = p.manuscript_id"
        " WHERE p.status = 'public' AND m.body LIKE '%chair.%'"
    )
    assert whole == [(size,)], whole
    return took
