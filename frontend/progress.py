"""How a running load's progress reads on screen."""

from dataclasses import dataclass
from math import ceil

from dataplane.records import Phase, Progress
from frontend.wording import counted


@dataclass(frozen=True)
class Gauge:
    """`share` is how much of the copy is done, where that is known."""

    rows: str
    pace: str = ""
    share: str | None = None


def gauge(progress: Progress) -> Gauge:
    rows, expected = progress.rows, progress.expected_rows
    if progress.phase is Phase.MERGING:
        return Gauge(f"Merging {counted(rows, 'row')} into history", "The copy is done")
    if not progress.rows_per_second:
        return Gauge(f"Copying about {_about(expected)}" if expected else "Copying", "No rows counted yet")
    rate = f"{_about(progress.rows_per_second)}/s"
    if expected and progress.seconds_left is not None:
        left = f"about {_roughly(progress.seconds_left)} left, then the merge"
        return Gauge(f"Copied {rows:,} of about {_about(expected)}", f"{rate}, {left}", f"{rows / expected:.3f}")
    total = "of an unknown total" if expected is None else f"more than the {expected:,} expected"
    return Gauge(f"Copied {counted(rows, 'row')}, {total}", f"{rate}, time left unknown")


def _about(rows: float) -> str:
    """To three digits, and upwards, so that an estimate never reads as less than what has been copied."""
    step = 10 ** max(0, len(str(ceil(rows))) - 3)
    return counted(ceil(rows / step) * step, "row")


def _roughly(seconds: float) -> str:
    if seconds < 90:
        return f"{max(1, ceil(seconds))} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
