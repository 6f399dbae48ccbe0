from io import BytesIO

import pyarrow as pa
import pyarrow.parquet
import pytest


@pytest.fixture
def export(container):
    def put(name, columns, **options):
        file = BytesIO()
        pyarrow.parquet.write_table(pa.table(columns), file, **options)
        container.put(name, file.getvalue())
        return file.tell()

    return put
