import logging
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from django.conf import settings
from kombu.exceptions import OperationalError

from controlplane.celery import app
from controlplane.locks import try_lock
from controlplane.organizations.models import Environment, EnvironmentStatus
from controlplane.tenancy import all_tenants, tenant
from controlplane.warehouses.planes import needing_a_sweep, plane_of
from dataplane.errors import YresError

logger = logging.getLogger(__name__)

QUICK_SECONDS = 2
SLOW_LANES = 2


@app.task(name="sweep.planes", soft_time_limit=10, time_limit=12)
def sweep_planes() -> None:
    """Planes that were slow or unreachable last time share a few lanes by lot, so that they never hold every worker."""
    with all_tenants():
        due = needing_a_sweep(list(Environment.objects.filter(status=EnvironmentStatus.READY).order_by("?")))
    slow = []
    for environment in due:
        place = (environment.organization_id, environment.pk)
        if environment.slow_to_sweep:
            slow.append(place)
        else:
            sweep_plane.apply_async(place, expires=settings.SWEEP_SECONDS)
    for lane in range(SLOW_LANES):
        _continue_lane(slow[lane::SLOW_LANES], time.time() + settings.SWEEP_SECONDS)


@app.task(name="sweep.lane", soft_time_limit=10, time_limit=12)
def sweep_lane(places: list[tuple[int, int]], round_end: float) -> None:
    sweep_plane(*places[0])
    _continue_lane(places[1:], round_end)


def _continue_lane(places: list[tuple[int, int]], round_end: float) -> None:
    if places and (left := round_end - time.time()) > 0:
        sweep_lane.apply_async((places, round_end), expires=left)


@app.task(name="sweep.plane", soft_time_limit=10, time_limit=12)
def sweep_plane(organization_id: int, environment_id: int) -> None:
    with tenant(organization_id):
        rows = Environment.objects.filter(pk=environment_id, status=EnvironmentStatus.READY)
        if not (environment := rows.first()):
            return
        rows.update(slow_to_sweep=True)  # Beforehand, because the time limit may kill this process.
        started = time.monotonic()
        with _logged(environment, "was not swept"):
            if plane_of(environment).sweep():
                catch_up.apply_async((organization_id, environment_id), queue="azure", expires=settings.SWEEP_SECONDS)
            rows.update(slow_to_sweep=time.monotonic() - started > QUICK_SECONDS)


@app.task(name="planes.catch_up", time_limit=6 * 3600)
def catch_up(organization_id: int, environment_id: int) -> None:
    """The lock keeps a slow plane to one worker."""
    with tenant(organization_id), try_lock(f"catching up {environment_id}") as held:
        environment = Environment.objects.filter(pk=environment_id, status=EnvironmentStatus.READY).first()
        if held and environment:
            with _logged(environment, "did not catch up"):
                plane_of(environment).catch_up()


@contextmanager
def _logged(environment: Environment, failure: str) -> Iterator[None]:
    """Celery would log an escaping exception with its text."""
    try:
        yield
    except YresError as error:
        logger.warning("Plane %s %s: %s", environment.plane_id, failure, error.message or error.code)
    except Exception:
        logger.exception("Plane %s %s.", environment.plane_id, failure)


def sweep_soon(environment: Environment) -> None:
    """It is the sweep that hands a run to Data Factory. If this message is lost, the next round does."""
    if environment.is_on_azure:
        with suppress(OperationalError):
            sweep_plane.apply_async((environment.organization_id, environment.pk), expires=settings.SWEEP_SECONDS)
