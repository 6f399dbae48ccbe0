"""The runner's Celery app. It knows the plane store and its own queue, and nothing of the control plane."""

import logging
import os

from dataplane.descriptors import DescriptorStore
from dataplane.errors import YresError
from dataplane.runner import rest
from dataplane.runner.executor import Executor
from dataplane.runner.nudges import TASK, celery_app, nudge
from dataplane.runner.plane import RunnerPlane
from dataplane.runner.slots import Slots, Turn

logger = logging.getLogger(__name__)

PROCESSES = int(os.environ.get("YRES_RUNNER_SLOTS", "13"))
_LEASE_SECONDS = int(os.environ.get("YRES_LEASE_SECONDS", "30"))
_BROKER_URL = os.environ["YRES_RUNNER_BROKER_URL"]
_TURN_SECONDS = 1.0

app = celery_app(_BROKER_URL)
_store = DescriptorStore(os.environ["YRES_PLANE_STORE"], os.environ["YRES_PLANE_KEY"])
_slots = Slots(PROCESSES)


@app.task(name=TASK, shared=False)
def run_loads(plane_id: str) -> None:
    """Run a plane's loads for one turn, and then pass the slot on."""
    try:
        _take_turn(RunnerPlane(_store.get(plane_id), _BROKER_URL))
    except YresError as error:
        logger.warning("Plane %s: %s", plane_id, error.message)


def _take_turn(plane: RunnerPlane) -> None:
    turn, more = Turn(plane.descriptor.organization, plane.descriptor.id), False
    if not _slots.take(turn):
        return
    try:
        rest.end(_BROKER_URL, turn.plane_id)  # Should this process die, the next sweep must notice.
        more = Executor(plane, _LEASE_SECONDS).work(_TURN_SECONDS)
    finally:
        for due in _slots.release(turn, again=more):
            nudge(_BROKER_URL, due.plane_id, 1)
