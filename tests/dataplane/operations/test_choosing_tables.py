import pytest

from dataplane.bulk import Selection, TableFilter
from dataplane.definitions import RunRequest
from dataplane.errors import Invalid


def loaded(bench, **request):
    request = RunRequest(source=bench.name, **request)
    estimate, run = bench.plane.runs.estimate(request), bench.plane.runs.start(request, "test")
    bench.plane.runs.cancel(run.id, "test")
    assert estimate.tables == len(run.loads)
    return [load.target.rpartition("_")[2] for load in run.loads]


def test_a_run_takes_the_tables_with_its_tag_and_paused_ones_only_by_name(bench):
    bench.table("id int", name="a", tags=["Night_ly", "sales"])
    bench.table("id int", name="b", tags=["night-ly", "night"])
    paused = bench.table("id int", name="c", tags=["night_ly"]).target
    assert loaded(bench, tag="NIGHT_LY") == ["a", "c"]
    assert loaded(bench, tag="night") == ["b"]

    selection = Selection(targets=[paused.upper()])
    assert bench.plane.bulk.pause(selection, True, "test") == [paused]
    assert bench.plane.bulk.pause(selection, True, "test") == []
    assert bench.edit(tags=["night_ly", "alone"]).paused
    assert (loaded(bench), loaded(bench, tag="night_ly")) == (["a", "b"], ["a"])
    assert loaded(bench, table="c") == loaded(bench, target=paused) == ["c"]
    with pytest.raises(Invalid, match="paused"):
        bench.plane.runs.start(RunRequest(tag="alone"), "test")
    tally = bench.plane.monitor.tally(TableFilter(source=bench.name, tag="night_ly"))
    assert (tally.tables, tally.paused, tally.tags) == (2, 1, {"alone": 1, "night_ly": 2, "sales": 1})

    bench.plane.bulk.pause(Selection(where=TableFilter(source=bench.name, paused=True)), False, "test")
    assert loaded(bench) == ["a", "b", "c"]
    assert [event.kind for event in bench.plane.monitor.events(paused)][:3] == ["RESUME", "STRUCTURE", "PAUSE"]
