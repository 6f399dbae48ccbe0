from decimal import Decimal

import pytest

from dataplane.connectors.odata.types import converter, data_type
from dataplane.datatypes import TEXT
from dataplane.errors import SourceError


@pytest.mark.parametrize(
    ("type_", "sent", "exact"),
    [
        ("DateTime", "/Date(-86400001)/", "1969-12-30 23:59:59.999000"),
        ("DateTime", "/Date(253402300799000)/", "9999-12-31 23:59:59"),
        ("DateTime", "2025-03-30T02:30", "2025-03-30 02:30:00"),
        ("DateTimeOffset", "/Date(3600000+0060)/", "1970-01-01 00:00:00+00:00"),
        ("DateTimeOffset", "2025-10-26T02:30:00.1234560+01:00", "2025-10-26 01:30:00.123456+00:00"),
        ("Time", "PT13H5.25S", "13:00:05.250000"),
        ("Int64", "9223372036854775807", 2**63 - 1),
        ("Decimal", Decimal("1.50E+3"), "1500"),
        ("Decimal", "-0.00", "0"),
        ("Double", "-INF", float("-inf")),
        ("Binary", "-_8", b"\xfb\xff"),
        ("Binary", "+/8=", b"\xfb\xff"),
        ("GeographyPoint", {"type": "Point", "coordinates": [1]}, '{"coordinates":[1],"type":"Point"}'),
    ],
)
def test_each_spelling_gives_the_exact_value(type_, sent, exact):
    assert converter(data_type(f"Edm.{type_}", {}), False)(sent) == exact


@pytest.mark.parametrize(
    ("type_", "sent"),
    [('Decimal" Precision="5" Scale="2', "1.005"), ("Int32", "1.5"), ("Date", "soon"), ("Boolean", 3)],
)
def test_a_value_outside_its_type_fails_or_loads_as_text(service, read, type_, sent):
    service.types["Odd"], service.rows = type_, [{"Id": 1, "Odd": sent}]
    with pytest.raises(SourceError, match="Column 'Odd' of Orders") as failure:
        read("Odd")
    assert str(sent) in failure.value.detail
    assert read("Odd", stored=TEXT) == [str(sent)]


def test_a_seventh_decimal_is_cut_only_on_request(service, read):
    service.rows = [{"Id": 1, "Changed": "2025-01-01T00:00:00.1234569Z"}]
    with pytest.raises(SourceError, match="cut_to_microseconds"):
        read("Changed")
    assert read("Changed", cut_to_microseconds=True) == ["2025-01-01 00:00:00.123456+00:00"]
