"""The generated pipelines in the interpreter, on a real MariaDB."""

from contextlib import closing

import pytest

from dataplane.azure.factory import catalogue
from tests.dataplane.azure.factory.rig import Rig
from tests.dataplane.bench import Bench, counts, range_steps

pytestmark = pytest.mark.only_on("postgresql")


@pytest.fixture
def rig(planes_on, engine, maria_db):
    return Rig(Bench(planes_on(engine).new(), maria_db))


def test_the_factory_copies_what_the_runner_does_or_fails(rig):
    structure = """id bigint unsigned PRIMARY KEY, flag tinyint(1), b bit(1), d date, at timestamp(6) NULL, f float,
        wide decimal(38, 20), bytes blob, u uuid, s text"""
    row = "(~0, 3, 1, 0, '2025-01-01 00:00:00.000001', 1.2345678, -0.25, x'00ff', UUID(), 'Größe')"
    rig.bench.table(structure, f"{row}, (1{', NULL' * 9})")
    assert counts(rig.load()) == (2, 2, 0, 0)
    assert counts(rig.bench.load()) == (2, 0, 0, 0)
    assert "over 28 digits" in rig.load(f"UPDATE t SET wide = {'1' * 10}.{'1' * 19}").error
    assert "Columns changed" in rig.load("DELETE FROM t; ALTER TABLE t MODIFY f double").error


def test_the_factory_sees_the_same_catalogue_and_copies_in_ranges(rig, short_ranges):
    rig.bench.source("""CREATE TABLE parent (a int PRIMARY KEY, `é"` text);
        INSERT INTO parent VALUES (1, 'x"\\n'), (2, NULL);
        CREATE TABLE t (id int PRIMARY KEY, a int, FOREIGN KEY (a) REFERENCES parent (a));
        INSERT INTO t SELECT seq, 1 FROM seq_1_to_50; ANALYZE TABLE t, parent""")
    with closing(rig.plane.reach.connector(rig.bench.name, "MYSQL")) as connector:
        direct = connector.discover()
    asked = rig.ask(catalogue.shapes, catalogue.read_shapes)
    assert [(shape, shape.hints) for shape in asked] == [(shape, shape.hints) for shape in direct]
    assert rig.ask(catalogue.preview, catalogue.read_preview, asked[0], 5) == [["1", 'x"\n'], ["2", None]]
    rig.bench.add("t")
    assert [rows for _, rows in range_steps(rig.load())] == [25, 25]
