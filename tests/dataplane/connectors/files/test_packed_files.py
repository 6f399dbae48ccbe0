import bz2
import gzip
import io
import lzma
import zipfile

import pyarrow as pa
import pytest

from dataplane.errors import SourceError


def zipped(members):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return file.getvalue()


PACKERS = {
    "a.csv.gz": gzip.compress,
    "a.csv.bz2": bz2.compress,
    "a.CSV.XZ": lzma.compress,
    "a.csv.zst": lambda content: pa.compress(content, "zstd", asbytes=True),
    "a.zip": lambda content: zipped({"export/": "", "export/a.csv": content, "__MACOSX/._a.csv": "x"}),
}


@pytest.mark.parametrize("name", PACKERS)
def test_a_packed_file_gives_its_rows_unless_it_is_cut_short(uploads, name):
    packed = PACKERS[name](b"a,b\n" + b"1,2\n" * 50)
    assert uploads.read(packed, name) == [("1", "2")] * 50
    with pytest.raises(SourceError, match="incomplete"):
        uploads.read(packed[:-5], name)


@pytest.mark.parametrize("name", PACKERS)
def test_a_file_that_unpacks_past_the_limit_is_refused(uploads, monkeypatch, name):
    monkeypatch.setattr("dataplane.connectors.files.unpacking.ALWAYS_ALLOWED_BYTES", 1000)
    with pytest.raises(SourceError, match="200 times its size"):
        uploads.read(PACKERS[name](b"a" * 10**6), name)


def test_an_archive_of_several_files_needs_a_choice_whose_name_gives_the_format(uploads):
    content = zipped({"readme.txt": "Hello", "rows.jsonl": '{"a": 1}'})
    with pytest.raises(SourceError, match="option member"):
        uploads.read(content, "a.zip")
    assert uploads.read(content, "a.zip", member="*.jsonl") == [("1",)]
