from dataplane.connectors.sharepoint.connector import SharePointConnector

__all__ = ["SharePointConnector"]
