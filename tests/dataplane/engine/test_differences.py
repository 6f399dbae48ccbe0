import pytest

from dataplane.errors import Conflict, Invalid
from tests.dataplane.bench import counts


def waiting(bench):
    return {each.column: each for each in bench.plane.structure.differences() if each.target == bench.target}


def accept(bench, column, renamed_to=None):
    bench.edit(**bench.plane.structure.accepting(bench.target, column, renamed_to))


def test_what_stopped_a_load_is_settled_one_column_at_a_time(bench):
    bench.table("id int PRIMARY KEY, gone int, size int", "(1, NULL, 3)")
    bench.load()
    bench.load("ALTER TABLE t RENAME id TO nr", "ALTER TABLE t DROP gone, ALTER size TYPE text")
    assert list(waiting(bench)) == ["id", "gone", "size"]
    with pytest.raises(Conflict, match="key or delta column"):
        accept(bench, "id")
    with pytest.raises(Invalid, match="not a new column"):
        accept(bench, "id", "size")

    accept(bench, "id", "nr")
    assert waiting(bench)["gone"].candidates == ()
    accept(bench, "gone")
    accept(bench, "size")
    assert waiting(bench) == {}
    assert counts(bench.load()) == (1, 0, 0, 0)
    done = [each.message for each in bench.plane.structure.changes().results if each.target == bench.target]
    assert len(done) == 3
    assert "'gone' was retired" in done[0]


def test_a_refresh_finds_a_difference_and_it_goes_when_the_source_changes_back(bench):
    bench.table("id int PRIMARY KEY, name text")
    bench.load()
    bench.source("ALTER TABLE t RENAME name TO title")
    bench.plane.sources.refresh(bench.name)
    assert waiting(bench)["name"].candidates == ("title",)

    bench.load("ALTER TABLE t RENAME title TO name")
    assert waiting(bench) == {}
    with pytest.raises(Conflict, match="any more"):
        accept(bench, "name")


def test_the_dictionary_keeps_keys_and_relations(bench):
    bench.source("CREATE TABLE a (x int, y int, PRIMARY KEY (y, x))")
    bench.source('CREATE TABLE "b\tb" (id int UNIQUE, x int, y int, FOREIGN KEY (y, x) REFERENCES a)')
    bench.plane.sources.refresh(bench.name)
    a, b = (bench.plane.sources.describe(bench.name, "public", table) for table in ("a", "b\tb"))
    assert (a.primary_key, b.primary_key, b.unique_keys) == (("y", "x"), (), (("id",),))
    assert [(relation.table, relation.columns) for relation in b.hints.relations] == [("a", ("y", "x"))]
