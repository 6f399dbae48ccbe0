from dataplane.connectors.db2.connector import Db2Connector

__all__ = ["Db2Connector"]
