from dataplane.connectors.oracle.connector import OracleConnector

__all__ = ["OracleConnector"]
