"""On a real `yres up` whose Azure is the stand-in."""

import subprocess

import pytest
from playwright.sync_api import expect

from tests.frontend.driver import Driver, log_in
from tests.standins.factory.tiers import Tiers
from tests.support.installation import YRES, Installation, clean_environment


@pytest.fixture(scope="module")
def installation(standin, tmp_path_factory):
    environment = standin.environment | {"YRES_SWEEP_SECONDS": "2"}
    with Installation(tmp_path_factory.mktemp("azure") / "home", environment=environment) as running:
        yield running


def command(installation, *arguments):
    line = [YRES, *arguments, "--home", installation.home]
    return subprocess.run(line, env=clean_environment(), capture_output=True, text=True)


def enter(screen, app):
    screen.dialog.get_by_label("Directory (tenant) ID").fill(app.tenant_id)
    screen.dialog.get_by_label("Application (client) ID").fill(app.client_id)
    screen.dialog.get_by_label("Client secret").fill(app.client_secret.get_secret_value())


def test_an_admin_moves_dev_to_azure_loads_rolls_back_exports_and_examines(
    page, installation, standin, source_db, tmp_path
):
    source_db.execute("CREATE TABLE item (id int PRIMARY KEY, name text); INSERT INTO item VALUES (1, 'a'), (2, 'b')")
    screen = Driver(page, installation, installation.new_env())
    screen.open("")
    log_in(page, installation.email, installation.password)

    screen.follow("Move it before you add a source")
    screen.dialog.get_by_label("Subscription ID").fill(standin.subscription_id)
    screen.press("Next")
    expect(screen.dialog.get_by_label("Database")).to_have_value("IRIS_DWH")
    screen.press("Next")
    weak = standin.new_credential("Contributor")
    enter(screen, weak)
    screen.press("Check rights and create")
    expect(screen.dialog.get_by_role("alert")).to_contain_text("roleAssignments/write")
    assert weak.client_secret.get_secret_value() not in page.content()
    enter(screen, standin.credential)
    standin.faults.add("PUT", "/deployments/", status=500, times=100)
    screen.press("Check rights and create")
    expect(page.get_by_role("listitem").filter(has_text="Deploy the resources")).to_contain_text("Failed")
    standin.faults.clear()
    screen.click(page.get_by_role("button", name="Resume"))
    expect(page.locator("#publication")).to_contain_text("Up to date")

    screen.follow("Register a runtime")
    screen.fill(name="office")
    screen.press("Register")
    expect(screen.dialog.get_by_label("Key 1")).not_to_be_empty()
    screen.press("Done")
    expect(page.locator("#runtimes")).to_contain_text("Need registration")

    screen.open("new-source/?type=FILE")
    expect(page.get_by_role("note")).to_contain_text("Data Factory")
    screen.open("sources/")
    screen.follow("Add source")
    screen.dialog.get_by_role("link", name="PostgreSQL").click()
    screen.fill(name="Erp", **source_db.connection)
    with standin.hold_runs():
        screen.press("Test connection")
        expect(screen.dialog).to_contain_text("Data Factory is connecting")
    expect(screen.dialog).to_contain_text("The connection works")
    screen.press("Add source")
    screen.click(page.get_by_role("button", name="Refresh metadata"))
    expect(screen.dialog).to_contain_text("The Dictionary now lists 1 table.")
    screen.press("Done")
    with standin.hold_runs():
        screen.follow("Preview item")
        expect(screen.dialog).to_contain_text("Asking the source")
    expect(screen.dialog.get_by_role("cell")).to_have_text(["1", "a", "2", "b"])
    screen.press("Done")
    screen.follow("Add item")
    screen.press("Add table")

    site = installation.get(f"{screen.env}/azure/")["site"]
    tiers = Tiers(standin.databases.open(site["sql_server"], site["database"]), "S2")
    screen.follow("Run now")
    screen.dialog.get_by_label("RunningTier").select_option("S3")
    expect(screen.dialog.locator("#estimate")).to_contain_text("activity runs")
    screen.press("Start run")
    screen.expect_latest("Succeeded", of=1, counts=[2, 2, 0, 0])
    standin.wait_for_runs()
    assert tiers.requests == ["S3", "S2"]
    screen.follow("Roll back")
    screen.dialog.get_by_label("Delete 2 versions from history for good").check()
    screen.press("Roll back")
    screen.press("Done")
    screen.expect_fact("Records", "0")
    screen.open("runs/")
    link = page.get_by_role("link", name="Open in Data Factory").get_attribute("href")
    assert link.startswith("https://adf.azure.com/en/monitoring/pipelineruns/")

    with standin.hold_runs():
        screen.follow("Erp_public_item")
        screen.follow("Run again")
        screen.press("Start run")
        screen.follow("Cancel run")
        screen.press("Stop the run")
        expect(screen.failure).to_be_visible()
    source_db.execute("ALTER TABLE item DROP CONSTRAINT item_pkey; INSERT INTO item VALUES (1, 'again')")
    screen.follow("Erp_public_item")
    screen.run_now()
    expect(screen.failure.get_by_role("link", name="Open in Data Factory")).to_be_visible()

    screen.open("settings/")
    screen.follow("Change HighServiceTier")
    screen.fill(value="P2")
    screen.press("Save")
    expect(page.get_by_role("row").filter(has_text="HighServiceTier")).to_contain_text("P2")

    assert command(installation, "export", tmp_path / "out").returncode == 0
    exported = "".join(path.read_text() for path in (tmp_path / "out").rglob("*.json"))
    assert "Dynamic Pipeline YRES - POSTGRESQL" in exported
    assert source_db.connection["password"] not in exported
    examined = command(installation, "doctor")
    assert examined.returncode == 0, examined.stdout + examined.stderr
    standin.faults.add("GET", "/vaults/", status=500, times=1000)
    standin.faults.add("PUT", "/vaults/", status=500, times=1000)
    examined = command(installation, "doctor")
    assert (examined.returncode, "FAILED" in examined.stdout) == (1, True)
