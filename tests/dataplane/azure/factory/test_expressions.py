"""Microsoft's evaluator gives what the interpreter's does, for every generated expression, as real runs met it."""

import json
import subprocess
import sys
from dataclasses import replace
from uuid import uuid4

import pytest

from dataplane.azure import factory
from dataplane.azure.factory import FactorySource, catalogue
from dataplane.warehouse import sizes
from tests.dataplane.azure.factory import rules
from tests.dataplane.azure.factory.rig import CONNECTION, SITE, failing
from tests.standins.factory import Interpreter
from tests.support.judges import dotnet_environment

_EVALUATE = """
import json, sys
from data_factory_testing_framework._expression_runtime.expression_runtime import ExpressionRuntime
from data_factory_testing_framework.state import ActivityResult, PipelineRunState, RunParameter, RunParameterType as Of

runtime = ExpressionRuntime()
transformer = runtime.dftf_expressions_transformer
transform, transformed = transformer.transform_to_dftf_evaluator_expression, {}
transformer.transform_to_dftf_evaluator_expression = lambda text, state: (
    transformed.get(text) or transformed.setdefault(text, transform(text, state))
)

def evaluate(text, context):
    system = context.get("pipeline", {})
    given = {Of.Pipeline: system.pop("parameters", {}), Of.System: system, Of.Dataset: context.get("dataset", {})}
    state = PipelineRunState(
        [RunParameter(kind, name, value) for kind, values in given.items() for name, value in values.items()],
        activity_results=[ActivityResult(name, **result) for name, result in context.get("activity", {}).items()],
        iteration_item=context.get("item"),
    )
    try:
        return runtime.evaluate(text, state)
    except Exception as error:
        return {"refused": str(error)[:300]}

print(json.dumps([evaluate(*case) for case in json.load(sys.stdin)]))
"""


def by_microsoft(cases):
    command = [sys.executable, "-c", _EVALUATE]
    done = subprocess.run(command, input=json.dumps(cases), env=dotnet_environment(), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def run_every_way(rig, interpreter):
    def run(pipeline, parameters, fault=""):
        surroundings = replace(interpreter.surroundings, on_activity=failing(fault))
        Interpreter(interpreter.resources, surroundings).new_run(pipeline, parameters).execute()

    planned = rig.plan(source=rig.bench.files)
    rig.prepare(planned.loads[0])
    run(factory.DIRECT_WORKFLOW, {"RequestId": str(planned.id), "AllowShrink": True}, f"Merge {rig.bench.files}")
    for fault in ("", "Set DB Tier", "Start load", f"Copy {rig.bench.name}", "End workflow"):
        run(factory.DYNAMIC_WORKFLOW, {"Source": rig.bench.name, "RunningTier": "S3"}, fault)
    rig.bench.table("id int PRIMARY KEY", "(1), (2)", name="large")
    rig.bench.load()
    for fault in ("", "Find ranges", "Copy range"):
        run(factory.DIRECT_WORKFLOW, {"Target": rig.bench.target}, fault)
    run("Dynamic Pipeline YRES - POSTGRESQL - Ranges", {"Source": "other"})
    run("Orchestration - Switch 1", {"Source": "@{other}"})
    run(catalogue.pipeline_name(rig.bench.name), catalogue.test(uuid4(), "POSTGRESQL"))


@pytest.mark.only_on("postgresql")
def test_microsofts_evaluator_agrees_on_every_expression(rig, tiers, monkeypatch):
    monkeypatch.setattr(sizes, "ROWS_PER_RANGE", 1)
    rig.bench.table("id int PRIMARY KEY", "(1)")
    rig.bench.file(b"id\n1\n")
    met = {}

    def note(text, context, value):
        met.setdefault((text, json.dumps(value)), json.loads(json.dumps(context)))

    interpreter = rig.interpreter(on_expression=note)
    run_every_way(rig, interpreter)
    assert {text for text, _ in met} == set(rules.expressions(interpreter.resources))

    typed = {"user": "@{pipeline().RunId}", "database": "@@it's @{x}"}
    link = factory.source_resources(SITE, FactorySource("Odd", "POSTGRESQL", CONNECTION | typed))["linkedServices"]
    properties = link["YRES_Source_odd"]["properties"]["typeProperties"]
    met |= {
        (properties[theirs], json.dumps(typed[ours])): {} for theirs, ours in (("username", "user"), ("database",) * 2)
    }

    planted = [["@concat('a'", {}], ["@activity('Nothing').output", {}]]
    answers = by_microsoft([*planted, *([text, context] for (text, _), context in met.items())])
    assert all("refused" in answer for answer in answers[: len(planted)])
    for (text, ours), theirs in zip(met, answers[len(planted) :], strict=True):
        assert len(theirs) == len(json.loads(ours)) if "utcnow" in text else theirs == json.loads(ours), text
