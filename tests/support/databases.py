from uuid import uuid4

import psycopg


class SourceDatabase:
    """A fresh database that plays a customer's source."""

    source_type, schema = "POSTGRESQL", "public"

    def __init__(self, server):
        self.server = server
        self.name = f"source_{uuid4().hex}"
        self.url = server.url(self.name)
        self.connection = {
            "host": server.host,
            "port": server.port,
            "database": self.name,
            "user": server.user,
            "password": server.password,
        }
        execute(server.url(), f"CREATE DATABASE {self.name}")

    def execute(self, sql, params=None):
        return execute(self.url, sql, params)

    def drop(self):
        execute(self.server.url(), f"DROP DATABASE IF EXISTS {self.name} WITH (FORCE)")


def execute(url, sql, params=None):
    """Runs `sql` on a connection of its own, and returns its rows if it has any."""
    with psycopg.connect(url, autocommit=True) as connection:
        cursor = connection.execute(sql, params)
        return cursor.fetchall() if cursor.description else None
