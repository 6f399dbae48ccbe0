"""Fields that the sources of remote files share."""

from typing import Annotated

from pydantic import AfterValidator, StringConstraints


def stays_inside(path: str) -> bool:
    """Whether it leads straight down from a folder, however a server reads it."""
    is_plain = not any(character == "\\" or character < " " for character in path)
    return is_plain and all(part.strip(". ") for part in path.split("/"))


def _checked_folder(folder: str) -> str:
    if folder.strip("/") and not stays_inside(folder.strip("/")):
        raise ValueError("Write a path such as exports/sales, with forward slashes and without . or ..")
    return folder


FolderPath = Annotated[str, StringConstraints(strip_whitespace=True, max_length=1024), AfterValidator(_checked_folder)]


def as_prefix(folder: str) -> str:
    return f"{folder.strip('/')}/".lstrip("/")
