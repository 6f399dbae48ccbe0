"""The generated JSON, before Microsoft's schema and the rules that it misses."""

import json
import re
from functools import cache
from pathlib import Path

import pytest
from jsonschema import Draft4Validator
from referencing import Registry
from referencing.jsonschema import DRAFT4

from dataplane.azure import factory
from dataplane.azure.factory import FactorySource
from dataplane.errors import Invalid
from tests.dataplane.azure.factory import rules
from tests.dataplane.azure.factory.rig import CONNECTION, SITE, some_sources

SCHEMAS = Path(__file__).parents[5] / "shared" / "azure-schemas"
SOURCES = [FactorySource("Files", "FILE", {}), FactorySource("Shop", "POSTGRESQL", CONNECTION, "OnSite")]
HUB, WORKFLOW, COPIES = "Orchestration - Hub", factory.DYNAMIC_WORKFLOW, "Dynamic Pipeline YRES - POSTGRESQL"


def generated(sources=SOURCES):
    return json.loads(json.dumps(factory.resources(SITE, sources, parallel_loads=5)))


def find(resources, pipeline, name):
    values = rules.walk(resources["pipelines"][pipeline])
    return next(value for value in values if isinstance(value, dict) and value.get("name") == name)


@cache
def validator(kind):
    if not SCHEMAS.is_dir():
        pytest.skip("Microsoft's schemas are not in ../shared/azure-schemas.")
    schemas = [json.loads(path.read_bytes()) for path in sorted(SCHEMAS.glob("*/*.json"))]
    registry = Registry().with_resources((s["id"].rstrip("#"), DRAFT4.create_resource(s)) for s in schemas)
    place = f"{schemas[0]['id'].rstrip('#')}#/resourceDefinitions/factories_{kind}"
    return Draft4Validator({"$ref": place}, registry=registry)


def against_schema(resources):
    """The names of those that it refuses."""
    return [
        name
        for kind, bodies in ((kind.lower(), bodies) for kind, bodies in resources.items())
        for name, body in bodies.items()
        if not validator(kind).is_valid(
            {"name": name, "type": f"Microsoft.DataFactory/factories/{kind}", "apiVersion": "2018-06-01", **body}
        )
    ]


def test_everything_passes_microsofts_schema():
    assert against_schema(generated()) == []
    assert against_schema({"pipelines": {"Switch": generated([])["pipelines"]["Orchestration - Switch 1"]}}) == []


@pytest.mark.parametrize("source_type", ["MYSQL", "MSSQL_ADF"])
def test_a_database_passes_the_schema_and_the_rules(source_type):
    made = generated([FactorySource("Shop", source_type, CONNECTION | {"user": "@{x}"}, "OnSite")])
    assert rules.faults(made) == []
    own = {name: body for name, body in made["pipelines"].items() if name.endswith((source_type, "Shop"))}
    assert len(own) == 3
    assert against_schema(made | {"pipelines": own}) == []


def test_the_schema_catches_planted_faults():
    made = generated()
    del made["linkedServices"]["YRES_Source_shop"]["properties"]["typeProperties"]["sslMode"]
    find(made, COPIES, "Copy Shop")["typeProperties"]["sink"]["type"] = "AzureSqlSunk"
    made["pipelines"] = {COPIES: made["pipelines"][COPIES]}
    assert against_schema(made) == ["YRES_Source_shop", COPIES]


@pytest.mark.parametrize("sources", [[], SOURCES, [SOURCES[0], *some_sources(499)]], ids=["none", "two", "most"])
def test_limits_and_references_hold(sources):
    made = generated(sources)
    assert rules.faults(made) == []
    assert all(body["properties"]["annotations"] == ["Yres"] for bodies in made.values() for body in bodies.values())


@pytest.mark.parametrize(
    ("pipeline", "name", "part", "change", "fault"),
    [
        (HUB, "End load", "dependsOn.0", {"activity": "Nothing"}, "does not come before"),
        (HUB, "End load", "dependsOn.0", {"dependencyConditions": ["Completed"]}, "mixes Completed"),
        (HUB, "End load", "", {"dependsOn": []}, "not an ancestor"),
        (HUB, "End load", "", {"policy": {}}, "no timeout"),
        (HUB, "Load failed", "", {"name": "Load table"}, "repeats"),
        (HUB, "Load table", "typeProperties.pipeline", {"referenceName": WORKFLOW}, "not published before"),
        (HUB, "Load table", "typeProperties.parameters", {"Other": "@pipeline().parameters.X"}, "wrong parameters"),
        (HUB, "Load table", "typeProperties.parameters", {"Source": "@pipeline().parameters.X"}, "no parameter X"),
        (WORKFLOW, "Load data", "typeProperties", {"batchCount": 51}, "batchCount"),
        (WORKFLOW, "Scale up", "", {"type": "Until", "typeProperties": {"activities": []}}, "nested"),
        (COPIES, "Choose source", "typeProperties", {"cases": [{"activities": []}] * 26}, "25 cases"),
    ],
)
def test_the_rules_catch_a_planted_fault(pipeline, name, part, change, fault):
    made = generated()
    place = find(made, pipeline, name)
    for key in filter(None, part.split(".")):
        place = place[int(key) if key.isdigit() else key]
    place.update(change)
    assert fault in " ".join(rules.faults(made))


def test_too_many_sources_are_refused():
    with pytest.raises(Invalid, match="500 sources at most"):
        generated(some_sources(501))


def test_sources_with_like_names_get_secrets_and_links_of_their_own():
    names = ["a-b", "a_b", "a--b", "ab", "A" * 40]
    secrets = {factory.secret_name(name, "password") for name in names}
    assert len(secrets) == len(names)
    assert "adf-ab-password" in secrets
    assert all(re.fullmatch(r"[a-z0-9-]{1,127}", secret) for secret in secrets)
    assert len(generated([FactorySource(name, "FILE", {}) for name in names])["linkedServices"]) == 2 + len(names)
