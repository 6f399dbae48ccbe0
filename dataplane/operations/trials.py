"""Connections under test. Each is kept under a name of its own, so that it cannot disturb one that works."""

import json
from dataclasses import replace
from datetime import date
from enum import StrEnum
from uuid import UUID, uuid4

import sqlalchemy as sa
from pydantic import BaseModel

from dataplane.errors import NotFound
from dataplane.reach import Link, Reach, without_secrets
from dataplane.warehouse.schema import trials
from dataplane.warehouse.session import Row, Session
from dataplane.warehouse.sql import add_seconds, utc_now

_ABANDONED = sa.select(trials).where(trials.c.CreatedAt < add_seconds(utc_now(), -3600))


class Purpose(StrEnum):
    TEST = "TEST"
    CREATE = "CREATE"
    RECONNECT = "RECONNECT"


def link(trial: Row) -> Link:
    return replace(Link.of(trial), name=f"{trial.Source}-trial-{trial.TrialId.hex[:8]}")


def find(session: Session, trial_id: UUID) -> Row:
    if trial := session.first(sa.select(trials).where(trials.c.TrialId == trial_id)):
        return trial
    raise NotFound("That connection no longer awaits its test. If the source does not show it, enter it again.")


def begin(
    session: Session,
    reach: Reach,
    purpose: Purpose,
    name: str,
    type: str,
    settings: BaseModel,
    runtime: str | None,
    expire_on: date | None,
) -> UUID:
    trial_id = uuid4()
    # The row comes first, so that no secret is stored that a sweep could not find.
    session.execute(
        trials.insert().values(
            TrialId=trial_id,
            Purpose=purpose.value,
            Source=name,
            SourceType=type,
            Connection=json.dumps(without_secrets(settings)),
            IntegrationRuntime=runtime,
            CredentialsExpireOn=expire_on,
            CreatedAt=utc_now(),
        )
    )
    reach.remember(link(find(session, trial_id)).name, settings)
    return trial_id


def drop(session: Session, reach: Reach, trial: Row) -> None:
    reach.forget(link(trial))
    session.execute(trials.delete().where(trials.c.TrialId == trial.TrialId))


def drop_abandoned(session: Session, reach: Reach) -> None:
    for trial in session.rows(_ABANDONED):
        drop(session, reach, trial)
