import pytest

from dataplane.connectors.odata import ODataConnector
from dataplane.errors import Invalid

COLUMNS = ["Id", "Name", "To/City"]


@pytest.mark.parametrize(
    "condition",
    [
        "Name eq 'it''s ) & $top=1' or not (Id mod 2 eq 0)",
        "contains(tolower(To/City), 'os') and Id in (1, -2.5)",
        "Id ge datetime'2025-01-01T00:00' and Id lt 12.5M and Id ne 5L",
        "Id gt 2025-01-01T10:00:00+01:00 or Id eq 01234567-89ab-cdef-0123-456789abcdef or Id le now()",
        "Name has Shop.Colour'Red' and Name ne null",
    ],
)
def test_a_condition_is_kept(condition):
    assert ODataConnector.checked_filter(condition, COLUMNS) == condition


def test_letter_case_and_spacing_are_put_right():
    assert ODataConnector.checked_filter("name  EQ 'A'\nAND(id Gt 1)", COLUMNS) == "Name eq 'A' and (Id gt 1)"


@pytest.mark.parametrize(
    "condition",
    ["Id eq 1) or (Id ne 1", "Id eq 1&$top=1", "Name = 'a'", "Name eq 'a", "Id eq", "Buyer/Name eq 'a'", "(" * 5000],
    ids=range(7),
)
def test_anything_else_is_refused_with_an_example(condition):
    with pytest.raises(Invalid, match="Country eq 'NL'"):
        ODataConnector.checked_filter(condition, COLUMNS)
