"""Every workload, by its name on the command line."""

from collections.abc import Callable

from benchmarks.bench import Bench, Timings
from benchmarks.comparisons import delta, image, many_tables
from benchmarks.estate import estate
from benchmarks.files import files
from benchmarks.growth import growth
from benchmarks.rest import rest
from benchmarks.shapes import shapes
from benchmarks.tenants import tenants

WORKLOADS: dict[str, Callable[[Bench], Timings]] = {
    "image": image,
    "delta": delta,
    "many-tables": many_tables,
    "files": files,
    "growth": growth,
    "shapes": shapes,
    "rest": rest,
    "estate": estate,
    "tenants": tenants,
}
