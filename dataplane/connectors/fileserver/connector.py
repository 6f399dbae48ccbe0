"""Files on an SFTP server."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from dataplane.connectors.files.remote import TreeSource
from dataplane.connectors.fileserver.settings import FileServerSettings
from dataplane.storage import StoredFile

if TYPE_CHECKING:
    from dataplane.connectors.fileserver.sftp import Sftp


class FileServerConnector(TreeSource):
    source_type = "FILE_SERVER"
    label = "File server (SFTP)"
    Settings = FileServerSettings

    _session: Sftp | None = None

    def children(self, folder: str) -> Iterator[StoredFile | str]:
        return self._connected().children(folder)

    def download(self, file: StoredFile) -> Iterator[bytes]:
        return self._connected().download(file)

    def close(self) -> None:
        if self._session:
            self._session.close()

    def _connected(self) -> Sftp:
        from dataplane.connectors.fileserver.sftp import Sftp  # Paramiko is slow to import.

        if not (self._session and self._session.is_open):
            self._session = Sftp(self.settings, self.surroundings.network)
        return self._session
