"""Arrow columns in a form whose CSV PostgreSQL reads back exactly."""

import pyarrow as pa

_BINARY = (pa.types.is_binary, pa.types.is_large_binary, pa.types.is_fixed_size_binary, pa.types.is_binary_view)


def writable(values: pa.Array) -> pa.Array:
    if any(is_binary(values.type) for is_binary in _BINARY):
        return pa.array([None if value is None else f"\\x{value.hex()}" for value in values.to_pylist()], pa.string())
    if pa.types.is_timestamp(values.type) and values.type.tz:
        return values.cast(pa.timestamp(values.type.unit, "UTC"))  # Arrow writes no seconds of an offset.
    # The shortest text of a float32 is another number to a double precision column.
    return values.cast(pa.float64()) if values.type == pa.float32() else values
