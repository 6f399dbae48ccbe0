"""Data Factory reads CSV by rules of its own. So it gets a file's rows as Parquet, after Yres has checked them."""

from collections.abc import Mapping
from typing import Any

from dataplane.connectors.factory_form import FactoryForm, Json, Place, expression

PREPARED, SUFFIX = "prepared", ".parquet"


class FileForm(FactoryForm):
    differences = (
        "Yres reads this source itself and hands Data Factory the checked rows. So it loads only in runs that Yres "
        "starts, and not through a self-hosted runtime."
    )

    def linked_service(self, connection: Mapping[str, Any], place: Place) -> Json:
        """With only an endpoint, the factory signs in as itself."""
        properties = {"serviceEndpoint": place.blob_endpoint, "accountKind": "StorageV2"}
        return {"type": "AzureBlobStorage", "typeProperties": properties}

    def dataset(self, place: Place) -> Json:
        location = {
            "type": "AzureBlobStorageLocation",
            "container": place.container,
            "folderPath": PREPARED,
            "fileName": expression(f"concat(dataset().LoadId, '{SUFFIX}')"),
        }
        return {"type": "Parquet", "typeProperties": {"location": location}}

    def source(self, query: Json, timeout: str) -> Json:
        return {"type": "ParquetSource", "storeSettings": {"type": "AzureBlobStorageReadSettings", "recursive": False}}
