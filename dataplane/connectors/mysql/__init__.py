from dataplane.connectors.mysql.connector import MySqlConnector

__all__ = ["MySqlConnector"]
