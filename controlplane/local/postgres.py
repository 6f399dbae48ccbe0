"""An embedded PostgreSQL."""

import os
import pwd
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import psutil
import psycopg
from psycopg import sql

from controlplane.local.binaries import program
from controlplane.local.errors import StartError
from controlplane.local.server import Server

STOP_SECONDS = 120  # The last checkpoint can be large.

_ALWAYS = {
    "unix_socket_directories": "",
    "max_connections": "300",
    "max_locks_per_transaction": "256",
    "jit": "off",
    "default_toast_compression": "lz4",  # The default, pglz, takes several times as long over a long value.
    "timezone": "UTC",
    "log_timezone": "UTC",
    "log_checkpoints": "off",
    # Failed statements and their details hold passwords and row values.
    "log_error_verbosity": "terse",
    "log_min_error_statement": "panic",
    # Without replication, a table that a transaction creates or truncates is filled without WAL.
    "wal_level": "minimal",
    "max_wal_senders": "0",
}
_THROWAWAY = {"shared_buffers": "64MB", "fsync": "off", "full_page_writes": "off"}


def bulk_load_settings(memory_bytes: int, cores: int) -> dict[str, str]:
    def share(divisor: int, at_most: int) -> str:
        return f"{max(4, min(memory_bytes // 2**20 // divisor, at_most))}MB"

    helpers = str(min(max(1, cores - 1), 8))  # The session that starts them works too.
    return {
        "max_parallel_workers_per_gather": helpers,
        "max_parallel_maintenance_workers": helpers,
        "shared_buffers": share(8, 8192),
        "effective_cache_size": share(2, 2**20),
        "work_mem": share(128, 256),
        "maintenance_work_mem": share(32, 1024),
        "wal_buffers": "64MB",
        "wal_compression": "lz4",
        "max_wal_size": "8GB",
        "checkpoint_timeout": "15min",
        "random_page_cost": "1.1",
    }


class PostgresServer(Server):
    """With `durable=False` it is small and skips fsync: it survives its own crash, but not the machine's."""

    user = "postgres"

    def __init__(self, folder: Path, log: Path | None = None, *, durable: bool = True) -> None:
        super().__init__(folder, log)
        self.durable = durable
        self.data = self.folder / "data"
        self.process.stop_signal = signal.SIGINT  # SIGTERM would wait for every client to leave.
        self.process.stop_seconds = STOP_SECONDS

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://{self.user}:{self.password}@{self.host}:{self.port}/{database}"

    def start(self) -> None:
        super().start()
        with psycopg.connect(self.url(), autocommit=True) as connection:
            connection.execute("REVOKE ALL ON DATABASE postgres, template1 FROM PUBLIC")

    def crash(self) -> None:
        """Stops without a checkpoint, so the next start has to recover."""
        self.process.stop(signal.SIGQUIT)

    def ensure_database(self, name: str) -> None:
        """A database that other roles cannot connect to."""
        with psycopg.connect(self.url(), autocommit=True) as connection:
            if not connection.execute("SELECT FROM pg_database WHERE datname = %s", [name]).rowcount:
                connection.execute(sql.SQL("CREATE DATABASE {}").format(sql.Identifier(name)))
            connection.execute(sql.SQL("REVOKE ALL ON DATABASE {} FROM PUBLIC").format(sql.Identifier(name)))

    def _launch(self) -> None:
        if not self.data.exists():
            self._initialize()
        # No process of this server is left, but PostgreSQL would refuse to start if another one had its old pid.
        (self.data / "postmaster.pid").unlink(missing_ok=True)
        sizing = bulk_load_settings(psutil.virtual_memory().total, os.cpu_count() or 1) if self.durable else _THROWAWAY
        settings = {"listen_addresses": self.host, "port": str(self.port), **_ALWAYS, **sizing}
        options = [f"--{name}={value}" for name, value in settings.items()]
        path, launch = _hand_over(self.data)
        self.process.start([program("postgres"), "-D", path, *options], {"LC_ALL": "C"}, **launch)

    def _initialize(self) -> None:
        for abandoned in self.folder.glob("draft*"):
            shutil.rmtree(abandoned, ignore_errors=True)
        draft = Path(tempfile.mkdtemp(prefix="draft", dir=self.folder))  # A killed start's initdb may still be writing.
        command: list[str | Path] = [program("initdb"), f"--username={self.user}", "--pwfile=/dev/stdin"]
        command += ["--auth=scram-sha-256", "--encoding=UTF8", "--locale=C", "--locale-provider=builtin"]
        command += ["--builtin-locale=C.UTF-8", *([] if self.durable else ["--no-sync"])]
        with tempfile.TemporaryFile("w+", dir=self.folder) as password:
            password.write(self.password)
            password.seek(0)
            path, launch = _hand_over(draft, password.fileno())
            try:
                subprocess.run(
                    [*command, path], env={"TZ": "UTC"}, stdin=password, capture_output=True, check=True, **launch
                )
            except PermissionError as error:
                raise StartError(f"PostgreSQL cannot run {command[0]}. Set YRES_CACHE to a public folder.") from error
            except subprocess.CalledProcessError as error:
                raise StartError(f"PostgreSQL could not create {self.data}:\n{error.stderr.decode()}") from error
        draft.rename(self.data)

    def _answers(self) -> bool:
        try:
            psycopg.connect(self.url(), connect_timeout=5).close()
        except psycopg.OperationalError:
            return False
        return True


def _hand_over(folder: Path, *open_files: int) -> tuple[str, dict[str, Any]]:
    """The path by which PostgreSQL reaches `folder`, and the options to launch it with.

    PostgreSQL refuses to run as root, and `nobody` may be barred from the folders above. So the child enters the
    folder while it is still root, and names it /proc/self/cwd: an absolute path that passes through none of them.
    """
    if os.geteuid() != 0:
        return str(folder), {"cwd": folder}
    nobody = pwd.getpwnam("nobody")
    owned: list[Path | int] = [folder, *open_files]
    for path in owned:
        os.chown(path, nobody.pw_uid, nobody.pw_gid)
    return "/proc/self/cwd", {"cwd": folder, "user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
