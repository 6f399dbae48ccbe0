import pytest

from dataplane.connectors.base import TableRef
from dataplane.errors import SourceError
from dataplane.shapes import Relation
from tests.standins.salesforce import ROOT, SYSTEM_FIELDS, error, field


def test_sixty_objects_take_three_describe_requests(org, connector):
    org.objects |= {f"Thing{n}__c": SYSTEM_FIELDS for n in range(59)} | {"Alarm__e": []}
    assert len(connector.discover()) == 60
    paths = [request.path.removeprefix(ROOT) for request in org.requests[1:]]
    assert paths == ["sobjects", "limits/recordCount", *["composite/batch"] * 3]


def test_an_object_has_its_key_relations_and_a_warning_of_formulas(org, connector):
    org.objects["Account"] += [
        field("OwnerId", "reference", referenceTo=["User"]),
        field("WhatId", "reference", referenceTo=["Case", "Lead"]),
        field("Age__c", "double", calculatedFormula="TODAY() - Founded__c"),
        field("Logo", "base64"),
    ]
    (shape,) = connector.discover()
    assert " ".join(column.name for column in shape.columns) == "Id IsDeleted SystemModstamp Name OwnerId WhatId Age__c"
    assert (shape.primary_key, shape.deleted_flag, shape.estimated_rows) == (("Id",), "IsDeleted", 5)
    assert shape.hints.relations == (Relation(("OwnerId",), "salesforce", "User", ("Id",)),)
    assert "Formula fields (Age__c)" in shape.hints.delta_warning


def test_a_user_who_may_not_count_records_still_gets_the_objects(org, connector):
    org.routes[f"{ROOT}limits/recordCount"] = error(403, "INSUFFICIENT_ACCESS")
    assert [(shape.table, shape.estimated_rows) for shape in connector.discover()] == [("Account", None)]


def test_a_limit_that_is_reached_halfway_gives_no_partial_list(org, connector):
    refused = {"statusCode": 403, "result": error(403, "REQUEST_LIMIT_EXCEEDED").body}
    org.routes[f"{ROOT}composite/batch"] = {"hasErrors": True, "results": [refused]}
    with pytest.raises(SourceError, match="used up its API requests"):
        connector.discover()


def test_a_wrong_secret_fails_the_test(org, connector):
    org.tokens.client["client_secret"] = "another"
    with pytest.raises(SourceError, match="refused the sign-in"):
        connector.test()


@pytest.mark.parametrize(("name", "cause"), [("Acount", "object's name"), ("Account WHERE", "API name")])
def test_a_wrong_object_is_explained(connector, name, cause):
    with pytest.raises(SourceError, match=cause), connector.read(TableRef("salesforce", name)):
        pass
