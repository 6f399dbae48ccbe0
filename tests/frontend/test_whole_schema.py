from playwright.sync_api import expect

from tests.frontend.driver import Driver, log_in

SHOP = """
    CREATE TABLE customer (id int PRIMARY KEY, name text); INSERT INTO customer VALUES (1, 'a'), (2, 'b');
    CREATE TABLE "order/line" (id int PRIMARY KEY, updated_at timestamp); INSERT INTO "order/line" VALUES (1, now());
    CREATE TABLE visit (page text); INSERT INTO visit VALUES ('/'), ('/'), ('/cart');
    CREATE VIEW names AS SELECT name FROM customer;
    ANALYZE;
"""
SEEMS_LARGE = "UPDATE pg_class SET reltuples = 1500000 WHERE relname = 'order/line'"


def test_an_empty_organization_gets_a_whole_schema_loaded_and_then_manages_it(page, installation, source_db):
    source_db.execute(SHOP + SEEMS_LARGE)
    screen = Driver(page, installation, installation.new_env())
    screen.open("")
    log_in(page, installation.email, installation.password)
    screen.follow("Add source")
    screen.dialog.get_by_role("link", name="PostgreSQL").click()
    screen.fill(name="Shop", **source_db.connection)
    screen.press("Add source")
    screen.click(page.get_by_role("button", name="Refresh metadata"))
    screen.press("Done")

    screen.follow("Add a whole schema")
    proposals = screen.dialog.get_by_role("table", name="Proposals")
    expect(proposals).to_contain_text("DELTA on updated_at")
    expect(proposals).to_contain_text("'updated_at' is not indexed")
    screen.dialog.get_by_label("Add its views too").check()
    screen.fill(tags="shop")
    screen.press("Add 4 tables")
    expect(screen.dialog).to_contain_text("4 of 4 tables added.")
    screen.dialog.get_by_role("link", name="Run now").click()
    screen.press("Start run")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Succeeded")

    page.get_by_role("link", name="Tables", exact=True).click()
    rows = page.get_by_role("table", name="Tables").locator("tbody tr")
    expect(rows.locator(".number")).to_have_text(["2", "2", "1", "3"])
    screen.click(page.get_by_label("Tick visit"))
    page.get_by_role("button", name="Pause").click()
    expect(rows.last).to_contain_text("Paused")
    page.get_by_label("All 4 that match").check()
    page.get_by_role("button", name="Edit or tag").click()
    screen.dialog.get_by_label("Add tags").fill("nightly")
    screen.press("Edit 4 tables")
    screen.press("Done")
    screen.follow("#nightly")
    expect(page.get_by_role("link", name="#nightly")).to_have_attribute("aria-current", "true")
    screen.follow("Run now")
    screen.press("Start run")
    expect(page.get_by_role("heading", level=1)).to_contain_text("Succeeded")
    assert installation.get(f"{screen.env}/runs/")["results"][0]["tables"] == 3

    screen.open("tables/?paused=true")
    screen.click(page.get_by_label("Tick all tables"))
    page.get_by_role("button", name="Remove").click()
    screen.dialog.get_by_label("Also delete the history for good: 3 versions").check()
    screen.press("Remove 1 table")
    screen.press("Done")
    expect(page.get_by_role("main")).to_contain_text("No table matches")


def test_ticked_tables_are_added_together_and_a_refused_one_is_named(screen, source_db):
    source_db.execute(SHOP)
    screen.add_source(source_db)
    screen.open(f"sources/{screen.source}/")
    screen.click(screen.page.get_by_label("Tick order/line"))
    screen.page.get_by_label("Tick visit").check()
    screen.page.get_by_role("button", name="Add ticked tables").click()
    screen.dialog.get_by_label("Load type").select_option("DELTA")
    expect(screen.dialog).to_contain_text("DELTA needs a key, and Yres sees none")
    screen.press("Add 2 tables")
    expect(screen.dialog).to_contain_text("1 of 2 tables added.")
    expect(screen.dialog.get_by_role("alert")).to_contain_text("public.visit: DELTA needs a key")
