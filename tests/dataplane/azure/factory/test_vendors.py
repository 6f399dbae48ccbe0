import pytest

from dataplane.azure.factory import FactorySource
from dataplane.connectors import connector_class
from dataplane.definitions import parse
from dataplane.reach import without_secrets
from tests.dataplane.azure.factory import rules
from tests.dataplane.azure.factory.test_json import against_schema, generated, validator
from tests.support.vendors import LOGIN


def made_for(source_type, **changes):
    settings = parse(connector_class(source_type).Settings, LOGIN | {"host": "db.example.com"} | changes)
    return generated([FactorySource("Erp", source_type, without_secrets(settings), "OnSite")])


def link_of(made):
    return made["linkedServices"]["YRES_Source_erp"]["properties"]


@pytest.mark.parametrize(("source_type", "name"), [("ORACLE", "Oracle"), ("DB2", "Db2")])
def test_it_passes_microsofts_schema_and_uses_only_the_properties_there(source_type, name):
    made = made_for(source_type, encryption="tls")
    assert rules.faults(made) == []
    assert against_schema(made) == []
    schema = validator("linkedservices")
    place = schema.schema["$ref"].replace("resourceDefinitions/factories_linkedservices", "definitions/")
    known = schema._resolver.lookup(f"{place}{name}LinkedServiceTypeProperties").contents["properties"]
    assert link_of(made)["typeProperties"].keys() <= known.keys()


def test_oracle_gets_version_2_and_a_descriptor():
    link = link_of(made_for("ORACLE", connect_by="sid", port=1521))
    assert link["version"] == "2.0"
    assert link["typeProperties"]["server"] == (
        "(DESCRIPTION=(CONNECT_TIMEOUT=30)(ADDRESS=(PROTOCOL=tcp)(HOST=db.example.com)(PORT=1521))"
        "(CONNECT_DATA=(SID=SALES)))"
    )
