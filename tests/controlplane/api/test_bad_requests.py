from io import BytesIO

import pytest

from tests.controlplane.people import ENV, ORG

TABLE = {"source": "Erp", "schema": "public", "table": "item", "load_type": "FULL"}
HUGE = "9" * 30


@pytest.mark.parametrize(
    "body",
    [b"{", b"[]", b"null", b'"a"', b"\xff", b'{"name": NaN}', b'{"name": "\\ud800"}', b"[" * 10**5, b" " * 3 * 10**6],
    ids=lambda body: repr(body[:20]),
)
def test_a_body_that_is_no_json_object_is_refused(owner, body):
    refused = owner.send("POST", f"{ORG}/tokens/", body)
    assert refused.status_code == 400
    assert refused.json().keys() == {"message", "code", "field"}


@pytest.mark.parametrize(
    ("path", "body", "field"),
    [
        ("runs/", {"tag": "every night"}, "tag"),
        ("runs/", {"tabel": "item"}, "tabel"),
        ("runs/", {"load_type": "SOMETIMES"}, "load_type"),
        ("tables/", TABLE | {"platforms": ["DWH", "LAKE"]}, "platforms"),
        ("tables/", TABLE | {"change": 1}, "change"),
        ("tables/t/reset/", {"dryrun": True}, "dryrun"),
        ("tables/t/reset/", {"dry_run": None}, "dry_run"),
        ("tables/t/reset/?dry_run=true", {}, "dry_run"),
        ("tables/t/rollback/", {"load": True}, "load"),
        ("sources/", {"name": "Erp", "type": "POSTGRESQL", "connection": {"password": "a\x00"}}, "connection"),
        ("sources/Erp/refresh/", {"force": True}, "force"),
    ],
)
def test_a_field_that_would_have_no_effect_is_refused_by_name(owner, path, body, field):
    refused = owner.post(f"{ENV}/{path}", **body)
    assert (refused.status_code, refused.json()["field"]) == (400, field)
    assert refused.json()["message"].startswith(field)


def test_an_unsupported_field_may_ask_for_nothing(owner, uploaded_table):
    assert owner.patch(f"{uploaded_table}/", platforms=["DWH"], change=None).status_code == 200
    assert owner.post(f"{ENV}/runs/", tag=None, running_tier=None, revert_to_tier=None).status_code == 202


@pytest.mark.parametrize("field", ["running_tier", "revert_to_tier"])
def test_a_hosted_warehouse_refuses_a_service_tier(owner, uploaded_table, field):
    refused = owner.post(f"{ENV}/runs/", **{field: "S3"})
    assert (refused.status_code, refused.json()["field"]) == (400, field)


def test_junk_in_an_address_is_the_callers_error(owner, uploaded_table):
    expected = {
        404: [
            *(f"{ENV}/{collection}/{HUGE}/" for collection in ("loads", "runs", "tables", "sources", "settings")),
            *(f"{ORG}/{collection}/{HUGE}/" for collection in ("jobs", "tokens", "envs")),
            f"{ENV}/tables/%25'%22%ff/",
            f"{ENV}/sources",
        ],
        400: [
            *(f"{ENV}/{collection}/?cursor=x" for collection in ("loads", "runs", "sources")),
            *(f"{ENV}/{collection}/?cursor={HUGE}" for collection in ("loads", "runs", "sources")),
            *(f"{ENV}/loads/?{query}" for query in ("limit=0", f"limit={HUGE}", "status=GOOD", "target=%00")),
            f"{ORG}/audit/?cursor={HUGE}",
            "orgs/a%00/",
        ],
    }
    for status, paths in expected.items():
        assert {path: owner.get(path).status_code for path in paths} == dict.fromkeys(paths, status)
    assert owner.post(f"{uploaded_table}/rollback/", load=int(HUGE)).status_code == 404


@pytest.mark.parametrize(("length", "code"), [("1000", "invalid"), (str(10**12), "too_large")])
def test_an_upload_that_breaks_off_or_is_too_large_keeps_the_earlier_file(owner, uploaded_table, length, code):
    files = f"{ENV}/sources/Files/files/"
    before = owner.get(files).json()

    refused = owner.send("PUT", f"{files}items.csv", CONTENT_LENGTH=length, **{"wsgi.input": BytesIO(b"id,name\n")})

    assert (refused.status_code, refused.json()["code"]) == (400, code)
    assert owner.get(files).json() == before
