import pytest

from dataplane.connectors.base import TableRef
from dataplane.connectors.files import remote
from dataplane.errors import Invalid, SourceError
from tests.standins.graph import SITE


def test_files_are_listed_at_every_depth_without_shortcuts(graph, connect):
    for name in ("in/a.csv", "in/2025/01/b.csv", "outside.csv"):
        graph.put(name, b"id\n")
    graph.put("in/shortcut.csv", b"", remoteItem={"id": "ELSEWHERE"})
    source = connect("SHAREPOINT", graph.connection | {"library": "Shared Documents", "folder": "in"})
    assert [file.name for file in source.files()] == ["2025/01/b.csv", "a.csv"]
    with pytest.raises(SourceError, match="No file matches"):
        source.matching(TableRef("files", "t", "../outside.csv"))


def test_a_pattern_lists_only_the_folders_that_it_can_match(graph, connect):
    for name in ("2025/a.csv", "2025/old/b.csv", "photos/c.csv"):
        graph.put(name, b"id\n")
    (file,) = connect("SHAREPOINT", graph.connection).matching(TableRef("files", "t", "20*/*.csv"))
    assert file.name == "2025/a.csv"
    assert not any("photos" in path or "old" in path for _, path in graph.server.requests)


def test_a_next_link_to_another_host_is_not_followed(graph, connect):
    for name in "abc":
        graph.put(name, b"")
    graph.next_origin = graph.downloads.url
    with pytest.raises(SourceError, match="another host"):
        connect("SHAREPOINT", graph.connection).files()
    assert not graph.download_headers


def test_too_many_files_are_refused(graph, connect, monkeypatch):
    monkeypatch.setattr(remote, "MAX_ENTRIES", 3)
    for name in ("a/1", "a/2", "b/3"):
        graph.put(name, b"")
    with pytest.raises(SourceError, match="more than 3 files and folders"):
        connect("SHAREPOINT", graph.connection).files()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"site": f"{SITE}/Shared Documents"}, "no site at"),
        ({"library": "Archive"}, "no library 'Archive'"),
        ({"folder": "absent"}, "no folder 'absent'"),
        ({"client_secret": "wrong"}, "client secret"),
    ],
)
def test_a_wrong_setting_is_named(graph, connect, change, message):
    with pytest.raises(SourceError, match=message):
        connect("SHAREPOINT", graph.connection | change).test()


def test_an_app_without_access_is_told_which_permission_it_needs(graph, connect):
    other = graph.entra.new_app()
    with pytest.raises(SourceError, match=r"Sites\.Selected"):
        connect("SHAREPOINT", graph.connection | {"client_id": other.client_id, "client_secret": other.secret}).test()


def test_a_sharing_link_is_not_a_site(graph, connect):
    with pytest.raises(Invalid, match="site itself"):
        connect("SHAREPOINT", graph.connection | {"site": SITE.replace("/sites/", "/:x:/s/")})


def test_the_secret_goes_to_no_address_that_the_policy_refuses(graph, connect):
    with pytest.raises(SourceError, match="private address"):
        connect("SHAREPOINT", graph.connection, allowed=()).test()
    assert not graph.server.requests
