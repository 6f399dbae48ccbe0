"""A plane in the customer's own tenant: Azure SQL, Data Factory, Key Vault and Blob storage."""

import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from uuid import UUID

import sqlalchemy as sa

from dataplane.azure import chores, comparing, factory, passwords, preparing, questions, reconciling, requests, runtimes
from dataplane.azure.cloud import Azure
from dataplane.azure.examinations import examinations
from dataplane.azure.factory import catalogue
from dataplane.azure.publishing import Publisher
from dataplane.azure.reach import AzureReach
from dataplane.connectors import is_asked_through_factory
from dataplane.definitions import RunRequest
from dataplane.errors import Conflict, Invalid, Waiting, YresError
from dataplane.network import NetworkPolicy
from dataplane.operations import trials
from dataplane.plane import Examination, Plane
from dataplane.records import Abilities, Publication
from dataplane.sqlserver import readers
from dataplane.waiting import patiently
from dataplane.warehouse import schema
from dataplane.warehouse.dialects.tsql import connection_strings
from dataplane.warehouse.session import Row
from dataplane.warehouse.tiers import checked_tier

logger = logging.getLogger(__name__)

_READER_PREFIX = "yres_reader_"


class AzurePlane(Plane):
    abilities = Abilities(tiers=True, runtimes=True, slow_sources=True)

    def __init__(self, azure: Azure, network: NetworkPolicy | None = None) -> None:
        self.azure = azure
        self._publisher = Publisher(azure)
        self._requests = requests.Requests(azure)
        super().__init__(azure.warehouse, AzureReach(azure, self._publisher, network or NetworkPolicy()))

    # Publishing

    def install(self) -> None:
        super().install()
        self.publish()

    def publish(self) -> int:
        changed = patiently(self._publisher.publish)
        self._publisher.commit()
        return changed

    def publication(self) -> Publication:
        return self._publisher.state()

    def export(self) -> dict[str, str]:
        with self.warehouse.session() as session:
            documents = self._publisher.files(session)
        return documents | super().export()

    def examinations(self) -> list[Examination]:
        return examinations(self.azure, self._publisher)

    # Runs

    def checked_tiers(self, request: RunRequest) -> RunRequest:
        if request.revert_to_tier and not request.running_tier:
            raise Invalid("revert_to_tier: It needs a running_tier to come back from.", field="revert_to_tier")
        tiers = request.model_dump(include={"running_tier", "revert_to_tier"}, exclude_none=True)
        return request.model_copy(update={field: checked_tier(tier, field) for field, tier in tiers.items()})

    def activities(self, request: RunRequest, tables: Sequence[Row]) -> int:
        if not tables:
            return 0
        asked = {table.Source for table in tables if is_asked_through_factory(table.SourceType)}
        ranges = [table.Ranges for table in tables]
        loading = factory.activity_count(len(tables), scales=bool(request.running_tier), ranges=ranges)
        return loading + len(asked) * catalogue.ACTIVITIES

    def run_url(self, factory_run_id: str) -> str:
        return self.azure.site.run_url(factory_run_id)

    def wake_executors(self, loads: int) -> None:
        """The next sweep finds the run."""

    def stop_executors(self, run_id: UUID) -> None:
        """The next sweep tells the factory."""
        with self.warehouse.session() as session:
            reconciling.adopt(session, run_id)
            requests.cancel(session, run_id)
        super().stop_executors(run_id)

    @contextmanager
    def _or_later(self) -> Iterator[None]:
        """Its rows say what is left to do, so a part that fails now holds up no other."""
        try:
            yield
        except Waiting:
            pass
        except YresError as error:
            logger.warning("Factory %s: %s", self.azure.site.factory, error.message or error.code)

    def sweep(self) -> bool:
        with self.warehouse.session() as session:
            # First what needs no answer from Azure, which may not come before the sweep's time is up.
            with self._or_later():
                reconciling.release_tier(session)
            with self._or_later():
                reconciling.adopt(session)
            for request in requests.where(session, requests.is_open):
                with self._or_later():
                    self._requests.advance(session, request)
            with self._or_later():
                if reconciling.settle(session):
                    reconciling.release_tier(session)
            with self._or_later():
                trials.drop_abandoned(session, self.reach)
            questions.discard_unwanted(session)
            return (
                bool(session.first(preparing.DUE))
                or bool(requests.where(session, requests.column.Purpose == requests.WORKFLOW, ~requests.is_open))
                or comparing.is_due(session)
                or self._publisher.is_due(session)
                or self._publisher.is_commit_due(session)
            )

    def catch_up(self) -> None:
        with self.warehouse.session() as session:
            runs = session.rows(preparing.DUE)
        for run in runs:
            with self._or_later():
                preparing.Preparer(self.azure, self.reach, self._publisher).carry_on(run)
        with self._or_later(), self.warehouse.session() as session:
            if self._publisher.is_due(session):
                self._publisher.publish()
        with self._or_later(), chores.doing(self.warehouse, chores.COMPARE), self.warehouse.session() as session:
            comparing.on_schedule(session)
        with self._or_later(), self.warehouse.session() as session:
            if ended := reconciling.settle(session):
                reconciling.forget(session, ended, self.reach.storage)
        self._publisher.commit()

    # Integration runtimes

    def list_runtimes(self) -> list[runtimes.Runtime]:
        return runtimes.all(self.azure)

    def register_runtime(self, name: str) -> runtimes.Keys:
        return runtimes.register(self.azure, name)

    def share_runtime(self, name: str, other: Plane) -> None:
        if not isinstance(other, AzurePlane):
            raise Invalid("An integration runtime can be shared only with another Azure environment.")
        runtimes.share(self.azure, name, other.azure)

    def remove_runtime(self, name: str) -> None:
        with self.warehouse.session() as session:
            connections = [row for t in (schema.sources, schema.trials) for row in session.rows(sa.select(t))]
        if users := sorted(
            {row.Source for row in connections if (row.IntegrationRuntime or "").lower() == name.lower()}
        ):
            raise Conflict(f"This runtime is in use by {', '.join(users)}. Connect through another one first.")
        # The factory refuses while it still holds the linked service of a source that has gone.
        self._publisher.publish()
        runtimes.remove(self.azure, name)

    # Readers

    def create_reader(self, name: str) -> str:
        if passwords.are_refused(self.azure):
            raise Conflict(
                f"The server {self.azure.site.sql_server} admits no passwords. In Azure, switch off 'Support only "
                f"Microsoft Entra authentication' for it, or add an Entra user to the role {readers.ROLES.reader}."
            )
        user, password = _READER_PREFIX + name, readers.new_password()
        with self.warehouse.session() as session:
            readers.check_new(session, _READER_PREFIX, name)
            readers.admit(session, user, readers.ROLES.reader, password)
        return connection_strings.as_user(self.warehouse.login.dsn, user, password, self.azure.site.database)

    def list_readers(self) -> list[str]:
        with self.warehouse.session() as session:
            return readers.names(session, _READER_PREFIX)

    def drop_reader(self, name: str) -> None:
        with self.warehouse.session() as session:
            readers.expel(session, _READER_PREFIX, name)
