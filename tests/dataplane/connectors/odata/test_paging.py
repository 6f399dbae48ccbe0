import pytest

from dataplane.errors import SourceError
from tests.standins.web import Reply

ALL = list(range(1, 11))


@pytest.mark.parametrize("links", [False, True])
@pytest.mark.parametrize(("cap", "page_size"), [(1, 5000), (2, 4), (3, 5000), (10, 10), (1000, 3), (1000, 1)])
def test_every_row_comes_once_however_the_server_pages(service, read, cap, page_size, links):
    service.cap, service.links = cap, links
    service.rows.reverse()
    assert read("Id", page_size=page_size) == ALL


def test_the_key_is_fetched_for_paging_and_the_roots_parameters_are_kept(service, read):
    service.cap = 4
    assert read("Name") == [f"n{number}" for number in ALL]
    assert {(query["$select"], query["sap-client"]) for query in service.queries} == {("Name,Id", "100")}


def test_rows_deleted_between_pages_hide_no_other(service, read):
    def delete(number):
        if number == 2:
            del service.rows[1:3]

    service.cap, service.before_page = 5, delete
    assert read("Id") == ALL


def test_rows_added_between_pages_repeat_no_other(service, read):
    service.cap, service.before_page = 5, lambda number: service.rows.append({"Id": 0}) if number == 2 else None
    assert read("Id") == ALL


def test_pages_that_no_longer_join_up_fail(service, read):
    def delete(number):
        if number == 2:
            del service.rows[:4]

    service.cap, service.before_page = 4, delete
    with pytest.raises(SourceError, match="no longer join up"):
        read("Id")


def test_a_server_that_ignores_skip_fails(service, read):
    service.cap, service.ignored = 4, ("$skip",)
    with pytest.raises(SourceError, match=r"ignores \$skip"):
        read("Id")


def test_a_server_that_refuses_paging_options_is_read_by_its_links(service, read):
    service.cap, service.links = 4, True
    service.before_page = lambda _: "$orderby" in service.queries[-1] and Reply("No sorting.", 501)
    with pytest.raises(SourceError, match="paging to 'links'"):
        read("Id")
    assert read("Id", paging="links") == ALL


@pytest.mark.parametrize("body", [{"error": "busy"}, {"value": [1]}, {"d": None}, "3"])
def test_an_answer_without_entities_is_not_an_empty_table(service, read, body):
    service.before_page = lambda _: Reply(body)
    with pytest.raises(SourceError, match="no list of entities"):
        read("Id")
