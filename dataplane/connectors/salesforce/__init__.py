from dataplane.connectors.salesforce.connector import SalesforceConnector

__all__ = ["SalesforceConnector"]
