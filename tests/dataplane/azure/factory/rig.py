"""The generated pipelines in the interpreter, with a bench's warehouse and source. No control plane takes part."""

from uuid import UUID, uuid4

from dataplane.azure import factory
from dataplane.azure.factory import FactorySource, catalogue, files
from dataplane.azure.site import AzureSite
from dataplane.connectors.base import TableRef
from dataplane.definitions import RunRequest, parse
from dataplane.warehouse import workflow
from tests.standins.factory import ActivityFailure, Interpreter, Surroundings

SITE = AzureSite.suggested("acme", "dev", subscription_id=str(uuid4()))
CONNECTION = {"host": "db.example", "port": 5432, "database": "shop", "user": "reader", "sslmode": "require"}


def some_sources(count):
    return [FactorySource(f"Shop-{number:035}", "POSTGRESQL", CONNECTION, "OnSite") for number in range(count)]


def failing(name, times=99):
    """For `on_activity` or `after_activity`."""
    left = [times]

    def hook(attempt):
        if attempt.name == name and left[0]:
            left[0] -= 1
            raise ActivityFailure("Planted fault.")

    return hook


class Rig:
    def __init__(self, bench):
        self.bench, self.plane = bench, bench.plane
        self.others = []

    def interpreter(self, **hooks):
        names = [self.bench.name, *([self.bench.files] if hasattr(self.bench, "files") else [])]
        sources = [FactorySource(s.name, s.type, s.connection) for s in map(self.plane.sources.get, names)]
        secrets = {factory.secret_name(self.bench.name, "password"): self.bench.source_db.connection["password"]}
        surroundings = Surroundings(
            warehouse=lambda server, database: self.plane.warehouse,
            secret=lambda vault, name: secrets[name],
            blob=lambda endpoint, container, path: (self.plane.reach.storage.path / path).read_bytes(),
            **hooks,
        )
        return Interpreter(factory.resources(SITE, [*sources, *self.others], parallel_loads=3), surroundings)

    def new_run(self, hooks=None, trigger="Manual", **parameters):
        direct = "Target" in parameters
        pipeline = factory.DIRECT_WORKFLOW if direct else factory.DYNAMIC_WORKFLOW
        parameters = parameters if direct else {"Source": self.bench.name, **parameters}
        return self.interpreter(**(hooks or {})).new_run(pipeline, parameters, trigger=trigger)

    def run(self, **options):
        return self.new_run(**options).execute()

    def recorded(self, run):
        """As the warehouse has it."""
        return self.plane.monitor.run(UUID(run.parameters["RequestId"] or run.run_id))

    def load(self, *changes, **options):
        """Of the table that was added last. The factory and the warehouse must agree on how it went."""
        for change in changes:
            self.bench.source(change)
        run = self.run(Target=self.bench.target, **options)
        recorded = self.recorded(run)
        (load,) = recorded.loads
        assert run.status.upper() == recorded.status == load.status, run.message
        return self.plane.monitor.load(load.id)

    def ask(self, question, read, *arguments):
        """With a function of `catalogue` for each of the two."""
        request, source_type = uuid4(), self.bench.source_db.source_type
        parameters = question(request, source_type, *arguments)
        run = self.interpreter().new_run(catalogue.pipeline_name(self.bench.name), parameters).execute()
        assert run.status == "Succeeded", run.message
        with self.plane.warehouse.session() as session:
            return read(session, request, source_type) if read is catalogue.read_shapes else read(session, request)

    def plan(self, **request):
        with self.plane.warehouse.session() as session:
            return self.plane.monitor.run(workflow.start(session, parse(RunRequest, request), None, "test"))

    def prepare(self, load):
        connector = self.plane.reach.connector(self.bench.files, "FILE")
        with connector.read(TableRef("public", "data", "data.csv")) as reading, self.plane.warehouse.session() as s:
            files.prepare(s, load.id, reading, self.plane.reach.storage)
