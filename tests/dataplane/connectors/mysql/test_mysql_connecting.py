from contextlib import closing
from uuid import uuid4

import pytest
from pymysql.constants import CLIENT

from dataplane.connectors.base import SourceInterrupted, Surroundings, TableRef
from dataplane.connectors.mysql import MySqlConnector
from dataplane.definitions import parse
from dataplane.errors import Invalid, SourceError
from dataplane.network import NetworkPolicy
from dataplane.shapes import Hints, Relation


def connector(db, allowed=("127.0.0.0/8",), **changes):
    settings = parse(MySqlConnector.Settings, db.connection | changes)
    return closing(MySqlConnector(settings, Surroundings(NetworkPolicy(allowed_networks=allowed), None)))


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"password": "wrong €"}, "refused the user name or password"),
        ({"database": "nothing"}, "no database of that name"),
        ({"sslmode": "require"}, "encrypted connection"),
        ({"allowed": ()}, "private address"),
    ],
)
def test_a_failed_connection_names_its_cause(maria_db, changes, cause):
    with connector(maria_db, **changes) as source, pytest.raises(SourceError, match=cause) as failure:
        source.test()
    assert not isinstance(failure.value, SourceInterrupted)


def test_the_server_is_offered_no_local_file_and_one_statement_at_a_time(maria_db):
    with connector(maria_db, sslmode="prefer") as source:
        source.test()
        assert not source.connection.client_flag & (CLIENT.LOCAL_FILES | CLIENT.MULTI_STATEMENTS)


def test_a_connection_that_was_closed_meanwhile_is_opened_again(maria_db):
    maria_db.execute("CREATE TABLE t (id int)")
    with connector(maria_db) as source:
        source.test()
        maria_db.execute(f"KILL {source.connection.thread_id()}")
        assert [shape.table for shape in source.discover()] == ["t"]


def test_discovery_gives_keys_and_hints(maria_db):
    maria_db.execute("""CREATE TABLE parent (a int, b int, code char(2) UNIQUE, PRIMARY KEY (b, a));
        CREATE TABLE t (id int PRIMARY KEY, x int, y int, FOREIGN KEY (y, x) REFERENCES parent (b, a));
        CREATE VIEW v AS SELECT id FROM t""")
    with connector(maria_db) as source:
        parent, table, view = source.discover()
    assert (parent.primary_key, parent.unique_keys) == (("b", "a"), (("code",),))
    assert table.hints == Hints(16384, ("id", "y"), (), (Relation(("y", "x"), maria_db.name, "parent", ("b", "a")),))
    assert (view.is_view, view.hints) == (True, Hints())


def test_a_user_sees_only_what_it_may_select(maria_db):
    user = uuid4().hex[:20]
    maria_db.execute(f"""CREATE TABLE t (id int PRIMARY KEY, secret int, note int); CREATE TABLE other (id int);
        CREATE USER `{user}` IDENTIFIED BY 'é€'; GRANT SELECT (note), UPDATE (secret) ON t TO `{user}`""")
    with connector(maria_db, user=user, password="é€") as source:
        with source.read(TableRef(maria_db.name, "t")) as reading:
            assert ([column.name for column in reading.shape.columns], reading.shape.primary_key) == (["note"], ())
        with pytest.raises(SourceError, match="may not read"), source.read(TableRef(maria_db.name, "other")):
            pass


def test_a_filter_is_written_out_with_plain_quotes():
    written = MySqlConnector.checked_filter(
        """NAME IN ("it's", 'a\\\\') AND at > NOW() - INTERVAL 1 DAY""", ["Name", "at"]
    )
    assert written == "`Name` IN ('it''s', 'a\\\\') AND `at` > NOW() - INTERVAL 1 DAY"


@pytest.mark.parametrize(
    "expression",
    [
        *("a = 1 # x", "a = 1 /*! OR 1 */", "a = 1 --1", "a = 1; DO 1", "a IN (SELECT 1)", "a = 1) OR (1 = 1"),
        *("SLEEP(1) = 0", "LOAD_FILE('x') = a", "BENCHMARK(9, 1) = 0", "a = @v", "a = @@port", "db.f(a) = 1"),
        "a = 1 INTO OUTFILE 'x'",
    ],
)
def test_a_filter_that_is_more_than_a_condition_is_refused(expression):
    with pytest.raises(Invalid, match="The load filter"):
        MySqlConnector.checked_filter(expression, ["a"])
