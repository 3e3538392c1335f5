import shlex
import signal

from ingest.sandbox.demo import Demo
from portal.cli import program
from portal.management.base import PortalCommand, argument
from portal.serving import demo, node
from portal.serving.supervisor import exit_on_signal


class Command(PortalCommand):
    help = "Run the stand-in services alone, and print the commands that connect them."
    arguments = [
        argument(
            "--port", type=node.port, default=8100, help="The first of a run. 0 takes free ones."
        )
    ]

    def handle(self, *, port: int, **_: object) -> None:
        exit_on_signal()
        with demo.sandbox(self.stdout.write, port) as services:
            commands = "\n".join(map(_connect_command, services))
            self.stdout.write(
                "The sandbox has started. In another shell, set up a portal to rehearse with:\n\n"
                f"{commands}\n\n"
                "Every story is fiction, which readers get only if you start that portal with\n"
                f"`PORTAL_SHOW_SYNTHETIC=on {program()} serve`. Ctrl+C stops the sandbox.\n"
            )
            while True:
                signal.pause()


def _connect_command(service: Demo) -> str:
    words = ["connect", service.kind, service.name, "--url", service.url]
    for name, value in service.options.items():
        option = f"--{name.replace('_', '-')}"
        words += [option] if value is True else [option, str(value)]
    if service.every:
        words += ["--every", f"{service.every:g}"]
    return f"echo {shlex.quote(service.secret)} | {program()} {shlex.join(words)}"
