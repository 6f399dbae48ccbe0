"""Files in Azure Blob Storage or Data Lake Storage Gen2."""

from typing import BinaryIO

from dataplane.connectors.base import Surroundings
from dataplane.connectors.blob.settings import BlobSettings
from dataplane.connectors.blob.store import BlobStore
from dataplane.connectors.files.choosing import fixed_folder
from dataplane.connectors.files.source import FileSource
from dataplane.storage import StoredFile


class BlobConnector(FileSource):
    source_type = "AZURE_BLOB"
    label = "Azure Blob or Data Lake"
    Settings = BlobSettings

    def __init__(self, settings: BlobSettings, surroundings: Surroundings) -> None:
        super().__init__(settings, surroundings)
        self._store = BlobStore(settings, surroundings)

    def test(self) -> None:
        self._store.test()

    def files_under(self, folder: str) -> list[StoredFile]:
        return self._store.files_under(folder)

    def candidates(self, pattern: str) -> list[StoredFile]:
        folder = fixed_folder(pattern)
        return self._store.files_under(folder, is_deep="/" in pattern.removeprefix(folder))

    def open(self, file: StoredFile) -> BinaryIO:
        return self._store.open(file)

    def close(self) -> None:
        self._store.close()
