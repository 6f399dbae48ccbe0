"""The source that holds uploaded files."""

from typing import BinaryIO

from dataplane.connectors.files.source import FileSource
from dataplane.definitions import Strict
from dataplane.storage import StoredFile


class FileSettings(Strict):
    pass


class FileConnector(FileSource):
    source_type = "FILE"
    label = "Uploaded files"
    Settings = FileSettings
    takes_uploads = True

    def files_under(self, folder: str) -> list[StoredFile]:
        return self.surroundings.uploads.files()

    def open(self, file: StoredFile) -> BinaryIO:
        # An upload replaces the file and does not write into it, so the open one stays as it is.
        return self.surroundings.uploads.open(file.name)
