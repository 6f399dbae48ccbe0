from datetime import date


def test_a_new_connection_replaces_the_expiry_date_and_the_earlier_tokens(bench):
    sources, tokens = bench.plane.sources, bench.plane.reach.tokens(bench.name)
    tokens.put("for the earlier connection")
    dated = sources.reconnect(bench.name, bench.source_db.connection, expire_on=date(2030, 1, 31))
    assert (dated.credentials_expire_on, tokens.get()) == (date(2030, 1, 31), None)
    assert sources.reconnect(bench.name, bench.source_db.connection).credentials_expire_on is None
