"""Marks in Redis for planes that have no run, so that the sweep need not connect to each. Losing one costs a sweep."""

import random
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache

import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

# A rest ends by itself, in case the news of a run was lost. Its length varies, so that planes do not wake together.
REST_SECONDS = (120, 240)
_CHECK_SECONDS = 10


@cache
def _client(broker_url: str) -> redis.Redis:
    return redis.Redis.from_url(broker_url, retry=Retry(NoBackoff(), 1), socket_connect_timeout=2, socket_timeout=2)


def _key(plane_id: str) -> str:
    return f"resting:{plane_id}"


def begin_if(broker_url: str, plane_id: str, is_idle: Callable[[], bool]) -> None:
    """The mark comes before the check, so that a run which starts during the check takes it away for good."""
    client, key = _client(broker_url), _key(plane_id)
    with suppress(redis.RedisError):
        client.set(key, 1, ex=_CHECK_SECONDS)
        client.expire(key, random.randint(*REST_SECONDS) if is_idle() else 0)


def end(broker_url: str, plane_id: str) -> None:
    with suppress(redis.RedisError):
        _client(broker_url).delete(_key(plane_id))


def resting(broker_url: str, plane_ids: Sequence[str]) -> set[str]:
    with suppress(redis.RedisError):
        marks = _client(broker_url).mget([_key(plane_id) for plane_id in plane_ids])
        return {plane_id for plane_id, mark in zip(plane_ids, marks, strict=True) if mark}
    return set()
