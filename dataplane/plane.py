"""One environment's data plane, as the control plane drives it. It checks no permissions."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import NamedTuple
from uuid import UUID

from dataplane.azure.runtimes import Keys, Runtime
from dataplane.definitions import RunRequest
from dataplane.errors import Invalid
from dataplane.operations import trials
from dataplane.operations.bulk import Bulk
from dataplane.operations.monitor import Monitor, Settings
from dataplane.operations.runs import Runs
from dataplane.operations.sources import Sources
from dataplane.operations.structure import Structure
from dataplane.operations.tables import Tables
from dataplane.reach import Reach
from dataplane.records import Abilities, Publication
from dataplane.warehouse import install, workflow
from dataplane.warehouse.session import Row, Warehouse

SCRIPT_PATH = "warehouse.sql"
NO_RUNTIMES = "Only an Azure environment has integration runtimes."


class Examination(NamedTuple):
    """For the doctor. `perform` says what it found, or raises a YresError."""

    name: str
    perform: Callable[[], str]
    remedy: str


class Plane(ABC):
    """What is not abstract here suits a plane without Data Factory."""

    abilities = Abilities()

    def __init__(self, warehouse: Warehouse, reach: Reach) -> None:
        self.warehouse = warehouse
        self.reach = reach
        self.sources = Sources(warehouse, reach)
        self.tables = Tables(warehouse, self.sources)
        self.bulk = Bulk(warehouse, self.sources)
        self.structure = Structure(warehouse)
        self.runs = Runs(warehouse, self)
        self.monitor = Monitor(warehouse, self.run_url)
        self.settings = Settings(warehouse)

    @abstractmethod
    def wake_executors(self, loads: int) -> None:
        """Say that this many loads can start. Losing or repeating the message changes no result."""

    @abstractmethod
    def create_reader(self, name: str) -> str:
        """A new read-only login's DSN. It holds the password, which is stored nowhere."""

    @abstractmethod
    def list_readers(self) -> list[str]: ...

    @abstractmethod
    def drop_reader(self, name: str) -> None: ...

    def install(self) -> None:
        with self.warehouse.session() as session:
            install.install(session)

    def export(self) -> dict[str, str]:
        """What Yres generates for this environment, by path, for review."""
        with self.warehouse.session() as session:
            return {SCRIPT_PATH: install.script(session.dialect, session.roles, install.layouts(session))}

    def publish(self) -> int:
        """Bring Data Factory up to date. Returns how many resources that took."""
        return 0

    def publication(self) -> Publication | None:
        return None

    def list_runtimes(self) -> list[Runtime]:
        return []

    def register_runtime(self, name: str) -> Keys:
        raise Invalid(NO_RUNTIMES)

    def share_runtime(self, name: str, other: "Plane") -> None:
        raise Invalid(NO_RUNTIMES)

    def remove_runtime(self, name: str) -> None:
        raise Invalid(NO_RUNTIMES)

    def examinations(self) -> list[Examination]:
        """Of what only this kind of plane has."""
        return []

    def checked_tiers(self, request: RunRequest) -> RunRequest:
        if request.running_tier or request.revert_to_tier:
            field = "running_tier" if request.running_tier else "revert_to_tier"
            raise Invalid(f"{field}: Only an Azure environment has service tiers. Leave it out.", field=field)
        return request

    def activities(self, request: RunRequest, tables: Sequence[Row]) -> int | None:
        return None

    def run_url(self, factory_run_id: str) -> str | None:
        return None

    def stop_executors(self, run_id: UUID) -> None:
        """After a run was cancelled."""
        with self.warehouse.session() as session:
            interrupted = workflow.interrupted_loads(session, run_id)
        for load_id in interrupted:
            self._end_sessions(load_id)

    def _end_sessions(self, load_id: int) -> None:
        with self.warehouse.session() as session:
            session.dialect.end_sessions(session, load_id)

    def sweep(self) -> bool:
        """Quick, and safe to run twice at once. True when `catch_up` has something to do."""
        with self.warehouse.session() as session:
            workflow.sweep(session, self._end_sessions)
            self.wake_executors(workflow.loads_ready(session))
            trials.drop_abandoned(session, self.reach)
        return False

    def catch_up(self) -> None:  # noqa: B027
        """What takes too long for a sweep. It too can be repeated, interrupted, or run twice at once."""
