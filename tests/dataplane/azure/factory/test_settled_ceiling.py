"""A source that knows up to which delta value its transactions have ended, as SQL Server does for a rowversion."""

import pytest

from dataplane.connectors.base import RangesScript
from dataplane.connectors.postgresql import PostgresConnector
from tests.dataplane.bench import counts

SCRIPT = RangesScript("SELECT 1 AS number, 'true' AS condition, v::text AS ceiling FROM settled", False, True)


@pytest.mark.parametrize("by_factory", [False, True])
def test_a_late_commit_is_caught_without_overlap(rig, monkeypatch, by_factory):
    monkeypatch.setattr(PostgresConnector, "ranges", lambda *_: SCRIPT)
    load = rig.load if by_factory else rig.bench.load
    rig.bench.table("v bigint PRIMARY KEY", "(1), (2), (4)", "DELTA", delta_columns=["v"])
    first = load("CREATE TABLE settled AS SELECT 2 AS v")
    assert counts(first) == (3, 3, 0, 0)
    assert "WARNING" not in {step.status for step in first.steps}
    assert counts(load("INSERT INTO t VALUES (3); UPDATE settled SET v = 9")) == (3, 1, 0, 0)
    assert counts(load()) == (1, 0, 0, 0)
