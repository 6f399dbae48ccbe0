from datetime import UTC, datetime, timedelta

from playwright.sync_api import expect

from tests.standins.sftp import SftpServer
from tests.standins.web import WebServer


def test_an_api_asks_only_for_its_way_of_signing_in_and_is_previewed(screen):
    with WebServer(fallback={"data": [{"id": 1, "name": "Ann"}]}) as api:
        screen.open("sources/")
        screen.follow("Add source")
        link = screen.dialog.get_by_role("region", name="APIs").get_by_role("link", name="REST")
        expect(link).to_be_visible()
        link.click()
        expect(screen.dialog.locator("[name=url]")).to_be_visible()
        expect(screen.dialog.get_by_label("Header value")).to_be_hidden()
        screen.dialog.locator("[name=url]").fill(api.url)
        screen.dialog.locator("[name=authentication]").select_option("header")
        soon = datetime.now(UTC).date() + timedelta(days=9)
        screen.fill(**{"name": screen.source, "header value": "top-secret", "credentials expire on": soon})
        screen.press("Test connection")
        expect(screen.dialog).to_contain_text("The connection works")
        screen.press("Add source")

        screen.follow("Preview")
        screen.fill(**{"table": "people", "records path": "data"})
        screen.press("Preview")
        expect(screen.dialog.get_by_role("cell")).to_have_text(["1", "Ann"])
        assert (api.requests[-1].path, api.requests[-1].headers["Authorization"]) == ("/people", "top-secret")
        screen.dialog.get_by_role("link", name="Add as a table").click()
        expect(screen.dialog.get_by_label("Key: id")).to_be_visible()
    screen.open(f"sources/{screen.source}/")
    assert "top-secret" not in screen.page.content()
    screen.open("sources/")
    expect(screen.page.get_by_role("row", name=screen.source)).to_contain_text("Credentials expire in")


def test_a_file_servers_files_are_previewed_and_its_page_stays_when_they_are_gone(screen, installation, tmp_path):
    (tmp_path / "in").mkdir()
    (tmp_path / "in" / "a.csv").write_text("id;city\n1;Gouda\n")
    server = SftpServer(tmp_path)
    try:
        connection = server.connection | {"folder": "in"}
        installation.post(f"{screen.env}/sources/", name=screen.source, type="FILE_SERVER", connection=connection)
        screen.open(f"sources/{screen.source}/")
        expect(screen.page.get_by_role("link", name="Upload files")).to_have_count(0)
        screen.follow("Preview a.csv")
        expect(screen.dialog.get_by_role("cell")).to_have_text(["1", "Gouda"])
        (tmp_path / "in").rename(tmp_path / "moved")
        screen.open(f"sources/{screen.source}/")
    finally:
        server.close()
    expect(screen.page.get_by_role("main").get_by_role("alert")).to_contain_text("could not be listed")
    expect(screen.page.get_by_role("link", name="Edit connection")).to_be_visible()


def test_the_dictionary_leads_from_a_table_to_the_one_that_it_refers_to(screen, source_db):
    source_db.execute(
        "CREATE TABLE album (id int PRIMARY KEY, title text); CREATE TABLE track (a int REFERENCES album)"
    )
    screen.add_source(source_db)
    screen.open(f"sources/{screen.source}/")
    screen.follow("track")
    expect(screen.dialog.get_by_role("table", name="Relations")).to_be_visible()
    screen.dialog.get_by_role("link", name="public.album").click()
    expect(screen.dialog.get_by_role("rowheader")).to_have_text(["id Key", "title"])
