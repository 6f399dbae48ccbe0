"""Keeping the factory as the warehouse's sources and settings want it, and its record in DevOps."""

import hashlib
import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from graphlib import TopologicalSorter
from typing import Any

import sqlalchemy as sa

from dataplane.azure import chores, devops, exporting, factory
from dataplane.azure.cloud import Azure
from dataplane.azure.errors import explained
from dataplane.errors import Conflict, NotFound, Waiting, YresError
from dataplane.operations import trials
from dataplane.reach import Link
from dataplane.records import Publication
from dataplane.warehouse import schema, settings
from dataplane.warehouse.schema import published
from dataplane.warehouse.session import Row, Session
from dataplane.warehouse.sql import with_zone

CHECK_SECONDS = 3600
RETRY_SECONDS = 300

# The SDK's name for each kind, in the order in which they depend on each other.
_KINDS = {"linkedServices": "linked_services", "datasets": "datasets", "pipelines": "pipelines"}

Key = tuple[str, str]  # A kind, and a name in lower case: Data Factory ignores case.
Bodies = dict[Key, dict[str, Any]]


def _digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value, sort_keys=True).encode()).hexdigest()


def _bodies(resources: Mapping[str, Mapping[str, Any]]) -> Bodies:
    return {(kind, name.lower()): {"name": name, **body} for kind in _KINDS for name, body in resources[kind].items()}


def _factory_source(link: Link) -> factory.FactorySource:
    return factory.FactorySource(link.name, link.type, link.connection, link.runtime)


def _is_ours(resource: Mapping[str, Any]) -> bool:
    return factory.ANNOTATION in (resource["properties"].get("annotations") or ())


def _refuse_clashes(wanted: Bodies, live: Mapping[Key, Any]) -> None:
    for kind, name in wanted.keys() & live.keys():
        if not _is_ours(live[kind, name]):
            raise Conflict(
                f"Among the factory's {_KINDS[kind].replace('_', ' ')} is one named '{wanted[kind, name]['name']}' "
                "that Yres did not make, and Yres needs that name. Rename it in Data Factory.",
                code="name_clash",
            )


def _referred_to(value: Any) -> set[str]:
    if isinstance(value, Mapping):
        return {value["referenceName"].lower()} if "referenceName" in value else _referred_to(list(value.values()))
    return {name for inner in value for name in _referred_to(inner)} if isinstance(value, list) else set()


def _users_first(keys: set[Key], live: Mapping[Key, Any]) -> list[Key]:
    """The factory refuses to delete what is still in use."""
    calls = {key: _referred_to(live.get(key)) for key in keys if key[0] == "pipelines"}
    callers = {key: [caller for caller in calls if key[1] in calls[caller]] for key in calls}
    others = sorted(keys - calls.keys(), key=lambda key: list(_KINDS).index(key[0]), reverse=True)
    return [*TopologicalSorter(callers).static_order(), *others]


def _is_due(chore: Row | None, digest: str) -> bool:
    if chore is None or chore.Digest != digest:
        return True
    return bool(chore.ErrorMessage and chore.Age > RETRY_SECONDS)


class Publisher:
    def __init__(self, azure: Azure) -> None:
        self._azure = azure
        self._factory = (azure.site.resource_group, azure.site.factory)
        self._subject = f"the factory {azure.site.factory}"

    def _resources(self, session: Session, changed: Link | None = None) -> factory.Resources:
        connected = sa.select(schema.sources).where(schema.sources.c.Connection.is_not(None))
        links = {link.name: link for link in map(Link.of, session.rows(connected))}
        links |= {changed.name: changed} if changed else {}
        sources = [_factory_source(links[name]) for name in sorted(links)]
        parallel_loads = int(settings.values(session)["ParallelLoads"])
        return factory.resources(self._azure.site, sources, parallel_loads=parallel_loads)

    def _wanted(self, session: Session) -> Bodies:
        return _bodies(self._resources(session))

    def _for_trials(self, links: Iterable[Link]) -> Bodies:
        own = (factory.source_resources(self._azure.site, _factory_source(link)) for link in links)
        return {key: body for resources in own for key, body in _bodies(resources).items()}

    def _live(self) -> dict[Key, Any]:
        with explained(self._subject):
            return {
                (kind, resource["name"].lower()): resource
                for kind, operations in _KINDS.items()
                for resource in getattr(self._azure.factory, operations).list_by_factory(*self._factory)
            }

    def _outdated(self, session: Session, wanted: Bodies, live: Mapping[Key, Any]) -> Bodies:
        """Azure echoes a body with additions, so it is known by what was sent and the ETag that this got."""
        _refuse_clashes(wanted, live)
        sent = {(row.Kind, row.Name): (row.Digest, row.ETag) for row in session.rows(sa.select(published))}
        return {
            key: body
            for key, body in wanted.items()
            if key not in live or sent.get(key) != (_digest(body), live[key]["etag"])
        }

    def outdated(self) -> list[str]:
        """The names of what is missing from the factory, or differs there."""
        with self._azure.warehouse.session() as session:
            return [body["name"] for body in self._outdated(session, self._wanted(session), self._live()).values()]

    def refuse_unpublishable(self, source: Link) -> None:
        with self._azure.warehouse.session() as session:
            _refuse_clashes(_bodies(self._resources(session, source)), self._live())

    def _send(self, session: Session, bodies: Bodies) -> None:
        for (kind, name), body in bodies.items():
            this = published.update().where(published.c.Kind == kind, published.c.Name == name)
            # The row comes first, so that a resource whose answer got lost is still known as ours.
            if not session.execute(this.values(Digest=None)).rowcount:
                session.execute(published.insert().values(Kind=kind, Name=name))
            with explained(f"'{body['name']}' in {self._subject}"):
                operations = getattr(self._azure.factory, _KINDS[kind])
                stored = operations.create_or_update(*self._factory, body["name"], {"properties": body["properties"]})
            session.execute(this.values(Digest=_digest(body), ETag=stored["etag"]))

    def _delete_leftovers(self, session: Session, wanted: Bodies, live: Mapping[Key, Any]) -> int:
        """The annotation alone does not make one: a customer's copy of our pipeline carries it too."""
        on_trial = self._for_trials(map(trials.link, session.rows(sa.select(schema.trials))))
        leftovers = {(row.Kind, row.Name) for row in session.rows(sa.select(published))} - {*wanted, *on_trial}
        for kind, name in _users_first(leftovers, live):
            if (found := live.get((kind, name))) and _is_ours(found):
                with suppress(NotFound), explained(f"the removal of '{found['name']}' from {self._subject}"):
                    getattr(self._azure.factory, _KINDS[kind]).delete(*self._factory, found["name"])
            session.execute(published.delete().where(published.c.Kind == kind, published.c.Name == name))
        return len(leftovers)

    def publish(self) -> int:
        """Raises Waiting while another worker does."""
        with chores.doing(self._azure.warehouse, chores.PUBLISH), self._azure.warehouse.session() as session:
            wanted = self._wanted(session)
            digest = _digest(list(wanted.values()))
            try:
                live = self._live()
                self._send(session, outdated := self._outdated(session, wanted, live))
            except YresError as error:
                chores.record(session, chores.PUBLISH, digest, error.message)
                raise
            try:
                deleted, problem = self._delete_leftovers(session, wanted, live), None
            except YresError as error:
                # Such as one that a customer's pipeline still uses. No load needs it gone.
                deleted, problem = 0, error.message
            chores.record(session, chores.PUBLISH, digest, problem)
            return len(outdated) + deleted

    def publish_trial(self, trial: Link) -> None:
        """The first `publish` after the trial has ended deletes it again."""
        with chores.doing(self._azure.warehouse, chores.PUBLISH), self._azure.warehouse.session() as session:
            self._send(session, self._outdated(session, self._for_trials([trial]), self._live()))

    def is_due(self, session: Session) -> bool:
        chore = chores.last(session, chores.PUBLISH)
        changed = _is_due(chore, _digest(list(self._wanted(session).values())))
        return changed or bool(chore and chore.Age > CHECK_SECONDS)

    def files(self, session: Session) -> dict[str, str]:
        return exporting.documents(self._azure.site, self._resources(session))

    def _unrecorded(self, session: Session) -> str | None:
        """A digest of the last publication and of where it belongs, if it is time to commit it."""
        repository = self._azure.site.devops
        last = repository and chores.last(session, chores.PUBLISH)
        if not (repository and last) or last.ErrorMessage:
            return None
        digest = _digest([last.Digest, repository.model_dump()])
        return digest if _is_due(chores.last(session, chores.DEVOPS), digest) else None

    def is_commit_due(self, session: Session) -> bool:
        return self._unrecorded(session) is not None

    def commit(self) -> None:
        """A failure is recorded, and tried again later."""
        warehouse = self._azure.warehouse
        with suppress(Waiting), chores.doing(warehouse, chores.DEVOPS), warehouse.session() as session:
            if digest := self._unrecorded(session):
                try:
                    devops.commit(self._azure, self.files(session), f"Publish {self._azure.site.factory}")
                except YresError as error:
                    chores.record(session, chores.DEVOPS, digest, error.message)
                else:
                    chores.record(session, chores.DEVOPS, digest)

    def state(self) -> Publication:
        with self._azure.warehouse.session() as session:
            last, commit = chores.last(session, chores.PUBLISH), chores.last(session, chores.DEVOPS)
            digest = _digest(list(self._wanted(session).values()))
        return Publication(
            up_to_date=bool(last and last.Digest == digest and not last.ErrorMessage),
            tried_at=with_zone(last.TriedAt) if last else None,
            error=last.ErrorMessage if last else None,
            devops_error=commit.ErrorMessage if commit and self._azure.site.devops else None,
        )
