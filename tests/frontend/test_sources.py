from playwright.sync_api import expect


def test_a_wrong_password_shows_its_cause_and_is_never_sent_back(screen, source_db):
    screen.open("sources/")
    screen.follow("Add source")
    screen.dialog.get_by_role("link", name="PostgreSQL").click()
    screen.fill(name=screen.source, **source_db.connection | {"password": "not-the-password"})
    with screen.page.expect_response(lambda response: response.request.method == "POST") as answer:
        screen.press("Add source")
    expect(screen.dialog).to_contain_text("password authentication failed")
    assert "not-the-password" not in answer.value.text()

    screen.fill(password=source_db.connection["password"])
    screen.press("Add source")
    screen.follow("Edit connection")
    expect(screen.dialog.get_by_label("Database")).to_have_value(source_db.connection["database"])
    expect(screen.dialog.get_by_label("Password")).to_have_value("")
    screen.press("Cancel")
    screen.follow("Remove")
    screen.press("Remove source")
    expect(screen.page.get_by_role("heading", name="Sources")).to_be_visible()
    expect(screen.page.get_by_role("main")).not_to_contain_text(screen.source)


def test_settings_change_only_what_was_touched_and_a_table_can_be_removed(screen, source_db, installation):
    source_db.execute("CREATE TABLE line (a int, b int, seen date, note text, PRIMARY KEY (b, a))")
    target = screen.open_loaded_table(source_db, "line")
    before = installation.get(f"{screen.env}/tables/{target}/")["definition"]
    screen.follow("Settings")
    screen.dialog.get_by_role("radio", name="DELTA Reads").check()
    screen.press("Save")
    expect(screen.dialog.get_by_role("alert")).to_contain_text("delta column")
    screen.dialog.get_by_label("Delta: seen").check()
    screen.dialog.get_by_label("Track: note").uncheck()
    screen.press("Save")
    expect(screen.dialog).to_be_hidden()
    changed = {"load_type": "DELTA", "delta_columns": ["seen"], "untracked_columns": ["note"]}
    assert installation.get(f"{screen.env}/tables/{target}/")["definition"] == before | changed

    screen.follow("Settings")
    screen.dialog.get_by_role("link", name="Remove table").click()
    screen.press("Remove table")
    expect(screen.dialog).to_be_hidden()
    assert installation.api.get(f"{screen.env}/tables/{target}/").status_code == 404
