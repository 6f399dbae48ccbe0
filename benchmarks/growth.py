"""B1 to B3 at 1M and at 10M rows, for Yres alone: how its time and memory grow."""

import re
from collections import defaultdict
from pathlib import Path
from statistics import median

import psutil

from benchmarks import data
from benchmarks.bench import Bench, Timings
from benchmarks.yres import Yres

_CHANGES = 10_000


def _runner_peak_megabytes(bench: Bench) -> int:
    """The most that any one of its processes has held since it started."""
    processes = psutil.Process(bench.installation.process.pid).children(recursive=True)
    statuses = (Path(f"/proc/{p.pid}/status").read_text() for p in processes if _is_runner(p))
    return max(int(re.findall(r"VmHWM:\s+(\d+)", status)[0]) for status in statuses) // 1024


def _is_runner(process: psutil.Process) -> bool:
    try:
        return "dataplane.runner" in process.cmdline()
    except psutil.NoSuchProcess:
        return False


def _at_size(bench: Bench, rows: int) -> Timings:
    bench.fill("orders", rows)
    bench.source.execute("CREATE INDEX ON orders (updated)")
    repeats = [Yres(bench.installation, bench.source) for _ in range(bench.repeats)]
    for yres in repeats:
        yres.add("orders", "IMAGE", delta_columns=["updated"])
    yield from bench.load("B1", repeats)
    bench.source.execute(data.churn("orders", rows))
    yield from bench.load("B2", repeats)
    bench.source.execute(data.touch("orders", rows + rows // 200, _CHANGES, 0))
    for yres in repeats:
        yres.request = {"load_type": "DELTA"}
    yield from bench.load("B3", repeats)
    bench.verify(repeats[:1], "orders", closed=rows // 100 + rows // 200 + repeats[0].last_run["loads"][0]["delta"])


def growth(bench: Bench) -> Timings:
    times: dict[str, dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    small, large = (int(rows * bench.scale) for rows in (1_000_000, 10_000_000))
    for rows in (small, large):
        for work, tool, seconds, _ in _at_size(bench, rows):
            times[work][rows].append(seconds)
            yield f"{work} at {rows:,} rows", tool, seconds, seconds
        print(f"A runner process has held {_runner_peak_megabytes(bench)} MB at most, up to {rows:,} rows")
    for work, by_size in times.items():
        print(f"{work} takes {median(by_size[large]) / median(by_size[small]):.1f} times as long on ten times the rows")
