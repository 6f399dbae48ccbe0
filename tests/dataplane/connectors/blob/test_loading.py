import gzip

import pytest
from azure.storage.blob import ContentSettings

from dataplane.connectors.blob import ranged, store
from dataplane.errors import SourceError
from tests.dataplane.bench import counts

pytestmark = pytest.mark.only_on("postgresql")


@pytest.fixture(autouse=True)
def _short_requests(monkeypatch):
    monkeypatch.setattr(ranged, "BLOCK_BYTES", 3)
    monkeypatch.setattr(ranged, "BLOCKS_AHEAD", 2)


def test_a_blob_is_loaded_and_its_changes_are_followed(bench, container, use_source):
    container.put("in box/2025/säles #1 100%.csv", "id,city\n1,Köln\n2,Gent\n".encode())
    use_source("AZURE_BLOB", container.connection | {"folder": "/in box/"})
    bench.add("sales", file="2025/*.csv", keys=["id"])
    assert counts(bench.load()) == (2, 2, 0, 0)

    container.put("in box/2025/säles #1 100%.csv", b"id,city\n1,Bonn\n2,Gent\n")
    assert counts(bench.load())[:3] == (2, 0, 1)
    assert bench.current("id, city") == [("1", "Bonn"), ("2", "Gent")]


def test_the_list_has_every_page_and_only_files_of_the_folder(container, connect, monkeypatch):
    monkeypatch.setattr(store, "PAGE_SIZE", 2)
    for name in ("in/a.csv", "in/b.csv", "in/deep/c.csv", "in/marker/", "inner/d.csv", "e.csv"):
        container.put(name, b"x")
    container.put("in/deep", b"", metadata={"hdi_isfolder": "true"})
    files = connect("AZURE_BLOB", container.connection | {"folder": "in"}).files()
    assert [(file.name, file.size) for file in files] == [("a.csv", 1), ("b.csv", 1), ("deep/c.csv", 1)]


def test_a_table_cannot_name_a_file_outside_the_folder(bench, container, use_source):
    container.put("secret.csv", b"id\n1\n")
    use_source("AZURE_BLOB", container.connection | {"folder": "in"})
    for name in ("../secret.csv", "%2e%2e/secret.csv", "/secret.csv", "../*.csv"):
        with pytest.raises(SourceError, match="No file matches"):
            bench.add("secret", file=name)


@pytest.mark.parametrize("replacement", [b"id\n3\n4\n", b"i", None], ids=["rewritten", "shortened", "deleted"])
def test_a_blob_that_changes_while_it_is_read_fails(container, connect, replacement):
    container.put("a.csv", b"id\n1\n2\n")
    source = connect("AZURE_BLOB", container.connection)
    with source.open(*source.files()) as file:
        assert file.read(3) == b"id\n"
        container.put("a.csv", replacement) if replacement else container.client.delete_blob("a.csv")
        with pytest.raises(SourceError, match="changed or removed while Yres read it"):
            file.read()


def test_a_blob_with_a_content_encoding_is_read_as_it_is_stored(container, connect):
    container.put("a.csv.gz", gzip.compress(b"id\n1\n"), content_settings=ContentSettings(content_encoding="gzip"))
    source = connect("AZURE_BLOB", container.connection)
    with source.open(*source.files()) as file:
        assert gzip.decompress(file.read()) == b"id\n1\n"


def test_a_pattern_for_one_folder_does_not_list_those_below_it(container, connect):
    for name in ("in/a.csv", "in/deep/b.csv"):
        container.put(name, b"x")
    source = connect("AZURE_BLOB", container.connection)
    assert [file.name for file in source.candidates("in/*.csv")] == ["in/a.csv"]
    assert "in/deep/b.csv" in [file.name for file in source.candidates("in/*/*.csv")]
