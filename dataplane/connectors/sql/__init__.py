"""What the database connectors share."""
