"""Which addresses an environment's sources may have."""

import re
from urllib.parse import urlsplit

from django.conf import settings

from controlplane.organizations.models import Environment
from dataplane.network import NetworkPolicy
from dataplane.warehouse.dialects.tsql.connection_strings import attributes

_DEFAULT_PORTS = {"postgres": 5432, "postgresql": 5432, "redis": 6379, "rediss": 6379, "http": 80, "https": 443}


def network_of(environment: Environment) -> NetworkPolicy:
    return NetworkPolicy(allowed_networks=tuple(environment.allowed_networks), own_servers=own_servers())


def own_servers() -> tuple[str, ...]:
    """The installation's servers, which no source may point at."""
    urls = (
        settings.DATABASE_URL,
        settings.BROKER_URL,
        settings.RUNNER_BROKER_URL,
        settings.WAREHOUSE_ADMIN_URL,
        settings.PUBLIC_URL,
    )
    servers = {
        f"{url.hostname}:{url.port or _DEFAULT_PORTS[url.scheme]}" for url in map(urlsplit, urls) if url.hostname
    }
    if settings.WAREHOUSE_PUBLIC_ADDRESS:
        servers.add(settings.WAREHOUSE_PUBLIC_ADDRESS)
    if settings.SQLSERVER_ADMIN_DSN:
        servers.add(_sql_server(settings.SQLSERVER_ADMIN_DSN))
    return tuple(sorted(servers))


def _sql_server(dsn: str) -> str:
    """Microsoft's driver takes `tcp:host\\instance,port`, and FreeTDS a separate PORT."""
    given = attributes(dsn)
    address, _, port = given.get("SERVER", "localhost").strip("{}").partition(",")
    host = re.sub(r"(?i)^tcp:|\\.*", "", address.strip())
    return f"{host}:{port.strip() or given.get('PORT', 1433)}"
