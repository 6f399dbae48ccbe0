from datetime import date
from decimal import Decimal

from tests.dataplane.bench import counts


def test_a_file_with_typed_columns_is_taken_once_through_the_factory(azure):
    options = {"take": "new", "types": {"day": "date", "amount": "decimal(8,2)"}}
    azure.file(b"day;amount\n31.01.2025;1.234,50\n", "ADDITIONAL", read_options=options)
    assert [counts(azure.load()) for _ in range(2)] == [(1, 1, 0, 0), (0, 0, 0, 0)]
    assert azure.current("day, amount") == [(date(2025, 1, 31), Decimal("1234.50"))]
