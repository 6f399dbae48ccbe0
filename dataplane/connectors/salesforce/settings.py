"""The forms of a Salesforce source and of its tables."""

from typing import Literal

from pydantic import Field, SecretStr

from dataplane.connectors.http import Url
from dataplane.definitions import Strict


class SalesforceSettings(Strict):
    url: Url = Field(title="My Domain address", description="Such as https://acme.my.salesforce.com.")
    client_id: str = Field(min_length=1, title="Consumer key", description="Of the app that is registered for Yres.")
    client_secret: SecretStr = Field(min_length=1, title="Consumer secret", description="Of that app.")
    refresh_token: SecretStr = Field(
        default=SecretStr(""),
        title="Refresh token",
        description="Leave it empty to use the app's client credentials flow, which runs as the user set there.",
    )
    api_version: str = Field(
        default="62.0",
        pattern=r"^[5-9][0-9]\.0$",
        title="API version",
        description="A later one can show more objects and fields.",
    )


class SalesforceOptions(Strict):
    api: Literal["automatic", "rest", "bulk"] = Field(
        default="automatic", title="API", description="'automatic' takes Bulk API 2.0 for large extracts."
    )
    file_contents: bool = Field(
        default=False,
        title="Load file contents",
        description="Adds base64 fields, such as an attachment's Body. Each value costs an API request.",
    )
