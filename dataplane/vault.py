"""Secrets, each in an encrypted file of its own."""

from contextlib import suppress
from dataclasses import dataclass
from io import BytesIO
from pathlib import Path
from typing import Protocol
from urllib.parse import quote, unquote

from cryptography.fernet import Fernet, InvalidToken

from dataplane.errors import NotFound, YresError
from dataplane.storage import Folder


class Vault(Protocol):
    def put(self, name: str, value: str) -> None: ...

    def get(self, name: str) -> str: ...

    def delete(self, name: str) -> None: ...


@dataclass(frozen=True)
class Secret:
    """One name in a vault."""

    vault: Vault
    name: str

    def get(self) -> str | None:
        with suppress(NotFound):
            return self.vault.get(self.name)
        return None

    def put(self, value: str) -> None:
        self.vault.put(self.name, value)

    def delete(self) -> None:
        self.vault.delete(self.name)


class FileVault:
    def __init__(self, path: Path | str, key: str) -> None:
        self._folder = Folder(path)
        self._cipher = Fernet(key)

    def put(self, name: str, value: str) -> None:
        self._folder.write(_file_name(name), BytesIO(self._cipher.encrypt(value.encode())))

    def get(self, name: str) -> str:
        try:
            with self._folder.open(_file_name(name)) as file:
                return self._cipher.decrypt(file.read()).decode()
        except NotFound:
            raise NotFound(f"The vault holds no secret named '{name}'. Enter it again.") from None
        except InvalidToken:
            raise YresError(
                f"'{name}' cannot be decrypted: the key is not the one it was stored with, or its file is damaged. "
                "Restore the key or the file."
            ) from None

    def delete(self, name: str) -> None:
        """Deleting a secret that is not there is no error, so that a clean-up can be repeated."""
        with suppress(NotFound):
            self._folder.delete(_file_name(name))

    def names(self) -> list[str]:
        return [unquote(file.name) for file in self._folder.files()]


def _file_name(name: str) -> str:
    return quote(name, safe="").replace(".", "%2E")
