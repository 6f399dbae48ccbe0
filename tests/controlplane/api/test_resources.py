import psycopg
import pytest

from tests.controlplane.people import ENV, ORG
from tests.support.databases import execute


def names(page):
    return [item["name"] for item in page.json()["results"]]


@pytest.mark.parametrize("collection", ["audit", "tokens"])
def test_following_next_gives_every_item_once(owner, collection):
    for number in range(5):
        owner.post(f"{ORG}/tokens/", name=f"token {number}")
    pages = [owner.get(f"{ORG}/{collection}/?limit=2").json()]
    while pages[-1]["next"]:
        pages.append(owner.get(pages[-1]["next"]).json())

    assert len(pages) == 3
    assert [item for page in pages for item in page["results"]] == owner.get(f"{ORG}/{collection}/").json()["results"]


def test_a_source_is_tested_added_explored_and_removed(dev, owner, source_db):
    source_db.execute("CREATE TABLE item (id int PRIMARY KEY); CREATE TABLE other (id int)")
    source = {"type": "POSTGRESQL", "connection": source_db.connection}
    wrong = source | {"connection": source_db.connection | {"password": "wrong"}}
    erp = f"{ENV}/sources/Erp/"

    assert owner.post(f"{ENV}/test-connection/", **source).status_code == 204
    assert "password" in owner.post(f"{ENV}/test-connection/", **wrong).json()["message"]
    assert owner.post(f"{ENV}/sources/", name="Erp", **wrong).status_code == 400
    assert owner.post(f"{ENV}/sources/", name="Erp", **source).status_code == 201
    assert owner.post(f"{ENV}/sources/", name="Erp", **source).status_code == 409
    assert owner.patch(erp, connection=source_db.connection).status_code == 200
    assert source_db.connection["password"] not in owner.get(erp).text

    assert owner.finish(owner.post(f"{erp}refresh/"))["result"] == {"tables": 2}
    assert [found["table"] for found in owner.get(f"{erp}dictionary/?search=ite").json()["results"]] == ["item"]
    assert owner.get(f"{erp}shape/?schema=public&table=item").json()["primary_key"] == ["id"]

    assert owner.send("DELETE", erp).status_code == 204
    assert names(owner.get(f"{ENV}/sources/")) == []
    actions = [entry["action"] for entry in owner.get(f"{ORG}/audit/").json()["results"]]
    assert actions == ["source.remove", "source.refresh", "source.reconnect", "source.create"]


def test_a_table_is_edited_in_part_and_removed(owner, uploaded_table):
    edited = owner.patch(f"{uploaded_table}/", shrink_guard=False).json()["definition"]
    assert (edited["shrink_guard"], edited["load_type"], edited["keys"]) == (False, "IMAGE", ["id"])

    owner.send("PUT", f"{ENV}/sources/Files/files/items.csv", b"id,price\n1,2\n")
    assert owner.get(f"{uploaded_table}/drift/").json() == {"missing": ["name"], "added": ["price"], "retyped": []}

    assert owner.send("DELETE", f"{ENV}/sources/Files/").status_code == 409
    assert owner.send("DELETE", f"{uploaded_table}/").status_code == 204
    assert owner.get(f"{ENV}/summary/").json()["tables"] == 0
    assert owner.send("DELETE", f"{ENV}/sources/Files/files/items.csv").status_code == 204
    assert names(owner.get(f"{ENV}/sources/Files/files/")) == []


def test_a_setting_changes_only_to_a_valid_value(dev, owner):
    setting = f"{ENV}/settings/ParallelLoads/"
    assert owner.patch(setting, value=3).status_code == 200
    assert owner.patch(setting, value="many").status_code == 400
    assert owner.get(setting).json()["value"] == "3"


def test_a_reader_can_log_in_until_it_is_dropped(dev, owner):
    dsn = owner.post(f"{ENV}/readers/", name="analyst").json()["dsn"]
    assert execute(dsn, "SELECT count(*) FROM Monitoring.vwLoads") == [(0,)]
    assert names(owner.get(f"{ENV}/readers/")) == ["analyst"]

    assert owner.send("DELETE", f"{ENV}/readers/analyst/").status_code == 204
    with pytest.raises(psycopg.OperationalError):
        execute(dsn, "SELECT 1")


def test_polling_a_run_only_reads_a_few_rows_of_the_control_database(owner, uploaded_table, django_assert_num_queries):
    location = owner.post(f"{ENV}/runs/")["Location"]
    with django_assert_num_queries(2) as queries:
        assert owner.get(location).json()["loads"][0]["status"] == "PLANNED"
    assert all(query["sql"].startswith("SELECT") for query in queries)
