"""Starting what is measured, and weighing it."""

import os
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import psutil

from tests.equipment import eventually, free_port, listening
from tests.processes import ROOT

WORKERS = min(len(psutil.Process().cpu_affinity()), 8)  # As many as `serve` starts.
MEGABYTE = 2**20


@dataclass
class Server:
    name: str
    port: int
    pid: int

    def processes(self):
        first = psutil.Process(self.pid)
        return [first, *first.children(recursive=True)]

    def owners(self):
        """The process that holds each connection, by the port at the reader's end."""
        return {
            connection.raddr.port: process.pid
            for process in self.processes()
            for connection in process.net_connections()
            if connection.raddr and connection.laddr.port == self.port
        }

    def megabytes(self, measure="pss"):
        """Of all its processes. PSS counts a shared page once, and RSS in each that maps it."""
        total = 0
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                total += getattr(process.memory_full_info(), measure)
        return total / MEGABYTE

    def listeners(self):
        held = (each for process in self.processes() for each in process.net_connections())
        return sum(each.status == "LISTEN" and each.laddr.port == self.port for each in held)

    def ready(self):
        """Each worker opens a socket of its own once it has loaded."""
        eventually(lambda: listening(self.port) and self.listeners() >= WORKERS)
        return self


@contextmanager
def granian(name, *arguments, python=sys.executable, **environment):
    port = free_port()
    options = ["--port", str(port), "--workers", str(WORKERS), "--no-ws", "--log-level", "error"]
    options += ["--workers-kill-timeout", "1"]
    command = [python, "-m", "granian", *options, *arguments]
    with subprocess.Popen(command, cwd=ROOT, env=os.environ | environment) as process:
        try:
            yield Server(name, port, process.pid).ready()
        finally:
            process.terminate()


def bare(name, database=""):
    target = f"benchmarks.bare:{'reading' if database else 'sending'}"
    return granian(name, "--interface", "rsgi", target, BARE_DATABASE=str(database))
