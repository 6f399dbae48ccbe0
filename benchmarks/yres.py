"""Yres as its users meet it: `yres up` with its default settings, driven through the API."""

import time
from typing import Any

from benchmarks.tool import Tool
from tests.support.databases import SourceDatabase
from tests.support.installation import Installation

POLL_SECONDS = 0.05


class Yres(Tool):
    """A new environment with one source."""

    name = "Yres"
    is_current = "IsCurrent = 1"

    def __init__(self, installation: Installation, source: SourceDatabase) -> None:
        self.installation = installation
        self.env = installation.new_env()
        self.request: dict[str, str] = {}
        self.post("sources/", name="Bench", type="POSTGRESQL", connection=source.connection)
        self.post("sources/Bench/refresh/")
        self.warehouse = self.post("readers/", name="benchmark")["dsn"]

    def post(self, path: str, **body: Any) -> Any:
        return self.installation.post(f"{self.env}/{path}", **body)

    def add(self, table: str, load_type: str, **options: Any) -> None:
        self.post("tables/", source="Bench", schema="public", table=table, load_type=load_type, **options)

    def timed(self, path: str, **body: Any) -> tuple[float, Any]:
        """The seconds from the request until its result reads SUCCEEDED, and that result."""
        start = time.perf_counter()
        location = self.installation.api.post(f"{self.env}/{path}", json=body).raise_for_status().headers["Location"]
        while (result := self.installation.get(location))["status"] not in ("SUCCEEDED", "FAILED"):
            time.sleep(POLL_SECONDS)
        seconds = time.perf_counter() - start
        if result["status"] == "FAILED":
            raise SystemExit(f"It failed: {result}")
        return seconds, result

    def load(self) -> tuple[float, float]:
        seconds, self.last_run = self.timed("runs/", **self.request)
        return seconds, seconds

    def history(self, table: str) -> str:
        return f"ODS.Bench_public_{table}"
