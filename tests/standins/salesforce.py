"""A Salesforce organization: OAuth2, describe, composite batches, queryAll and Bulk API 2.0 query jobs."""

import csv
import io
import json
import re
from datetime import date, datetime, time
from decimal import Decimal

from tests.standins.conditions import matching
from tests.standins.web import Reply, TokenIssuer, WebServer

ROOT = "/services/data/v62.0/"
NOT_IN_BULK = ("address", "location", "base64")


def error(status, code, message=""):
    return Reply([{"errorCode": code, "message": message or code}], status)


def field(name, type_, **facts):
    return {"name": name, "type": type_, "nillable": True, "calculatedFormula": None, "referenceTo": [], **facts}


def record_id(number):
    return f"001{number:012}AAA"


SYSTEM_FIELDS = [
    field(name, type_, nillable=False)
    for name, type_ in (("Id", "id"), ("IsDeleted", "boolean"), ("SystemModstamp", "datetime"))
]


def _literal(name, text):
    if text.startswith("'"):
        return re.sub(r"\\(.)", r"\1", text[1:-1])
    if re.fullmatch(r"[-\d]{10}T[\d:]{8}(\.\d{3})?Z", text):
        return datetime.fromisoformat(text)
    return date.fromisoformat(text) if re.fullmatch(r"\d{4}-\d\d-\d\d", text) else Decimal(text)


def _temporal(value, zone):
    return value.isoformat() if type(value) is date else value.isoformat(timespec="milliseconds")[:23] + zone


def _as_json(value):
    if isinstance(value, date | time):
        return json.dumps(_temporal(value, "Z" if isinstance(value, time) else "+0000"))
    return format(value, "f") if isinstance(value, Decimal) else json.dumps(value)


def _as_cell(value):
    """Numbers are written as Java writes doubles."""
    if isinstance(value, date | time):
        return _temporal(value, "Z")
    if isinstance(value, Decimal):
        return f"{value:E}".replace("+", "") if value >= 10**7 else f"{value}.0" if value == int(value) else str(value)
    return str(value).lower() if isinstance(value, bool) else value


class Salesforce(WebServer):
    """`objects` has each one's fields, and `rows` the records of the one that is queried."""

    def __init__(self):
        super().__init__(self._answer)
        self.tokens = self.routes["/services/oauth2/token"] = TokenIssuer(expires_in=None)
        self.objects, self.rows, self.cursors, self.jobs, self.queries = {}, [], [], {}, []
        self.page_size, self.job_outcome, self.lost_rows = 2, "JobComplete", 0

    def _answer(self, request):
        if request.headers["Authorization"] not in self.tokens.valid:
            return error(401, "INVALID_SESSION_ID")
        routes = {
            "GET sobjects": lambda: {"sobjects": [self._described(name) | {"fields": []} for name in self.objects]},
            r"GET sobjects/(\w+)/describe": self._described,
            r"GET sobjects/\w+/(\w+)/(\w+)": lambda id_, name: next(r[name] for r in self.rows if r["Id"] == id_),
            "GET limits/recordCount": lambda: {"sObjects": [{"name": "Account", "count": len(self.rows)}]},
            "POST composite/batch": lambda: self._batch(json.loads(request.body)["batchRequests"]),
            "GET queryAll": lambda: self._query(request.query["q"]),
            r"GET query/01g(\d+)-(\d+)": lambda cursor, start: self._page(int(cursor), int(start)),
            "POST jobs/query": lambda: self._start(json.loads(request.body)),
            r"GET jobs/query/(\w+)": self._poll,
            r"GET jobs/query/(\w+)/results": lambda id_: self._results(self.jobs[id_], request.query),
            r"DELETE jobs/query/(\w+)": lambda id_: self.jobs.pop(id_) and Reply(status=204),
        }
        for pattern, answer in routes.items():
            if found := re.fullmatch(pattern, f"{request.method} {request.path.removeprefix(ROOT)}"):
                try:
                    return answer(*found.groups())
                except (ValueError, ArithmeticError) as problem:
                    return error(400, "MALFORMED_QUERY", str(problem))
        return error(404, "NOT_FOUND")

    def _described(self, name):
        if name not in self.objects:
            return error(404, "NOT_FOUND")
        return {"name": name, "queryable": not name.endswith("__e"), "fields": self.objects[name]}

    def _batch(self, requests):
        if len(requests) > 25:
            return error(400, "LIMIT_EXCEEDED")
        names = [re.fullmatch(r"v62\.0/sobjects/(\w+)/describe", one["url"])[1] for one in requests]
        return {"hasErrors": False, "results": [{"statusCode": 200, "result": self._described(n)} for n in names]}

    def _selected(self, soql):
        self.queries.append(soql)
        names, table, condition = re.fullmatch(r"SELECT (.+?) FROM (\w+)(?: WHERE (.+))?", soql).groups()
        return table, names.split(", "), matching(self.rows, condition or "", ("AND", "OR"), _literal)

    def _query(self, soql):
        self.cursors.append(self._selected(soql))
        return self._page(len(self.cursors) - 1, 0)

    def _page(self, cursor, start):
        table, names, rows = self.cursors[cursor]
        end = start + self.page_size

        def record(row):
            links = {n: f"{ROOT}sobjects/{table}/{row['Id']}/{n}" for n in row if isinstance(row[n], bytes)}
            fields = ",".join(f'"{name}":{_as_json((row | links).get(name))}' for name in names)
            return f'{{"attributes":{{"type":"{table}"}},{fields}}}'

        more = {"done": False, "nextRecordsUrl": f"{ROOT}query/01g{cursor}-{end}"}
        head = json.dumps({"totalSize": len(rows)} | (more if end < len(rows) else {"done": True}))
        return f'{head[:-1]},"records":[{",".join(map(record, rows[start:end]))}]}}'

    def _start(self, asked):
        table, names, rows = self._selected(asked["query"])
        if table == "CaseStatus":
            return error(400, "INVALIDENTITY", "Entity 'CaseStatus' is not supported by the Bulk API.")
        if any(one["type"] in NOT_IN_BULK and one["name"] in names for one in self.objects[table]):
            return error(400, "API_ERROR", "Selecting compound data not supported in Bulk Query")
        rows = [row for row in rows if asked["operation"] == "queryAll" or not row["IsDeleted"]]
        id_ = f"750{len(self.queries)}"
        self.jobs[id_] = {"names": names, "rows": rows, "states": [self.job_outcome, "InProgress"]}
        return {"id": id_, "state": "UploadComplete"}

    def _poll(self, id_):
        job = self.jobs[id_]
        return {"id": id_, "state": job["states"].pop(), "numberRecordsProcessed": len(job["rows"]) + self.lost_rows}

    def _results(self, job, query):
        start, text, names = int(query.get("locator", 0)), io.StringIO(), sorted(job["names"])
        end = start + min(self.page_size, int(query["maxRecords"]))
        cells = ([_as_cell(row.get(name)) for name in names] for row in job["rows"][start:end])
        csv.writer(text, quoting=csv.QUOTE_ALL, lineterminator="\n").writerows([names, *cells])
        return Reply(text.getvalue(), headers={"Sforce-Locator": end if end < len(job["rows"]) else "null"})
