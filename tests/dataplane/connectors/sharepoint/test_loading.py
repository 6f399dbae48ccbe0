import pytest

from tests.dataplane.bench import counts
from tests.standins.azure.server import Response

pytestmark = pytest.mark.only_on("postgresql")
CONTENT = b"id,city\n1,Bonn\n2,Gent\n"


def test_a_file_on_a_later_page_is_downloaded_without_credentials(bench, graph, use_source):
    for name in ("a.txt", "b.txt", "c.txt", "Q1 #2 100%/sales.csv"):
        graph.put(f"Büro/{name}", CONTENT, "b!exports")
    use_source("SHAREPOINT", graph.connection | {"library": "monthly exports", "folder": "Büro"})
    bench.add("sales", file="Q*/sales.csv", keys=["id"])
    graph.server.faults.add("GET", "/content", status=503)

    assert counts(bench.load()) == (2, 2, 0, 0)
    assert bench.current("id, city") == [("1", "Bonn"), ("2", "Gent")]
    assert graph.download_headers
    assert not any("Authorization" in headers for headers in graph.download_headers)


def test_a_download_that_is_cut_or_overtaken_fails_and_closes_no_row(bench, graph, use_source):
    # SharePoint lists a wrong size for some files, which must not matter.
    graph.put("sales.csv", CONTENT, size=len(CONTENT) + 11)
    use_source("SHAREPOINT", graph.connection)
    bench.add("sales", file="sales.csv", keys=["id"])
    assert counts(bench.load()) == (2, 2, 0, 0)

    def overtaken(item):
        item.version += 1
        return Response(CONTENT[:15])

    def cut(item):
        return Response(CONTENT[:15], headers={"Content-Length": len(CONTENT), "Connection": "close"})

    for graph.serve, cause in [(overtaken, "changed or removed"), (cut, "broke off")]:
        load = bench.load()
        assert load.status == "FAILED"
        assert cause in load.error
    assert bench.current("id") == [("1",), ("2",)]
