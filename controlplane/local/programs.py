"""Yres's own processes, and what each of them is told."""

import os
import sys
from collections.abc import Mapping, Sequence

from controlplane.local.home import Home
from controlplane.local.ports import LOOPBACK
from controlplane.local.process import Process

# The runner handles what strangers enter, so it gets these and nothing else.
_RUNNER_VARIABLES = (
    *("YRES_RUNNER_BROKER_URL", "YRES_PLANE_STORE", "YRES_PLANE_KEY", "YRES_RUNNER_SLOTS", "YRES_LEASE_SECONDS"),
    *("PATH", "PYTHONPATH", "LANG", "TMPDIR", "SSL_CERT_FILE", "SSL_CERT_DIR"),
)


class Program:
    """A Python module that runs until it is stopped."""

    def __init__(self, home: Home, name: str, module: Sequence[str], environment: Mapping[str, str]) -> None:
        self.process = Process(name, home.run / f"{name}.pid", home.logs / f"{name}.log")
        self._command = [sys.executable, "-P", "-u", "-m", *module]
        self._environment = {**environment, "HOME": str(home.run)}
        self._folder = home.run

    def start(self) -> None:
        self.process.start(self._command, self._environment, cwd=self._folder)


def web(home: Home, port: int) -> Program:
    module = ["gunicorn", "controlplane.wsgi:application", f"--bind={LOOPBACK}:{port}", "--preload", "--workers=2"]
    module += ["--worker-class=gthread", "--threads=8", "--graceful-timeout=3", "--no-control-socket"]
    return Program(home, "web", module, os.environ)


def workers(home: Home) -> list[Program]:
    celery = ["celery", "--app=controlplane.celery:app", "--quiet", "--skip-checks"]
    worker = [*celery, "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    runner_environment = {name: os.environ[name] for name in _RUNNER_VARIABLES if name in os.environ}
    return [
        Program(home, "runner", ["dataplane.runner"], runner_environment),
        Program(home, "jobs", [*worker, "--queues=jobs", "--hostname=jobs@%h", "--concurrency=4"], os.environ),
        Program(home, "azure", [*worker, "--queues=azure", "--hostname=azure@%h", "--concurrency=6"], os.environ),
        Program(home, "sweep", [*worker, "--queues=sweep", "--hostname=sweep@%h", "--concurrency=4"], os.environ),
        # A schedule file that a kill left half written would stop every later start.
        Program(home, "beat", [*celery, "beat", "--scheduler=celery.beat:Scheduler"], os.environ),
    ]
