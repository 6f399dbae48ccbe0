import re

from tests.controlplane.people import ENV


def test_a_file_is_read_as_its_form_says_and_gets_the_types_and_names_that_were_chosen(owner, dev):
    owner.post(f"{ENV}/sources/", name="Files", type="FILE")
    owner.send("PUT", f"{ENV}/sources/Files/files/prices.csv", b"sku,price,day\np1,1.5,2025-01-31\n")
    browser, address = owner.browser(), f"/{ENV}/sources/Files/new-table/?file=prices.csv"
    first = browser.get(address)
    assert ("2025-01-31" in first.text, "Read day as date" in first.text) == (True, True)

    origin = {field.name: field.value() or "" for field in first.context["origin"]}
    origin["read_file_column"] = "origin"
    columns = ["sku", "price", "day", "origin"]
    ticks = {"columns": columns, "tracked": columns, "keys": "sku", "accepted": "day", "name_1": "Amount"}
    entered = origin | ticks | {"load_type": "IMAGE", "missing_columns": "fail", "tags": "Sales, daily"}
    assert "absent.csv" in browser.post(address, entered | {"file": "absent.csv"}).context["problem"]
    other_columns = browser.post(address, entered | {"shown": first.context["form"].fingerprint})
    assert "Load: origin" in other_columns.text
    assert owner.get(f"{ENV}/tables/").json()["results"] == []

    entered["shown"] = re.search(r'name="shown" value="(\w+)"', other_columns.text)[1]
    assert "is not a type" in browser.post(address, entered | {"type_0": "varchar"}).text
    assert browser.post(address, entered | {"target": "Prices"}).status_code == 302
    table = owner.get(f"{ENV}/tables/Prices/").json()
    stored = [(column["name"], column["type"]["kind"]) for column in table["columns"]]
    assert stored == [("sku", "text"), ("Amount", "text"), ("day", "date"), ("origin", "text")]
    assert table["tags"] == ["daily", "sales"]
