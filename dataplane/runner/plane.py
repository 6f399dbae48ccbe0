"""A plane that Yres hosts: a database on PostgreSQL or SQL Server, the shared runner, and secrets in files."""

from dataclasses import dataclass, field

from dataplane.descriptors import PlaneDescriptor
from dataplane.plane import Plane
from dataplane.postgres import provisioning as postgres
from dataplane.reach import Reach
from dataplane.runner import rest
from dataplane.runner.nudges import nudge
from dataplane.sqlserver import provisioning as sqlserver
from dataplane.storage import Folder
from dataplane.vault import FileVault
from dataplane.warehouse import workflow
from dataplane.warehouse.dialects.base import Login, Roles
from dataplane.warehouse.dialects.postgres.dialect import POSTGRES
from dataplane.warehouse.dialects.tsql.dialect import TSQL
from dataplane.warehouse.session import Warehouse

PROVISIONING = {"postgresql": postgres, "sqlserver": sqlserver}
_DIALECTS = {"postgresql": POSTGRES, "sqlserver": TSQL}


@dataclass(frozen=True)
class Host:
    """The warehouse's server, as the control plane knows it. Runners do not."""

    admin_dsn: str = field(repr=False)
    public_address: str | None = None


class RunnerPlane(Plane):
    def __init__(self, descriptor: PlaneDescriptor, broker_url: str, host: Host | None = None) -> None:
        roles = Roles(descriptor.author_role, descriptor.reader_role)
        super().__init__(
            Warehouse(Login(descriptor.dsn), _DIALECTS[descriptor.engine], roles),
            Reach(FileVault(descriptor.vault, descriptor.vault_key), Folder(descriptor.storage), descriptor.network),
        )
        self.descriptor = descriptor
        self._broker_url = broker_url
        self._host = host or Host("")
        self._provisioning = PROVISIONING[descriptor.engine]

    def wake_executors(self, loads: int) -> None:
        rest.end(self._broker_url, self.descriptor.id)
        nudge(self._broker_url, self.descriptor.id, loads)

    def sweep(self) -> bool:
        behind = super().sweep()
        with self.warehouse.session() as session:
            rest.begin_if(self._broker_url, self.descriptor.id, lambda: workflow.is_idle(session))
        return behind

    def create_reader(self, name: str) -> str:
        host = self._host
        return str(
            self._provisioning.create_reader(host.admin_dsn, self.descriptor, name, public_address=host.public_address)
        )

    def list_readers(self) -> list[str]:
        return list(self._provisioning.list_readers(self._host.admin_dsn, self.descriptor))

    def drop_reader(self, name: str) -> None:
        self._provisioning.drop_reader(self._host.admin_dsn, self.descriptor, name)

    def _end_sessions(self, load_id: int) -> None:
        if self.descriptor.engine == "sqlserver":
            sqlserver.end_sessions(self._host.admin_dsn, self.descriptor, load_id)
        else:
            super()._end_sessions(load_id)
