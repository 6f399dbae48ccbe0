from dataplane.connectors.odata.connector import ODataConnector

__all__ = ["ODataConnector"]
