"""What comes between planning a run and its factory run: comparing structure, and reading files and APIs."""

from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from functools import cache

import sqlalchemy as sa

from dataplane.azure import chores, comparing, questions, requests
from dataplane.azure.cloud import Azure
from dataplane.azure.factory import files
from dataplane.azure.publishing import Publisher
from dataplane.azure.questions import Purpose
from dataplane.azure.requests import PREPARING, WORKFLOW, column
from dataplane.connectors import is_asked_through_factory
from dataplane.definitions import RunRequest
from dataplane.errors import Unavailable, Waiting, YresError
from dataplane.reach import Link, Reach
from dataplane.warehouse import workflow
from dataplane.warehouse.routines.status import COPY
from dataplane.warehouse.schema import factory_requests, load_log, pipelines, used_tables
from dataplane.warehouse.session import Row, Session
from dataplane.warehouse.structure.following import CHECK_STRUCTURE

_of_run = column.RunId == pipelines.c.RunId
# Planned here, not sent yet, and with no source still to answer.
DUE = (
    sa.select(pipelines)
    .where(pipelines.c.Status == "RUNNING", pipelines.c.FactoryRunId.is_(None))
    .where(~sa.exists().select_from(factory_requests).where(_of_run, requests.is_open, column.Status != PREPARING))
    .where(~sa.exists().select_from(factory_requests).where(_of_run, column.Purpose == WORKFLOW, ~requests.is_open))
    .order_by(pipelines.c.RunNumber)
)


def _parameters(run: Row) -> dict[str, object]:
    """The pipeline takes the loads that were planned under RequestId. Their names are there for whoever looks."""
    request = RunRequest.model_validate_json(run.Request)
    names = {"Source": request.source, "Schema": request.source_schema, "Table": request.table, "Tag": request.tag}
    values = {
        **({"Target": request.target} if request.target else names),
        "LoadType": request.load_type,
        "AllowShrink": request.allow_shrink,
        "RunningTier": request.running_tier,
        "RevertToTier": request.revert_to_tier,
        "RequestId": str(run.RunId),
    }
    return {name: value for name, value in values.items() if value}


def _waiting_loads(session: Session, run: Row) -> Sequence[Row]:
    return session.rows(
        comparing.TABLES.add_columns(load_log.c.LoadId, load_log.c.PreparedFrom)
        .join(load_log, load_log.c.TableId == used_tables.c.TableId)
        .where(load_log.c.RunId == run.RunId, load_log.c.LoadStatus == "PLANNED")
    )


class Preparer:
    def __init__(self, azure: Azure, reach: Reach, publisher: Publisher) -> None:
        self._azure = azure
        self._reach = reach
        self._publisher = publisher

    def carry_on(self, run: Row) -> None:
        """As far as it gets without waiting for a source."""
        warehouse = self._azure.warehouse
        with chores.preparing(warehouse, run.RunNumber), warehouse.session() as session:
            this_run = DUE.where(pipelines.c.RunId == run.RunId)
            try:
                if session.first(this_run) and not requests.where(session, column.RequestId == run.RunId):
                    self._begin(session, run)
                if session.first(this_run):
                    self._finish(session, run)
            except (Unavailable, Waiting):
                raise
            except YresError as error:
                workflow.abort(session, run.RunId, error.code, error.full_text)
                requests.cancel(session, run.RunId)
            for request in requests.where(session, column.RunId == run.RunId, column.Status == requests.NEW):
                requests.Requests(self._azure).advance(session, request)

    def _begin(self, session: Session, run: Row) -> None:
        self._publisher.publish()
        with session.transaction():
            workflow_run = {"Purpose": WORKFLOW, "RunId": run.RunId, "Status": PREPARING}
            requests.add(session, run.RunId, run.Pipeline, _parameters(run), **workflow_run)
            comparing.ask(session, Purpose.BEFORE_RUN, _waiting_loads(session, run), run.RunId)
        # A cancel that came while publishing found none of these requests.
        if session.scalar(sa.select(pipelines.c.Status).where(pipelines.c.RunId == run.RunId)) != "RUNNING":
            requests.cancel(session, run.RunId)

    def _finish(self, session: Session, run: Row) -> None:
        asked = requests.where(session, column.RunId == run.RunId, column.Purpose == Purpose.BEFORE_RUN.value)
        answered = {request.Source: request for request in asked}
        shapes_of = cache(lambda source: questions.shapes(session, answered[source]))
        for load in _waiting_loads(session, run):
            if not is_asked_through_factory(load.SourceType):
                self._prepare_rows(session, load)
                continue
            with _failing(session, load, CHECK_STRUCTURE):
                if (request := answered[load.Source]).Status == requests.FAILED:
                    raise questions.failure(request, self._azure.site)
                comparing.follow(session, load, shapes_of(load.Source), load.LoadId)
        for source in answered:
            questions.forget_shapes(session, source)
        if _waiting_loads(session, run):
            requests.release(session, run.RunId)
        else:
            workflow.end_if_done(session, run.RunId)
            requests.cancel(session, run.RunId)

    def _prepare_rows(self, session: Session, load: Row) -> None:
        if load.PreparedFrom is not None:
            return
        with (
            _failing(session, load, CHECK_STRUCTURE),
            closing(self._reach.connect(Link.of(load))) as connector,
            files.open_planned(session, connector, load) as reading,
        ):
            comparing.follow(session, load, {(load.SourceSchema, load.SourceTable): reading.shape}, load.LoadId)
            with _failing(session, load, COPY):
                files.prepare(session, load.LoadId, reading, self._reach.storage)


@contextmanager
def _failing(session: Session, load: Row, step: str) -> Iterator[None]:
    """One table's failure does not stop the others. What may pass is left to the next attempt."""
    try:
        yield
    except (Unavailable, Waiting):
        raise
    except Exception as error:
        workflow.fail_load(session, load.LoadId, step, error)
