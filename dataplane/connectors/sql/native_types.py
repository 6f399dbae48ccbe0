"""Reading a type as a catalogue writes it."""

import re


def parts(native_type: str) -> tuple[str, list[int]]:
    """The name and the sizes of `TIMESTAMP(6) WITH TIME ZONE`, or of `NUMBER(10,2)`."""
    sizes = re.search(r"\(([\d,-]+)\)", native_type)
    return re.sub(r"\(.*?\)", "", native_type), [int(size) for size in sizes[1].split(",")] if sizes else []
