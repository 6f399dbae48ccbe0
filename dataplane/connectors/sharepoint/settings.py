"""How to reach a folder in SharePoint Online."""

import re
from urllib.parse import unquote, urlsplit

from pydantic import Field, SecretStr, field_validator

from dataplane.connectors.files import entra
from dataplane.connectors.files.remote_settings import FolderPath, stays_inside
from dataplane.definitions import Name, Strict


class SharePointSettings(Strict):
    site: entra.HttpsUrl = Field(title="Site", description="Such as https://contoso.sharepoint.com/sites/Finance.")
    library: str = Field(default="", max_length=256, title="Library", description="Empty: the site's Documents.")
    folder: FolderPath = Field(default="", title="Folder", description="In the library. Yres reads nothing outside it.")
    tenant: Name = Field(title=entra.TENANT[0], description=entra.TENANT[1])
    client_id: Name = Field(title=entra.CLIENT_ID[0], description=entra.CLIENT_ID[1])
    client_secret: SecretStr = Field(
        min_length=1, max_length=10_000, title=entra.CLIENT_SECRET[0], description=entra.CLIENT_SECRET[1]
    )
    authority: entra.HttpsUrl = Field(
        default=entra.PUBLIC_AUTHORITY, title=entra.AUTHORITY[0], description=entra.AUTHORITY[1]
    )
    graph: entra.HttpsUrl = Field(
        default="https://graph.microsoft.com", title="Microsoft Graph address", description=entra.AUTHORITY[1]
    )

    @field_validator("site")
    @classmethod
    def _is_a_site(cls, url: str) -> str:
        parts = urlsplit(url)
        path = unquote(parts.path)[1:]
        if not re.fullmatch(r"[\w.-]+", parts.netloc) or (path and (":" in path or not stays_inside(path))):
            raise ValueError("Enter the address of the site itself, and not a link to a page or a file")
        return url
