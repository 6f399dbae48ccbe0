"""The source types. Every module and package in here is searched for a `Connector`."""

import inspect
import pkgutil
from functools import cache
from importlib import import_module

from dataplane.connectors.base import Connector
from dataplane.errors import Invalid


@cache
def _by_type() -> dict[str, type[Connector]]:
    return {
        member.source_type: member
        for module in pkgutil.iter_modules(__path__, f"{__name__}.")
        for _, member in inspect.getmembers(import_module(module.name), inspect.isclass)
        if issubclass(member, Connector) and not inspect.isabstract(member)
    }


def connector_classes() -> list[type[Connector]]:
    """Databases and services first, then files."""
    return sorted(_by_type().values(), key=lambda connector: (connector.holds_files, connector.label))


def is_asked_through_factory(source_type: str) -> bool:
    """On Azure. Yres reads the other types itself."""
    return connector_class(source_type).factory_form.questions is not None


def connector_class(source_type: str) -> type[Connector]:
    if source_type not in _by_type():
        raise Invalid(f"type: Choose one of {', '.join(sorted(_by_type()))}.", field="type")
    return _by_type()[source_type]
