"""The SQL that extracts an Oracle table."""

from dataplane.connectors.base import WINDOW_START, Wanted
from dataplane.connectors.oracle.types import LOCAL_ZONE, LONG_STRINGS, STRINGS
from dataplane.connectors.sql.exact_text import MICROSECOND_DIGITS, in_microseconds, refusal
from dataplane.connectors.sql.native_types import parts
from dataplane.connectors.sql.syntax import Syntax
from dataplane.datatypes import FLOATS, NUMBERS, Kind
from dataplane.shapes import SourceColumn

_SECONDS, _ISO_SECONDS = "YYYY-MM-DD HH24:MI:SS", 'YYYY-MM-DD"T"HH24:MI:SS'
_AS_TEXT = {
    "BOOLEAN": "CASE WHEN {0} THEN 'true' WHEN NOT {0} THEN 'false' END",
    "INTERVAL DAY TO SECOND": "TO_CHAR({0})",
    "INTERVAL YEAR TO MONTH": "TO_CHAR({0})",
    "JSON": "JSON_SERIALIZE({0} RETURNING CLOB)",
    "ROWID": "ROWIDTOCHAR({0})",
    "UROWID": "CAST({0} AS VARCHAR2(4000))",
    "VECTOR": "VECTOR_SERIALIZE({0} RETURNING CLOB)",
    "XMLTYPE": "XMLSERIALIZE(CONTENT {0} AS CLOB)",
}
_OBJECT_AS_TEXT = "CASE WHEN {0} IS NOT NULL THEN JSON_ARRAY({0} RETURNING CLOB) END"


class OracleSyntax(Syntax):
    sqlglot_dialect = "oracle"
    functions = frozenset(
        """bitand from_tz hextoraw lengthb lnnvl nanvl numtodsinterval numtoyminterval rawtohex remainder substrb
        sys_extract_utc to_dsinterval to_timestamp_tz to_yminterval trunc""".split()  # noqa: SIM905
    )
    operators = r"().,+\-*/<>=!^|"
    one_row = " FROM sys.dual"

    def selected(self, wanted: Wanted) -> str:
        name, kind = self.quoted(wanted.column.name), wanted.column.type.kind
        type_name, _ = parts(wanted.column.native_type)
        if kind in NUMBERS:
            return self._number(name, wanted)
        if kind in (Kind.TIMESTAMP, Kind.TIMESTAMPTZ):
            return self._moment(name, wanted)
        if kind is Kind.BINARY or type_name in (*STRINGS, *LONG_STRINGS):
            return name
        return _AS_TEXT.get(type_name, _OBJECT_AS_TEXT).format(name)

    def _number(self, name: str, wanted: Wanted) -> str:
        """Both drivers would take a NUMBER with decimals for a float."""
        kind, as_text = wanted.column.type.kind, wanted.stored.kind is Kind.TEXT
        text = f"TO_CHAR({name}, 'TM9', 'NLS_NUMERIC_CHARACTERS=''.,''')"
        if not as_text:
            return text if kind is Kind.DECIMAL else name
        # Oracle writes a half as .5.
        return f"TO_CHAR({name})" if kind in FLOATS else rf"REGEXP_REPLACE({text}, '^(-?)\.', '\10.')"

    def _moment(self, name: str, wanted: Wanted) -> str:
        """The driver drops nanoseconds and offsets, and refuses a zone that has a name."""
        _, sizes = parts(wanted.column.native_type)
        digits, has_zone = max([*sizes, MICROSECOND_DIGITS]), wanted.column.type.kind is Kind.TIMESTAMPTZ
        value = f"SYS_EXTRACT_UTC({name})" if has_zone else name
        text = f"LTRIM(TO_CHAR({value}, 'S{_SECONDS}{f'.FF{digits}' if sizes else ''}'))"
        exact = in_microseconds(self, wanted, text, digits, "+00:00" if has_zone else "")
        if wanted.stored.kind is Kind.TEXT:
            return exact
        return self.chosen({f"{value} < DATE '0001-01-01'": refusal(self, wanted, "a date before the year 1")}, exact)

    def bound(self, column: SourceColumn, start: str) -> str:
        if column.type.kind in NUMBERS:
            return WINDOW_START
        moment = f"TO_TIMESTAMP(RTRIM({start}, 'Z'), '{_ISO_SECONDS}.FF')"
        if column.type.kind is not Kind.TIMESTAMPTZ:
            return moment
        instant = f"FROM_TZ({moment}, '+00:00')"
        return f"CAST({instant} AS {LOCAL_ZONE})" if parts(column.native_type)[0] == LOCAL_ZONE else instant

    def from_start(self, column: SourceColumn) -> str:
        exact = super().from_start(column)
        if column.native_type != "DATE":
            return exact
        # Against a timestamp, Oracle converts the column and cannot use its index. But a DATE drops the decimals.
        second = f"TO_DATE(SUBSTR('{WINDOW_START}', 1, 19), '{_ISO_SECONDS}')"
        return f"({self.quoted(column.name)} >= {second} AND {exact})"
