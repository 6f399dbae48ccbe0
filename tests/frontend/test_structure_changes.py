from playwright.sync_api import expect

ITEM = "CREATE TABLE item (id int PRIMARY KEY, name text, size int); INSERT INTO item VALUES (1, 'a', 1)"


def test_changes_at_the_source_are_settled_with_one_click_each(screen, source_db, installation):
    source_db.execute(ITEM)
    target = screen.open_loaded_table(source_db, "item")
    source_db.execute('ALTER TABLE item ALTER size TYPE text; ALTER TABLE item RENAME name TO "<b>&title"')
    installation.post(f"{screen.env}/sources/{screen.source}/refresh/")
    screen.open("structure/")
    waiting = screen.page.get_by_role("table", name="Waiting for a decision").get_by_role("row", name=target)
    expect(waiting).to_contain_text(["name is gone", "size went from integer to text"])

    screen.click(waiting.get_by_role("button", name="Renamed to <b>&title"))
    expect(waiting).to_have_count(1)
    screen.click(waiting.get_by_role("button", name="Store as text"))
    expect(waiting).to_have_count(0)
    done = screen.page.get_by_role("table", name="What Yres did").get_by_role("row", name=target)
    expect(done).to_contain_text(["went from integer to text", "is now called '<b>&title'"])


def test_a_type_mapping_shows_what_it_widens_before_it_is_saved(screen, source_db):
    source_db.execute(ITEM)
    target = screen.open_loaded_table(source_db, "item")
    screen.open(f"sources/{screen.source}/")
    screen.follow("Type mappings")
    screen.fill(mappings="integer = smallint")
    screen.press("Save")
    expect(screen.dialog).to_contain_text("does not hold every integer value")

    screen.fill(mappings="integer = Decimal(20, 2)")
    screen.press("Save")
    expect(screen.dialog.get_by_role("status")).to_contain_text(target)
    screen.press("Widen and save")
    expect(screen.dialog).to_be_hidden()
    screen.follow("Type mappings")
    expect(screen.dialog.get_by_role("row", name="integer")).to_contain_text("decimal(20,2) Mapped")
