import signal
import socket
import stat

import psutil

from tests.equipment import eventually, listening


def ready(server):
    return server.get("/readyz").status_code == 200


def gone(processes):
    def ended(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(ended, processes))


def test_a_first_serve_explains_itself_runs_quietly_and_stops_cleanly(node):
    server = node.serve()
    server.wait_for("createsuperuser")
    eventually(lambda: ready(server))
    processes = server.descendants()
    modes = {stat.S_IMODE(path.stat().st_mode) for path in [node.data, *node.data.glob("[!q]*")]}

    assert server.stop() == 0
    eventually(lambda: gone(processes), 10)
    assert server.log == ""
    assert modes <= {0o600, 0o700}


def test_a_killed_process_is_replaced_and_a_killed_supervisor_leaves_none_behind(embedded_node):
    server = embedded_node.serve()
    first = server.descendants()
    for role in ("web", "worker", "beat"):
        server.child(role).kill()
    eventually(lambda: gone(first))
    embedded_node.python("from ingest.models import Heartbeat; Heartbeat.objects.all().delete()")
    eventually(lambda: listening(server.port) and ready(server))

    second = server.descendants()
    server.stop(signal.SIGKILL)
    eventually(lambda: gone(second), 10)


def test_a_busy_port_is_one_plain_line_even_if_its_owner_would_share_it(embedded_node):
    with socket.create_server(("127.0.0.1", 0), reuse_port=True) as owner:
        port = owner.getsockname()[1]
        line = embedded_node.refusal("serve", "--port", port)
    assert line == f"Cannot listen on 127.0.0.1, port {port}: address already in use."
