"""For each way that a load fails: who must act, and the remedies that this user may apply."""

from dataclasses import dataclass

from controlplane.organizations.permissions import Permission
from controlplane.runs.services import run_summary
from controlplane.sources.services import get_source
from dataplane.records import Load, Table
from frontend.screen import Screen


@dataclass(frozen=True)
class Remedy:
    label: str
    url: str
    permission: Permission


@dataclass(frozen=True)
class Advice:
    heading: str
    who: str
    remedies: list[Remedy]
    factory_url: str | None


def _takes_uploads(screen: Screen, table: Table) -> bool:
    return screen.access.can(Permission.SOURCES_READ) and get_source(screen.access, table.source).takes_uploads


def advise(screen: Screen, table: Table, load: Load) -> Advice:
    override = load.load_type if load.load_type != table.load_type else None
    rerun = screen.url("run-new", target=table.target, load_type=override)
    again = Remedy("Run again", rerun, Permission.RUNS_START)
    settings = Remedy("Change the settings", screen.url("table-settings", table.target), Permission.TABLES_UPDATE)

    def edit(label: str) -> Remedy:
        return Remedy(label, screen.url("remedy", load.id), Permission.TABLES_UPDATE)

    if table.definition.file and _takes_uploads(screen, table):
        mend = Remedy("Upload a file", screen.url("upload", table.source), Permission.SOURCES_UPDATE)
    else:
        mend = Remedy("Fix the connection", screen.url("source-connection", table.source), Permission.SOURCES_UPDATE)

    match load.error_code:
        case "shrink":
            heading = "The shrink guard stopped this load"
            who = "Check with the source's owner that these rows are really gone."
            allow = Remedy("Run again, allowing the shrink", f"{rerun}&allow_shrink=on", Permission.RUNS_START)
            remedies = [allow, edit("Turn off the guard")]
        case "missing_column":
            heading = "A column is gone from the source"
            who = "Ask the source's owner whether it was renamed or dropped, and record that here."
            remedies = [edit("Retire it or map a rename"), again]
        case "type_changed":
            heading = "A column changed type at the source"
            who = "Whoever manages this table decides how the column is stored from now on."
            remedies = [edit("Choose the stored type"), again]
        case "duplicate_keys":
            heading = "Several rows have the same key"
            who = "The source's owner must remove the repeats, or the table needs another key."
            remedies = [settings, again]
        case "source":
            heading = "The source could not be read"
            who = "Whoever manages the source must put this right, there or in its connection."
            remedies = [mend, again]
        case "cancelled":
            heading = "The run was cancelled"
            who = "Run it again when it suits you."
            remedies = [again]
        case "lease" | "unavailable":
            heading = "The load was interrupted"
            who = "Run it again. If this keeps happening, tell whoever operates Yres."
            remedies = [again]
        case _:
            heading = "The load failed"
            who = "Whoever manages this table can follow the message above, and run it again."
            remedies = [settings, again]
    allowed = [remedy for remedy in remedies if screen.access.can(remedy.permission)]
    return Advice(heading, who, allowed, run_summary(screen.access, load.run).factory_url)
