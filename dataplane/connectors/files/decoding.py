"""A file's bytes as text."""

import re
from io import TextIOWrapper
from typing import BinaryIO

UNDECODED = re.compile("[\udc80-\udcff]")
GUESSED = "cp1252"

_SAMPLE_BYTES = 2**20
_ENCODINGS = ["utf_8", "utf_16", GUESSED]  # By preference: nearly anything decodes as the last.


def _sniffed(file: BinaryIO) -> str:
    from charset_normalizer import from_bytes

    sample = file.read(_SAMPLE_BYTES)
    file.seek(0)
    if len(sample) == _SAMPLE_BYTES:
        # It must not end within a character.
        sample = sample[: next((end for end in range(len(sample), 0, -2) if sample[end - 1] < 0x80), 0)]
    matches = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=float("inf"), preemptive_behaviour=False)
    return min((match.encoding for match in matches), key=_ENCODINGS.index, default="utf_8")


class Text(TextIOWrapper):
    """Bytes that do not decode come as the surrogates of UNDECODED, so that an error can name their line."""

    def __init__(self, file: BinaryIO, name: str, encoding: str) -> None:
        super().__init__(file, _sniffed(file) if encoding == "auto" else encoding, "surrogateescape", newline="")
        guess = f"'{name}' is not Unicode and was read as Windows-1252. Set the read option encoding if that is wrong."
        self.warnings = [guess] if self.encoding == GUESSED else []

    def rewind(self) -> None:
        """To just after any byte order mark."""
        self.seek(0)
        if self.read(1) != "\ufeff":
            self.seek(0)

    def undecodable(self, line: int) -> str:
        encoding = "Windows-1252" if self.encoding == GUESSED else self.encoding.upper().replace("_", "-")
        return (
            f"Line {line} is not {encoding} text. Set the read option encoding, or save the file as UTF-8. If it is a "
            "workbook, a Parquet file or an archive, give its name the usual ending, such as .xlsx or .gz."
        )
