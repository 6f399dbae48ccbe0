"""The drivers that are installed only on request."""

from importlib import import_module
from typing import Any

from dataplane.errors import SourceError

LOGIN_SECONDS = 30  # Their own timeouts end before a login does.


def optional_driver(module: str, extra: str) -> Any:
    try:
        return import_module(module)
    except ImportError as error:
        raise SourceError(
            f"This source needs the driver {module}, which is missing where Yres runs. Have its administrator add the "
            f"extra '{extra}' with `scripts/install {extra}`, and restart Yres.",
            detail=str(error),
        ) from None
