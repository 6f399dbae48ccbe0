import pytest

from dataplane.warehouse.monitoring.progress import progress
from frontend.progress import Gauge, gauge


@pytest.mark.parametrize(
    ("copied", "expected", "shown"),
    [
        (0, None, Gauge("Copying", "No rows counted yet")),
        (0, 4993, Gauge("Copying about 5,000 rows", "No rows counted yet")),
        (1000, 4000, Gauge("Copied 1,000 of about 4,000 rows", "100 rows/s, about 30 s left, then the merge", "0.250")),
        (10, 4000, Gauge("Copied 10 of about 4,000 rows", "1 row/s, about 1 h 6 min left, then the merge", "0.003")),
        (1000, None, Gauge("Copied 1,000 rows, of an unknown total", "100 rows/s, time left unknown")),
        (1000, 900, Gauge("Copied 1,000 rows, more than the 900 expected", "100 rows/s, time left unknown")),
        (1000, 0, Gauge("Copied 1,000 rows, more than the 0 expected", "100 rows/s, time left unknown")),
    ],
)
def test_a_copy_of_ten_seconds_promises_only_what_is_known(copied, expected, shown):
    assert gauge(progress(copied, 10, expected, None)) == shown


def test_a_merge_has_no_time_left():
    assert gauge(progress(1000, 10, 4000, "ended")) == Gauge("Merging 1,000 rows into history", "The copy is done")
