"""A Copy holds 28 digits, and reads no exponent."""

import io
from decimal import Decimal

import pyarrow as pa
import pyarrow.parquet
import pytest

from dataplane.azure.factory.files import _Parquet
from dataplane.connectors.base import Wanted
from dataplane.datatypes import DataType, Kind
from dataplane.errors import SourceError
from dataplane.shapes import SourceColumn


def prepared(precision, scale, *numbers):
    type_ = DataType(kind=Kind.DECIMAL, precision=precision, scale=scale)
    values = pa.array([number and Decimal(number) for number in numbers], pa.decimal128(precision, scale))
    file = _Parquet(iter([pa.record_batch([values], ["n"])]), [Wanted(SourceColumn("n", type_), type_)])
    content = b"".join(iter(lambda: file.read(1000), b""))
    return pyarrow.parquet.ParquetFile(io.BytesIO(content)).read(use_threads=False).column(0).to_pylist()


@pytest.mark.parametrize(("precision", "scale"), [(12, 9), (38, 30)])
def test_decimals_arrive_as_plain_digits(precision, scale):
    numbers = ["0.00000001", "-100.5", "100", "0", None]
    assert prepared(precision, scale, *numbers) == numbers


@pytest.mark.parametrize("number", ["1e-30", "1234567.1234567890123456789012"])
def test_a_number_that_would_be_rounded_fails_and_names_its_column(number):
    with pytest.raises(SourceError, match="'n' holds a number of over 28 digits"):
        prepared(38, 30, number)
