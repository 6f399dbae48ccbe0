from uuid import UUID

from django.urls import path

from controlplane.api.operations import Accepted, api_url, operation
from controlplane.api.reading import Paging
from controlplane.api.views import EnvironmentView
from controlplane.runs import services
from dataplane.definitions import Name, RunRequest
from dataplane.records import Estimate, Health, Load, LoadDetail, Page, Run, RunDetail, Status


class RunsQuery(Paging):
    status: Status | None = None


class LoadsQuery(RunsQuery):
    target: Name | None = None


class RunsView(EnvironmentView):
    @operation()
    def get(self, query: RunsQuery) -> Page[Run]:
        """List the runs, newest first"""
        return services.list_runs(self.access, query.status, query.cursor, query.limit)

    @operation()
    def post(self, body: RunRequest) -> Accepted[RunDetail]:
        """Start a run; with an empty body it loads every table that is not paused"""
        run = services.start_run(self.access, body)
        return Accepted(run, api_url("run", **self.kwargs, run=run.id))


class RunView(EnvironmentView):
    @operation()
    def get(self, run: UUID) -> RunDetail:
        """Follow a run and its loads"""
        return services.get_run(self.access, run)


class EstimateView(EnvironmentView):
    @operation()
    def post(self, body: RunRequest) -> Estimate:
        """Count the tables and Data Factory activities of a run, without starting it"""
        return services.estimate_run(self.access, body)


class CancelView(EnvironmentView):
    @operation()
    def post(self, run: UUID) -> RunDetail:
        """Cancel a run; the loads that have finished stay"""
        return services.cancel_run(self.access, run)


class LoadsView(EnvironmentView):
    @operation()
    def get(self, query: LoadsQuery) -> Page[Load]:
        """List the loads, newest first"""
        return services.list_loads(self.access, query.target, query.status, query.cursor, query.limit)


class LoadView(EnvironmentView):
    @operation()
    def get(self, load: int) -> LoadDetail:
        """Read a load with its steps"""
        return services.get_load(self.access, load)


class SummaryView(EnvironmentView):
    @operation()
    def get(self) -> Health:
        """Count the tables by their status"""
        return services.health(self.access)


routes = [
    path("runs/", RunsView.as_view(), name="runs"),
    path("runs/<uuid:run>/", RunView.as_view(), name="run"),
    path("runs/estimate/", EstimateView.as_view(), name="run-estimate"),
    path("runs/<uuid:run>/cancel/", CancelView.as_view(), name="run-cancel"),
    path("loads/", LoadsView.as_view(), name="loads"),
    path("loads/<int:load>/", LoadView.as_view(), name="load"),
    path("summary/", SummaryView.as_view(), name="summary"),
]
