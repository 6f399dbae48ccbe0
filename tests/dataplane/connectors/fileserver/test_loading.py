import os

import pytest

from dataplane.connectors.base import TableRef
from dataplane.connectors.files import remote
from dataplane.connectors.fileserver import sftp as client
from dataplane.errors import SourceError
from tests.dataplane.bench import counts

CONTENT = b"id,note\n" + b"".join(b"%d,%s\n" % (number, b"x" * 1000) for number in range(200))


@pytest.mark.only_on("postgresql")
def test_a_file_loads_whole_or_not_at_all(bench, sftp, use_source, monkeypatch):
    monkeypatch.setattr(client, "_WINDOW_BYTES", 70_000)
    path = sftp.root / "in" / "säles 1.csv"
    path.write_bytes(CONTENT)
    use_source("FILE_SERVER", sftp.connection | {"folder": "/in"})
    bench.add("sales", file="s*.csv", keys=["id"])
    assert counts(bench.load()) == (200, 200, 0, 0)

    for disturb, cause in [
        (lambda: os.truncate(path, CONTENT.index(b"\n150,") + 1), "changed or removed"),
        (lambda: path.write_bytes(CONTENT + b"200,y\n"), "changed or removed"),
        (lambda: os.utime(path, (0, 0)), "changed or removed"),
        (sftp.hang_up, "broke off"),
    ]:
        path.write_bytes(CONTENT)
        sftp.before_read = lambda offset, disturb=disturb: offset > 135_000 and disturb()
        load = bench.load()
        assert load.status == "FAILED"
        assert cause in load.error
    assert len(bench.current("id")) == 200


def test_neither_a_name_nor_a_link_leads_out_of_the_folder(sftp, connect):
    (sftp.root / "secret.csv").write_text("id\n1\n")
    (sftp.root / "in" / "own.csv").write_text("id\n1\n")
    (sftp.root / "in" / "link.csv").symlink_to(sftp.root / "secret.csv")
    (sftp.root / "in" / "up").symlink_to(sftp.root)
    source = connect("FILE_SERVER", sftp.connection | {"folder": "in"})
    assert [file.name for file in source.files()] == ["own.csv"]
    for name in ("../secret.csv", "/secret.csv", "link.csv", "up/secret.csv", "*/secret.csv"):
        with pytest.raises(SourceError, match="No file matches"):
            source.matching(TableRef("files", "t", name))


def test_a_file_past_the_limit_is_refused_before_it_is_read(sftp, connect, monkeypatch):
    monkeypatch.setattr(remote, "MAX_FILE_BYTES", 1000)
    (sftp.root / "a.csv").write_bytes(CONTENT)
    reads = []
    sftp.before_read = reads.append
    source = connect("FILE_SERVER", sftp.connection)
    with pytest.raises(SourceError, match="larger than"), source.open(*source.files()):
        pass
    assert not reads


def test_a_closed_folder_is_left_out_of_the_list_but_fails_a_pattern_that_needs_it(sftp, connect):
    (sftp.root / "lost+found").mkdir()
    (sftp.root / "in" / "a.csv").write_text("id\n")
    source = connect("FILE_SERVER", sftp.connection)
    assert source.files() == source.matching(TableRef("files", "t", "in/*.csv"))
    with pytest.raises(SourceError, match=r"may not read 'lost\+found/'"):
        source.matching(TableRef("files", "t", "*/*.csv"))
