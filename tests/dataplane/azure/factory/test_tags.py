import pytest

from dataplane.bulk import Selection


@pytest.mark.only_on("postgresql")
def test_the_factory_chooses_tables_by_tag_and_leaves_out_paused_ones(rig):
    tag = rig.bench.name
    tagged = rig.bench.table("id int", "(1)", name="a", tags=[tag]).target
    rig.bench.table("id int", "(1)", name="b")
    paused = rig.bench.table("id int", "(1)", name="c", tags=[tag]).target
    rig.plane.bulk.pause(Selection(targets=[paused]), True, "test")
    for run in rig.run(Tag=tag), rig.run(RequestId=str(rig.plan(tag=tag).id), Tag=tag):
        assert [(load.target, load.status) for load in rig.recorded(run).loads] == [(tagged, "SUCCEEDED")]
    assert "No table matches" in rig.run(Tag="absent").message
