from tests.controlplane.people import ENV, ORG


def test_a_change_is_listed_accepted_and_audited_and_types_are_mapped(dev, owner, source_db):
    source_db.execute("CREATE TABLE item (id int PRIMARY KEY, size int)")
    erp = f"{ENV}/sources/Erp"
    source = {"name": "Erp", "type": "POSTGRESQL", "connection": source_db.connection}
    owner.post(f"{ENV}/sources/", **source, credentials_expire_on="2030-01-31")
    assert owner.get(f"{erp}/").json()["credentials_expire_on"] == "2030-01-31"
    owner.post(f"{ENV}/tables/", source="Erp", schema="public", table="item", load_type="IMAGE")
    source_db.execute("ALTER TABLE item ALTER size TYPE text")
    owner.finish(owner.post(f"{erp}/refresh/"))

    (waiting,) = owner.get(f"{ENV}/differences/").json()["results"]
    accept = f"{ENV}/tables/{waiting['target']}/accept/"
    assert [owner.post(accept, column=waiting["column"]).status_code for _ in range(2)] == [200, 409]

    assert owner.put(f"{erp}/type-mappings/", type_mappings={"integer": "huge"}).json()["field"] == "type_mappings"
    assert list(owner.put(f"{erp}/type-mappings/", type_mappings={"integer": "bigint"}).json()["tables"]) == [
        waiting["target"]
    ]
    assert owner.get(f"{erp}/type-mappings/").json()["type_mappings"]["integer"]["kind"] == "bigint"
    assert len(owner.get(f"{ENV}/structure-changes/").json()["results"]) == 2
    audited = [entry["action"] for entry in owner.get(f"{ORG}/audit/").json()["results"]]
    assert audited[:2] == ["source.map_types", "table.edit"]


def test_each_source_type_describes_its_settings_and_read_options(owner):
    types = {each["type"]: each for each in owner.get(f"{ENV}/source-types/").json()["results"]}
    families = [types[name]["family"] for name in ("POSTGRESQL", "REST", "FILE_SERVER", "SAP_BDC")]
    assert families == ["Databases", "APIs", "Files", "Files"]
    assert types["POSTGRESQL"]["connection"]["properties"]["password"]["format"] == "password"
    assert "encoding" in types["FILE"]["read_options"]["properties"]


def test_a_preview_follows_its_read_options(uploaded_table, owner):
    preview = f"{ENV}/sources/Files/preview/?schema=csv&table=items&file=items.csv&read_options="
    assert "origin" in owner.get(preview + '{"file_column": "origin"}').json()["columns"]
    assert [owner.get(preview + wrong).status_code for wrong in ('{"colour": 1}', "[", "[]")] == [400] * 3
