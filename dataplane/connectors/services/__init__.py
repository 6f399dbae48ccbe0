"""What OData and Salesforce share: services that declare types and have a query language."""
