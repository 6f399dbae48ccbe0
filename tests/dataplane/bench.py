"""A real plane and a real source, with the runner's executor called in this process."""

import io
import itertools
import warnings
from dataclasses import replace
from uuid import uuid4

import pytest
import sqlalchemy as sa
from cryptography.fernet import Fernet

from dataplane.definitions import NewTable, RunRequest, parse
from dataplane.descriptors import DescriptorStore
from dataplane.errors import YresError
from dataplane.network import NetworkPolicy
from dataplane.runner.executor import Executor
from dataplane.runner.plane import PROVISIONING, Host, RunnerPlane
from dataplane.warehouse.connections import close_idle
from dataplane.warehouse.dialects.base import Login
from tests.support.databases import execute

_numbers = itertools.count(1)


class Planes:
    """Makes planes on one server: PostgreSQL's for a URL, and otherwise the T-SQL engine's."""

    def __init__(self, admin_dsn, broker_url, folder):
        self.admin_dsn, self.broker_url, self.folder = admin_dsn, broker_url, folder
        self.key = Fernet.generate_key().decode()
        self.store = DescriptorStore(folder / "store", self.key)
        self.provisioning = PROVISIONING["postgresql" if admin_dsn.startswith("postgresql://") else "sqlserver"]

    def new(self, organization="acme"):
        descriptor = self.provisioning.provision(
            self.store,
            self.admin_dsn,
            plane_id=uuid4().hex,
            organization=organization,
            root=self.folder,
            network=NetworkPolicy(allowed_networks=("127.0.0.0/8",), own_servers=()),
        )
        plane = RunnerPlane(descriptor, self.broker_url, Host(self.admin_dsn))
        plane.install()
        return plane

    def destroy(self):
        for plane_id in self.store.ids():
            close_idle(Login(self.store.get(plane_id).dsn))
            try:
                self.provisioning.deprovision(self.store, self.admin_dsn, plane_id)
            except YresError as error:
                # Babelfish loses sight of idle sessions, and then keeps their database.
                warnings.warn(f"A test database was left behind: {error.full_text}", stacklevel=1)


def query(plane, sql, dsn=None):
    """As the warehouse's owner, or with another DSN. SQL that both engines run gives the same rows from both."""
    if plane.descriptor.engine == "postgresql":
        return execute(dsn or plane.descriptor.dsn, sql)
    warehouse = replace(plane.warehouse, login=Login(dsn)) if dsn else plane.warehouse
    with warehouse.session() as session:
        result = session.execute(sa.text(sql.replace(":", "\\:")))
        rows = result.all() if result.returns_rows else None
        if dsn:
            session.connection.invalidate()
    return rows and [tuple(int(value) if isinstance(value, bool) else value for value in row) for row in rows]


def counts(load):
    assert load.status == "SUCCEEDED", load.error
    return load.copied, load.new, load.delta, load.closed


def range_steps(load, status="SUCCEEDED"):
    return sorted((step.log, step.rows) for step in load.steps if (step.step, step.status) == ("Copy range", status))


class Bench:
    """Its methods work on the table that was added last."""

    def __init__(self, plane, source_db):
        self.plane, self.source_db = plane, source_db
        self.source = source_db.execute
        self.on_postgres = plane.descriptor.engine == "postgresql"
        self.name = f"Shop{next(_numbers)}"
        plane.sources.create(self.name, source_db.source_type, source_db.connection, "test")

    def needs(self, feature):
        if not self.on_postgres and "Babelfish" in self.query("SELECT @@VERSION")[0][0]:
            pytest.skip(f"Babelfish lacks {feature}.")

    def table(self, structure, rows="", load_type="IMAGE", name="t", **options):
        quoted = f'"{name}"' if self.source_db.source_type == "POSTGRESQL" else name
        self.source(f"CREATE TABLE {quoted} ({structure})")
        if rows:
            self.source(f"INSERT INTO {quoted} VALUES {rows}")
        return self.add(name, load_type, **options)

    def large_table(self, structure, values, load_type="IMAGE", rows=100, **options):
        """`values` may use the row's number, `n`. The source has counted its rows."""
        self.source(f"CREATE TABLE t ({structure}); INSERT INTO t SELECT {values} FROM generate_series(1, {rows}) n")
        self.source("ANALYZE t")
        return self.add("t", load_type, **options)

    def add(self, name, load_type="IMAGE", may_overwrite=True, **options):
        body = {"source": self.name, "schema": self.source_db.schema, "table": name, "load_type": load_type, **options}
        table = self.plane.tables.add(parse(NewTable, body), "test", may_overwrite=may_overwrite)
        self.target = table.target
        return table

    def upload(self, content):
        if not hasattr(self, "files"):
            self.files = self.plane.sources.create(f"{self.name}Files", "FILE", None, "test").name
        self.plane.sources.put_file(self.files, "data.csv", io.BytesIO(content))

    def file(self, content, load_type="IMAGE", **options):
        self.upload(content)
        return self.add("data", load_type, source=self.files, file="data.csv", **options)

    def request(self, **options):
        return self.plane.runs.start(parse(RunRequest, {"target": self.target, **options}), "test")

    def work(self):
        Executor(self.plane, 30).work(600)

    def load(self, *changes, **options):
        for change in changes:
            self.source(change)
        run = self.request(**options)
        self.work()
        return self.plane.monitor.load(run.loads[0].id)

    def edit(self, **changes):
        return self.plane.tables.edit(self.target, changes, "test")

    def rollback(self, load, **options):
        return self.plane.tables.rollback(self.target, load.id, "test", **options)

    def reset(self, **options):
        return self.plane.tables.reset(self.target, "test", **options)

    @property
    def state(self):
        return self.plane.monitor.table(self.target)

    def query(self, sql, dsn=None):
        return query(self.plane, sql, dsn)

    def history(self, columns="*", where="1 = 1"):
        """In order of loading, and then of the columns asked for."""
        rows = self.query(f"SELECT ETL_Date AS loaded, {columns} FROM {self.state.history_table} WHERE {where}")
        return [row[1:] for row in sorted(rows, key=lambda row: (row[0], repr(row[1:])))]

    def current(self, columns):
        return sorted(self.history(columns, "IsCurrent = 1"), key=repr)
