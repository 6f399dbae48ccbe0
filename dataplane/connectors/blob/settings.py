"""How to reach a folder in Azure storage."""

import re
from base64 import b64decode
from typing import Literal
from urllib.parse import parse_qsl

from pydantic import Field, SecretStr, field_validator

from dataplane.connectors.files import entra
from dataplane.connectors.files.remote_settings import FolderPath
from dataplane.connectors.sign_in_fields import NO_SECRET, needed, only_for
from dataplane.definitions import Strict


def sas_parameters(sas: SecretStr) -> dict[str, str]:
    """Of a token, or of a whole address that ends in one."""
    return dict(parse_qsl(sas.get_secret_value().strip().replace("+", "%2B").rpartition("?")[2]))


class BlobSettings(Strict):
    account: str = Field(title="Storage account", description="Its name, for Blob Storage or Data Lake Storage Gen2.")
    container: str = Field(title="Container", description="In a data lake it is also called a file system.")
    folder: FolderPath = Field(default="", title="Folder", description="Yres reads nothing outside it.")
    authentication: Literal["sas", "account_key", "app"] = Field(
        default="sas", title="Authentication", description="A shared access signature, a key or an app's secret."
    )
    sas: SecretStr = only_for(("sas",), NO_SECRET, "SAS token", "For the container, with the rights Read and List.")
    account_key: SecretStr = only_for(
        ("account_key",), NO_SECRET, "Account key", "Either of the account's access keys."
    )
    tenant: str = only_for(("app",), "", *entra.TENANT)
    client_id: str = only_for(("app",), "", *entra.CLIENT_ID)
    client_secret: SecretStr = only_for(("app",), NO_SECRET, *entra.CLIENT_SECRET)
    authority: entra.HttpsUrl = only_for(("app",), entra.PUBLIC_AUTHORITY, *entra.AUTHORITY)
    endpoint: entra.OptionalHttpsUrl = Field(
        default="", title="Blob endpoint", description="Only if it is not https://<account>.blob.core.windows.net."
    )

    _is_given = needed(
        {"sas": ("sas",), "account_key": ("account_key",), "app": ("tenant", "client_id", "client_secret")}
    )

    @field_validator("account")
    @classmethod
    def _is_an_account(cls, name: str) -> str:
        if not re.fullmatch(r"[a-z0-9]{3,24}", name := name.strip()):
            raise ValueError("Enter only the account's name: 3 to 24 small letters and digits")
        return name

    @field_validator("container")
    @classmethod
    def _is_a_container(cls, name: str) -> str:
        if not re.fullmatch(r"[$a-z0-9][a-z0-9-]{2,62}", name := name.strip()):
            raise ValueError("Enter only the container's name: 3 to 63 small letters, digits and hyphens")
        return name

    @field_validator("sas")
    @classmethod
    def _is_signed(cls, sas: SecretStr) -> SecretStr:
        if sas and "sig" not in sas_parameters(sas):
            raise ValueError("Paste the whole token, which has a part that starts with sig=")
        return sas

    @field_validator("account_key")
    @classmethod
    def _is_a_key(cls, key: SecretStr) -> SecretStr:
        try:
            b64decode(key.get_secret_value().strip(), validate=True)
        except ValueError:
            raise ValueError("Paste the whole key, and not the connection string") from None
        return key

    @property
    def container_url(self) -> str:
        """A data lake serves the same files at its Blob endpoint."""
        endpoint = self.endpoint or f"https://{self.account}.blob.core.windows.net"
        return f"{endpoint.replace(f'//{self.account}.dfs.', f'//{self.account}.blob.')}/{self.container}"
