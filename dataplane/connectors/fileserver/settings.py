"""How to reach a file server."""

import re
from typing import Literal

from pydantic import Field, SecretStr, field_validator

from dataplane.connectors.files.remote_settings import FolderPath
from dataplane.connectors.sign_in_fields import NO_SECRET, needed, only_for
from dataplane.definitions import Name, Strict

FINGERPRINT = re.compile(r"SHA256:[A-Za-z0-9+/]{43}")


class FileServerSettings(Strict):
    host: Name = Field(title="Host", description="The SFTP server's name or IP address.")
    port: int = Field(default=22, ge=1, le=65535, title="Port", description="SFTP usually has 22.")
    host_key: str = Field(
        max_length=2000,
        title="Host key fingerprint",
        description="SHA256:..., as the server's administrator gives it. With several, the server may show any.",
    )
    folder: FolderPath = Field(
        default="",
        title="Folder",
        description="Yres reads nothing outside it. Without a leading slash it is below the user's home folder.",
    )
    user: Name = Field(title="User", description="It needs only the right to list and read.")
    authentication: Literal["password", "private_key"] = Field(
        default="password", title="Authentication", description="How the user signs in."
    )
    password: SecretStr = only_for(("password",), NO_SECRET, "Password", "The user's password.")
    private_key: SecretStr = only_for(
        ("private_key",), NO_SECRET, "Private key", "Ed25519, ECDSA or RSA, as ssh-keygen writes it.", multiline=True
    )
    passphrase: SecretStr = only_for(("private_key",), NO_SECRET, "Passphrase", "If the private key has one.")

    @field_validator("host_key")
    @classmethod
    def _has_fingerprint(cls, text: str) -> str:
        if not (fingerprints := FINGERPRINT.findall(text)):
            raise ValueError("Enter SHA256: and 43 characters, as 'ssh-keygen -lf' prints for the server's key")
        return " ".join(fingerprints)

    _is_given = needed({"password": ("password",), "private_key": ("private_key",)})
