from dataplane.connectors.fileserver.connector import FileServerConnector

__all__ = ["FileServerConnector"]
