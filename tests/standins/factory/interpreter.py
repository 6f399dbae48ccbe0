"""Control flow. Waits and retry intervals take next to no time, and only Until's timeout is kept."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import UTC, datetime
from uuid import uuid4

from tests.standins.factory import stores
from tests.standins.factory.expressions import ExpressionError, resolve
from tests.standins.factory.stores import ActivityFailure

_HIDDEN = {"SecureOutput": "**********"}
_WAIT_SECONDS = 0.01
_MEETS = {"Succeeded": {"Succeeded", "Completed"}, "Failed": {"Failed", "Completed"}, "Skipped": {"Skipped"}}
_NESTED = ("activities", "ifTrueActivities", "ifFalseActivities", "cases", "defaultActivities")


def _now():
    return datetime.now(UTC)


class _Cancelled(Exception):
    pass


@dataclass
class ActivityRun:
    """One attempt, as the factory's monitor shows and bills it."""

    pipeline: str
    name: str
    type: str
    status: str = "InProgress"
    error: str = ""
    input: dict | None = None
    output: dict | None = None
    started: datetime = field(default_factory=_now)
    ended: datetime | None = None


class Interpreter:
    def __init__(self, resources, surroundings):
        self.resources = deepcopy(resources)
        self.surroundings = surroundings

    def find(self, kind, name):
        if name not in self.resources[kind]:
            raise ActivityFailure(f"The factory has no {name} among its {kind}.")
        return self.resources[kind][name]["properties"]

    def new_run(self, pipeline, parameters=None, run_id=None, trigger="Manual"):
        return PipelineRun(self, pipeline, parameters or {}, run_id or str(uuid4()), trigger)


def run(resources, pipeline, parameters, surroundings, **options):
    return Interpreter(resources, surroundings).new_run(pipeline, parameters, **options).execute()


class PipelineRun:
    def __init__(self, interpreter, pipeline, parameters, run_id, trigger, cancelled=None):
        self._interpreter, self._surroundings = interpreter, interpreter.surroundings
        self._definition = interpreter.find("pipelines", pipeline)
        self._trigger, self._cancelled = trigger, cancelled or threading.Event()
        declared = self._definition.get("parameters", {})
        if unknown := parameters.keys() - declared.keys():
            raise ActivityFailure(f"{pipeline} has no parameter {unknown.pop()}.")
        self.pipeline, self.run_id = pipeline, run_id
        self.parameters = {name: value.get("defaultValue") for name, value in declared.items()} | dict(parameters)
        self.status, self.message, self.started, self.ended = "Queued", "", _now(), None
        self.activity_runs, self.children = [], []

    def all_activity_runs(self):
        return [*self.activity_runs, *(found for child in self.children for found in child.all_activity_runs())]

    def cancel(self):
        """With its children. A statement that is under way ends first, and nothing runs after it."""
        self._cancelled.set()
        if self.status in ("Queued", "InProgress"):
            self.status = "Canceling"

    def execute(self):
        system = {"RunId": self.run_id, "Pipeline": self.pipeline, "TriggerType": self._trigger}
        context = {
            "pipeline": {**system, "TriggerName": self._trigger, "parameters": self.parameters},
            "variables": {name: v.get("defaultValue") for name, v in self._definition.get("variables", {}).items()},
            "activity": {},
        }
        self.status, status = "Canceling" if self._cancelled.is_set() else "InProgress", "Failed"
        try:
            if failed := self._block(self._definition["activities"], context):
                self.message = "Operation on target {} failed: {}".format(*failed)
            else:
                status = "Succeeded"
        except _Cancelled:
            status = "Cancelled"
        finally:
            self.ended, self.status = _now(), status
        return self

    def _block(self, activities, context):
        """Runs them, and gives the name and error of a failure that counts."""
        results, by_name = context["activity"], {activity["name"]: activity for activity in activities}
        waiting = list(activities)

        def needs(activity):
            return {need["activity"]: need["dependencyConditions"] for need in activity.get("dependsOn", ())}

        while waiting:
            unfinished = {activity["name"] for activity in waiting}
            activity = next(activity for activity in waiting if not unfinished & needs(activity).keys())
            waiting.remove(activity)
            # Every dependency must hold, each by any of its conditions.
            if all(_MEETS[results[name]["status"]] & set(ways) for name, ways in needs(activity).items()):
                results[activity["name"]] = self._with_retries(activity, context)
            else:
                results[activity["name"]] = {"status": "Skipped", "output": None, "error": None}

        # Only the leaves count, and for one that was skipped its parents do.
        parents = {name for activity in activities for name in needs(activity)}
        counted = [name for name in by_name if name not in parents]
        for name in counted:
            if results[name]["status"] == "Skipped":
                counted.extend(needs(by_name[name]))
            elif results[name]["status"] == "Failed":
                return name, results[name]["error"]["message"]
        return None

    def _with_retries(self, activity, context):
        policy = activity.get("policy", {})
        for _ in range(1 + policy.get("retry", 0)):
            if self._cancelled.is_set():
                raise _Cancelled
            attempt = ActivityRun(self.pipeline, activity["name"], activity["type"])
            self.activity_runs.append(attempt)
            try:
                output = self._attempt(activity, context, attempt)
            except (ActivityFailure, ExpressionError) as error:
                attempt.status, attempt.error = "Failed", str(error)
            except _Cancelled:
                attempt.status = "Cancelled"
                raise
            else:
                attempt.status, attempt.output = "Succeeded", _HIDDEN if policy.get("secureOutput") else output
                return {"status": "Succeeded", "output": output, "error": None}
            finally:
                attempt.ended = _now()
        return {"status": "Failed", "output": None, "error": {"message": attempt.error}}

    def _attempt(self, activity, context, attempt):
        declared = activity["typeProperties"]
        later = (*_NESTED, "expression") if activity["type"] == "Until" else _NESTED
        evaluated = self._resolve({key: value for key, value in declared.items() if key not in later}, context)
        attempt.input = _HIDDEN if activity.get("policy", {}).get("secureInput") else evaluated
        self._surroundings.on_activity(attempt)
        if self._cancelled.is_set():
            raise _Cancelled
        output = getattr(self, f"_do_{activity['type'].lower()}")(declared | evaluated, context, activity)
        self._surroundings.after_activity(attempt)
        if self._cancelled.is_set():
            raise _Cancelled
        return output or {}

    def _resolve(self, value, context):
        return resolve(value, context, self._surroundings.on_expression)

    def _inner(self, activities, context, **more):
        """What happens inside cannot be referred to from outside."""
        context = {**context, "activity": dict(context["activity"]), **more}
        if failed := self._block(activities, context):
            message = "Activity failed because an inner activity failed; Inner activity name: {}, Error: {}"
            return context, ActivityFailure(message.format(*failed))
        return context, None

    def _branch(self, activities, context):
        if failure := self._inner(activities, context)[1]:
            raise failure

    def _do_ifcondition(self, properties, context, _):
        branch = {True: "ifTrueActivities", False: "ifFalseActivities"}[properties["expression"]]
        self._branch(properties.get(branch, []), context)

    def _do_switch(self, properties, context, _):
        if not isinstance(properties["on"], str):
            raise ActivityFailure("A Switch needs a string.")
        cases = {case["value"]: case["activities"] for case in properties["cases"]}
        self._branch(cases.get(properties["on"], properties.get("defaultActivities", [])), context)

    def _do_foreach(self, properties, context, _):
        """A failed item stops none of the others."""
        with ThreadPoolExecutor(1 if properties.get("isSequential") else properties.get("batchCount", 20)) as pool:
            ends = pool.map(lambda item: self._inner(properties["activities"], context, item=item), properties["items"])
            failures = [failure for _, failure in ends if failure]
        if failures:
            raise failures[0]

    def _do_until(self, properties, context, _):
        """A failure inside does not end it."""
        days, clock = properties["timeout"].split(".")
        left = int(days) * 86400 + sum(int(part) * 60**power for power, part in enumerate(reversed(clock.split(":"))))
        while left > 0:
            before = len(self.activity_runs)
            inside, failure = self._inner(properties["activities"], context)
            if self._resolve(properties["expression"], inside):
                if failure:
                    raise failure
                return
            left -= sum((done.input or {}).get("waitTimeInSeconds", 1) for done in self.activity_runs[before:])
        raise ActivityFailure("The Until activity timed out.")

    def _do_wait(self, *_):
        time.sleep(_WAIT_SECONDS)

    def _do_setvariable(self, properties, context, _):
        context["variables"][properties["variableName"]] = properties["value"]

    def _do_fail(self, properties, *_):
        raise ActivityFailure(properties["message"] or "The Fail activity has no message.")

    def _do_executepipeline(self, properties, *_):
        assert properties["waitOnCompletion"]
        name, parameters = properties["pipeline"]["referenceName"], properties.get("parameters", {})
        child = PipelineRun(self._interpreter, name, parameters, str(uuid4()), "PipelineActivity", self._cancelled)
        self.children.append(child)
        if child.execute().status == "Failed":
            raise ActivityFailure(child.message)
        return {"pipelineName": name, "pipelineRunId": child.run_id}

    def _linked(self, value):
        """With each linked service in place of its reference."""
        if not isinstance(value, dict):
            return value
        if value.get("type") == "LinkedServiceReference":
            value = self._resolve(self._interpreter.find("linkedServices", value["referenceName"]), {})
        return {key: self._linked(inner) for key, inner in value.items()}

    def _dataset(self, reference):
        definition = self._interpreter.find("datasets", reference["referenceName"])
        return self._linked(self._resolve(definition, {"dataset": reference.get("parameters", {})}))

    def _do_sqlserverstoredprocedure(self, properties, _, activity):
        with (
            stores.failing_as("Execution fail against sql server. Error Message:"),
            stores.connected(self._surroundings, self._linked(activity["linkedServiceName"])) as database,
        ):
            database.call(properties["storedProcedureName"], properties.get("storedProcedureParameters", {}))

    def _do_lookup(self, properties, *_):
        rows = stores.look_up(self._surroundings, self._dataset(properties["dataset"]), properties["source"])
        return stores.lookup_output(rows, first_row_only=properties.get("firstRowOnly", True))

    def _do_copy(self, properties, context, activity):
        ends = self._resolve([*activity["inputs"], *activity["outputs"]], context)
        return stores.copy(self._surroundings, properties, *map(self._dataset, ends))
