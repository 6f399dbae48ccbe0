import re

import psycopg
from playwright.sync_api import expect

# Its rows trickle for as long as the test holds the lock.
SLOW_VIEW = """
    CREATE FUNCTION gate(n int) RETURNS text LANGUAGE plpgsql AS $$ BEGIN
        IF NOT pg_try_advisory_xact_lock_shared(1) THEN PERFORM pg_sleep(0.01); END IF;
        RETURN repeat('x', 2000);
    END $$;
    CREATE VIEW slow AS SELECT n AS id, gate(n) AS filler FROM generate_series(1, 9000) n
"""


def test_progress_shows_live_keeps_the_dialog_and_focus_and_then_stops(screen, source_db):
    page = screen.page
    source_db.execute(SLOW_VIEW)
    screen.open_loaded_table(source_db, "slow", keys=["id"])
    with psycopg.connect(source_db.url, autocommit=True) as gate:
        gate.execute("SELECT pg_advisory_lock(1)")
        screen.run_now()
        screen.expect_latest("Running", of=2)
        expect(screen.loads.first.locator("td.number").nth(1)).to_have_text(re.compile("^[1-9]"))
        expect(page.locator("#progress")).to_contain_text(re.compile(r"Copied [1-9].*rows/s", re.DOTALL))

        search = page.get_by_label("Search tables")
        search.press_sequentially("slo")
        for _ in range(2):
            page.wait_for_event("requestfinished")
        expect(search).to_be_focused()
        expect(search).to_have_value("slo")

        screen.follow("Steps")
        screen.dialog.get_by_text("Settings as they were").click()
        expect(screen.dialog.get_by_role("heading")).to_contain_text("Running")
        expect(screen.dialog.get_by_role("progressbar")).to_be_visible()

    expect(screen.dialog.get_by_role("heading")).to_contain_text("Succeeded")
    expect(screen.dialog.get_by_text("shrink_guard")).to_be_visible()
    expect(page.locator("[hx-trigger^=every]")).to_have_count(0)
    expect(page.get_by_role("progressbar")).to_have_count(0)
    page.keyboard.press("Escape")
    expect(screen.loads.first.get_by_label("Steps")).to_be_focused()
    expect(screen.loads.first).to_contain_text("9,000")


def test_selection_lives_in_the_address_and_a_run_can_be_repeated_with_an_override(screen, source_db):
    page = screen.page
    source_db.execute("CREATE TABLE item (id int PRIMARY KEY); INSERT INTO item VALUES (1)")
    target = screen.open_loaded_table(source_db, "item")
    page.locator(".tree").get_by_role("link", name=re.compile(f"^{screen.source}")).click()
    expect(page.get_by_role("heading", name=screen.source)).to_be_visible()
    screen.follow("Failed")
    expect(page.get_by_text("No table matches")).to_be_visible()
    expect(page).to_have_url(re.compile(rf"\?source={screen.source}&status=FAILED$"))
    page.go_back()
    page.go_back()

    screen.follow("Steps")
    screen.dialog.get_by_role("link", name="Open the run").click()
    screen.follow("Run again")
    screen.dialog.get_by_label("Load type").select_option("RELOAD")
    screen.press("Start run")
    expect(page.get_by_role("row", name=target)).to_contain_text(re.compile("Succeeded.*RELOAD", re.DOTALL))
