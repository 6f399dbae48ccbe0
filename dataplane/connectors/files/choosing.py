"""Which files a pattern means, and which of those a load takes."""

from collections.abc import Collection, Sequence
from fnmatch import fnmatchcase

from dataplane.connectors.files.options import FileOptions
from dataplane.storage import StoredFile


def fixed_folder(pattern: str) -> str:
    start = pattern[: min(f"{pattern}*?[".index(wildcard) for wildcard in "*?[")]
    return start[: start.rfind("/") + 1]


def is_hidden(name: str) -> bool:
    """Also the lock file of an open workbook."""
    return name.rpartition("/")[2].startswith((".", "~$"))


def matches(name: str, pattern: str) -> bool:
    """A wildcard stays within one folder."""
    names, patterns = name.split("/"), pattern.split("/")
    return len(names) == len(patterns) and all(map(fnmatchcase, names, patterns)) and not is_hidden(name)


def version(file: StoredFile) -> tuple[str, str]:
    return file.name, f"{file.size}@{file.modified_at.timestamp():.6f}"


def taken(
    files: Sequence[StoredFile], options: FileOptions, loaded: Collection[tuple[str, str]]
) -> tuple[list[StoredFile], list[str]]:
    """Oldest first, with warnings."""
    files = sorted(files, key=lambda file: (file.modified_at, file.name))
    if not options.skips_loaded:
        return files[-1:] if options.take == "newest" else files, []
    waiting = [file for file in files if version(file) not in loaded]
    chosen, seen = waiting[:1] if options.take == "next" else waiting, {name for name, _ in loaded}
    warnings = []
    if again := [file.name for file in chosen if file.name in seen]:
        warnings.append(f"{len(again):,} file(s) changed after their load and were loaded again, such as '{again[0]}'.")
    if left := len(waiting) - len(chosen):
        warnings.append(f"{left:,} more file(s) are not loaded yet. Each load takes one.")
    return chosen, warnings
