"""The connection to MySQL or MariaDB."""

from dataplane.connectors.sql.settings import ServerSettings, SslMode, port_field, ssl_field


class MySqlSettings(ServerSettings):
    port: int = port_field(3306)
    sslmode: SslMode = ssl_field("prefer")
