from dataplane.connectors.sqlserver.connector import SqlServerConnector

__all__ = ["SqlServerConnector"]
