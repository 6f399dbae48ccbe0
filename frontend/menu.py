"""The sidebar."""

from dataclasses import dataclass

from django.urls import reverse

from controlplane.organizations.access import Access, Caller
from controlplane.organizations.permissions import Permission
from frontend.addresses import address


@dataclass(frozen=True)
class Entry:
    label: str
    route: str
    icon: str
    permission: Permission | None = None
    azure_only: bool = False

    def is_open_to(self, access: Access) -> bool:
        applies = access.environment.is_on_azure or not self.azure_only
        return applies and (self.permission is None or access.can(self.permission))


@dataclass(frozen=True)
class Link:
    label: str
    url: str
    icon: str
    current: bool


_GROUPS = {
    "": [
        Entry("Home", "home", icon="home", permission=Permission.MONITORING_READ),
        Entry("Monitoring", "monitoring", icon="activity", permission=Permission.MONITORING_READ),
        Entry("Runs", "runs", icon="player-play", permission=Permission.MONITORING_READ),
        Entry("Tables", "tables", icon="table", permission=Permission.MONITORING_READ),
        Entry("Sources", "sources", icon="database", permission=Permission.SOURCES_READ),
        Entry("Structure changes", "structure", icon="repeat", permission=Permission.MONITORING_READ),
        Entry("Access", "access", icon="key"),
        Entry("Azure", "azure", icon="cloud", permission=Permission.AZURE_READ, azure_only=True),
        Entry("Settings", "settings", icon="settings", permission=Permission.SETTINGS_READ),
    ],
    "Organization": [
        Entry("Environments", "organization", icon="stack-2"),
        Entry("Audit log", "audit", icon="list-details", permission=Permission.AUDIT_READ),
    ],
}


def menu(path: str, caller: Caller, access: Access | None) -> dict[str, list[Link]]:
    """The links that the user may follow, by group. The longest one that `path` lies under is current."""
    groups: dict[str, dict[str, Entry]] = {}
    if access:
        for group, entries in _GROUPS.items():
            open_to_user = [entry for entry in entries if entry.is_open_to(access)]
            groups[group] = {address(access.environment, entry.route): entry for entry in open_to_user}
    if caller.is_staff:
        entry = Entry("New organization", "organization-new", icon="building-plus")
        groups["Staff"] = {reverse(f"frontend:{entry.route}"): entry}
    current = max((url for links in groups.values() for url in links if path.startswith(url)), key=len, default=None)
    return {
        group: [Link(entry.label, url, entry.icon, url == current) for url, entry in links.items()]
        for group, links in groups.items()
    }
