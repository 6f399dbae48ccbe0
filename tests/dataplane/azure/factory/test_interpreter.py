"""The stand-in follows the cases in Microsoft's "Errors and Conditional execution"."""

import pytest

from tests.standins.factory import Surroundings, run, stores

NOWHERE = Surroundings(None, None, None)


def step(name, works=True, **after):
    properties = {"waitTimeInSeconds": 1} if works else {"message": "No.", "errorCode": "1"}
    needs = [{"activity": other, "dependencyConditions": ways.split()} for other, ways in after.items()]
    return {"name": name, "type": "Wait" if works else "Fail", "typeProperties": properties, "dependsOn": needs}


def outcome(*activities):
    done = run({"pipelines": {"p": {"properties": {"activities": activities}}}}, "p", {}, NOWHERE)
    return done.status, "".join(activity.name for activity in done.activity_runs)


@pytest.mark.parametrize(
    ("others", "expected"),
    [
        ([step("b", a="Failed")], ("Succeeded", "ab")),
        ([step("b", a="Completed")], ("Succeeded", "ab")),
        ([step("b", a="Failed"), step("c", a="Succeeded")], ("Failed", "ab")),
        ([step("b", a="Failed"), step("c", a="Succeeded"), step("d", c="Skipped")], ("Succeeded", "abd")),
        ([step("b", a="Succeeded"), step("c", b="Completed")], ("Failed", "a")),
        ([step("b"), step("c", a="Failed", b="Failed")], ("Failed", "ab")),
    ],
    ids=["try-catch", "best-effort", "do-if-else", "do-if-skip-else", "skips-spread", "all-must-hold"],
)
def test_the_leaves_decide_after_a_failure(others, expected):
    assert outcome(step("a", works=False), *others) == expected


def test_a_loop_goes_on_after_a_failure():
    each = {"items": [1, 2], "isSequential": True, "activities": [step("a", works=False)]}
    until = {"expression": "@equals(1, 2)", "timeout": "0.00:00:03", "activities": [step("a", works=False)]}
    assert outcome({"name": "f", "type": "ForEach", "typeProperties": each}) == ("Failed", "faa")
    assert outcome({"name": "u", "type": "Until", "typeProperties": until}) == ("Failed", "uaaa")


def test_a_variable_is_set_and_read():
    def setting(name, value):
        return step(name) | {"type": "SetVariable", "typeProperties": {"variableName": "v", "value": value}}

    stop = step("b", False, a="Succeeded") | {"typeProperties": {"message": "Is @{variables('v')} @@{x}"}}
    pipeline = {"variables": {"v": {}}, "activities": [setting("a", "@@set"), stop]}
    assert run({"pipelines": {"p": {"properties": pipeline}}}, "p", {}, NOWHERE).message.endswith("Is @set @{x}")


def test_a_lookup_silently_stops_at_5000_rows():
    assert stores.lookup_output([{"n": n} for n in range(5001)], first_row_only=False)["count"] == 5000
