"""The benchmark table and its changes, as SQL for the source. Every value follows from the row's number."""

STRUCTURE = """id bigint, customer integer, quantity integer, name text, email text, city text, country text, note text,
    amount numeric(12, 2), active boolean, ordered date, updated timestamp"""
COLUMNS = "id, customer, quantity, name, email, city, country, note, amount, active, ordered, updated"
GONE = "id % 200 = 2"


def create(table: str) -> str:
    return f"CREATE TABLE {table} ({STRUCTURE}, PRIMARY KEY (id))"


def insert(table: str, first: int, last: int) -> str:
    """`updated` rises ten seconds a row, so the default overlap of an hour reads 360 rows again."""
    return f"""INSERT INTO {table}
        SELECT n, n % 50000, n % 97, 'Customer ' || n, 'customer' || n || '@example.com', 'City ' || n % 500,
            chr(65 + (n % 26)::int) || chr(65 + (n % 7)::int), CASE WHEN n % 4 > 0 THEN 'note ' || md5(n::text) END,
            (n % 1000000) / 100.0, n % 3 > 0, date '2020-01-01' + (n % 1500)::int,
            timestamp '2020-01-01' + n * interval '10 seconds'
        FROM generate_series({first}::bigint, {last}) n"""


def churn(table: str, rows: int) -> str:
    """1% changed, 0.5% new and 0.5% gone."""
    return f"""UPDATE {table} SET amount = amount + 1 WHERE id % 100 = 1;
        DELETE FROM {table} WHERE {GONE};
        {insert(table, rows + 1, rows + rows // 200)}"""


def touch(table: str, rows: int, changes: int, turn: int) -> str:
    """Changes rows all over the table, ten seconds apart and after every earlier change."""
    return f"""UPDATE {table} SET amount = amount + 1,
            updated = timestamp '2020-01-01' + ({rows + turn * changes} + n + 1) * interval '10 seconds'
        FROM generate_series(0, {changes - 1}) n WHERE id = n::bigint * {rows // changes} + {turn + 1}"""


def checksum(table: str, where: str = "true") -> str:
    """The same for the same rows, in any order."""
    # Peers choose types of their own for these two.
    row = COLUMNS.replace("amount", "amount::numeric(12, 2)").replace("updated", "extract(epoch FROM updated)")
    return f"SELECT count(*), sum(hashtextextended(ROW({row})::text, 0)::numeric) FROM {table} WHERE {where}"
