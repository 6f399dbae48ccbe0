"""An OData service of version 2 or 4 with one entity set, Orders. It is strict about each version's literals."""

import re
from base64 import b64encode, urlsafe_b64encode
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from urllib.parse import urlencode

from tests.standins.conditions import matching
from tests.standins.web import Reply, WebServer

NAMESPACES = {
    2: ("1.0", "http://schemas.microsoft.com/ado/2007/06/edmx", "http://schemas.microsoft.com/ado/2008/09/edm"),
    4: ("4.0", "http://docs.oasis-open.org/odata/ns/edmx", "http://docs.oasis-open.org/odata/ns/edm"),
}
V2_LITERALS = {
    "Int64": r"(-?\d+)L",
    "Decimal": r"(-?[\d.]+)M",
    "DateTime": r"datetime'([-\d]+T[\d:.]+)'",
    "DateTimeOffset": r"datetimeoffset'(.+Z)'",
}


def edmx(version, schema):
    number, outer, inner = NAMESPACES[version]
    return (
        f'<?xml version="1.0" encoding="utf-8"?><edmx:Edmx Version="{number}" xmlns:edmx="{outer}"><edmx:DataServices>'
        f'<Schema Namespace="Shop.Model" Alias="self" xmlns="{inner}">{schema}</Schema></edmx:DataServices></edmx:Edmx>'
    ).encode()


class ODataService(WebServer):
    """A page holds `cap` rows at most, and has a next link if `links`. `before_page(number)` may give a Reply."""

    def __init__(self, version):
        super().__init__()
        self.version, self.root = version, f"{self.url}/shop.svc"
        self.types = {"Id": "Int64", "Name": "String", "Changed": "DateTimeOffset"}
        self.rows, self.queries, self.ignored = [], [], ()
        self.cap, self.links, self.before_page = 1000, False, lambda number: None
        self.routes |= {"/shop.svc/$metadata": self.metadata, "/shop.svc/Orders": self.orders}

    def metadata(self, request):
        properties = "".join(f'<Property Name="{name}" Type="Edm.{type_}"/>' for name, type_ in self.types.items())
        return edmx(
            self.version,
            f'<EntityType Name="Order"><Key><PropertyRef Name="Id"/></Key>{properties}</EntityType>'
            '<EntityContainer Name="Shop"><EntitySet Name="Orders" EntityType="self.Order"/></EntityContainer>',
        )

    def orders(self, request):
        self.queries.append(request.query)
        if reply := self.before_page(len(self.queries)):
            return reply
        query = {name: value for name, value in request.query.items() if name not in self.ignored}
        try:
            rows = matching(self.rows, query.get("$filter", ""), ("and", "or"), self._literal)
        except (ValueError, LookupError, ArithmeticError) as error:
            return Reply({"error": {"code": "BadFilter", "message": str(error)}}, 400)
        count, skip, token = len(rows), int(query.get("$skip", 0)), int(query.get("$skiptoken", 0))
        rows = sorted(rows, key=lambda row: row[query["$orderby"]]) if "$orderby" in query else rows
        rows = rows[skip:][: int(query.get("$top", count))][token:]
        names = query["$select"].split(",") if "$select" in query else self.types
        page = [{name: self._spelled(row.get(name)) for name in names} for row in rows[: self.cap]]
        link = self.links and len(rows) > self.cap and f"Orders?{urlencode(query | {'$skiptoken': token + self.cap})}"
        if self.version == 2:
            return {"d": {"results": page} | ({"__next": f"{self.root}/{link}"} if link else {})}
        extra = {"@odata.nextLink": link, "@odata.count": query.get("$count") == "true" and str(count)}
        return {"value": page} | {name: value for name, value in extra.items() if value}

    def _literal(self, name, text):
        type_ = self.types[name]
        if type_ == "String":
            return text[1:-1].replace("''", "'")
        if self.version == 2 and type_ in V2_LITERALS:
            if not (found := re.fullmatch(V2_LITERALS[type_], text)):
                raise ValueError(f"{text} is no Edm.{type_}")
            text = found[1]
        return datetime.fromisoformat(text) if type_.startswith("Date") else Decimal(text)

    def _spelled(self, value):
        is_v2 = self.version == 2
        if isinstance(value, datetime) and is_v2:
            ticks = (value.replace(tzinfo=UTC) - datetime(1970, 1, 1, tzinfo=UTC)) // timedelta(milliseconds=1)
            offset = f"{value.utcoffset() // timedelta(minutes=1):+05}" if value.tzinfo else ""
            return f"/Date({ticks}{offset})/"
        if isinstance(value, time) and is_v2:
            return f"PT{value.hour:02}H{value.minute:02}M{value.second:02}S"
        if isinstance(value, bytes):
            return (b64encode(value) if is_v2 else urlsafe_b64encode(value).rstrip(b"=")).decode()
        if isinstance(value, Decimal) or (is_v2 and type(value) is int):
            return str(value)
        return value.isoformat() if hasattr(value, "isoformat") else value
