from dataplane.connectors.sap_bdc.connector import SapBdcConnector

__all__ = ["SapBdcConnector"]
