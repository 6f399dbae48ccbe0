import redis

from dataplane.runner import rest


def test_a_rest_ends_by_itself(redis_server):
    url = redis_server.url(8)
    rest.begin_if(url, "quiet", lambda: True)
    assert rest.resting(url, ["quiet", "unknown"]) == {"quiet"}
    with redis.Redis.from_url(url) as client:
        assert 0 < client.ttl("resting:quiet") <= max(rest.REST_SECONDS)


def test_a_run_that_starts_during_the_check_prevents_the_rest(redis_server):
    url = redis_server.url(8)

    def was_idle():
        rest.end(url, "raced")
        return True

    rest.begin_if(url, "raced", was_idle)
    assert rest.resting(url, ["raced"]) == set()


def test_no_plane_rests_while_redis_cannot_be_used(redis_server):
    rest.begin_if(redis_server.url(8), "unheard", lambda: True)
    refused = redis_server.url(8).replace(redis_server.password, "wrong")
    assert rest.resting(refused, ["unheard"]) == set()
