import base64
import json

import pytest
import redis

from controlplane.organizations.models import Environment
from controlplane.tenancy import all_tenants
from controlplane.warehouses.tasks import SLOW_LANES, sweep_lane, sweep_plane, sweep_planes
from tests.controlplane.people import ENV


@pytest.fixture
def sent(servers, settings):
    """Runs a task, and gives the name and arguments of each message that it sends to the sweep's workers."""

    def run(task, *arguments):
        with redis.Redis.from_url(settings.BROKER_URL) as broker:
            broker.delete("sweep")
            task(*arguments)
            messages = map(json.loads, reversed(broker.lrange("sweep", 0, -1)))
        return [(message["headers"]["task"], json.loads(base64.b64decode(message["body"]))[0]) for message in messages]

    return run


def test_unreachable_planes_come_last_and_hold_only_their_lanes(dev, rival, sent, settings):
    settings.SWEEP_SECONDS = 3600
    with all_tenants():
        for name in ("a", "b", "c"):
            Environment.objects.create(organization_id=dev.organization_id, name=name)
        Environment.objects.update(status="READY")
        unreachable = list(Environment.objects.exclude(pk=dev.pk))  # Only dev has a plane.
    for environment in unreachable:
        sweep_plane(environment.organization_id, environment.pk)

    first, *lanes = sent(sweep_planes)
    assert first == ("sweep.plane", [dev.organization_id, dev.pk])
    assert [name for name, _ in lanes] == ["sweep.lane"] * SLOW_LANES
    assert sorted(pk for _, (places, _) in lanes for _, pk in places) == sorted(row.pk for row in unreachable)

    places, round_end = lanes[0][1]
    assert sent(sweep_lane, places, round_end) == [("sweep.lane", [places[1:], round_end])]
    assert sent(sweep_lane, places, 0) == []


def test_a_plane_that_answers_again_leaves_its_lane(dev, sent, monkeypatch):
    monkeypatch.setattr("controlplane.warehouses.tasks.QUICK_SECONDS", 3600)
    with all_tenants():
        Environment.objects.update(slow_to_sweep=True)
        sent(sweep_lane, [(dev.organization_id, dev.pk)], 0)
        assert list(Environment.objects.filter(slow_to_sweep=False)) == [dev]


def test_an_idle_plane_is_left_alone_until_it_has_a_run(dev, owner, uploaded_table, sent):
    place = [dev.organization_id, dev.pk]
    sweep_plane(*place)
    assert sent(sweep_planes) == []

    owner.post(f"{ENV}/runs/")
    assert len(sent(sweep_planes)) == 1
    sweep_plane(*place)
    assert len(sent(sweep_planes)) == 1
