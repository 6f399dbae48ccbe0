from controlplane.jobs.services import get_job
from controlplane.organizations.permissions import Permission
from controlplane.warehouses.planes import plane_of
from dataplane.runner.executor import Executor
from tests.controlplane.people import ENV, ORG


def listed(owner, field, query=""):
    return {table["table"]: table[field] for table in owner.get(f"{ENV}/tables/?{query}").json()["results"]}


def test_a_schema_is_added_edited_paused_and_removed_and_a_bad_table_stops_no_other(owner, dev, source_db):
    source_db.execute(
        "CREATE TABLE a (line text); CREATE TABLE b (id int PRIMARY KEY); CREATE TABLE c (id int PRIMARY KEY);"
        "CREATE VIEW v AS SELECT 1 AS one; CREATE SCHEMA other; CREATE TABLE other.d (id int); INSERT INTO b VALUES (1)"
    )
    owner.post(f"{ENV}/sources/", name="Erp", type="POSTGRESQL", connection=source_db.connection)
    owner.finish(owner.post(f"{ENV}/sources/Erp/refresh/"))
    proposals = owner.get(f"{ENV}/sources/Erp/proposals/?schema=public&limit=2").json()["results"]
    assert [(each["table"], each["load_type"], each["keys"]) for each in proposals] == [
        ("a", "IMAGE", []),
        ("b", "IMAGE", ["id"]),
    ]

    schema = {"source": "Erp", "schema": "public"}
    job = owner.finish(owner.post(f"{ENV}/bulk/add/", **schema, load_type="FULL", tags=["erp"]))
    (refused,) = job["result"]["refused"]
    assert (job["status"], job["done"], job["total"], job["result"]["succeeded"]) == ("FAILED", 3, 3, 2)
    assert (refused["table"], "needs a key" in refused["error"]) == ("public.a", True)
    assert owner.finish(owner.post(f"{ENV}/bulk/add/", **schema))["status"] == "SUCCEEDED"
    assert listed(owner, "load_type") == {"a": "IMAGE", "b": "FULL", "c": "FULL"}
    assert owner.post(f"{ENV}/bulk/add/", **schema).json()["field"] == "schema"

    options = {"add_tags": ["nightly"], "remove_tags": ["erp"], "load_type": "IMAGE"}
    owner.finish(owner.post(f"{ENV}/bulk/edit/", where={"tag": "erp"}, options=options))
    assert listed(owner, "tags") == {"a": [], "b": ["nightly"], "c": ["nightly"]}
    assert owner.post(f"{ENV}/bulk/pause/", targets=["Erp_public_c"]).json() == {"targets": ["Erp_public_c"]}
    assert listed(owner, "load_type", "paused=true") == {"c": "IMAGE"}
    assert [load["target"] for load in owner.post(f"{ENV}/runs/", tag="nightly").json()["loads"]] == ["Erp_public_b"]
    Executor(plane_of(dev), 30).work(600)

    for delete_history, rows in (False, 1), (True, 0):
        owner.finish(owner.post(f"{ENV}/bulk/remove/", where={"search": "public.b"}, delete_history=delete_history))
        owner.finish(owner.post(f"{ENV}/bulk/add/", source="Erp", tables=[{"schema": "public", "table": "b"}]))
        assert listed(owner, "current_rows")["b"] == rows
    actions = {entry["action"] for entry in owner.get(f"{ORG}/audit/").json()["results"]}
    assert actions >= {"tables.add", "tables.edit", "tables.pause", "tables.remove"}


def test_a_request_that_is_unclear_or_would_lose_history_without_the_right_changes_nothing(teammate, uploaded_table):
    teammate.hold(*set(Permission) - {Permission.TABLES_RESET})
    unclear = [{}, {"targets": []}, {"targets": ["Files_csv_items", "absent"]}, {"targets": ["x"], "where": {}}]
    assert {teammate.post(f"{ENV}/bulk/remove/", **body).status_code for body in unclear} == {400}
    forbidden = [
        teammate.delete(f"{uploaded_table}/?delete_history=true"),
        teammate.post(f"{ENV}/bulk/remove/", where={}, delete_history=True),
        teammate.post(f"{ENV}/bulk/edit/", where={}, options={"load_type": "OVERWRITE"}),
    ]
    assert {answer.status_code for answer in forbidden} == {403}
    assert teammate.get(f"{uploaded_table}/").json()["load_type"] == "IMAGE"


def test_a_job_whose_worker_died_goes_on_after_the_last_table_that_it_finished(owner, uploaded_table):
    owner.post(f"{ENV}/tables/", source="Files", schema="csv", table="more", file="items.csv", load_type="IMAGE")
    accepted = owner.post(f"{ENV}/bulk/edit/", where={}, options={"add_tags": ["late"]})
    with owner.access().scope():
        get_job(owner.access(), accepted.json()["id"]).count(1, 2, {"succeeded": 1, "refused": []})
    assert owner.finish(accepted)["result"] == {"succeeded": 2, "refused": []}
    assert listed(owner, "tags") == {"items": [], "more": ["late"]}
