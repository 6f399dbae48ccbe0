"""Times Yres beside its peers, on servers of its own, and prints the medians."""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from benchmarks.bench import Bench, Timings
from benchmarks.workloads import WORKLOADS
from controlplane.local.postgres import PostgresServer
from tests.support.databases import SourceDatabase
from tests.support.installation import Installation

parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
parser.add_argument("--only", choices=WORKLOADS, action="append")
parser.add_argument("--scale", type=float, default=1, help="multiplies the rows, or the tables")
parser.add_argument("--repeats", type=int, default=3)
parser.add_argument("--no-peers", action="store_true")
options = parser.parse_args()


def report(timings: Timings) -> None:
    results: dict[str, dict[str, list[list[float]]]] = defaultdict(lambda: defaultdict(list))
    for work, tool, *seconds in timings:
        results[work][tool].append(seconds)
    for work, tools in results.items():
        print(work)
        own = median(whole for whole, _ in tools["Yres"])
        for tool, runs in tools.items():
            whole, working = zip(*runs, strict=True)
            line = f"  {tool:12}{median(whole):8.3f} s  ({min(whole):.3f} to {max(whole):.3f})"
            against = f"  {median(whole) / own:.1f} times Yres's; {median(working):.2f} s without start-up"
            print(line if tool == "Yres" else line + against, flush=True)


with tempfile.TemporaryDirectory(prefix="yres-benchmark-") as name, Installation(Path(name, "home")) as installation:
    folder = Path(name)
    sources, warehouses = PostgresServer(folder / "source"), PostgresServer(installation.home / "servers" / "postgres")
    sources.start()
    try:
        for workload in options.only or WORKLOADS:
            source = SourceDatabase(sources)
            bench = Bench(
                installation, warehouses, source, folder, options.scale, options.repeats, not options.no_peers
            )
            report(WORKLOADS[workload](bench))
            source.drop()
    finally:
        sources.stop()
