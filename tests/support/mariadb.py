"""The machine's MariaDB, as a server of the tests' own. conda-forge has none."""

import getpass
import os
import shutil
import signal
import subprocess
from uuid import uuid4

import pymysql
import pytest
from pymysql.constants import CLIENT

from controlplane.local.server import Server

PATH = f"{os.environ['PATH']}:/usr/sbin"


class MariaDbServer(Server):
    """Its own settings are hostile to a careless reader: another zone, other quoting, and a limit on rows."""

    def _launch(self):
        if not (program := shutil.which("mariadbd", path=PATH)):
            pytest.skip("MariaDB is not installed: mariadbd is not on PATH.")
        data = self.folder / "data"
        options = ["--no-defaults", f"--datadir={data}", "--innodb-log-file-size=4M", f"--user={getpass.getuser()}"]
        options += ["--innodb-flush-log-at-trx-commit=0", "--debug-no-sync", "--skip-name-resolve"]
        subprocess.run(["mariadb-install-db", *options, "--skip-test-db"], check=True, capture_output=True)
        opening = self.folder / "opening.sql"
        opening.write_text(
            f"CREATE USER tester IDENTIFIED BY '{self.password}';\nGRANT ALL ON *.* TO tester WITH GRANT OPTION;\n"
            "SET GLOBAL sql_select_limit = 50;\n"
        )
        options += [f"--bind-address={self.host}", f"--port={self.port}", "--socket=socket", f"--init-file={opening}"]
        options += ["--default-time-zone=-08:00", "--sql-mode=ANSI,NO_BACKSLASH_ESCAPES", "--max-allowed-packet=20M"]
        self.process.stop_signal = signal.SIGKILL
        self.process.start([program, *options, "--character-set-server=utf8mb4"], {})

    def _answers(self):
        try:
            self.execute("SELECT 1")
        except pymysql.OperationalError:
            return False
        return True

    def connect(self, database=None):
        return pymysql.connect(
            host=self.host,
            port=self.port,
            user="tester",
            password=self.password,
            database=database,
            autocommit=True,
            ssl_disabled=True,
            client_flag=CLIENT.MULTI_STATEMENTS,
            init_command="SET sql_mode = '', sql_select_limit = 1000000",
        )

    def execute(self, sql, database=None):
        with self.connect(database) as connection, connection.cursor() as cursor:
            cursor.execute(sql)
            while cursor.nextset():
                pass
            return list(cursor.fetchall())


class MariaDatabase:
    source_type = "MYSQL"

    def __init__(self, server):
        self.server = server
        self.name = self.schema = f"source_{uuid4().hex}"
        self.connection = {
            "host": server.host,
            "port": server.port,
            "database": self.name,
            "user": "tester",
            "password": server.password,
            "sslmode": "disable",
        }
        server.execute(f"CREATE DATABASE {self.name}")

    def execute(self, sql):
        return self.server.execute(sql, self.name)
