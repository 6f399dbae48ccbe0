"""How the data plane's terms read on screen."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from dataplane.definitions import LoadType
from dataplane.records import Status


@dataclass(frozen=True)
class Look:
    word: str
    icon: str
    tone: str


LOOKS: dict[str | None, Look] = {
    Status.PLANNED: Look("Planned", "clock", "busy"),
    Status.RUNNING: Look("Running", "loader-2", "busy"),
    Status.SUCCEEDED: Look("Succeeded", "circle-check", "good"),
    Status.FAILED: Look("Failed", "circle-x", "bad"),
    Status.SKIPPED: Look("Skipped", "player-skip-forward", "idle"),
    Status.WARNING: Look("Warning", "alert-triangle", "wary"),
    "ROLLBACK": Look("Rolled back", "history", "wary"),
    "RESET": Look("Reset", "eraser", "wary"),
    "PROVISIONING": Look("Being set up", "loader-2", "busy"),
    "READY": Look("Ready", "circle-check", "good"),
    "CURRENT": Look("Up to date", "circle-check", "good"),
    None: Look("Not loaded", "circle-dashed", "idle"),
}

LOAD_TYPES: dict[str, str] = {
    LoadType.FULL: "Reads all rows. Rows that the source deleted stay current.",
    LoadType.IMAGE: "Reads all rows. Rows that the source deleted are closed.",
    LoadType.DELTA: "Reads only recent changes. Sees no deletions.",
    LoadType.DELTAIMAGE: "Reads recent changes. Closes recent rows that are gone.",
    LoadType.RELOAD: "Stores every row again, as a new version.",
    LoadType.OVERWRITE: "Replaces the table on every load. Keeps no history.",
    LoadType.ADDITIONAL: "Only appends rows, as for a log. Matches no keys.",
}


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def run_scope(request: Mapping[str, Any]) -> str:
    path = [request[part] for part in ("source", "schema", "table") if request.get(part)]
    tagged = f" tagged {request['tag']}" if request.get("tag") else ""
    return (request.get("target") or " / ".join(path) or "all tables") + tagged


def readable(value: object) -> str:
    """A setting or audit detail, without Python's punctuation."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping):
        given = {name: item for name, item in value.items() if item is not None and item is not False}
        return ", ".join(f"{name}: {readable(item)}" for name, item in given.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(readable, value))
    return "" if value is None else str(value)
