from dataplane.connectors.blob.connector import BlobConnector

__all__ = ["BlobConnector"]
